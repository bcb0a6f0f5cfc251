"""Results as OMNeT++'s .sca and .vec files (version 3), under INET's names."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from tickwire.kernel.names import camel_case

if TYPE_CHECKING:
    from tickwire.results.results import Results

# Where INET's name is not ours in camel case. None: INET's model has no such statistic, and
# writing one would change sums over all applications.
INET_NAMES: dict[str, dict[str, str | None]] = {
    "UdpBasicApp": {"end_to_end_delay": "rcvdPkLifetime"},
    "UdpEchoApp": {"packet_sent": "echoedPk", "packet_received": None, "end_to_end_delay": None},
    "UdpSink": {"packet_sent": None},
    "PppInterface": {"transmitted": "txPk"},
}
_INET_SUBMODULES = {"PppInterface": ".ppp"}
_INET_3_APPLICATION = re.compile(r"\.(udp|tcp)App\[\d+\]$")
_INET_3_NAMES = {"packetSent": "sentPk", "packetReceived": "rcvdPk"}
_INET_DROPS = {"queue full": "droppedPacketsQueueOverflow"}
_PACKET_COUNTERS = {"packet_sent", "packet_received"}


def write(
    results: Results,
    scalars: Path,
    vectors: Path,
    about: Mapping[str, str],
    variables: Mapping[str, str],
) -> None:
    header = _header(results, about, variables)
    names = _Names(about.get("network", "Network"), results.rows.models)
    with scalars.open("w", encoding="utf-8", newline="\n") as file:
        file.write(header)
        for path, name, value, unit in zip(*results.rows.scalars, strict=True):
            statistic, colon, figure = name.partition(":")
            figure = "sum(packetBytes)" if figure == "bytes" else figure
            if label := names.label(path, statistic, colon + figure):
                file.write(f"scalar {label} {repr(value).removesuffix('.0')}\n{_unit(unit)}")
        for place, reason, count in results.rows.drops:
            statistic = _INET_DROPS.get(reason, f"packet_drop_{reason.replace(' ', '_')}")
            file.write(f"scalar {names.label(place, statistic, ':count')} {count}\n")
    with vectors.open("wb") as binary:
        binary.write(header.encode())
        declared = []
        for number, (path, name, unit) in enumerate(results.rows.series.labels):
            kind = ":vector(packetBytes)" if name in _PACKET_COUNTERS else ":vector"
            if label := names.label(path, name, kind):
                binary.write(f"vector {number} {label} TV\n{_unit(unit)}".encode())
                declared.append(number)
        for rows in results.rows.series.numbered():
            kept = rows.filter(rows["series"].is_in(declared)).sort("series", maintain_order=True)
            kept.write_csv(binary, include_header=False, separator="\t", float_scientific=False)


class _Names:
    def __init__(self, network: str, models: dict[str, tuple[str, ...]]) -> None:
        self._network = network
        self._models = models

    def label(self, path: str, statistic: str, suffix: str) -> str | None:
        """Return the module and the name, as they stand on a line."""
        name: str | None = camel_case(statistic)
        module = f"{self._network}.{path}"
        for model in self._models.get(path, ()):
            name = INET_NAMES.get(model, {}).get(statistic, name)
            module += _INET_SUBMODULES.get(model, "")
        if name is not None and _INET_3_APPLICATION.search(path):
            name = _INET_3_NAMES.get(name, name)
        return None if name is None else f"{_quoted(module)} {_quoted(name + suffix)}"


def _header(results: Results, about: Mapping[str, str], variables: Mapping[str, str]) -> str:
    config, number = about.get("config", "General"), about.get("run", "0")
    assignments = ", ".join(f"${name}={value}" for name, value in variables.items())
    attributes = {
        "configname": config,
        "experiment": config,
        "inifile": about.get("file", ""),
        "iterationvars": assignments,
        "measurement": assignments,
        "network": about.get("network", "Network"),
        "repetition": about.get("repetition", "0"),
        "replication": "#" + about.get("repetition", "0"),
        "runnumber": number,
        "seedset": str(results.seed),
        "endreason": results.reason,
    }
    lines = [
        "version 3",
        "run " + _quoted(f"{config}-{number}-{results.seed}-{results.fingerprint}"),
        *(f"attr {name} {_quoted(value)}" for name, value in attributes.items()),
        *(f"itervar {_quoted(name)} {_quoted(value)}" for name, value in variables.items()),
    ]
    return "\n".join(lines) + "\n\n"


def _unit(unit: str) -> str:
    return f"attr unit {_quoted(unit)}\n" if unit else ""


def _quoted(text: str) -> str:
    if re.fullmatch(r'[^\s"\\#]+', text):
        return text
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    return '"' + text.translate(str.maketrans(escapes)) + '"'
