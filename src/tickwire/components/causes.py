"""Why a component is down or a link is cut. Each fault undoes only its own cause."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import mypyc_attr

if TYPE_CHECKING:
    from tickwire.components.component import Component

SCRIPT: Final = "the script"  # a call, or a step of a schedule. Any other cause names itself.
BATTERY: Final = "its battery"
NO_CAUSES: Final[frozenset[str]] = frozenset()


def without(causes: frozenset[str], cause: str | None) -> frozenset[str]:
    """Take a cause away. None is a direct call: with no scripted fault to undo, it undoes all."""
    if cause is None and SCRIPT not in causes:
        return NO_CAUSES
    return causes - {cause or SCRIPT}


@mypyc_attr(serializable=True)
class DownCauses:
    """What keeps each component down, apart from its owner."""

    def __init__(self) -> None:
        self.by_component: dict[Component, frozenset[str]] = {}
        # Lifecycle calls take no argument, as users override them. A fault leaves its cause here.
        self.calling: dict[Component, str] = {}

    def of(self, component: Component) -> frozenset[str]:
        return self.by_component.get(component, NO_CAUSES)

    def add(self, component: Component, cause: str) -> None:
        self.by_component[component] = self.of(component) | {cause}

    def remove(self, component: Component, cause: str | None) -> None:
        remaining = without(self.by_component.pop(component, NO_CAUSES), cause)
        if remaining:
            self.by_component[component] = remaining
