"""From NED connections, which may pass through compound modules, to point-to-point links."""

import math
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.modules import Gate, Module
from tickwire.scenario.problems import Consequence
from tickwire.scenario.reader import Reader


class Hop(NamedTuple):
    """The channel of one connection: keywords of `Channel`, and whether it carries anything."""

    keywords: dict[str, Any]
    is_disabled: bool
    channel: Module


def trace(start: Gate) -> tuple[list[Gate], Gate]:
    """Follow connections from a gate. Return the gates at which they start, and the last end."""
    starts: list[Gate] = []
    gate = start
    while gate.target and not (starts and gate is start):
        starts.append(gate)
        if gate.target.through is None:
            return starts, gate.target
        gate = gate.target.through
    return starts, gate


class Hops:
    """Reads the channels of connections."""

    def __init__(self, elaborator: Elaborator, reader: Reader) -> None:
        self._elaborator, self._reader = elaborator, reader
        self._shared: dict[tuple[object, ...], Hop] = {}

    def at(self, gate: Gate) -> Hop | None:
        """Return the hop of the connection that starts at a gate, if it has a channel."""
        if gate.channel is None:
            return None
        key = (gate.channel.written, self._elaborator.channel_scope(gate))
        hop = self._shared.get(key)
        if hop is None:
            tree = self._elaborator.tree
            before = tree.particular_reads
            hop = self.of(self._elaborator.channel(gate))
            if tree.particular_reads == before:
                self._shared[key] = hop
        return hop

    def of(self, channel: Module) -> Hop:
        if channel.type.has_own_class:
            problem = f"the channel {channel.type.short_name} is written in C++"
            raise InputError(problem, channel.place, "Leave its @class out")
        if channel.type.model is None:
            problem = f"the channel {channel.type.short_name} extends none of ned's channels"
            raise InputError(problem, channel.place, "Add 'extends ned.DatarateChannel' to it")
        can_be_disabled = "disabled" in channel.type.declarations
        is_disabled = can_be_disabled and channel.value("disabled")
        problems = channel.tree.problems
        before, keywords = problems.count, self._reader.keywords(channel)
        if problems.count > before:
            raise Consequence(channel.path)
        return Hop(keywords, is_disabled, channel)


def in_series(hops: list[Hop | None], start: Gate, place: Place) -> dict[str, Any]:
    """Return the keywords of the one channel that does what the hops do together."""
    if len(hops) == 1 and hops[0] and "rate" in hops[0].keywords:
        return hops[0].keywords
    channels = [hop.keywords for hop in hops if hop]
    rated = [keywords for keywords in channels if "rate" in keywords]
    if len(rated) != 1:
        problem = f"the link from {start} has {len(rated)} channels with a data rate"
        hint = "PPP needs exactly one, as in <--> { datarate = 10Mbps; } <-->"
        raise InputError(problem, place, hint)
    return {**rated[0], "delay": math.fsum(keywords.get("delay", 0) for keywords in channels)}


def wire_keywords(hops: list[Hop | None], start: Gate) -> dict[str, float]:
    """Return the delay and rate of the wire between two ports that does what the hops do."""
    channels = [hop.keywords for hop in hops if hop]
    rates = [keywords["rate"] for keywords in channels if keywords.get("rate")]
    if len(rates) > 1:
        raise InputError(f"the path from {start} has {len(rates)} channels with a data rate")
    if any(value for keywords in channels for name, value in keywords.items() if "error" in name):
        hint = "Leave ber and per out, and lose messages in your module"
        raise InputError(
            f"the path from {start} has errors, which only hosts' links model", hint=hint
        )
    delay = math.fsum(keywords.get("delay", 0) for keywords in channels)
    return {"delay": delay, "rate": sum(rates)}
