"""The rule that data, once sent, is no longer the sender's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mypy_extensions import mypyc_attr

if TYPE_CHECKING:
    from tickwire.components.component import Component
    from tickwire.components.world import World


@mypyc_attr(serializable=True)
class Seal:
    def for_one_more(self) -> Seal:
        return self

    def open(self) -> None:
        pass


def seal_for(world: World, sender: Component, data: Any) -> Seal | None:
    return None
