"""The air: who hears a transmission, when and how loudly.

Left out: obstacles, multipath, and movement during a frame.
"""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.component import Component
from tickwire.components.impairments import LOSS_REASON, LOST
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.net.segment import Cell
from tickwire.net.wireless.path_loss import FreeSpacePathLoss, PathLoss, watts
from tickwire.net.wireless.transceiver import Signal, Transceiver, Transmission
from tickwire.space.tracker import Tracker

if TYPE_CHECKING:
    from tickwire.net.wireless.interface import WirelessInterface
    from tickwire.net.wireless.radio import Radio

SPEED_OF_LIGHT: Final = 299_792_458.0
_MOST_REMEMBERED: Final = 256  # neighbours of one radio, so that memory stays linear


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RadioMedium(Component):
    """Carries signals between radios of one kind. While it is down, nobody hears anything."""

    path_loss: Any
    background_noise: float
    min_interference_power: float
    propagation_speed: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "path_loss": Param(None, "", "a PathLoss for scalar radios; by default, free space"),
        "background_noise": Param(-110, "dBm", "the noise at each scalar radio", maximum=100),
        "min_interference_power": Param(
            -110, "dBm", "a signal weaker than this, that nobody can detect, is left out"
        ),
        "propagation_speed": Param(SPEED_OF_LIGHT, "mps", "how fast signals travel", minimum=1),
    }
    start_stage: ClassVar[int] = Stage.PHYSICAL_ENVIRONMENT
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.radios: list[Radio] = []
        self._air: Air = Air(self)

    @property
    def transmissions(self) -> list[Transmission]:
        """Those that are still being sent or still arriving somewhere, oldest first."""
        return list(self._air.transmissions)

    def _check_parameters(self) -> None:
        loss = self.path_loss
        if loss is not None and not isinstance(loss, PathLoss):
            raise refusal(self, "path_loss", f"must be an instance of PathLoss, not {loss!r}")

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        self._air.configure()

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        media = world.shared(Media)
        if media.is_automatic:
            hint = "Add the medium before the hosts"
            raise InputError(f"{path} comes too late: the radios have a default medium", hint=hint)
        media.all.append(self)

    def _packets_held(self) -> i64:
        frames = {each.frame for each in self._air.transmissions if each.frame.packet is not None}
        for each in self._air.transmissions:
            if each.frame is each.sender.mac._frame and not each.sender.mac._is_removed:
                frames.discard(each.frame)  # the MAC counts it
        return len(frames)


@mypyc_attr(serializable=True)
class Media(Constructible):
    """The media of one simulation."""

    def __init__(self) -> None:
        self.all: list[RadioMedium] = []
        self.is_automatic: bool = False


@mypyc_attr(serializable=True)
class ServiceSet:
    """The interfaces of one ssid on one medium, or all its ad hoc ones. They share a subnet."""

    def __init__(self) -> None:
        self.cell: Cell = Cell()
        self.access_points: list[WirelessInterface] = []


def medium_for(radio: Radio, world: World, path: str) -> RadioMedium:
    """Return the medium that a radio names, or else the only one, which is made if need be."""
    media, medium = world.shared(Media), radio.medium
    if medium is None:
        if not media.all:
            world.simulation.add("radioMedium", RadioMedium())
            media.is_automatic = True
        if len(media.all) > 1:
            raise ParameterError(path, "medium", "needs a value, as there are several media")
        return media.all[0]
    found = world.find(medium) if isinstance(medium, str) else medium
    if not isinstance(found, RadioMedium) or found._world is not world:
        raise ParameterError(path, "medium", f"{medium!r} is not a RadioMedium of this simulation")
    return found


@mypyc_attr(serializable=True)
class Air:
    """The working side of a medium."""

    def __init__(self, medium: RadioMedium) -> None:
        self.medium: RadioMedium = medium
        self.transmissions: dict[Transmission, None] = {}
        self.path_loss: PathLoss
        self.noise: float = 0.0
        # The best that any receiver has, which bounds how far a signal matters.
        self.faintest: float = math.inf
        self.best_gain: float = 0.0
        self.tallest: float = 0.0
        self.version: i64 = 0
        self._tracker: Tracker = Tracker()
        self._tracked: list[Transceiver] = []  # by the tracker's numbers
        self._remembered: list[list[Transceiver]] = []  # the neighbours of each
        self._newcomers: list[Transceiver] = []
        self._service_sets: dict[str, ServiceSet] = {}
        self.configure()

    def configure(self) -> None:
        medium = self.medium
        self.path_loss = FreeSpacePathLoss() if medium.path_loss is None else medium.path_loss
        self.noise = watts(medium.background_noise)
        self.faintest = min(self.faintest, watts(medium.min_interference_power))
        self.version += 1

    def admit(self, radio: Radio) -> None:
        radios = self.medium.radios
        if radios and radios[0].family != radio.family:
            raise InputError(
                f"{radio._transceiver.place} has a {radio.family} radio, but "
                f"{radios[0]._transceiver.place} on the same medium has a {radios[0].family} radio",
                hint="Use one kind, or give each a RadioMedium of its own",
            )
        radios.append(radio)

    def enter(self, transceiver: Transceiver) -> None:
        """Let a radio that has a position hear others, from the next transmission on."""
        self._newcomers.append(transceiver)

    def note_new_path(self, transceiver: Transceiver, now: float) -> None:
        transceiver.still_until = -math.inf
        if transceiver not in self._newcomers:
            self._tracker.check_again(transceiver.number, now)

    def service_set(self, ssid: str) -> ServiceSet:
        if ssid not in self._service_sets:
            self._service_sets[ssid] = ServiceSet()
        return self._service_sets[ssid]

    def note_receiver(self, faintest: float, gain: float, height: float) -> None:
        if faintest < self.faintest or gain > self.best_gain or height > self.tallest:
            self.faintest, self.best_gain = min(self.faintest, faintest), max(self.best_gain, gain)
            self.tallest = max(self.tallest, height)
            self.version += 1

    def spread(self, transmission: Transmission) -> None:
        """Schedule a signal for each radio in reach."""
        sender = transmission.sender
        radio, world, here = sender.radio, sender.world, sender.mobility
        scheduler, impairments = world.scheduler, world.impairments
        now, reach = scheduler.scale.seconds(scheduler.now), radio.reach()
        ticks_per_metre = scheduler.scale.per_second / self.medium.propagation_speed
        neighbors = self._neighbors(sender, reach, now)
        here.advance(now)
        for receiver in neighbors:
            if receiver.radio._is_removed:
                self._tracker.remove(receiver.number)
                continue
            there = receiver.mobility
            if now > receiver.still_until:
                x, y = there.x, there.y
                there.advance(now)
                if there.x == x and there.y == y:
                    receiver.still_until = there.stays_within(0.0, now)
            dx, dy, dz = there.x - here.x, there.y - here.y, there.z - here.z
            distance = math.sqrt(dx * dx + dy * dy + dz * dz)
            power = radio.power_at(receiver.radio, distance) if distance <= reach else 0.0
            if power <= 0.0:
                continue
            signal = Signal(transmission, receiver, power, i64(distance * ticks_per_metre + 0.5))
            if impairments is not None:
                signal.lag = impairments.extra_delay(sender.place, receiver.place)
                if signal.lag == LOST:
                    receiver.explain(transmission.frame, LOSS_REASON)
                    continue
            transmission.signals.append(signal)
            scheduler.schedule(signal, scheduler.now + signal.delay)
        transmission.open_ends += len(transmission.signals)

    def _neighbors(self, sender: Transceiver, reach: float, now: float) -> list[Transceiver]:
        tracker = self._tracker
        if self._newcomers:
            for newcomer in self._newcomers:
                self._track(newcomer, newcomer.radio.reach(), now)
            self._newcomers.clear()
        if reach > sender.tracked_reach:
            tracker.remove(sender.number)
            self._track(sender, reach, now)
        tracker.catch_up(now)
        if sender.neighbors_as_of == tracker.changes:
            return self._remembered[sender.number]
        neighbors = [self._tracked[number] for number in tracker.near(sender.number, now)]
        if len(neighbors) <= _MOST_REMEMBERED:
            self._remembered[sender.number], sender.neighbors_as_of = neighbors, tracker.changes
        return neighbors

    def _track(self, transceiver: Transceiver, reach: float, now: float) -> None:
        transceiver.number = self._tracker.add(transceiver.mobility, reach, now)
        transceiver.tracked_reach = reach
        self._tracked.append(transceiver)
        self._remembered.append([])
