"""Models that are the value of components' parameters, such as a medium's path loss."""

from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.model import Model
from tickwire.simulation.simulation import live_simulations


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class SharedModel(Model):
    """A change to it counts as a change to each component that holds it.

    It keeps no list of them, or a copy of one simulation would drag in all others that share it.
    """

    _held_as: ClassVar[str] = ""

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        name = self._held_as
        for sim in live_simulations():
            for component in list(sim.world.components.values()):
                if name in component.parameters() and getattr(component, name) is self:
                    component._set_parameters({name: self})
