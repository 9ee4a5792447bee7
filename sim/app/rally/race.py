"""The race: one colliding fleet, in which the user and the rivals all keep the same rules.

1. Nobody moves until the countdown ends.
2. Each gate must be crossed between its posts, in order. Any way between gates will do.
3. A recovery puts a vehicle back at its last gate, and holds it there for a time.
"""

from dataclasses import dataclass, replace

import numpy as np

from sim.app.rally.stage import Stage
from sim.app.runs.replay import Replay
from sim.app.runs.run import Course
from sim.arrays import Bools, Floats, Ints
from sim.navigation.autopilot import Autopilot
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.controls import CONTROLS
from sim.world import TICK, Controls, Fleet, FleetState, State, World
from sim.world.member import Member, MemberState

COUNTDOWN = round(3 / TICK)  # ticks
HOLD = round(2 / TICK)  # ticks that a recovery costs, besides the way back
_PACES = np.array([1.0, 0.86, 0.92, 1.0, 0.8, 0.96, 0.89, 0.83])  # by place on the grid
_LEEWAY = 1.0  # m outside a post that still counts, since a vehicle is wide
_MISSED_BY = 30.0  # m past a gate at which the autopilot gives up and goes back


@dataclass(frozen=True, eq=False)
class Standings:
    """Each array has a row for each vehicle, the user's first. None is ever written to."""

    next_gate: Ints  # one more than the last gate's number, once the vehicle has finished
    splits: Floats  # (vehicles, gates): the clock at each gate; infinite until then
    held_until: Ints  # tick
    recoveries: Ints

    @property
    def finished(self) -> Bools:
        return self.next_gate == self.splits.shape[1]


@dataclass(frozen=True, eq=False, repr=False)
class RaceState(MemberState):
    """With the standings, so that rewinding takes them back too."""

    standings: Standings


class Race(Member):
    """To the rest of the program it is the user's `World`."""

    def __init__(self, terrain: Terrain, stage: Stage, rivals: int, autopilot: bool = False) -> None:
        x, y, yaw = stage.grid[: rivals + 1].T
        fleet = Fleet(terrain, stage.vehicle, x, y, yaw, gravity="vertical", collide=len(x) > 1)
        super().__init__(fleet, 0, lambda _: Controls())
        self.stage, self.autopilot = stage, autopilot
        self.practice = False  # it was rewound, sculpted or driven by the autopilot, so it sets no record
        self._revision = terrain.revision

        gates, count = stage.course.gates, len(x)
        self._gates, self._headings = gates[:, 0] + 1j * gates[:, 1], 1j * np.exp(1j * gates[:, 2])
        self._gate_distances = stage.route.distance[stage.gate_points]
        splits = np.full((count, len(gates)), np.inf)
        splits[:, 0] = 0
        self.standings = Standings(
            np.ones(count, int), splits, np.full(count, COUNTDOWN), np.zeros(count, int)
        )
        self._pilot: tuple[bool, Autopilot] | None = None

    @property
    def clock(self) -> float:
        """The user's time in seconds. It is negative in the countdown, and stops at the finish."""
        return min((self.fleet.state.ticks - COUNTDOWN) * TICK, float(self.standings.splits[0, -1]))

    @property
    def finished(self) -> bool:
        return bool(self.standings.finished[0])

    @property
    def order(self) -> list[int]:
        """The vehicles from first to last: by time, then by gates passed, then by nearness to the next."""
        standings = self.standings
        to_go = abs(self._gates.take(standings.next_gate, mode="clip") - self._places())
        return np.lexsort([to_go.round(), -standings.next_gate, standings.splits[:, -1]]).tolist()

    def step(self, controls: Controls) -> None:
        self.practice |= not self.finished and (self.autopilot or self.terrain.revision != self._revision)
        before, held = self._places(), self.fleet.state.ticks < self.standings.held_until
        piloted = np.arange(len(held)) > (-1 if self.autopilot or self.finished else 0)
        wanted, lost = Controls(), np.zeros(len(held), bool)
        if (piloted & ~held).any():
            wanted, lost = self._fly(piloted)
        throttle, steer, brake, handbrake = (
            np.where(piloted, getattr(wanted, name), getattr(controls, name)) for name in CONTROLS
        )
        self.fleet.step(Controls(throttle * ~held, steer * ~held, np.maximum(brake, held), handbrake))
        self._pass_gates(before)
        if (lost := lost & piloted & ~held & ~self.standings.finished).any():
            self._send_back(lost)

    def recover(self) -> None:
        if self.finished:
            super().recover()
        elif self.clock > 0:
            self._send_back(np.arange(len(self.fleet)) == 0)

    def restore(self, state: State) -> None:
        super().restore(state)
        assert isinstance(state, RaceState)
        self.practice, self.standings = True, state.standings

    def _own(self, whole: FleetState) -> State:
        return RaceState(whole[0]._fleet, whole, self.standings)

    def _places(self) -> Floats:
        x, y, _ = self.fleet.pose.position.T
        return x + 1j * y

    def _fly(self, piloted: Bools) -> tuple[Controls, Bools]:
        """The autopilot's controls, and which vehicles are stuck or have missed a gate."""
        if self._pilot is None or self._pilot[0] != piloted[0]:
            pilot = Autopilot(self.stage.route, pace=_PACES[: len(piloted)], overtake=True, active=piloted)
            self._pilot = bool(piloted[0]), pilot
        pilot = self._pilot[1]
        controls = pilot.controls(self.fleet)
        beyond = pilot.progress - self._gate_distances.take(self.standings.next_gate, mode="clip")
        return controls, pilot.stuck | pilot.arrived | (beyond > _MISSED_BY)

    def _pass_gates(self, before: Floats) -> None:
        standings = self.standings
        gate = np.minimum(standings.next_gate, len(self._gates) - 1)
        # In the gate's own frame, the real part runs through it and the imaginary part along it.
        old, new = ((each - self._gates[gate]) / self._headings[gate] for each in (before, self._places()))
        within = abs(new.imag) < self.stage.course.gates[gate, 3] / 2 + _LEEWAY
        crossed = np.flatnonzero((old.real < 0) & (new.real >= 0) & within & ~standings.finished)
        if crossed.size:
            early = new.real[crossed] / (new.real - old.real)[crossed]  # share of the tick that was left
            splits, next_gate = standings.splits.copy(), standings.next_gate.copy()
            splits[crossed, gate[crossed]] = (self.fleet.state.ticks - COUNTDOWN - early) * TICK
            next_gate[crossed] += 1
            self.standings = replace(standings, splits=splits, next_gate=next_gate)

    def _send_back(self, which: Bools) -> None:
        standings = self.standings
        x, y, yaw, _ = self.stage.course.gates[standings.next_gate - 1].T
        self.fleet.place(x, y, yaw, which=which)
        held_until = np.where(which, self.fleet.state.ticks + HOLD, standings.held_until)
        self.standings = replace(standings, held_until=held_until, recoveries=standings.recoveries + which)


def course_of(world: World) -> Course | None:
    """The stage that is being raced, or watched."""
    if isinstance(world, Race):
        return world.stage.course
    return world.course if isinstance(world, Replay) else None
