"""Hosts and routers."""

from typing import Any, ClassVar, cast

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.components.tree import check_instance
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.application import Application
from tickwire.net.device import Device
from tickwire.net.ethernet.arp import Arp, GlobalArp
from tickwire.net.interface import Interface
from tickwire.net.internet import LOOPBACK, Internet
from tickwire.net.ip import Ip
from tickwire.net.routing.table import Route, as_prefix, list_routes, make_route
from tickwire.net.tcp.layer import Tcp
from tickwire.net.udp import Udp


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Host(Device):
    """A machine with interfaces, IPv4, UDP and applications. The layers call each other."""

    forwarding: bool
    time_to_live: i64
    fragment_timeout: float
    arp: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "forwarding": Param(False, "", "whether it passes on others' packets"),
        "time_to_live": Param(64, "", "the hop limit of its own packets", minimum=1, maximum=255),
        "fragment_timeout": Param(60, "s", "how long reassembly may take", minimum=0),
        "arp": Param(None, "", "an Arp or a GlobalArp; Arp() if None", kind=object),
    }
    start_stage: ClassVar[int] = Stage.NETWORK_LAYER

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.linked: list[Interface] = []  # those with a link, in the same order
        self.apps: list[Application] = []
        self.ip: Ip = Ip(self)
        self.udp: Udp = Udp(self)
        self.internet: Internet
        self._loopback: Address | None = None
        self.tcp_settings: dict[str, Any] | None = None  # for its TCP, when that is made
        self._tcp: Tcp | None = None

    @property
    def tcp(self) -> Tcp:
        """Its part "tcp", which is made on first use."""
        if self._tcp is None:
            return self.add_part("tcp", Tcp(**(self.tcp_settings or {})))
        return self._tcp

    @property
    def address(self) -> Address | None:
        """The address of its first interface that has a link."""
        return self.linked[0].address if self.linked else None

    # With a bound on A, compiled code would refuse a class before this can say why.
    def add[A](self, application: A, name: str | None = None) -> A:
        """Add an application, as `app[0]`, `app[1]` and so on unless it is given a name."""
        check_instance(application, Application, "what a host runs")
        self.add_part(name or f"app[{len(self.apps)}]", cast(Application, application))
        return application

    @property
    def routes(self) -> list[Route]:
        """Its routes of every origin, longest prefix first."""
        return list_routes(self)

    def add_route(self, destination: Any, via: Any, metric: float = 0.0) -> None:
        """Send what is for a prefix ("10.1.0.0/16"), a host or "default" by way of `via`.

        That is a neighbour, its address, or an interface of this host's own. The route comes
        before automatic ones, and is passed over while its interface is down or cut.
        """
        self.ip.add_route(make_route(self, destination, via, metric, "manual"))

    def remove_route(self, destination: Any) -> None:
        """Remove what `add_route` added for a destination."""
        prefix = as_prefix(self, destination)
        if not self.ip.remove_route(prefix, "manual"):
            raise InputError(f"no route to {prefix} was added to {self.path}")

    def note_linked(self, interface: Interface) -> None:
        if interface is self.interfaces[len(self.linked)]:
            self.linked.append(interface)
        else:
            self.linked = [each for each in self.interfaces if each.address is not None]

    def loopback(self) -> Address:
        if self._loopback is None:
            self._loopback = Address(LOOPBACK, self, None)
        return self._loopback

    def _check_parameters(self) -> None:
        _check_arp(self, self.arp)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._world is not None:
            self.internet.forget_routes()

    def process(self, data: Any, port: Any) -> Any:
        if port is not None:
            return super().process(data, port)
        self.ip.accept(data)
        return None

    def process_when_down(self, data: Any, port: Any) -> Any:
        if port is None:
            data.drop(self, "host down")

    def _packets_held(self) -> i64:
        return self.ip.packets_held()

    def _adopt(self, part: Component) -> None:
        if isinstance(part, Application):
            part.host = self
            self.apps.append(part)
        elif isinstance(part, Interface):
            part.host = self
            super()._adopt(part)
        elif isinstance(part, Tcp):
            self._tcp = part

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        self.internet = world.shared(Internet)
        self.internet.hosts[path] = self

    def _go_down(self, orderly: bool) -> None:
        self.ip.go_down()


def _check_arp(host: Host, arp: Any) -> None:
    if arp is not None and not isinstance(arp, (Arp, GlobalArp)):
        raise refusal(host, "arp", f"must be Arp() or GlobalArp(), not {arp!r}")


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Router(Host):
    """A host that forwards."""

    PARAMS: ClassVar[dict[str, Param]] = {
        "forwarding": Host.PARAMS["forwarding"].with_default(True),
    }
