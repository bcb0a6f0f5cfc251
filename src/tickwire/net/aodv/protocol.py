"""AODV as a part of a host. Left out: local repair, RREP-ACK, subnets and multicast."""

from typing import Any, ClassVar, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.param import ONCE_STARTED, WHILE_RUNNING, Param
from tickwire.components.stage import Stage
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.aodv.engine import Engine
from tickwire.net.application import Application
from tickwire.net.wireless.interface import WirelessInterface, wireless_interfaces


class AodvRoute(NamedTuple):
    destination: str
    next_hop: str
    hops: int


def _time(default: Any, meaning: str) -> Param:
    return Param(default, "s", meaning, minimum=1e-9, maximum=1e6)


def _hops(default: int, meaning: str) -> Param:
    return Param(default, "", meaning, minimum=1, maximum=255)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Aodv(Application):
    """Finds routes on demand, and learns of broken links from the MAC, from ARP and from hellos.

    The defaults are those of RFC 3561, section 10. A time that is None follows from the others.
    """

    active_route_timeout: float
    my_route_timeout: float | None
    delete_period: float | None
    node_traversal_time: float
    net_traversal_time: float | None
    path_discovery_time: float | None
    blacklist_timeout: float | None
    blacklist_relays: bool
    net_diameter: i64
    ttl_start: i64
    ttl_increment: i64
    ttl_threshold: i64
    timeout_buffer: i64
    rreq_retries: i64
    rreq_ratelimit: i64
    rerr_ratelimit: i64
    ask_gratuitous_rrep: bool
    destination_only_flag: bool
    use_hello_messages: bool
    hello_interval: float
    allowed_hello_loss: i64
    max_jitter: float
    max_periodic_jitter: float | None
    wait_after_reboot: bool
    udp_port: i64
    interface: str
    PARAMS: ClassVar[dict[str, Param]] = {
        "active_route_timeout": _time(3, "how long an unused route stays active"),
        "my_route_timeout": _time(None, "the lifetime of a route that a destination offers"),
        "delete_period": _time(None, "how long a route is remembered after that"),
        "node_traversal_time": _time("40ms", "a cautious estimate of one hop"),
        "net_traversal_time": _time(None, "how long it waits on a search of the whole network"),
        "path_discovery_time": _time(None, "the least time for which it remembers a request"),
        "blacklist_timeout": Param(
            None, "s", "how long it ignores the requests of one that it cannot answer", minimum=0
        ),
        "blacklist_relays": Param(True, "", "whether that may be other than a request's origin"),
        "net_diameter": _hops(35, "the most hops between two nodes"),
        "ttl_start": _hops(1, "the radius of the first search"),
        "ttl_increment": _hops(2, "by how much each search is wider"),
        "ttl_threshold": _hops(7, "the widest search short of the whole network"),
        "timeout_buffer": Param(2, "", "hops' worth of patience", minimum=0, maximum=255),
        "rreq_retries": Param(
            2, "", "further searches of the whole network", minimum=0, maximum=16
        ),
        "rreq_ratelimit": Param(10, "", "the most requests of its own in a second", minimum=1),
        "rerr_ratelimit": Param(10, "", "the most route errors in a second", minimum=1),
        "ask_gratuitous_rrep": Param(False, "", "whether who answers must tell the destination"),
        "destination_only_flag": Param(False, "", "whether only the destination may answer"),
        "use_hello_messages": Param(False, "", "whether nodes on active routes send hellos"),
        "hello_interval": _time(1, "the time between hellos"),
        "allowed_hello_loss": Param(2, "", "how many missed hellos break a link", minimum=1),
        "max_jitter": Param("5ms", "s", "the longest random wait of a broadcast", minimum=0),
        "max_periodic_jitter": Param(
            None, "s", "how much sooner a hello may be; by default a quarter interval", minimum=0
        ),
        "wait_after_reboot": Param(True, "", "whether it relays nothing for a delete period then"),
        "udp_port": Param(
            654, "", "the port of its messages", minimum=0, maximum=65535, fixed=WHILE_RUNNING
        ),
        "interface": Param(
            "wlan0", "", "the wireless interface that it runs on", fixed=ONCE_STARTED
        ),
    }
    start_stage: ClassVar[int] = Stage.ROUTING_PROTOCOLS

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._engine: Engine | None = None

    @property
    def routes(self) -> list[AodvRoute]:
        """Its active routes, by the names of hosts."""
        entries = [] if self._engine is None else self._engine.table.all_active()
        return [AodvRoute(e.destination.name, e.next_hop.name, e.hops) for e in entries]

    def process(self, data: Any, port: Any) -> Any:
        assert self._engine is not None
        self._engine.receive(data)

    def _check_parameters(self) -> None:
        if (self.max_periodic_jitter or 0.0) > self.hello_interval / 2.0:
            raise refusal(self, "max_periodic_jitter", "must be half the hello interval or less")

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._engine is not None and self._is_up:
            self._engine.configure()

    def _packets_held(self) -> i64:
        return 0 if self._engine is None else self._engine.packets_held()

    def _come_up(self) -> None:
        if self.host.ip.routing is not None:
            raise InputError(f"{self.host.path} runs an on-demand routing protocol already")
        is_reboot = self._engine is not None
        if self._engine is None:
            self._engine = Engine(self, _interface(self))
        self._engine.start(is_reboot)

    def _go_down(self, orderly: bool) -> None:
        if self._engine is not None:
            self._engine.halt()


def _interface(aodv: Aodv) -> WirelessInterface:
    choices = {each.short_name: each for each in wireless_interfaces(aodv.host)}
    if aodv.interface not in choices:
        problem = f"{aodv.host.path} has no wireless interface {aodv.interface!r}"
        raise refusal(aodv, "interface", problem, did_you_mean(aodv.interface, choices))
    return choices[aodv.interface]
