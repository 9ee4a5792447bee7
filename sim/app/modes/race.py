"""The user's race, with what it is measured against: their best time, its ghost, and the medals."""

from functools import lru_cache
from typing import Any

import numpy as np

from sim.app.modes.mode import Mode
from sim.app.modes.timeline import Timeline, frame_of
from sim.rally.field import Field
from sim.rally.records import Record, Records, medal_for, medal_times
from sim.rally.stage import Stage
from sim.runs.recorder import Recorder
from sim.runs.run import Course, Segment
from sim.terrain.ground import Terrain
from sim.world import TICK, Controls
from sim.world.frame import Frame, interpolate

_PATIENCE = 4.0  # times a stage's planned time, after which the autopilot has failed


class Race(Mode):
    """It is practice, and sets no record, once it is rewound, slowed, sculpted or left to the autopilot."""

    def __init__(
        self, terrain: Terrain, stage: Stage, rivals: int, autopilot: bool, records: Records
    ) -> None:
        self.stage, self.field = stage, Field(terrain, stage, rivals)
        self.autopilot, self.practice = autopilot, False
        self._records, self._revision = records, terrain.revision
        self.best, self._ghost = records.best(stage, terrain)
        self._timeline, self._recorder = Timeline(self.field), Recorder()
        self._recorder.record(terrain, self.frame[:1], stage.course)

    @property
    def terrain(self) -> Terrain:
        return self.field.fleet.terrain

    @property
    def frame(self) -> Frame:
        return frame_of(self.field.fleet.state)

    @property
    def course(self) -> Course:
        return self.stage.course

    @property
    def seconds_back(self) -> float:
        return self._timeline.seconds

    @property
    def next_gate(self) -> int:
        return int(self.field.standings.next_gate[0]) if self.clock > 0 else 0

    @property
    def timed(self) -> bool:
        return not self.finished

    @property
    def clock(self) -> float:
        """The user's time in seconds. It is negative in the countdown, and stops at the finish."""
        return min(self.field.clock, float(self.field.standings.splits[0, -1]))

    @property
    def finished(self) -> bool:
        return bool(self.field.standings.finished[0])

    @property
    def overdue(self) -> bool:
        return self.clock > _PATIENCE * self.stage.duration

    @property
    def medal(self) -> str | None:
        return medal_for(self.clock, self.stage.gold_time) if self.finished else None

    def advance(self, controls: Controls, assisted: bool) -> bool:
        """Past the finish the autopilot parks the user's vehicle, out of the rivals' way."""
        racing, sculpted = not self.finished, self.terrain.revision != self._revision
        self.practice |= racing and (self.autopilot or sculpted or (assisted and self.clock >= 0))
        self._timeline.remember()
        self.field.step(controls if racing and not self.autopilot else None)
        if racing and not self.practice:
            self._recorder.record(self.terrain, self.frame[:1], self.course)
            if self.finished:
                splits = self.field.standings.splits[0].round(3).tolist()
                self._records.offer(
                    self.stage, Record.of(self.stage, self.terrain, splits), self._recorder.run
                )
                self._timeline.clear()  # the result stands, so no rewinding goes back over the line
        return True

    def go_back(self) -> bool:
        went = self._timeline.back()
        self.practice |= went and not self.finished
        return went

    def redo(self) -> bool:
        return self._timeline.redo()

    def recover(self) -> str:
        user = np.arange(len(self.field.fleet)) == 0
        if self.clock <= 0:
            return ""
        self._timeline.branch()
        if self.finished:
            self.field.fleet.recover(user)
            return "Back on safe ground"
        self.field.send_back(user)
        return "Back to the last gate"

    def follow_ground(self) -> None:
        self.field.fleet.follow_ground()

    def ghost_at(self, time: float) -> Frame | None:
        """None in the countdown, when it stands where the user does, and once it has finished."""
        number, share = divmod(time / TICK, 1)
        if not self._ghost or self.clock < 0.5 or number + 1 >= len(self._ghost.rows):
            return None
        before, after = (_ghost_frame(self._ghost, int(number) + k) for k in (0, 1))
        return interpolate(before, after, share)

    def result(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "finished": self.finished,
            "time_s": round(max(self.clock, 0.0), 3),
            "length_m": round(self.stage.length, 1),
            "recoveries": int(self.field.standings.recoveries[0]),
            "stage": self.stage.number,
            "place": self.field.order.index(0) + 1,
            "rivals": len(self.field.fleet) - 1,
            "medal": self.medal,
            "medal_times_s": medal_times(self.stage.gold_time),
            "practice": self.practice,
        }


@lru_cache(maxsize=2)  # the two ticks that a picture lies between
def _ghost_frame(ghost: Segment, number: int) -> Frame:
    return ghost.frame(number).first
