"""The main loop: in real time, headless, or timed."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sim.app.commands import Commands
from sim.app.input.inputs import Inputs
from sim.app.input.script import Step, play
from sim.app.notices import say
from sim.app.session import Session
from sim.errors import InputError
from sim.jobs import Job
from sim.world import TICK

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen

LONGEST_FRAME = 0.25  # s; of a longer stall only this much is caught up
_T = TypeVar("_T")
_ROUNDING = 1e-9  # updates; a clip's frames may add up to just under a whole number of them
_ENDED = object()
_LENT, _LENT_AT_REST = 0.3, 2.0  # times a frame's length that jobs get after it; more makes the picture jerk
_WARM_UP = 30  # frames that the benchmark leaves out, in which drivers still compile shaders


class MainLoop:
    def __init__(self, session: Session, screen: "Screen | None", script: list[Step] | None = None) -> None:
        self.session, self._screen, self.commands = session, screen, Commands(session, screen)
        inputs = partial(Inputs, session.bindings, self.commands, session.drive, session.notices)
        # While a script drives, the user may look around and quit, but not change the drive.
        self.user = inputs(onlooker=script is not None)
        self._driver = self.user if script is None else inputs()
        self._script = None if script is None else play(script, self._driver, lambda: session.running)
        self._quality = session.settings.quality  # as last seen; the menu may change it
        self._owed = 0.0  # fixed updates that have come due and not been run

    def run_in_real_time(self) -> None:
        assert self._screen
        session = self.session
        self.frame(0.0)
        self._screen.start_devices()
        last = time.perf_counter()
        while session.running:
            dozed = self._screen.rest(last, session.is_still and not self._script and not any(self.user.look))
            now = time.perf_counter()
            self._frame_between_jobs(TICK if dozed else now - last)
            last = now

    def frame(self, seconds: float, is_done: Callable[[], bool] = lambda: False) -> None:
        """Take input, run the fixed updates that these seconds hold, and draw."""
        assert self._screen
        session, screen, drive = self.session, self._screen, self.session.drive
        seconds = session.filming.allow(min(seconds, LONGEST_FRAME))
        screen.listen(self.user)
        if session.settings.quality != self._quality:
            self._quality = session.settings.quality
            screen.set_quality(self._quality)
        self._owed += seconds / TICK
        while self._owed >= 1 - _ROUNDING and session.running:
            if is_done():
                return
            self._owed = max(self._owed - 1, 0.0)
            self.update()
        screen.play(drive.playback, 0.0 if drive.view.muted or drive.halted else session.settings.volume)
        if screen.awake or session.filming.active:
            shot = session.look(screen.size, min(self._owed, 1.0), seconds)
            screen.show(shot, session.filming if session.running else None)

    def update(self) -> None:
        if self._script and next(self._script, _ENDED) is _ENDED:
            self.session.running = False
        if self.session.running:
            for inputs in {self.user, self._driver}:
                inputs.update()
            self.session.update(self._driver.controls(), rewinding=self._driver.holds("rewind"))

    def run_headless(self, is_done: Callable[[], bool] = lambda: True) -> None:
        """To the script's end or, if there is none, until `is_done`."""
        if self._script:
            is_done = lambda: False  # noqa: E731
        while self.session.running and not is_done():
            if self._screen and self.session.filming.active:
                self.frame(LONGEST_FRAME, is_done)
                self.session.filming.report()
            else:
                self.update()
                if self._screen:  # so that a picture has the camera where a driver would see it
                    self.session.move_camera(1.0, TICK)

    def run_timed(self, started: float) -> dict[str, Any]:
        """As a player gets it, but with no waiting: a frame runs at least one tick. Headless, it runs one.

        `started` is the process's start, by `perf_counter`.
        """
        assert self._screen
        self.frame(0.0)
        self._screen.finish()
        first = time.perf_counter()
        say("First frame drawn")
        if in_window := bool(self._screen.window):
            self._screen.start_devices()
        ends, seconds = [time.perf_counter()], TICK
        while self.session.running:
            self._frame_between_jobs(max(seconds, TICK) if in_window else TICK)
            ends.append(time.perf_counter())
            seconds = ends[-1] - ends[-2]
        frames = np.diff(ends[:-1]) * 1000  # the last found the script at its end, and ran too few updates
        steady = frames[_WARM_UP:] if len(frames) > 4 * _WARM_UP else frames
        median, p99 = np.percentile(steady if len(steady) else [0.0], [50, 99]).round(2).tolist()
        return {
            "first_frame_s": round(first - started, 3),
            "frames": len(frames),
            "frame_ms_median": median,
            "frame_ms_p99": p99,
            "frames_per_second": round(1000 / float(steady.mean()), 1) if len(steady) else 0.0,
            **self._screen.facts(),
        }

    def _frame_between_jobs(self, seconds: float) -> None:
        session, began = self.session, time.perf_counter()
        with session.jobs.held():
            self.frame(seconds)
        share = _LENT_AT_REST if session.drive.halted else _LENT
        session.jobs.lend(min(share * (time.perf_counter() - began), LONGEST_FRAME / 4))


def wait_for(job: Job[_T], screen: "Screen | None") -> _T | None:
    """Before the drive begins. None if the user closes the window first."""
    return screen.show_loading(job) if screen and screen.window else job.result()


@contextmanager
def ending_safely(session: Session) -> Iterator[None]:
    """Ctrl+C and a request to stop end the drive between two ticks. However it ends, edits are kept."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    earlier = {
        number: signal.signal(number, lambda *_: setattr(session, "running", False))
        for number in (getattr(signal, name) for name in names if hasattr(signal, name))
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        kept = session.document.rescue(session.drive.place)
        session.document.close()
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if not kept:
        raise InputError("the unsaved edits are lost")
