"""Builders and helpers that many tests share."""

import os
import subprocess
import sys
from pathlib import Path

import polars as pl

import tickwire as tw

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
OVERHEAD = 8 + 20 + 7  # bytes of UDP, IPv4 and PPP


class Flood(tw.Node):
    heard = None

    def on_clock(self):
        if self.id == 0 and self.round == 0:
            self.heard = 0
            self.send_all("hello")

    def on_message(self, message):
        if self.heard is None:
            self.heard = self.round
            self.send_all(message.content)


def line(*, queue=None, mtu=None, **options):
    """client - router - server, over 10 Mbit/s with 2 ms and then 1 Mbit/s with 10 ms."""
    net = tw.Network(**{"seed": 1, **options})
    client, router, server = net.host("client"), net.router("router"), net.host("server")
    net.link(client, router, rate="10Mbps", delay="2ms")
    net.link(router, server, rate="1Mbps", delay="10ms", queue=queue, mtu=mtu)
    return net


def line_delay(size):
    return (size + OVERHEAD) * 8 * (1 / 10e6 + 1 / 1e6) + 0.012


def sender(**parameters):
    defaults = {"dest_addresses": "server", "dest_port": 5000, "message_length": 1000}
    return tw.UdpBasicApp(**{**defaults, "send_interval": 1, **parameters})


def line_with_flow(net=None, **parameters):
    net = net or line()
    net["client"].add(sender(**parameters))
    net["server"].add(tw.UdpSink(local_port=5000))
    return net


def series(results, component, name, column="time"):
    chosen = (pl.col("component") == component) & (pl.col("name") == name)
    return results.series.filter(chosen)[column].to_list()


def drops(results):
    return {(place, reason): count for place, reason, count in results.drops.rows()}


def python(*arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=child_environment(**environment),
        capture_output=True,
        text=True,
        timeout=120,
    )


def child_environment(**changes):
    return {**os.environ, "PYTHONPATH": str(Path(tw.__file__).parent.parent), **changes}


def tickwire(*arguments, cwd=None, **environment):
    return python("-m", "tickwire", *arguments, cwd=cwd, **environment)
