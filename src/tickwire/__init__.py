"""tickwire: a fast, deterministic network simulator."""

# ruff: noqa: E402
import importlib
from pathlib import Path
from typing import Any

from tickwire import _extension

_extension.shun_stale_extension()

from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.kernel.distributions import (
    erlang,
    exponential,
    gamma,
    lognormal,
    normal,
    pareto,
    poisson,
    randint,
    triangular,
    truncnormal,
    uniform,
    weibull,
)
from tickwire.kernel.errors import InputError
from tickwire.kernel.timer import Timer
from tickwire.net.application import Application
from tickwire.net.host import Host, Router
from tickwire.net.network import Network
from tickwire.net.packet import Packet
from tickwire.net.ppp import PppInterface
from tickwire.net.queue import DropHeadQueue, DropTailQueue, Queue
from tickwire.net.queues.codel import CoDelQueue, FqCoDelQueue
from tickwire.net.queues.drr import DrrQueue
from tickwire.net.queues.priority import PriorityQueue
from tickwire.net.queues.red import RedQueue
from tickwire.net.queues.token_bucket import TokenBucketQueue
from tickwire.net.queues.wfq import WfqQueue
from tickwire.net.udp_apps import UdpBasicApp, UdpEchoApp, UdpSink
from tickwire.results.results import Results
from tickwire.simulation.interrupt import Interrupted
from tickwire.simulation.simulation import Simulation

__version__ = "0.1.0"

compiled = _extension.why_uncompiled() is None
"""Whether the hot modules run as compiled code."""

__all__ = [
    "Application",
    "CoDelQueue",
    "Component",
    "DropHeadQueue",
    "DropTailQueue",
    "DrrQueue",
    "FqCoDelQueue",
    "Host",
    "InputError",
    "Interrupted",
    "Network",
    "Packet",
    "Param",
    "PppInterface",
    "PriorityQueue",
    "Queue",
    "RedQueue",
    "Results",
    "Router",
    "Simulation",
    "Stage",
    "Timer",
    "TokenBucketQueue",
    "UdpBasicApp",
    "UdpEchoApp",
    "UdpSink",
    "WfqQueue",
    "compiled",
    "erlang",
    "exponential",
    "gamma",
    "lognormal",
    "normal",
    "pareto",
    "poisson",
    "randint",
    "triangular",
    "truncnormal",
    "uniform",
    "weibull",
]


def __getattr__(name: str) -> Any:
    for area in Path(__file__).with_name("_exports").glob("*.py"):  # each loads on first use
        if f'"{name}"' in area.read_text():
            globals()[name] = getattr(
                importlib.import_module(f"tickwire._exports.{area.stem}"), name
            )
            return globals()[name]
    raise AttributeError(f"module 'tickwire' has no attribute {name!r}")
