"""What the disciplines that sort packets into classes have in common."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.param import Param
from tickwire.kernel.errors import did_you_mean
from tickwire.net.fifo import Fifo
from tickwire.net.packet import Packet
from tickwire.net.queue import LimitedQueue, has_room


def flow_of(packet: Packet) -> object:
    ports = packet.source_port, packet.destination_port
    return packet.protocol, packet.source, packet.destination, ports


def _dscp(packet: Packet) -> object:
    return packet.tos >> 2


def _source(packet: Packet) -> object:
    return packet.source.name


def _destination(packet: Packet) -> object:
    return packet.destination.name


def _destination_port(packet: Packet) -> object:
    return packet.destination_port


_CLASSIFIERS: dict[str, Any] = {
    "flow": flow_of,
    "dscp": _dscp,
    "source": _source,
    "destination": _destination,
    "destination_port": _destination_port,
}


@mypyc_attr(serializable=True)
class PacketClass(Fifo):
    def __init__(self, key: Any, weight: float) -> None:
        super().__init__()
        self.key: Any = key
        self.weight: float = weight
        self.deficit: float = 0.0


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class ClassfulQueue(LimitedQueue):
    """Each class has the whole capacity to itself, so that none can crowd out another.

    A class exists while it has packets. A subclass hears of each new one, and picks from them.
    """

    classify: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "classify": Param(
            "flow",
            "",
            "flow, dscp, source, destination, destination_port, or a function of the packet",
            kind=object,
        ),
    }

    def __init__(self, **parameters: Any) -> None:
        self._classifier: Any = None
        super().__init__(**parameters)
        self._classes: dict[Any, PacketClass] = {}

    def enqueue(self, packet: Packet) -> Any:
        key = self._classifier(packet)
        line = self._classes.get(key)
        if line is None:
            line = PacketClass(key, self._weight_of(key))
        if not has_room(self, line, packet):
            self.drop(packet)
            return
        line.push(packet)
        if line.count == 1:
            self._classes[key] = line
        self._note_arrival(line, packet)

    def flush(self) -> Iterable[Packet]:
        classes, self._classes = self._classes, {}
        self._forget_all()
        return [packet for line in classes.values() for packet in line.pop_all()]

    def _fixed_since(self, name: str) -> str:
        is_sorted = name == "classify" and len(self._classes) > 0
        return "while packets wait" if is_sorted else super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        for key, line in self._classes.items():
            line.weight = self._weight_of(key)

    def _take_from(self, line: PacketClass) -> Packet | None:
        if line.count == 1:
            del self._classes[line.key]
        return line.pop()

    def _weight_of(self, key: Any) -> float:
        return 1.0

    def _note_arrival(self, line: PacketClass, packet: Packet) -> None:
        pass

    def _forget_all(self) -> None:
        pass

    def _apply_parameters(self) -> None:
        super()._apply_parameters()
        how = self.classify
        self._classifier = _CLASSIFIERS.get(how) if isinstance(how, str) else how
        if not callable(self._classifier):
            hint = did_you_mean(str(how), _CLASSIFIERS) or f"Use one of {', '.join(_CLASSIFIERS)}"
            raise refusal(self, "classify", f"{how!r} is no way to classify", hint)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class WeightedQueue(ClassfulQueue):
    weights: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "weights": Param(None, "", "a dict from class to weight; a class not in it has 1"),
    }

    def _weight_of(self, key: Any) -> float:
        return float(self.weights.get(key, 1.0)) if self.weights else 1.0

    def _apply_parameters(self) -> None:
        super()._apply_parameters()
        if self.weights is None:
            return
        if not isinstance(self.weights, dict) or not all(
            hasattr(weight, "__float__") and 0 < weight < math.inf
            for weight in self.weights.values()
        ):
            raise refusal(
                self, "weights", f"must map classes to numbers above 0, not {self.weights!r}"
            )
        if self.weights and self.classify == "flow":
            hint = "Say what the keys are, such as classify='destination_port'"
            raise refusal(self, "weights", "cannot name single flows", hint)
