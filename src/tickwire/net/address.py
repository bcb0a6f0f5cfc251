"""IPv4 addresses."""

from __future__ import annotations

from ipaddress import IPv4Address
from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

if TYPE_CHECKING:
    from tickwire.net.host import Host


@mypyc_attr(serializable=True)
class Address:
    """An IPv4 address. A simulation has one object for each, so they compare by identity."""

    def __init__(self, value: int, host: Host | None) -> None:
        self.value: int = value
        self.host: Host | None = host

    @property
    def name(self) -> str:
        """The path of its host, or its dotted form if no host has it."""
        return str(self) if self.host is None else self.host.path

    def __repr__(self) -> str:
        return str(IPv4Address(self.value))
