"""Filming the drive, for `--record` or F9.

A clip's frames are evenly spaced in the drive's own time. So while one is made, no frame of the main loop may
run past the clip's next moment, and on a slow computer the drive slows down instead of the clip jumping.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sim.app.clips.clip import Clip
from sim.app.clips.encoder import RATE
from sim.app.notices import Notices
from sim.app.settings import Settings
from sim.errors import InputError
from sim.files import user_data_folder, write_new
from sim.jobs import Jobs
from sim.world import TICK

_REPORT_EVERY = 0.25, 5.0  # s between reports of progress on a terminal, and in a log


class Filming:
    def __init__(self, settings: Settings, notices: Notices, jobs: Jobs) -> None:
        self._settings, self._notices, self._jobs = settings, notices, jobs
        self._clip: Clip | None = None
        self._path: Path | None = None  # of `--record`; a clip of F9 gets its name when it ends
        self._until_due = self._late = 0.0  # s
        self._reported = 0.0  # on the clock
        self.expected_seconds: float | None = None  # the length of the whole drive, where that is known

    @property
    def active(self) -> bool:
        return self._clip is not None

    @property
    def due(self) -> bool:
        """Whether the frame that is being drawn belongs in the clip."""
        return self.active and self._until_due <= 0

    @property
    def progress(self) -> str:
        assert self._clip
        whole = f" of {self.expected_seconds:.1f}" if self.expected_seconds and self._path else ""
        return f"Recording {self._path.name if self._path else 'a clip'}: {self._clip.seconds:.1f}{whole} s"

    def toggle(self) -> None:
        """For F9. A failure is shown, and the drive goes on."""
        try:
            if self._clip:
                self._stop()
            else:
                self._start(_clip_nearby(f".{self._settings.clips}", self._jobs), None)
                self._notices.showing.clear()  # or the clip would tell of the one before it
        except InputError as error:
            self._notices.warn(error)

    @contextmanager
    def to(self, path: Path | None) -> Iterator[None]:
        """Film into `path`, if there is one. However the drive ends, a clip in progress is saved."""
        if path:
            self._start(Clip(path.suffix.lower(), path.resolve().parent, self._jobs), path)
        try:
            yield
        finally:
            if self._clip and self._path:
                self._stop()
            elif self._clip:
                self.toggle()

    def allow(self, seconds: float) -> float:
        """How much of these seconds the next frame may take. A little of the rest is made up later."""
        if not self._clip:
            return seconds
        wanted = seconds + self._late
        seconds = min(wanted, max(self._until_due, 0.0))
        self._late, self._until_due = min(wanted - seconds, 1 / RATE), self._until_due - seconds
        return seconds

    def take(self, pixels: NDArray[np.uint8]) -> None:
        assert self._clip
        self._until_due = 1 / RATE
        try:
            self._clip.add(pixels)
        except InputError as error:
            self._clip.close()
            self._clip = None
            if self._path:
                raise
            self._notices.warn(error)

    def report(self) -> None:
        """Progress on standard error, for when there is no window to show it in."""
        on_terminal = sys.stderr.isatty()
        if self._clip and time.monotonic() - self._reported > _REPORT_EVERY[not on_terminal]:
            self._reported = time.monotonic()
            with suppress(OSError):
                print(self.progress, end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)

    def _start(self, clip: Clip, path: Path | None) -> None:
        self._clip, self._path = clip, path
        self._until_due, self._late = TICK, 0.0  # frames are drawn up to a tick behind the drive

    def _stop(self) -> None:
        assert self._clip
        clip, self._clip = self._clip, None
        with closing(clip):
            if not clip.frames:
                self._notices.warn("the clip ended before its first frame, so no file was written")
                return
            if self._path:
                clip.save(self._path)
            name = time.strftime("hilldrive-%Y%m%d-%H%M%S")
            path = self._path or write_new(name, clip.suffix, clip.save, numbered=True)
        self._notices.tell(f"Saved {path}: {clip.seconds:.1f} s, in {clip.frames} frames at {RATE} a second")


def _clip_nearby(suffix: str, jobs: Jobs) -> Clip:
    """In the current folder, or else in the user's data folder."""
    try:
        return Clip(suffix, Path(), jobs)
    except InputError:
        with suppress(OSError):
            user_data_folder().mkdir(parents=True, exist_ok=True)
        return Clip(suffix, user_data_folder(), jobs)
