"""Watching a run. It stands in for the `World`, so cameras, overlays, traces and clips all work on it."""

from bisect import bisect_right
from itertools import accumulate

from sim.app.runs.run import Course, PlayedGround, Run
from sim.app.session.timeline import Timeline
from sim.arrays import Floats
from sim.terrain.edits import TileKey
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, Controls, State, World

BAR = 0.34, 0.66  # the seek bar's ends, as shares of the window's width


class Replay(World):
    """It has no fleet under it, so nothing about it can be changed but the moment shown."""

    def __init__(self, run: Run) -> None:
        self._scenes = run.scenes
        self._grounds = [_SculptedGround(ground) for ground in run.grounds]
        self._starts = [0, *accumulate(len(scene.rows) for scene in run.scenes)]
        self.last_frame = self._starts[-1] - 1
        self.seek(0)

    def seek(self, frame: int) -> None:
        self.frame = min(max(frame, 0), self.last_frame)
        number = bisect_right(self._starts, self.frame) - 1
        self._scene = self._scenes[number]
        self._state = self._scene.fleet(self.frame - self._starts[number], ticks=self.frame)[0]
        self._grounds[self._scene.ground].seek(self.frame)

    def frame_under(self, pointer: tuple[float, float]) -> int | None:
        """For a point on or near the seek bar, in shares of the window."""
        along = (pointer[0] - BAR[0]) / (BAR[1] - BAR[0])
        return round(along * self.last_frame) if pointer[1] < 0.15 and -0.2 < along < 1.2 else None

    @property
    def course(self) -> Course | None:
        return self._scene.course

    @property
    def state(self) -> State:
        return self._state

    @property
    def time(self) -> float:
        return self._state.time

    @property  # type: ignore[misc]
    def terrain(self) -> Terrain:
        return self._grounds[self._scene.ground].terrain

    @property  # type: ignore[misc]
    def vehicle(self) -> Vehicle:
        return self._scene.vehicle

    @property  # type: ignore[misc]
    def contact(self) -> str:
        return self._scene.contact

    def follow_ground(self) -> None:
        pass


class ReplayTimeline(Timeline):
    """The whole run lies before and behind, so nothing need be kept."""

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay)
        self._replay = replay

    @property
    def seconds_left(self) -> float:
        return self._replay.frame * TICK

    def forward(self, controls: Controls) -> bool:
        return self._moved(1)

    def back(self) -> bool:
        return self._moved(-1)

    def _moved(self, frames: int) -> bool:
        before = self._replay.frame
        self._replay.seek(before + frames)
        return self._replay.frame != before


class _SculptedGround:
    """A terrain that takes on, or takes back, the edits that were made during the run."""

    def __init__(self, ground: PlayedGround) -> None:
        self.terrain, self._edits = ground.terrain, ground.edits
        self._replaced: list[
            dict[TileKey, Floats | None]
        ] = []  # for each edit that is applied, the tile that it replaced

    def seek(self, frame: int) -> None:
        edits, wanted = self.terrain.edits, bisect_right(self._edits, frame, key=lambda edit: edit.frame)
        while len(self._replaced) < wanted:
            edit = self._edits[len(self._replaced)]
            self._replaced.append(edits.swap({edit.key: edit.tile}))
        while len(self._replaced) > wanted:
            edits.swap(self._replaced.pop())
