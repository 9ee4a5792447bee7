"""The user's race, with what it is measured against: their best time, its ghost, and the medals."""

from functools import lru_cache
from typing import Any

from sim.app.rally.race import Race
from sim.app.rally.records import Record, Records, medal_for, medal_times
from sim.app.rally.stage import Stage
from sim.app.runs.recorder import Recorder
from sim.app.runs.run import Scene
from sim.render.vehicle.interpolation import Snapshot, interpolate
from sim.terrain.ground import Terrain
from sim.world import TICK, Controls, State

_PATIENCE = 4.0  # times a stage's planned time, after which the autopilot has failed


class Attempt(Race):
    def __init__(
        self, terrain: Terrain, stage: Stage, rivals: int, autopilot: bool, records: Records
    ) -> None:
        super().__init__(terrain, stage, rivals, autopilot)
        self._records = records
        self.best, self._ghost = records.best(stage), records.ghost(stage.key)
        self._run = Recorder()
        self._record_pose()

    @property
    def overdue(self) -> bool:
        return self.clock > _PATIENCE * self.stage.duration

    @property
    def medal(self) -> str | None:
        return medal_for(self.clock, self.stage.gold_time) if self.finished else None

    def step(self, controls: Controls) -> None:
        was_racing = not self.finished
        super().step(controls)
        if was_racing:
            self._record_pose()
        if was_racing and self.finished:
            stage, splits = self.stage, self.standings.splits[0].round(3).tolist()
            record = Record(stage.ground, stage.vehicle.name, stage.number, splits, round(stage.gold_time, 3))
            if not self.practice:
                self._records.offer(stage, record, self._run)

    def ghost_at(self, time: float) -> Snapshot | None:
        """None in the countdown, when it stands where the user does, and once it has finished."""
        frame, share = divmod(time / TICK, 1)
        if not self._ghost or self.clock < 0.5 or frame + 1 >= len(self._ghost.rows):
            return None
        return interpolate(
            _ghost_state(self._ghost, int(frame)), _ghost_state(self._ghost, int(frame) + 1), share
        )

    def result(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "finished": self.finished,
            "time_s": round(max(self.clock, 0.0), 3),
            "length_m": round(self.stage.length, 1),
            "recoveries": int(self.standings.recoveries[0]),
            "stage": self.stage.number,
            "place": self.order.index(0) + 1,
            "rivals": len(self.fleet) - 1,
            "medal": self.medal,
            "medal_times_s": medal_times(self.stage.gold_time),
            "practice": self.practice,
        }

    def _record_pose(self) -> None:
        if not self.practice:
            self._run.record(self.terrain, self.state._fleet, self.stage.course)


@lru_cache(maxsize=2)  # the two ticks that a frame lies between
def _ghost_state(ghost: Scene, frame: int) -> State:
    return ghost.fleet(frame, ticks=frame)[0]
