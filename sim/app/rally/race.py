"""The race as the user has it: a `World` that is one vehicle of the `Field`."""

from dataclasses import dataclass

import numpy as np

from sim.app.rally.field import Field, Standings
from sim.app.rally.stage import Stage
from sim.app.runs.replay import Replay
from sim.app.runs.run import Course
from sim.terrain.ground import Terrain
from sim.world import Controls, FleetState, State, World
from sim.world.member import Member, MemberState


@dataclass(frozen=True, eq=False, repr=False)
class RaceState(MemberState):
    """With the standings, so that rewinding takes them back too."""

    standings: Standings


class Race(Member):
    def __init__(self, terrain: Terrain, stage: Stage, rivals: int, autopilot: bool = False) -> None:
        self._field = Field(terrain, [stage], rivals)
        super().__init__(self._field.fleet, 0, lambda _: Controls())
        self.stage, self.autopilot = stage, autopilot
        self.practice = False  # it was rewound, sculpted or driven by the autopilot, so it sets no record
        self._revision = terrain.revision

    @property
    def standings(self) -> Standings:
        return self._field.standings

    @property
    def clock(self) -> float:
        """The user's time in seconds. It is negative in the countdown, and stops at the finish."""
        return min(self._field.clock, float(self.standings.splits[0, -1]))

    @property
    def finished(self) -> bool:
        return bool(self.standings.finished[0])

    @property
    def order(self) -> list[int]:
        """The vehicles from first to last: by time, then by the way along the track, then as on the grid."""
        standings, route, gates = self.standings, self.stage.route, [0, *self.stage.gate_points[1:], None]
        along = []
        for place, gate in zip(self._field.places, standings.next_gate, strict=True):
            leg = slice(gates[gate - 1], gates[gate], 5)
            along.append(abs(route.x[leg] + 1j * route.y[leg] - place).argmin() * (self.clock > 0))
        return np.lexsort([np.negative(along), -standings.next_gate, standings.splits[:, -1]]).tolist()

    def step(self, controls: Controls) -> None:
        """Past the finish the autopilot parks the user's vehicle, out of the rivals' way."""
        finished = self.finished
        self.practice |= not finished and (self.autopilot or self.terrain.revision != self._revision)
        self._field.step(None if self.autopilot or finished else controls)

    def recover(self) -> None:
        if self.finished:
            super().recover()
        elif self.clock > 0:
            self._field.send_back(np.arange(len(self.fleet)) == 0)

    def restore(self, state: State) -> None:
        super().restore(state)
        assert isinstance(state, RaceState)
        self.practice, self._field.standings = True, state.standings

    def _own(self, whole: FleetState) -> State:
        return RaceState(whole[0]._fleet, whole, self.standings)


def course_of(world: World) -> Course | None:
    """The stage that is being raced, or watched."""
    if isinstance(world, Race):
        return world.stage.course
    return world.course if isinstance(world, Replay) else None
