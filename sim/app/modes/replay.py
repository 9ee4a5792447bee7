"""Watching a run. Nothing about it can be changed but the moment shown."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np

from sim.app.modes.mode import Mode
from sim.arrays import Floats, Ints
from sim.rally.attempts import Attempt, attempts_in
from sim.rally.field import clock_at
from sim.runs.run import Course, Run
from sim.terrain.features.lines import distances, run_starts
from sim.terrain.ground import Terrain
from sim.world import TICK, Controls
from sim.world.frame import Frame

BAR = 0.34, 0.66  # the seek bar's ends, as shares of the window's width
_BETWEEN_CUTS = 130.0, 16.0  # m and s. The shares of the two add up to one cut
_SEEKING = 8  # frames that an update with full steering moves by
_REFUSALS = {
    **dict.fromkeys(("sculpt", "undo", "redo"), "A replay cannot be sculpted; Esc leaves it"),
    "autopilot": "A replay drives itself; Esc leaves it",
}


class Replay(Mode):
    refusals = _REFUSALS
    driven = False

    def __init__(self, run: Run, race: Mode | None = None) -> None:
        self._run, self.race = run, race  # to go back to, if it was watched from its finish
        self._attempts: dict[int, list[Attempt]] = {}  # of each scene, once it is asked for
        self._ways: dict[int, tuple[Ints, list[Floats]]] = {}  # likewise: its cuts' frames, and the ways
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

    @property
    def clock(self) -> float | None:
        if not (found := self._attempt()):
            return None
        attempt, time = found
        return min(time, attempt.splits[-1]) if attempt.finished else time

    @property
    def next_gate(self) -> int:
        found = self._attempt()
        return bisect_right(found[0].splits, found[1]) if found and found[1] > 0 else 0

    @property
    def way_until_cut(self) -> Floats:
        if self._index not in self._ways:
            positions, (metres, seconds) = self._segment.positions, _BETWEEN_CUTS
            shares = distances(self._segment.places) / metres + np.arange(len(positions)) * TICK / seconds
            cuts = run_starts((shares * max(round(shares[-1]), 1) / (shares[-1] + 1e-6)).astype(np.int64))
            self._ways[self._index] = cuts, np.split(positions, cuts[1:])
        cuts, ways = self._ways[self._index]
        return ways[cuts.searchsorted(self.number - self._starts[self._index], "right") - 1]

    def seek(self, number: int) -> None:
        self.number = min(max(number, 0), self.last)
        self._index = index = bisect_right(self._starts, self.number) - 1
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

    def _attempt(self) -> tuple[Attempt, float] | None:
        """The race that this frame is in, and the time since its countdown ended."""
        if self._index not in self._attempts:
            self._attempts[self._index] = attempts_in(self._segment, self._index == 0)
        frame = self.number - self._starts[self._index]
        for attempt in self._attempts[self._index]:
            if frame <= attempt.frames[-1]:
                return attempt, clock_at(len(attempt.frames) - 1 - int(attempt.frames[-1]) + frame)
        return None

    def _moved(self, frames: int) -> bool:
        if moves := min(max(self.number + frames, 0), self.last) != self.number:
            self.seek(self.number + frames)
        return moves
