"""The viewer's side of a run: its pause, its pace, and the pages that watch it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from statistics import median
from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.study.failures import describe
from tickwire.viewer import commands, editing, readers
from tickwire.viewer.page_state import Page
from tickwire.viewer.run import Run
from tickwire.viewer.scene import Scene
from tickwire.viewer.source import Opened, Source

# Seconds on the real clock.
_SLICE = 0.025
_IDLE_REFRESH = 0.5  # a notebook's cells can change a paused model
_SECONDS_PER_HOP = 0.8
# A run that wants all the time there is gets this many times what its frames took.
_RUN_SHARE = 12


class Session:
    """Everything happens on one thread, between slices of the run.

    Its own pause is `is_running`. The model's pauses are apart from it, so the clock moves only
    while neither holds it.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pages: list[Page] = []
        self._woken: asyncio.Event | None = None
        self._generation = 0
        self.opened: Opened
        self.run: Run
        self.skips_idle = True
        self.speed: float | None = None
        """Simulated seconds per real second, or None for flat out."""
        self.open(None)

    def open(self, config: str | None) -> None:
        """Begin again with a fresh model. If that cannot be built, the old one stays."""
        self._watch(self._source(config))

    def _watch(self, opened: Opened) -> None:
        if self._generation:
            self.run.let_go()
        is_same_config = self._generation and opened.config == self.opened.config
        self.opened, self.run = opened, Run(opened)
        if not is_same_config:
            self.speed = self._comfortable_speed()
        self._generation += 1
        self._scenes: dict[str, Scene] = {}
        self.is_running = False
        self._goal: int | None = None
        self._is_pressed = False  # whether the run wants more time than there is
        self._owed = 0.0  # simulated seconds
        self._last_turn = time.perf_counter()

    def scene(self, level: str) -> Scene:
        level = level if level in self.run.sim else ""
        if level not in self._scenes:
            self._scenes[level] = Scene(self.run.world, level)
        return self._scenes[level]

    def start(self, goal: int | None = None) -> None:
        """Run at the chosen speed, or flat out to the tick `goal`."""
        self.run.check_alive()
        editing.start_if_waiting(self.run)
        self.is_running, self._goal = True, goal
        self._is_pressed, self._owed, self._last_turn = False, 0.0, time.perf_counter()

    def status(self) -> dict[str, Any]:
        sim, opened = self.run.sim, self.opened
        return {
            "title": opened.title,
            "config": opened.config,
            "configs": list(opened.configs),
            "generation": self._generation,
            "time": sim.now,
            "events": sim.event_count,
            "fingerprint": sim.fingerprint,
            "running": self.is_running,
            "held": sim.is_paused,
            "ended": self.run.ended,
            "error": self.run.error_text(),
            "speed": self.speed,
            "skipsIdle": self.skips_idle,
            "followed": self.run.history.followed,
            "isRecording": not self.run.history.has_gap,
        }

    # Pages

    def open_page(self, send: Callable[[str], object]) -> Page:
        page = Page(send)
        self._pages.append(page)
        return page

    def close_page(self, page: Page) -> None:
        self._pages.remove(page)

    def receive(self, page: Page, text: object) -> None:
        """Carry out a page's message. One that is refused changes nothing."""
        try:
            self._follow_reset()
            commands.obey(self, page, text)
        except InputError as error:
            page.tell(notice=str(error))
        except Exception as error:  # from the user's build()
            page.tell(notice=describe(error))
        if self._woken is not None:
            self._woken.set()

    # Time

    async def play(self) -> None:
        """Take turns until cancelled."""
        self._woken = asyncio.Event()
        try:
            while True:
                self._woken.clear()
                rest = self.turn()
                if rest <= 0:
                    await asyncio.sleep(0)
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout(rest):
                        await self._woken.wait()
        finally:
            self.run.let_go()

    def turn(self) -> float:
        """Run a slice if it is time to, send the frames that are due, and say how long to rest."""
        began = time.perf_counter()
        self._follow_reset()
        is_moving = self.is_running and not self.run.sim.is_paused
        if is_moving and (self._is_pressed or began - self._last_turn >= _SLICE):
            self._move_on(min(began - self._last_turn, 4 * _SLICE))
            self._last_turn = began
            for page in self._pages:
                page.is_urgent |= not self.is_running or self.run.sim.is_paused
        elif not is_moving:
            self.run.let_go()
        if not is_moving:
            least, share = _IDLE_REFRESH, _RUN_SHARE
        else:
            least, share = (2 * _SLICE, _RUN_SHARE) if self._is_pressed else (_SLICE / 2, 1)
        ready = [page for page in self._pages if page.is_ready]
        for page in ready:
            page.refresh(self, least, share * len(ready))
        if not is_moving:
            return _IDLE_REFRESH
        return 0.0 if self._is_pressed else self._last_turn + _SLICE - time.perf_counter()

    def hurry_pages(self) -> None:
        for page in self._pages:
            page.is_urgent = True

    def _follow_reset(self) -> None:
        if self.run.was_reset:
            self._watch(self.opened)

    def _move_on(self, elapsed: float) -> None:
        run = self.run
        end = self._goal if self._goal is not None else run.limit if run.now <= run.limit else NEVER
        until = min(end, self._paced(elapsed))
        if self._goal is None and run.next_due() == NEVER:
            run.ended, self.is_running = "no events left", False
            return
        began = time.perf_counter()
        is_done = run.advance(max(until, run.now), _SLICE, records=not self._is_pressed)
        # Recording slows it, so it must have plenty of time to spare before that begins again.
        spare = time.perf_counter() - began < _SLICE / 20
        self._is_pressed = not is_done or (self._is_pressed and not spare)
        if is_done and run.now >= end and self._goal is None:
            run.ended = "time limit reached"
        if run.ended or run.error is not None or (is_done and run.now >= end):
            self.is_running = False

    def _paced(self, elapsed: float) -> int:
        if self.speed is None or self._goal is not None:
            return NEVER
        run = self.run
        self._owed += self.speed * elapsed
        ticks = int(self._owed * run.scale.per_second)
        self._owed -= ticks / run.scale.per_second
        until = min(run.now + ticks, NEVER)
        if self.skips_idle and until < run.next_due() and readers.is_idle(run.world):
            return run.next_due()
        return until

    def _comfortable_speed(self) -> float:
        hops = [hop for hop in readers.hop_times(self.run.world) if hop > 0]
        return median(hops) / _SECONDS_PER_HOP if hops else 1.0
