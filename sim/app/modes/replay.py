"""Watching a run. Nothing about it can be changed but the moment shown."""

from bisect import bisect_right
from itertools import accumulate

from sim.app.modes.mode import Mode
from sim.runs.run import Course, Run
from sim.terrain.ground import Terrain
from sim.world import TICK, Controls
from sim.world.frame import Frame

BAR = 0.34, 0.66  # the seek bar's ends, as shares of the window's width
_SEEKING = 8  # frames that an update with full steering moves by
_REFUSALS = {
    **dict.fromkeys(("sculpt", "undo", "redo"), "A replay cannot be sculpted; Esc leaves it"),
    "autopilot": "A replay drives itself; Esc leaves it",
}


class Replay(Mode):
    refusals = _REFUSALS
    driven = False

    def __init__(self, run: Run) -> None:
        self._run = run
        self._starts = [0, *accumulate(len(segment.rows) for segment in run.segments)]
        self.last = self._starts[-1] - 1  # frame's number
        self.seek(0)

    @property
    def terrain(self) -> Terrain:
        return self._run.grounds[self._segment.ground].terrain

    @property
    def frame(self) -> Frame:
        return self._frame

    @property
    def course(self) -> Course | None:
        return self._segment.course

    @property
    def seconds_back(self) -> float:
        return self.number * TICK

    def seek(self, number: int) -> None:
        self.number = min(max(number, 0), self.last)
        index = bisect_right(self._starts, self.number) - 1
        self._segment, start = self._run.segments[index], self._starts[index]
        self._frame = self._segment.frame(self.number - start, earlier=start)
        self._run.grounds[self._segment.ground].seek(self.number)

    def advance(self, controls: Controls, assisted: bool) -> bool:
        return self._moved(1)

    def go_back(self) -> bool:
        return self._moved(-1)

    def recover(self) -> str:
        self.seek(0)
        return ""

    def scrub(self, steer: float, pointer: tuple[float, float] | None) -> bool:
        if pointer is None:
            self._moved(-round(_SEEKING * steer))
            return bool(steer)
        along = (pointer[0] - BAR[0]) / (BAR[1] - BAR[0])
        if on_bar := pointer[1] < 0.15 and -0.2 < along < 1.2:
            self.seek(round(along * self.last))
        return on_bar

    def _moved(self, frames: int) -> bool:
        if moves := min(max(self.number + frames, 0), self.last) != self.number:
            self.seek(self.number + frames)
        return moves
