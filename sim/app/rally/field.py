"""The field: one colliding fleet, in which the user and the rivals all keep the same rules.

1. Nobody moves until the countdown ends.
2. Each gate must be crossed between its posts, in order. Any way between gates will do.
3. A recovery puts a vehicle back at its last gate, and holds it there for a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sim.app.rally.stage import Stage
from sim.arrays import Bools, Floats, Ints, Points
from sim.navigation.piloting.autopilot import Autopilot
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.controls import CONTROLS
from sim.world import TICK, Controls, Fleet

COUNTDOWN = round(3 / TICK)  # ticks
HOLD = round(2 / TICK)  # ticks that a recovery costs, besides the way back
PACES = (1.0, 0.76, 0.86, 0.97, 0.7, 0.92, 0.81, 0.73)  # by place on the grid, so that some must overtake
_CAUTION = 0.75  # of its pace that the autopilot keeps for each failure
_LOOK_EVERY = 4  # ticks; the autopilot costs as much as the step itself, and need not look as often
_BRAKED = np.array([[float(name == "brake")] for name in CONTROLS])
_LEEWAY = 1.0  # m outside a post that still counts, since a vehicle is wide
_MISSED_BY = 30.0  # m past a gate at which the autopilot gives up and goes back


@dataclass(frozen=True, eq=False)
class Standings:
    """Each array has a row for each vehicle, the user's first. None is ever written to."""

    next_gate: Ints  # one more than the last gate's number, once the vehicle has finished
    splits: Floats  # (vehicles, gates): the clock at each gate; infinite until then
    held_until: Ints  # tick
    recoveries: Ints
    failures: Ints  # recoveries since the last gate

    @property
    def finished(self) -> Bools:
        return self.next_gate == self.splits.shape[1]


class Field:
    """Each stage gets a full grid. Only a benchmark has several, for one vehicle and on one ground."""

    def __init__(self, terrain: Terrain, stages: Sequence[Stage], rivals: int) -> None:
        grids = [stage.grid[: rivals + 1] for stage in stages]
        self.stages = [stage for stage, grid in zip(stages, grids, strict=True) for _ in grid]
        self._paces = np.concatenate([PACES[: len(grid)] for grid in grids])
        x, y, yaw = np.concatenate(grids).T
        self.fleet = Fleet(terrain, stages[0].vehicle, x, y, yaw, gravity="vertical", collide=len(x) > 1)

        # A stage with fewer gates repeats its start line, so that all finish in the last column.
        counts = np.array([len(stage.gate_points) for stage in self.stages])
        numbers = np.arange(counts.max()) - (counts.max() - counts)[:, None]
        self._gates = np.array(
            [
                np.column_stack([stage.course.gates, stage.route.distance[stage.gate_points]])[row]
                for stage, row in zip(self.stages, numbers.clip(0), strict=True)
            ]
        )  # (vehicles, gates, 5): x, y, yaw, width, and metres along the route
        splits, self._everyone = np.where(numbers > 0, np.inf, 0.0), np.arange(len(x))
        none = np.zeros(len(x), int)
        self.standings = Standings((numbers <= 0).sum(axis=1), splits, none + COUNTDOWN, none, none)
        self._pilot: Autopilot | None = None
        self._orders: object = None  # all that decided how the pilot was made
        self._wanted, self._allowed = np.zeros((2, len(CONTROLS), len(x)))
        self._controls = Controls()

    @property
    def clock(self) -> float:
        """In seconds; negative in the countdown."""
        return (self.fleet.state.ticks - COUNTDOWN) * TICK

    @property
    def places(self) -> Points:
        x, y, _ = self.fleet.pose.position.T
        return x + 1j * y

    def step(self, user: Controls | None) -> None:
        """The `user` drives the first vehicle, and the autopilot any other."""
        before, ticks = self.places, self.fleet.state.ticks
        held = ticks < self.standings.held_until
        if ticks % _LOOK_EVERY == 0 and ticks >= COUNTDOWN and (user is None or len(held) > 1):
            self._ask_the_autopilot(user is None, held)
            before, held = self.places, ticks < self.standings.held_until
        if user is not None:
            self._wanted[:, 0] = [getattr(user, name) for name in CONTROLS]
        allowed = np.where(held, _BRAKED, self._wanted)
        if (allowed != self._allowed).any():  # new controls are checked, which takes time
            self._allowed, self._controls = allowed, Controls(*allowed)
        self.fleet.step(self._controls)
        self._pass_gates(before)

    def send_back(self, which: Bools) -> None:
        standings = self.standings
        x, y, yaw, *_ = self._gates[self._everyone, standings.next_gate - 1].T
        self.fleet.place(x, y, yaw, which=which)
        held_until = np.where(which, self.fleet.state.ticks + HOLD, standings.held_until)
        recoveries, failures = standings.recoveries + which, standings.failures + which
        self.standings = replace(standings, held_until=held_until, recoveries=recoveries, failures=failures)

    def _next_gates(self) -> Floats:
        """Shape (5, vehicles). After the finish it is the last gate."""
        return self._gates[self._everyone, np.minimum(self.standings.next_gate, self._gates.shape[1] - 1)].T

    def _ask_the_autopilot(self, drives_all: bool, held: Bools) -> None:
        """And recover those of its vehicles that are stuck, or have missed a gate."""
        piloted = (self._everyone > 0) | drives_all
        # After a recovery it goes more slowly up to the next gate, or it would fail in the same way again.
        paces = self._paces * _CAUTION ** (np.minimum(self.standings.failures, 3) * piloted)
        if self._pilot is None or self._orders != (drives_all, *paces):
            self._orders, routes = (drives_all, *paces), [stage.route for stage in self.stages]
            self._pilot = Autopilot(routes, pace=paces, overtake=True, active=piloted)
        pilot = self._pilot
        controls = pilot.controls(self.fleet)
        for row, name in zip(self._wanted, CONTROLS, strict=True):
            row[:] = getattr(controls, name)
        lost = pilot.stuck | pilot.arrived | (pilot.progress > self._next_gates()[4] + _MISSED_BY)
        if (lost := lost & piloted & ~held & ~self.standings.finished).any():
            self.send_back(lost)

    def _pass_gates(self, before: Points) -> None:
        standings, (x, y, yaw, width, _) = self.standings, self._next_gates()
        # In the gate's own frame, the real part runs through it and the imaginary part along it.
        old, new = (np.array([before, self.places]) - (x + 1j * y)) / (1j * np.exp(1j * yaw))
        within = abs(new.imag) < width / 2 + _LEEWAY
        crossed = np.flatnonzero((old.real < 0) & (new.real >= 0) & within & ~standings.finished)
        if crossed.size:
            early = new.real[crossed] / (new.real - old.real)[crossed]  # share of the tick that was left
            splits, next_gate = standings.splits.copy(), standings.next_gate.copy()
            splits[crossed, next_gate[crossed]] = self.clock - early * TICK
            next_gate[crossed] += 1
            failures = standings.failures * (next_gate == standings.next_gate)
            self.standings = replace(standings, splits=splits, next_gate=next_gate, failures=failures)
