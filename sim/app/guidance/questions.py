"""What the map is asked besides a route: how far the vehicle can get, and whether it can follow a track."""

import math
import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sim.app.drive.drive import Drive
from sim.app.notices import Notices
from sim.arrays import Place
from sim.errors import InputError
from sim.jobs import Job, Jobs
from sim.progress import Progress
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.watch import GroundWatch
from sim.vehicles.places import route_start
from sim.vehicles.spec.definition import Vehicle

if TYPE_CHECKING:
    from sim.navigation.reach import Reach
    from sim.navigation.track_check import TrackCheck


_T = TypeVar("_T")
_RADII = 256, 16_384  # m
_WITH_MADE_ROADS = 2048  # m at most on a landscape that must make all its roads first
_CELLS = 128  # from the vehicle to the edge
_MOVED = 30.0  # m, after which the times are worked out again


class Answer(Generic[_T]):
    """The latest, which is kept while the next is worked out."""

    def __init__(self, jobs: Jobs, failed: Callable[[InputError], None]) -> None:
        self._jobs, self._failed, self._watch = jobs, failed, GroundWatch()
        self._job: Job[_T] | None = None
        self.value: _T | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def ask(self, terrain: Terrain, work: Callable[..., _T], *given: Any) -> None:
        """Unless it was asked just so already. `work` also gets the terrain and a function for progress."""
        if not self._job and self._watch.catch_up(terrain, *given):
            self._job = self._jobs.start("The map", partial(work, *given, working_copy(terrain)))
            self._jobs.when_done(self._job, self._take, self._failed)

    def forget(self) -> None:
        if self._job:
            self._job.cancel()
        self._job, self.value, self._watch = None, None, GroundWatch()

    def _take(self, value: _T) -> None:
        self._job, self.value = None, value


class Questions:
    def __init__(self, drive: Drive, jobs: Jobs, notices: Notices) -> None:
        self._drive, self._notices = drive, notices
        self.times: Answer[Reach] = Answer(jobs, self._refuse_times)
        self.check: Answer[TrackCheck] = Answer(jobs, lambda _: self.show_track(None))  # racing it says why
        self.shows_times, self._start = False, (math.inf, math.inf, 0.0)
        self._track: str | None = None
        self._ground = weakref.ref(drive.mode.terrain)

    def show_times(self, shown: bool) -> None:
        self.shows_times = shown
        self.times.forget()

    def show_track(self, file: str | None) -> None:
        self._track, self._ground = file, weakref.ref(self._drive.mode.terrain)
        self.check.forget()

    def update(self, span: float) -> None:
        """While the map is open, and shows so many metres from its top to its bottom."""
        terrain, frame = self._drive.mode.terrain, self._drive.playback.frame
        if self._ground() is not terrain:
            self.show_track(None)
            self.times.forget()
        if self._track:
            self.check.ask(terrain, _checked, self._track, frame.vehicle)
        if self.shows_times:
            x, y, _ = frame.pose.position.tolist()
            if self.times.value is None or math.dist((x, y), self._start[:2]) > _MOVED:
                self._start = x, y, float(frame.pose.yaw)
            radius = min(
                max(2 ** math.ceil(math.log2(0.9 * span)), _RADII[0]),
                _WITH_MADE_ROADS if terrain.maker else _RADII[1],
            )
            self.times.ask(terrain, _reached, self._start, radius, frame.vehicle)

    def _refuse_times(self, error: InputError) -> None:
        self.show_times(False)
        self._notices.warn(error)


def _checked(file: str, vehicle: Vehicle, terrain: Terrain, progress: Progress) -> "TrackCheck":
    from sim.navigation.track_check import check_track
    from sim.terrain.formats.tracks import load_track

    return check_track(terrain, vehicle, load_track(file, terrain), progress=progress)


def _reached(start: Place, radius: float, vehicle: Vehicle, terrain: Terrain, progress: Progress) -> "Reach":
    from sim.navigation.reach import reach

    start = route_start(terrain, vehicle, start)
    return reach(terrain, vehicle, start, radius, max(radius / _CELLS, 4), progress=progress)
