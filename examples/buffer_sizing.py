"""How much buffer do N long TCP flows need to keep a link busy?

The old rule says RTT x C. Appenzeller, Keslassy and McKeown ("Sizing Router Buffers", SIGCOMM 2004)
showed that RTT x C / sqrt(N) is enough, because the flows' sawteeth are out of step.

python examples/buffer_sizing.py

This writes buffer_sizing.png. The runs are kept in results/, so an interrupted command continues.
It takes about a minute and a half of CPU time.
"""

import random

import numpy as np
from matplotlib.figure import Figure

import tickwire as tw

RATE = 155e6
RTT = 0.08  # the mean over the flows
PACKET = 1500
PIPE = RATE * RTT / 8 / PACKET  # RTT x C, in packets
WARMUP, DURATION = 15, 30
FLOWS = [25, 50, 100, 200]
FACTORS = [0.125, 0.25, 0.5, 1, 2, 4]  # of RTT x C / sqrt(N)
TARGETS = [0.95, 0.98, 0.995]


def build(seed, flows=100, buffer=100):
    net = tw.Network(seed=seed, warmup=WARMUP, series=False)
    left, right = net.router("left"), net.host("right")
    net.link(left, right, rate=RATE, queue=tw.DropTailQueue(packet_capacity=buffer))
    right.tcp.change(delayed_acks_enabled=False)
    right.add(tw.TcpSinkApp(local_port=1000))
    chance = random.Random(seed)
    for number in range(flows):
        sender = net.host(f"sender[{number}]")
        net.link(sender, left, rate=10 * RATE, delay=RTT / 2 * chance.uniform(0.75, 1.25))
        flow = tw.TcpBulkApp(
            connect_address="right",
            connect_port=1000,
            congestion_control="newreno",
            start_time=chance.uniform(0, 5),
        )
        sender.add(flow)
    net.sim.time_limit = WARMUP + DURATION
    return net


def measure(net, results):
    return {"utilisation": 8 * results.scalar("left.ppp[0]", "transmitted:bytes") / DURATION / RATE}


def rule(flows):
    return PIPE / np.sqrt(flows)


def needed(study, flows, target):
    """Return the buffer at which the mean utilisation reaches the target."""
    curve = study.where(flows=flows).summary("utilisation")
    return np.exp(np.interp(target, curve["mean"], np.log(curve["buffer"]), np.nan, np.nan))


def main():
    points = [{"flows": n, "buffer": round(f * rule(n))} for n in FLOWS for f in FACTORS]
    study = tw.sweep(build, points, repeats=3, measure=measure, output="results", name="buffers")
    print(study)

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    curves, sizes = figure.subplots(1, 2)
    study.plot("utilisation", "buffer", log="x", ax=curves)
    curves.set_xlabel("buffer (packets)")
    for target, marker, color in zip(
        TARGETS, "os^", ["#c994c7", "#df65b0", "#7a0177"], strict=True
    ):
        buffers = [needed(study, n, target) for n in FLOWS]
        sizes.loglog(
            FLOWS, buffers, marker=marker, color=color, label=f"for {target:.1%} utilisation"
        )
        print(f"For {target:.1%}, in units of the rule:", np.round(buffers / rule(FLOWS), 2))
    sizes.loglog(FLOWS, rule(FLOWS), "k--", label=r"$RTT \cdot C / \sqrt{N}$")
    sizes.axhline(PIPE, color="k", linestyle=":", label=r"$RTT \cdot C$")
    sizes.set(xlabel="flows", ylabel="buffer needed (packets)")
    sizes.set_xticks(FLOWS, map(str, FLOWS))
    sizes.set_yticks(ticks := [50, 100, 200, 500, 1000], map(str, ticks))
    sizes.minorticks_off()
    sizes.spines[["top", "right"]].set_visible(False)
    sizes.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig("buffer_sizing.png", dpi=150)


if __name__ == "__main__":
    main()
