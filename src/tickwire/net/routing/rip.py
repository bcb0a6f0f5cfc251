"""RIP version 2 (RFC 2453).

Left out: version 1, authentication, route tags, next hops other than the sender, and requests for
single routes.
"""

from struct import pack
from typing import Any, ClassVar, Final, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of, world_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.kernel.distributions import Distribution, uniform
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.timer import Timer
from tickwire.net.address import Address, Prefix, mask_of
from tickwire.net.interface import Interface
from tickwire.net.routing.protocol import RoutingProtocol
from tickwire.stats.statistics import Gauge

INFINITY: Final = 16
REQUEST: Final = 1
RESPONSE: Final = 2
MODES: Final = ("poison_reverse", "split_horizon", "no_split_horizon", "passive", "off")
_MOST_ENTRIES: Final = 25
_HEADER_SIZE: Final = 4
_ENTRY_SIZE: Final = 20


class RipMessage(NamedTuple):
    command: int
    entries: list[tuple[Prefix, int]]  # each with its metric

    def __bytes__(self) -> bytes:
        family = 0 if self.command == REQUEST else 2
        return pack("!BBH", self.command, 2, 0) + b"".join(
            [
                pack("!HHIIII", family, 0, prefix.network, mask_of(prefix.length), 0, metric)
                for prefix, metric in self.entries
            ]
        )


@mypyc_attr(serializable=True)
class _Entry(Timer):
    """What it knows of one prefix, and the timer that first gives up on it and then forgets it."""

    def __init__(self, rip: Rip, prefix: Prefix) -> None:
        super().__init__(world_of(rip).scheduler, rip._scope, 0)
        self.prefix: Prefix = prefix
        self.metric: i64 = INFINITY
        self.interface: Interface | None = None
        self.gateway: Address | None = None  # None for a route of its host's own
        self.is_changed: bool = False
        self.held_down_until: float = 0.0
        self._rip: Rip = rip

    def fire(self) -> None:
        if self.metric < INFINITY:
            self._rip._invalidate(self)
        else:
            self._rip._forget(self)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Rip(RoutingProtocol):
    """Distance-vector routing. It advertises its host's subnets and the routes that it has."""

    mode: str
    startup_time: Distribution
    update_interval: float
    update_jitter: float
    route_expiry_time: float
    route_purge_time: float
    hold_down_time: float
    triggered_update: bool
    triggered_update_delay: Distribution
    triggers_at_once: bool
    announces_at_start: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "udp_port": RoutingProtocol.PARAMS["udp_port"].with_default(520),
        "mode": Param("poison_reverse", "", f"how interfaces work: {', '.join(MODES)}"),
        "startup_time": Param(
            uniform(0, 5), "s", "the wait at start", volatile=True, minimum=0, fixed=WHILE_RUNNING
        ),
        "update_interval": Param(30, "s", "the time between regular updates", minimum=1e-6),
        "update_jitter": Param(
            1 / 6, "", "the share of that by which each may be early or late", minimum=0, maximum=1
        ),
        "route_expiry_time": Param(180, "s", "how long a route lasts unconfirmed", minimum=0),
        "route_purge_time": Param(120, "s", "how long a lost route is still advertised", minimum=0),
        "hold_down_time": Param(0, "s", "how long a lost route is not replaced", minimum=0),
        "triggered_update": Param(True, "", "whether it tells of changes between regular updates"),
        "triggered_update_delay": Param(
            uniform(1, 5), "s", "the wait between triggered updates", volatile=True, minimum=0
        ),
        "triggers_at_once": Param(True, "", "whether that wait follows each, or else precedes it"),
        "announces_at_start": Param(
            True, "", "whether it sends its first update at once", fixed=WHILE_RUNNING
        ),
    }
    group: ClassVar[str] = "224.0.0.9"

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._settings: dict[Interface, tuple[str, int]] = {}
        self._entries: dict[Prefix, _Entry] = {}
        self._regular: Timer | None = None  # None until it has begun
        self._triggered: Timer | None = None
        self._quiet_until: float = 0.0  # no triggered update leaves before this
        self._size: Gauge = self.keep_statistic(Gauge("num_routes", ""))

    def configure(self, interface: Interface, *, metric: int = 1, mode: str | None = None) -> None:
        """Set what a hop over one interface counts, from 1 to 15, and how RIP works there."""
        if not 1 <= metric < INFINITY:
            raise InputError(f"a RIP metric is from 1 to {INFINITY - 1}, not {metric}")
        if interface.owner is not self.owner:
            raise InputError(f"{interface.path} is not an interface of this RIP's host")
        self._settings[interface] = (_check_mode(mode or self.mode), metric)

    def on_start(self) -> Any:
        self.after(self.draw(self.startup_time), self._begin)

    def on_shutdown(self) -> Any:
        if self._regular is not None:
            for entry in self._entries.values():
                entry.metric = INFINITY
            self._update(False)

    def on_message(self, content: Any, sender: Address, interface: Interface) -> Any:
        mode, cost = self._setting(interface)
        if self._regular is None or mode in ("off", "passive"):
            return
        message: RipMessage = content
        if message.command == REQUEST:
            self._advertise(interface, sender, False)
            return
        for prefix, metric in message.entries:
            self._consider(prefix, min(metric + cost, INFINITY), sender, interface)

    def on_link_change(self, interface: Interface) -> Any:
        if self._regular is None:
            return
        if interface.is_usable():
            self._import_routes(True)
            self._request(interface)
            return
        for entry in self._entries.values():
            if entry.interface is interface and entry.metric < INFINITY:
                self._invalidate(entry)

    def _check_parameters(self) -> None:
        _check_mode(self.mode)

    def _begin(self) -> None:
        self._plan_regular_update()
        self._import_routes(False)
        for interface in self.interfaces:
            self._request(interface)
        if self.announces_at_start:
            self._update(False)

    def _plan_regular_update(self) -> None:
        """Section 3.8. Without the offset, routers on one medium could collide every time."""
        wait = self.update_interval
        if self.update_jitter:
            wait += wait * self.update_jitter * (2.0 * stream_of(self).random() - 1.0)
        self._regular = self.after(wait, self._send_regular_update)

    def _send_regular_update(self) -> None:
        self._plan_regular_update()
        self._update(False)

    def _import_routes(self, is_news: bool) -> None:
        """Advertise the routes that its host has from elsewhere, and withdraw those now gone."""
        own: dict[Prefix, None] = {}
        for route in self.host.routes:
            mode, cost = self._setting(route.interface)
            is_connected = route.origin == "connected"
            if route.origin == self.name or (is_connected and mode == "off"):
                continue
            if route.destination in own or not route.interface.is_usable():
                continue
            own[route.destination] = None
            entry = self._entry(route.destination)
            if entry.gateway is not None or entry.metric == INFINITY:
                self.remove_route(entry.prefix)
                entry.cancel()
                entry.gateway, entry.interface = None, route.interface
                entry.metric = cost if is_connected else 1
                if is_news:
                    self._note_news(entry)
        for entry in self._entries.values():
            if entry.gateway is None and entry.metric < INFINITY and entry.prefix not in own:
                self._invalidate(entry)

    def _consider(self, prefix: Prefix, metric: i64, sender: Address, interface: Interface) -> None:
        """Section 3.9.2."""
        if metric == INFINITY and prefix not in self._entries:
            return
        entry = self._entry(prefix)
        is_from_gateway = entry.gateway is sender
        if metric == INFINITY:
            if is_from_gateway and entry.metric < INFINITY:
                self._invalidate(entry)
            return
        if entry.metric == INFINITY:
            is_taken = self.now >= entry.held_down_until
        else:
            is_taken = is_from_gateway or (entry.gateway is not None and metric < entry.metric)
        if is_taken:
            entry.reschedule(self.route_expiry_time)
            if metric != entry.metric:
                entry.metric, entry.gateway, entry.interface = metric, sender, interface
                self.set_route(prefix, sender, float(metric))
                self._note_news(entry)

    def _invalidate(self, entry: _Entry) -> None:
        """Section 3.8."""
        entry.metric, entry.held_down_until = INFINITY, self.now + self.hold_down_time
        entry.reschedule(self.route_purge_time)
        self.remove_route(entry.prefix)
        self._note_news(entry)

    def _entry(self, prefix: Prefix) -> _Entry:
        entry = self._entries.get(prefix)
        if entry is None:
            entry = self._entries[prefix] = _Entry(self, prefix)
            self._size.set(float(len(self._entries)))
        return entry

    def _forget(self, entry: _Entry) -> None:
        del self._entries[entry.prefix]
        self._size.set(float(len(self._entries)))

    def _note_news(self, entry: _Entry) -> None:
        """Section 3.10.1."""
        entry.is_changed = True
        if self.triggered_update and not (self._triggered is not None and self._triggered.pending):
            if self.triggers_at_once:
                delay = max(0.0, self._quiet_until - self.now)
            else:
                delay = self.triggered_update_delay.draw(stream_of(self))
            if self._regular is not None and self.now + delay < self._regular.time:
                self._triggered = self.after(delay, self._send_triggered_update)

    def _send_triggered_update(self) -> None:
        if self.triggers_at_once and any(entry.is_changed for entry in self._entries.values()):
            self._quiet_until = self.now + self.triggered_update_delay.draw(stream_of(self))
        self._update(True)

    def _update(self, only_changes: bool) -> None:
        if self._is_up and not only_changes and self.host.ip.table is not None:
            self._import_routes(False)
        for interface in self.interfaces:
            self._advertise(interface, None, only_changes)
        for entry in self._entries.values():
            entry.is_changed = False

    def _advertise(self, interface: Interface, to: Address | None, only_changes: bool) -> None:
        """Section 3.10.2."""
        mode = self._setting(interface)[0]
        rows: list[tuple[Prefix, int]] = []
        for entry in self._entries.values():
            if only_changes and not entry.is_changed:
                continue
            if entry.interface is not interface or mode == "no_split_horizon":
                rows.append((entry.prefix, entry.metric))
            elif mode == "poison_reverse":
                rows.append((entry.prefix, INFINITY))
        for start in range(0, len(rows), _MOST_ENTRIES):
            self._send(RipMessage(RESPONSE, rows[start : start + _MOST_ENTRIES]), interface, to)

    def _request(self, interface: Interface) -> None:
        self._send(RipMessage(REQUEST, [(Prefix(0, 0), INFINITY)]), interface, None)

    def _send(self, message: RipMessage, interface: Interface, to: Address | None) -> None:
        if self._setting(interface)[0] not in ("off", "passive"):
            self.send(message, _HEADER_SIZE + _ENTRY_SIZE * len(message.entries), interface, to)

    def _setting(self, interface: Interface) -> tuple[str, int]:
        return self._settings.get(interface, (self.mode, 1))

    def _go_down(self, orderly: bool) -> None:
        super()._go_down(orderly)
        self._entries.clear()
        self._size.set(0.0)
        self._regular, self._quiet_until = None, 0.0


def _check_mode(mode: str) -> str:
    if mode not in MODES:
        hint = did_you_mean(mode, MODES) or f"Use one of {', '.join(MODES)}"
        raise InputError(f"RIP has no mode {mode!r}", hint=hint)
    return mode
