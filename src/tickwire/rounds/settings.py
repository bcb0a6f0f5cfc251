"""The settings of a topology, which can all change in mid-run."""

# Not compiled: users subclass it freely, and it is off the hot path.

from collections.abc import Callable
from typing import Literal

from tickwire.components.overrides import check_overrides
from tickwire.components.state import set_fields
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.rounds.clock import Clock
from tickwire.rounds.engines import MessageEngine
from tickwire.rounds.graph import Graph
from tickwire.rounds.node import Node, accepted
from tickwire.rounds.rules import FunctionRule, LinkRule
from tickwire.simulation.front import SimulationFront
from tickwire.space.grid import MAX_COORDINATE

Refresh = Literal["event", "clock"]
Rule = LinkRule | Callable[[Node, Node], object] | None


class Settings(SimulationFront):
    """A range or the wireless switch is set on all nodes, and is the default of new ones."""

    name: str
    _clock: Clock
    _graph: Graph

    @property
    def communication_range(self) -> float:
        return float(self._clock.defaults["communication_range"])

    @communication_range.setter
    def communication_range(self, value: float) -> None:
        self._set_on_all("communication_range", value)
        self.refresh_links()

    @property
    def wireless(self) -> bool:
        return bool(self._clock.defaults["wireless"])

    @wireless.setter
    def wireless(self, value: bool) -> None:
        self._set_on_all("wireless", value)
        self.refresh_links()

    @property
    def sensing_range(self) -> float:
        return float(self._clock.defaults["sensing_range"])

    @sensing_range.setter
    def sensing_range(self, value: float) -> None:
        self._set_on_all("sensing_range", value)
        self._graph.all_sensing_ranges_changed()

    @property
    def refresh(self) -> Refresh:
        return "clock" if self._graph.is_deferred else "event"

    @refresh.setter
    def refresh(self, mode: Refresh) -> None:
        if mode not in ("event", "clock"):
            raise ParameterError(self.name, "refresh", f"must be 'event' or 'clock', not {mode!r}")
        self._graph.is_deferred = mode == "clock"
        if mode == "event":
            self._graph.refresh_deferred()

    @property
    def link_rule(self) -> Rule:
        """None for plain ranges, a LinkRule, or a function of a source and a destination."""
        rule: Rule = self._graph.links.rule
        return rule

    @link_rule.setter
    def link_rule(self, rule: Rule) -> None:
        if isinstance(rule, type) or not (
            rule is None or isinstance(rule, LinkRule) or callable(rule)
        ):
            problem = f"{rule!r} is neither a LinkRule object nor a function"
            raise ParameterError(self.name, "link_rule", problem)
        rule = rule if rule is None or isinstance(rule, LinkRule) else FunctionRule(rule)
        if rule is not None:
            check_overrides(type(rule))
        self._graph.links.start_over(rule, self.width, self.height)
        self.refresh_links()

    @property
    def engine(self) -> MessageEngine:
        """Messages that are under way when it is replaced keep their due rounds."""
        engine: MessageEngine = self._clock.post.engine
        return engine

    @engine.setter
    def engine(self, engine: MessageEngine) -> None:
        if not isinstance(engine, MessageEngine):
            hint = "Pass one such as DelayEngine(3)"
            raise ParameterError(self.name, "engine", f"{engine!r} is not a message engine", hint)
        engine._attach(self._clock.topology, self._clock.post.random)
        self._clock.post.engine = engine

    @property
    def width(self) -> float:
        return self._clock.width

    @property
    def height(self) -> float:
        return self._clock.height

    def resize(self, width: float, height: float) -> None:
        """Set the area, where nodes are placed at random and wrap. They are free to leave it."""
        width, height = units.number(width, "m"), units.number(height, "m")
        if not (0 < width <= MAX_COORDINATE and 0 < height <= MAX_COORDINATE):
            raise InputError(f"an area cannot be {width:g} by {height:g}")
        self._clock.width, self._clock.height = width, height
        if self.link_rule is not None:
            self.link_rule = self.link_rule

    def refresh_links(self) -> None:
        """Have the link rule judge every pair again."""
        self._graph.all_radios_changed()

    def _set_on_all(self, name: str, value: object) -> None:
        if value is None:
            raise ParameterError(self.name, name, "needs a value")
        value = self._clock.defaults[name] = accepted(self.name, name, value)
        for node in self._graph.nodes():
            set_fields(node, {name: value})
            self._graph.notices.for_listeners("tuning", (node,))
