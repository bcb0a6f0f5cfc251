"""Point-to-point links."""

# Not compiled: it passes attributes on to its channels, and is off the hot path.

from typing import TYPE_CHECKING, Any

from tickwire.components.causes import SCRIPT
from tickwire.kernel.errors import ParameterError
from tickwire.net.channel import Channel

if TYPE_CHECKING:
    from tickwire.net.interface import Interface


class Link:
    """A full-duplex link between the interfaces `a` and `b`. Its calls cover both directions.

    It has the parameters of its two `channels`, and assigning to one is a `change`.
    """

    channels: tuple[Channel, Channel]

    def __init__(self, a: Interface, b: Interface, **parameters: Any) -> None:
        vars(self)["channels"] = Channel(a, b, parameters), Channel(b, a, parameters)

    @property
    def a(self) -> Interface:
        return self.channels[0].sender

    @property
    def b(self) -> Interface:
        return self.channels[1].sender

    @property
    def is_cut(self) -> bool:
        return self.channels[0].is_cut or self.channels[1].is_cut

    def cut(self, cause: str = SCRIPT) -> None:
        for channel in self.channels:
            channel.cut(cause)

    def repair(self, cause: str | None = None) -> None:
        for channel in self.channels:
            channel.repair(cause)

    def change(self, **parameters: Any) -> None:
        """Set `rate`, `delay`, `packet_error_rate` or `bit_error_rate`, also in mid-run."""
        for channel in self.channels:
            channel.change(**parameters)

    def __getattr__(self, name: str) -> Any:
        if name not in Channel.parameters():
            raise AttributeError(f"a link has no attribute {name!r}")
        there, back = [getattr(channel, name) for channel in self.channels]
        if there != back:
            hint = f"Read channels[0].{name} or channels[1].{name}"
            raise ParameterError(repr(self), name, "differs between its directions", hint)
        return there

    def __setattr__(self, name: str, value: Any) -> None:
        self.change(**{name: value})

    def __repr__(self) -> str:
        return f"<Link {self.a.path} {self.b.path}>"
