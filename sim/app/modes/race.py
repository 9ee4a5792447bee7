"""The user's race, with what it is measured against: their best time, its ghost, and the medals."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.app.modes.mode import Mode
from sim.app.modes.timeline import Timeline, frame_of
from sim.rally.field import Field
from sim.rally.records import Record, Records, medal_for, medal_times
from sim.rally.stage import Stage
from sim.runs.columns import rows_of
from sim.runs.run import MOST_NUMBERS, Course, RecordedGround, Run, Segment
from sim.terrain.ground import Terrain, working_copy
from sim.world import TICK, Controls
from sim.world.frame import Frame, interpolate

if TYPE_CHECKING:
    from sim.rally.challenge import Challenge


_PATIENCE = 4.0  # times a stage's planned time, after which the autopilot has failed
_CELEBRATION = 1.6  # s
_ROUNDING = 0.001  # s by which a time may be more than its split


class Race(Mode):
    """It is practice, and sets no record, once it is rewound, slowed, sculpted or left to the autopilot."""

    def __init__(
        self,
        terrain: Terrain,
        stage: Stage,
        rivals: int,
        autopilot: bool,
        records: Records,
        challenge: "Challenge | None" = None,
    ) -> None:
        self.stage, self.field, self.challenge = stage, Field(terrain, stage, rivals), challenge
        self.autopilot, self.practice = autopilot, False
        self._records, self._revision = records, terrain.revision
        self.best, ghost = records.best(stage, terrain)
        self.gold_time = stage.course.gold_time or (self.best.gold_time if self.best else None)
        """A course with jumps has none until it is finished."""
        self._ghosts = {"": ghost} if ghost else {}
        self._ghosts |= {challenge.driver: challenge.ghost} if challenge else {}
        self._timeline, self._rows = Timeline(self.field), [rows_of(self.frame)]  # a row for each tick
        self._ground: Terrain | None = None  # a copy from the finish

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
        return min(self.field.clock, float(self.field.standings.splits[0, -1]))

    @property
    def finished(self) -> bool:
        return bool(self.field.standings.finished[0])

    @property
    def overdue(self) -> bool:
        return self.clock > _PATIENCE * self.stage.duration

    @property
    def celebrating(self) -> bool:
        """Just over the line."""
        return self.finished and self.field.clock < self.clock + _CELEBRATION

    @property
    def medal(self) -> str | None:
        return medal_for(self.clock, self.gold_time) if self.finished else None

    @property
    def stage_again(self) -> Stage:
        """With any medals that this race has set."""
        known = self.gold_time == self.course.gold_time
        return self.stage if known else self.stage.with_course(gold_time=self.gold_time)

    def judge_ground_as(self, earlier: "Race") -> None:
        """It is the same stage again, so it is practice if the ground has changed since that one began."""
        self._revision = earlier._revision

    def behind_at(self, gate: int) -> float | None:
        """Seconds after the challenger, or else after the user's best."""
        other = self.challenge or self.best
        if other is None or gate >= len(other.splits):
            return None
        return float(self.field.standings.splits[0, gate]) - other.splits[gate]

    def run(self) -> Run:
        """The race as it stands, without what was rewound, on the ground as it was at the finish."""
        stage, rows = self.stage_again, self._rows[: self.frame.ticks + 1]
        count = min(map(len, rows))
        segment = Segment(
            0, stage.vehicle, self.frame.contact, stage.course, np.array([row[:count] for row in rows])
        )
        return Run(
            [RecordedGround(self._ground or working_copy(self.terrain), original=stage.original)], [segment]
        )

    def advance(self, controls: Controls, assisted: bool) -> bool:
        """Past the finish the autopilot parks the user's vehicle, out of the rivals' way."""
        racing, sculpted = not self.finished, self.terrain.revision != self._revision
        self.practice |= racing and (self.autopilot or sculpted or (assisted and self.clock >= 0))
        self._timeline.remember()
        self.field.step(controls if racing and not self.autopilot else None)
        if racing or self.celebrating:
            self._keep_row()
        if racing and self.finished:
            self._ground = working_copy(self.terrain)
        if racing and self.finished and not self.practice:
            splits = self.field.standings.splits[0].round(3).tolist()
            self.gold_time = self.gold_time or splits[-1] + _ROUNDING
            self._records.offer(self.stage, Record.of(self.stage_again, self.terrain, splits), self.run())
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

    def ghosts_at(self, time: float) -> dict[str, Frame]:
        """None in the countdown, when they stand where the user does, and none that has finished."""
        number, share = divmod(time / TICK, 1)
        return {
            name: interpolate(_ghost_frame(ghost, int(number)), _ghost_frame(ghost, int(number) + 1), share)
            for name, ghost in self._ghosts.items()
            if self.clock >= 0.5 and number + 1 < len(ghost.rows)
        }

    def result(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "finished": self.finished,
            "time_s": round(max(self.clock, 0.0), 3),
            "length_m": round(self.stage.length, 1),
            "recoveries": int(self.field.standings.recoveries[0]),
            "stage": self.stage.number,
            "name": self.course.name,
            "place": self.field.order.index(0) + 1,
            "rivals": len(self.field.fleet) - 1,
            "medal": self.medal,
            "medal_times_s": medal_times(self.gold_time),
            "practice": self.practice,
        }

    def _keep_row(self) -> None:
        """A very long race is kept without its rivals, and one that no file could hold is practice."""
        frame, size = self.frame, self._rows[0].size
        ticks = frame.ticks
        if ticks * self._rows[0].shape[1] >= MOST_NUMBERS:
            self.practice |= not self.finished
        else:
            self._rows[ticks:] = [rows_of(frame if ticks * size < MOST_NUMBERS / 6 else frame[:1])]


@lru_cache(maxsize=4)  # of two ghosts, the two ticks that a picture lies between
def _ghost_frame(ghost: Segment, number: int) -> Frame:
    return ghost.frame(number).first
