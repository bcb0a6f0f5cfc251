"""The component that records frames. Left out: frames with bit errors, and filters."""

import os
from pathlib import Path
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.component import Component
from tickwire.components.param import ONCE_INITIALIZED, Param
from tickwire.components.stage import Stage
from tickwire.kernel.errors import InputError
from tickwire.net.capture import encode, pcapng
from tickwire.net.capture.file import CaptureFile
from tickwire.net.device import Device
from tickwire.net.interface import Interface, Tap, add_tap
from tickwire.net.packet import Packet

_BUFFER_SIZE: Final = 1 << 19
_NANOSECONDS: Final = 1_000_000_000


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class PcapRecorder(Component):
    """Writes what its interfaces send and receive to a pcapng file, whole after each run.

    It watches from outside, so it goes on recording across a crash.
    """

    pcap_file: Any
    snaplen: i64
    overwrite: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "pcap_file": Param(..., "", "the file to write", kind=object, fixed=ONCE_INITIALIZED),
        "snaplen": Param(
            262_144,
            "B",
            "how much of a frame it keeps",
            kind=int,
            minimum=1,
            maximum=262_144,
            fixed=ONCE_INITIALIZED,
        ),
        "overwrite": Param(False, "", "whether it replaces a file, or adds _2 to the name"),
    }
    _immune_to: ClassVar[tuple[str, ...]] = ("stop", "crash", "shutdown")

    def __init__(self, interfaces: list[Interface], **parameters: Any) -> None:
        super().__init__(**parameters)
        self._interfaces: list[Interface] = interfaces
        self._file: CaptureFile = CaptureFile(Path(self.pcap_file))
        self._blocks: pcapng.Blocks = pcapng.Blocks()

    @property
    def file(self) -> Path | None:
        """The file that it has written to, which need not be the one that was asked for."""
        return self._file.path

    def finish(self) -> Any:
        _flush(self)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not isinstance(self.pcap_file, (str, os.PathLike)) or not Path(self.pcap_file).name:
            raise InputError(f"a capture needs the name of a file, not {self.pcap_file!r}")

    def _fixed_since(self, name: str) -> str:
        is_written = name == "overwrite" and self.file is not None
        return "once it has written" if is_written else super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if "pcap_file" in values:
            self._file = CaptureFile(Path(self.pcap_file))

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:  # before anything can be sent
            for number, interface in enumerate(self._interfaces):
                tap = _Probe(
                    self, number, pcapng.PPP if interface.kind == "ppp" else pcapng.ETHERNET
                )
                self._blocks.add_interface(interface.path, tap.link_type, self.snaplen)
                add_tap(interface, tap)


def _flush(recorder: PcapRecorder) -> None:
    recorder._file.append(recorder._blocks.take(), recorder.overwrite)


@mypyc_attr(serializable=True)
class _Probe(Tap):
    def __init__(self, recorder: PcapRecorder, number: i64, link_type: i64) -> None:
        self.link_type: i64 = link_type
        self._recorder: PcapRecorder = recorder
        self._number: i64 = number

    def sent(self, interface: Interface, packet: Packet, tick: i64) -> None:
        self._record(packet, tick, pcapng.OUTBOUND)

    def received(self, interface: Interface, packet: Packet, tick: i64) -> None:
        self._record(packet, tick, pcapng.INBOUND)

    def _record(self, packet: Packet, tick: i64, way: i64) -> None:
        recorder = self._recorder
        per_second = world_of(recorder).scheduler.scale.per_second
        if self.link_type == pcapng.PPP:
            frame = encode.ppp_frame(packet, per_second)
            size = encode.PPP_HEADER_SIZE + packet.size
        else:
            frame = encode.ethernet_frame(packet, per_second)
            size = len(frame)
        nanoseconds = _nanoseconds(tick, i64(per_second))
        recorder._blocks.add_frame(self._number, way, nanoseconds, frame, size, recorder.snaplen)
        if recorder._blocks.size() >= _BUFFER_SIZE:
            _flush(recorder)


def _nanoseconds(tick: i64, per_second: i64) -> i64:
    if per_second >= _NANOSECONDS:
        return tick // (per_second // _NANOSECONDS)
    return int(tick) * int(_NANOSECONDS // per_second)


def capture(where: Any, file: str | os.PathLike[str], **parameters: Any) -> PcapRecorder:
    """Record an interface, or all those that a host or switch has when the simulation begins."""
    if not isinstance(where, (Device, Interface)):
        raise InputError(f"a capture is of a host, a switch or an interface, not of {where!r}")
    interfaces = where.interfaces if isinstance(where, Device) else [where]
    taken = sum(isinstance(part, PcapRecorder) for part in where.parts.values())
    recorder = PcapRecorder(interfaces, pcap_file=file, **parameters)
    return where.add_part(f"pcapRecorder[{taken}]", recorder)
