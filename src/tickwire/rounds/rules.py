"""Rules that say which wireless links there are."""

# Not compiled: users subclass these, and the default rule is never called.

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickwire.rounds.node import Node


class LinkRule:
    """There is a link from one node to another that is within its `reach`, if `allows` agrees.

    A pair is judged again when one of the two moves or changes its range. If the rule depends on
    anything else, call `topology.refresh_links()` when that changes.
    """

    wraps = False
    """Whether distances are measured round the edges of the area."""

    def reach(self, node: Node) -> float:
        """Return the distance beyond which no link leaves `node`. The shorter, the faster."""
        return float(node.communication_range)

    def allows(self, source: Node, destination: Node) -> bool:
        return True


class ToroidalRule(LinkRule):
    """Joins the opposite edges of the area. As in JBotSim, a node exactly at the range is out."""

    wraps = True

    def reach(self, node: Node) -> float:
        return math.nextafter(node.communication_range, -math.inf)


class FunctionRule(LinkRule):
    """A user's function in place of the range. Nothing bounds it, so every pair is asked."""

    def __init__(self, function: Callable[[Node, Node], object]) -> None:
        self.function = function

    def reach(self, node: Node) -> float:
        return math.inf

    def allows(self, source: Node, destination: Node) -> bool:
        return bool(self.function(source, destination))
