"""Shows the counts of nodes and topologies as scalars. They are kept where they are counted."""

from typing import TYPE_CHECKING, Any

from mypy_extensions import mypyc_attr

from tickwire.stats.statistics import Statistic

if TYPE_CHECKING:
    from tickwire.components.component import Component


@mypyc_attr(serializable=True)
class MessageCounts(Statistic):
    def __init__(self, subject: Component) -> None:
        super().__init__("messages", "", False)
        self._subject: Any = subject

    def summary(self) -> list[tuple[str, float]]:
        subject = self._subject
        return [
            ("sent", float(subject.messages_sent)),
            ("received", float(subject.messages_received)),
        ]


@mypyc_attr(serializable=True)
class RoundCount(Statistic):
    def __init__(self, subject: Component) -> None:
        super().__init__("rounds", "", False)
        self._subject: Any = subject

    def summary(self) -> list[tuple[str, float]]:
        return [("", float(self._subject.rounds_up))]


def keep_counts(subject: Component) -> None:
    if subject._statistics is None:
        subject._statistics = {}
    subject._statistics["messages"] = MessageCounts(subject)
    subject._statistics["rounds"] = RoundCount(subject)
