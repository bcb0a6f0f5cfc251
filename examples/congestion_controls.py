"""Two flows share a bottleneck, under one congestion control after another.

python examples/congestion_controls.py        prints a table, and draws windows.png
tickwire run examples/congestion_controls.py --until 20s --set control=bbr
"""

import tickwire as tw

CONTROLS = ["tahoe", "reno", "newreno", "cubic", "dctcp", "bbr"]


def build(seed, control="cubic", capacity=50):
    net = tw.Network(seed=seed)
    if control == "dctcp":  # which needs a queue that marks
        queue = tw.EcnQueue(threshold=8, packet_capacity=capacity)
    else:
        queue = tw.DropTailQueue(packet_capacity=capacity)
    ends = net.dumbbell(2, rate="5Mbps", delay="20ms", queue=queue)
    for start, sender, receiver in zip([0, 2], ends.senders, ends.receivers, strict=True):
        sender.tcp.change(congestion_control=control)
        sender.add(tw.TcpBulkApp(connect_address=receiver, start_time=start))
        receiver.add(tw.TcpSinkApp())
    return net


def main():
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(3, 2, figsize=(12, 9), layout="constrained")
    print("control  first flow  second flow   delay    loss")
    for control, panel in zip(CONTROLS, panels.flat, strict=True):
        results = build(seed=1, control=control).run(until="20s")
        flows = results.flows
        first, second = flows["concurrent_throughput"] / 1e6  # from the second one's start on
        delay, loss = 1e3 * flows["delay_mean"].mean(), flows["lost"].sum() / flows["sent"].sum()
        print(f"{control:8} {first:.2f} Mbps   {second:.2f} Mbps  {delay:3.0f} ms  {loss:6.2%}")
        results.plot_series("cwnd", ax=panel)
        panel.set_title(control)
    figure.savefig("windows.png")


if __name__ == "__main__":
    main()
