"""The main loop: in real time, headless, or timed."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sim.app.clips.filming import Filming
from sim.app.input.inputs import Inputs
from sim.app.input.script import Step, play
from sim.app.rally.rally import Rally
from sim.app.session.job import Job
from sim.app.session.notices import say
from sim.app.session.session import Session
from sim.app.ui.map.panel import Map
from sim.app.ui.menu.pages import open_menu
from sim.errors import InputError
from sim.files import atomic_write, write_new
from sim.world import TICK

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen

LONGEST_FRAME = 0.25  # s; of a longer stall only this much is caught up
_T = TypeVar("_T")
_ROUNDING = 1e-9  # beats; a clip's frames may add up to just under a whole number of them
_ENDED = object()
_WARM_UP = 30  # frames that the benchmark leaves out, in which drivers still compile shaders


class MainLoop:
    def __init__(self, session: Session, screen: "Screen | None", script: list[Step] | None = None) -> None:
        self.session: Session = session
        self._screen, self.scripted = screen, script is not None
        # While a script drives, the user may look around and quit, but not change the drive.
        self.user = Inputs(self, onlooker=self.scripted)
        self._driver = self.user if script is None else Inputs(self)
        self._script = None if script is None else play(script, self._driver, lambda: session.running)
        self.rally: Rally = Rally(session)
        self.map: Map = Map(session)
        self.filming: Filming = Filming(session)
        self._quality = session.settings.quality  # as last seen; the menu may change it
        self._owed = 0.0  # beats that have come due and not been run

    def run_in_real_time(self) -> None:
        assert self._screen
        self.frame(0.0)
        self._screen.start_devices()
        last = time.perf_counter()
        while self.session.running:
            still = self.session.is_still and not self._script and not any(self.user.look)
            dozed = self._screen.rest(last, still and not self.filming.active)
            now = time.perf_counter()
            self.frame(TICK if dozed else now - last)
            last = now

    def frame(self, seconds: float, is_done: Callable[[], bool] = lambda: False) -> None:
        """Take input, run the beats that these seconds hold, and draw."""
        assert self._screen
        seconds = self.filming.allow(min(seconds, LONGEST_FRAME))
        self._screen.listen(self.user)
        self.session.travel(self.session.document.take_loaded())
        if self.session.settings.quality != self._quality:
            self._quality = self.session.settings.quality
            self._screen.set_quality(self._quality)
        self._owed += seconds / TICK
        while self._owed >= 1 - _ROUNDING and self.session.running:
            if is_done():
                return
            self._owed = max(self._owed - 1, 0.0)
            self._beat()
        self._screen.show(self.session, min(self._owed, 1.0), seconds, self.filming)

    def run_headless(self, is_done: Callable[[], bool] = lambda: True) -> None:
        """To the script's end or, if there is none, until `is_done`."""
        if self._script:
            is_done = lambda: False  # noqa: E731
        while self.session.running and not is_done():
            if self._screen and self.filming.active:
                self.frame(LONGEST_FRAME, is_done)
                self.filming.report()
            else:
                self._beat()
                if self._screen:  # so that a picture has the camera where a driver would see it
                    self.session.move_camera(1.0, TICK)

    def run_timed(self, started: float) -> dict[str, Any]:
        """One beat a frame, with no waiting. `started` is the process's start on the performance counter."""
        assert self._screen
        self.frame(0.0)
        self._screen.finish()
        ends = [time.perf_counter()]
        say("First frame drawn")
        while self.session.running:
            self.frame(TICK)
            ends.append(time.perf_counter())
        frames = np.diff(ends[:-1]) * 1000  # the last found the script at its end, and ran no beat
        steady = frames[_WARM_UP:] if len(frames) > 4 * _WARM_UP else frames
        median, p99 = np.percentile(steady if len(steady) else [0.0], [50, 99]).round(2).tolist()
        return {
            "first_frame_s": round(ends[0] - started, 3),
            "frames": len(frames),
            "frame_ms_median": median,
            "frame_ms_p99": p99,
            **self._screen.facts(),
        }

    def wait_for(self, job: Job[_T]) -> _T | None:
        """Before the drive begins. None if the user closes the window first."""
        return self._screen.show_loading(job) if self._screen and self._screen.window else job.wait()

    def save_picture(self, path: Path) -> None:
        from PIL import Image

        assert self._screen
        with atomic_write(path) as file:
            Image.fromarray(self._screen.picture(self.session)).save(file, "PNG", compress_level=3)

    def escape(self) -> None:
        if self.scripted or not self.session.close_something():
            self.session.quit()

    def open_menu(self) -> None:
        open_menu(self.session, self.rally, self.open_lesson)

    def open_lesson(self, page: int = 0) -> None:
        """Pages count from 0, and -1 is the last."""
        from sim.app.ui.lesson.panel import Lesson  # here, to keep the start quick

        self.session.settings.note_used("lesson")
        self.session.open_panel(Lesson(page, self.session.close_panel))

    def take_screenshot(self) -> None:
        stem = time.strftime("hilldrive-%Y%m%d-%H%M%S")
        try:
            with self.session.notices.hidden():
                path = write_new(stem, ".png", self.save_picture, numbered=True)
        except InputError as error:
            self.session.notices.warn(str(error))
        else:
            self.session.notices.tell(f"Saved {path}")

    def toggle_full_screen(self) -> None:
        if self._screen and self._screen.window:
            self._screen.window.toggle_full_screen()

    def _beat(self) -> None:
        if self._script and next(self._script, _ENDED) is _ENDED:
            self.session.running = False
        if self.session.running:
            for inputs in {self.user, self._driver}:
                inputs.beat()
            self.session.beat(self._driver, rewinding=self._driver.holds("rewind"))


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
        kept = session.document.rescue(session.place)
        session.document.close()
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if not kept:
        raise InputError("the unsaved edits are lost")
