"""INET's routing files (.irt, .mrt): a part like ifconfig's output, and one like route's."""

import re
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.files import read_text
from tickwire.net.address import Prefix, prefix_around
from tickwire.scenario.configurator.elements import whole_number
from tickwire.scenario.source import located

_KEYS: Final = ("name", "inet_addr", "Mask", "MTU", "Metric", "Groups", "encap", "HWaddr", "Bcast")
_FLAGS: Final = ("BROADCAST", "MULTICAST", "POINTTOPOINT")
_COMMENT: Final = r"^[ \t]*[^\w\s].*|#.*"
_ENTRY: Final = re.compile(r"(\w+):\s*(\S+)|\S+")


class FileRoute(NamedTuple):
    destination: Prefix
    gateway: int | None
    metric: int
    interface: str
    place: Place


class RoutingFile(NamedTuple):
    interfaces: list[tuple[dict[str, str], Place]]
    routes: list[FileRoute]


def read_routing_file(path: Path, asked_at: Place) -> RoutingFile:
    file, section, began = RoutingFile([], []), "", asked_at
    for number, line in enumerate(read_text(path, asked_at, comment=_COMMENT).split("\n"), 1):
        text, place = line.strip(), Place(str(path), number)
        if not text[:1].isalnum():
            continue  # a comment may begin with any sign
        try:
            if not section and text in ("ifconfig:", "route:"):
                section, began = text[:-1], place
            elif section and text == f"{section}end.":
                section = ""
            elif section == "ifconfig":
                _read_interfaces(text, place, file)
            elif section == "route":
                file.routes.append(_read_route(text, place))
            else:
                hint = "Put it after ifconfig: or route:, or begin it with #"
                raise InputError("this line is in no section", hint=hint)
        except InputError as error:
            raise located(error, place) from None
    if section:
        raise InputError(f"{section}: has no end", began, f"Add the line {section}end.")
    return file


def parse_address(text: str) -> int:
    try:
        return int(IPv4Address(text))
    except ValueError:
        raise InputError(f"{text!r} is no address", hint="Write it like 10.0.0.1") from None


def parse_netmask(text: str) -> int:
    """Return the prefix length of "255.255.255.0", "/24" or "*"."""
    try:
        network = IPv4Network(f"0.0.0.0/{'0' if text in ('', '*') else text.removeprefix('/')}")
    except ValueError:
        network = None
    if network is None or ("." in text and text != str(network.netmask)):
        raise InputError(f"{text!r} is no netmask", hint="Write it like 255.255.255.0 or /24")
    return network.prefixlen


def _read_interfaces(text: str, place: Place, file: RoutingFile) -> None:
    for entry in _ENTRY.finditer(text.partition("#")[0]):
        key = entry[1]
        if entry[0] in _FLAGS:
            continue
        if key not in _KEYS:
            hint = did_you_mean(key or entry[0], _KEYS + _FLAGS) or f"It takes: {', '.join(_KEYS)}"
            raise InputError(f"an interface has no {key or entry[0]!r}", hint=hint)
        if key == "name":
            file.interfaces.append(({}, place))
        if not file.interfaces:
            raise InputError(f"{key}: belongs to no interface", hint="Begin with name: ppp0")
        file.interfaces[-1][0][key] = entry[2]


def _read_route(text: str, place: Place) -> FileRoute:
    cells = text.partition("#")[0].split()
    if len(cells) != 6 or cells[3].strip("GH"):
        hint = "Write destination, gateway, netmask, G or H, metric and interface"
        raise InputError("this is no route", hint=hint)
    destination, gateway, netmask, _, metric, interface = cells
    network = 0 if destination == "default:" else parse_address(destination)
    return FileRoute(
        prefix_around(network, parse_netmask(netmask)),
        None if gateway in ("*", "0.0.0.0") else parse_address(gateway),
        whole_number(metric, "the metric"),
        interface,
        place,
    )
