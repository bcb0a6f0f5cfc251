"""Where a host or an access point is."""

# Not compiled: it passes attributes on to its model, and radios ask that directly.

from typing import TYPE_CHECKING, Any, ClassVar

from tickwire.components.calls import stream_of, world_of
from tickwire.components.component import Component
from tickwire.components.stage import Stage
from tickwire.components.tree import check_instance
from tickwire.kernel.errors import InputError
from tickwire.space.mobility import Mobility

if TYPE_CHECKING:
    from tickwire.net.wireless.transceiver import Transceiver


class Position(Component):
    """The part "mobility" of a node. It follows a model, also while the node is down.

    The model's parameters can be read and changed through it.
    """

    start_stage: ClassVar[int] = Stage.PHYSICAL_ENVIRONMENT
    _immune_to: ClassVar[tuple[str, ...]] = ("stop", "crash", "shutdown")

    def __init__(self, model: Any, **parameters: Any) -> None:
        check_instance(model, Mobility, "mobility")
        super().__init__(**parameters)
        self._model: Mobility = model
        self._transceivers: list[Transceiver] = []

    @property
    def model(self) -> Any:
        return self._model

    @model.setter
    def model(self, model: Any) -> None:
        check_instance(model, Mobility, "mobility")
        if self._model._follower is self:
            hint = "Change the parameters of the model that it has"
            raise InputError(f"{self.path} follows a model already", hint=hint)
        self._model = model

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._model.parameters():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and name in self._model.parameters():
            setattr(self._model, name, value)
        else:
            super().__setattr__(name, value)

    def change(self, **parameters: Any) -> None:
        """Set its own parameters, or those of its model."""
        own = {name: parameters.pop(name) for name in self.parameters() if name in parameters}
        self._model.change(**parameters)
        super().change(**own)

    @property
    def x(self) -> float:
        return located(self).x

    @property
    def y(self) -> float:
        return located(self).y

    @property
    def z(self) -> float:
        return located(self).z

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            located(self)

    def _held_models(self) -> list[Any]:
        return [self._model]

    def _replan(self) -> None:
        for transceiver in self._transceivers:
            transceiver.air.note_new_path(transceiver, self.now)


def located(position: Position) -> Mobility:
    """Return the model, brought up to the present."""
    scheduler, model = world_of(position).scheduler, position._model
    now = scheduler.scale.seconds(scheduler.now)
    if model._random is not stream_of(position):
        model.begin(stream_of(position), now, position.path)
        model._follower = position
    model.advance(now)
    return model


def position_of(node: Component) -> Position | None:
    part = (node._parts or {}).get("mobility")
    return part if isinstance(part, Position) else None
