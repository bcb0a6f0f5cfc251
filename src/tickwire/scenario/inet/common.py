"""The modules that manage or watch a whole network."""

from typing import Final

from tickwire.scenario.inet.rows import NO_XML, InetType
from tickwire.scenario.parts import Part


def _hold_script(manager: Part) -> None:
    manager.builder.script_holders.append(manager.module)


TYPES: Final = {
    "ScenarioManager": InetType(
        "inet.common.scenario", "global", free={"script": NO_XML}, build=_hold_script
    ),
}
