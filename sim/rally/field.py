"""The field: one colliding fleet, in which the user and the rivals all keep the same rules.

1. Nobody moves until the countdown ends.
2. Each gate must be crossed between its posts, in order. Any way between gates will do.
3. A recovery puts a vehicle back at its last gate, clear of the others, and holds it there for a time.
"""

from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.rally.stage import Stage
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.controls import CONTROLS
from sim.vehicles.dynamics.outline import outline_of
from sim.world import TICK, Controls, Fleet, FleetState

if TYPE_CHECKING:
    from sim.navigation.piloting.autopilot import Autopilot


COUNTDOWN = round(3 / TICK)  # ticks
HOLD = round(2 / TICK)  # ticks that a recovery costs, besides the way back
PACES = (1.0, 0.76, 0.86, 0.97, 0.7, 0.92, 0.81, 0.73)  # by place on the grid, so that some must overtake
RIVALS = ("Badger", "Magpie", "Kestrel", "Hedgehog", "Vixen", "Otter", "Tortoise")  # in that order
_CAUTION = 0.75  # of its pace that the autopilot keeps for each failure
_LOOK_EVERY = 4  # ticks; the autopilot costs as much as the step itself, and need not look as often
_BRAKED = np.array([[float(name == "brake")] for name in CONTROLS])
_LEEWAY = 1.0  # m outside a post that still counts, since a vehicle is wide
_MISSED_BY = 30.0  # m past a gate at which the autopilot gives up and goes back
_COMING = np.linspace(0, 1.5, 31)[:, None]  # s; a vehicle could not stop for one that is put in this way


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


class Drivers(NamedTuple):
    """What the autopilot remembers. It is copied before it is asked, so this never changes either."""

    pilot: "Autopilot | None"
    orders: object  # all that decided how the pilot was made
    wanted: Floats  # (controls, vehicles), from its last look


class FieldState(NamedTuple):
    """From the same state, the same input gives the same race."""

    fleet: FleetState
    standings: Standings
    drivers: Drivers


class Field:
    def __init__(self, terrain: Terrain, stage: Stage, rivals: int) -> None:
        x, y, yaw = stage.grid[: rivals + 1].T
        self.stage, self._everyone = stage, np.arange(len(x))
        self.fleet = Fleet(terrain, stage.vehicle, x, y, yaw, gravity="vertical", collide=len(x) > 1)
        splits, none = np.full((len(x), len(stage.gate_points)), np.inf), np.zeros(len(x), int)
        splits[:, 0] = 0.0
        self.standings = Standings(none + 1, splits, none + COUNTDOWN, none, none)
        self._drivers = Drivers(None, None, np.zeros((len(CONTROLS), len(x))))
        self._allowed, self._controls = self._drivers.wanted, Controls()
        self._gate_middles = stage.course.gates[:, :2] @ (1, 1j)
        self._gate_distances = stage.route.distance[stage.gate_points]
        self._widest = float(stage.course.gates[:, 3].max()) / 2 + _LEEWAY  # m from a middle that may count

    @property
    def state(self) -> FieldState:
        return FieldState(self.fleet.state, self.standings, self._drivers)

    @property
    def clock(self) -> float:
        """In seconds; negative in the countdown."""
        return clock_at(self.fleet.state.ticks)

    @property
    def places(self) -> Points:
        position = self.fleet.pose.position
        return position[:, 0] + 1j * position[:, 1]

    @property
    def order(self) -> list[int]:
        """The vehicles from first to last: by time, then by the way along the track, then as on the grid."""
        standings, along = self.standings, self.along * (self.clock > 0)
        return np.lexsort([-along, -standings.next_gate, standings.splits[:, -1]]).tolist()

    @property
    def along(self) -> Ints:
        """For each vehicle, about the nearest of the route's points between its last gate and its next."""
        points, gates = self.stage.points, [0, *self.stage.gate_points[1:], None]
        legs = (slice(gates[gate - 1], gates[gate], 5) for gate in self.standings.next_gate)
        pairs = zip(legs, self.places, strict=True)
        return np.array([leg.start + 5 * abs(points[leg] - place).argmin() for leg, place in pairs])

    def restore(self, state: FieldState) -> None:
        self.fleet.restore(state.fleet)
        self.standings, self._drivers = state.standings, state.drivers

    def step(self, user: Controls | None) -> None:
        """The `user` drives the first vehicle, and the autopilot any other."""
        ticks = self.fleet.state.ticks
        if ticks % _LOOK_EVERY == 0 and ticks >= COUNTDOWN and (user is None or len(self.fleet) > 1):
            self._ask_the_autopilot(drives_all=user is None)
        if user is not None:
            wanted = self._drivers.wanted.copy()
            wanted[:, 0] = [getattr(user, name) for name in CONTROLS]
            self._drivers = self._drivers._replace(wanted=wanted)
        before, allowed = self.places, np.where(self._held, _BRAKED, self._drivers.wanted)
        if np.count_nonzero(allowed != self._allowed):  # new controls are checked, which takes time
            self._allowed, self._controls = allowed, Controls(*allowed)
        self.fleet.step(self._controls)
        self._pass_gates(before)

    def send_back(self, which: Bools) -> None:
        standings = self.standings
        for number in np.flatnonzero(which).tolist():
            x, y, yaw = self._free_place(number)
            self.fleet.place(x, y, yaw, which=self._everyone == number)
        held_until = np.where(which, self.fleet.state.ticks + HOLD, standings.held_until)
        recoveries, failures = standings.recoveries + which, standings.failures + which
        self.standings = replace(standings, held_until=held_until, recoveries=recoveries, failures=failures)

    @property
    def _held(self) -> Bools:
        return self.fleet.state.ticks < self.standings.held_until

    @property
    def _next_gates(self) -> Ints:
        """After the finish it is the last gate."""
        return np.minimum(self.standings.next_gate, len(self.stage.gate_points) - 1)

    def _free_place(self, number: int) -> Floats:
        """The first at this vehicle's last gate that no other is in, or about to pass through."""
        gate, outline = self.standings.next_gate[number] - 1, outline_of(self.stage.vehicle)
        places = self.stage.places_behind(self.fleet.terrain, gate)
        places[0] = self.stage.course.gates[gate, :3]
        ways = np.delete(self.places + _COMING * (self.fleet.velocity @ (1, 1j, 0)), number, axis=1)
        room = abs(places @ (1, 1j, 0) - ways.reshape(-1, 1)).min(axis=0, initial=2 * outline.radius)
        return np.asarray(places[room.argmax()])

    def _ask_the_autopilot(self, drives_all: bool) -> None:
        """And recover those of its vehicles that are stuck, or have missed a gate."""
        from sim.navigation.piloting.autopilot import Autopilot

        piloted, route = (self._everyone > 0) | drives_all, self.stage.route
        # After a recovery it goes more slowly up to the next gate, or it would fail in the same way again.
        paces = PACES[: len(piloted)] * _CAUTION ** (np.minimum(self.standings.failures, 3) * piloted)
        if jumps := self.stage.course.jumps:  # those need all the speed that there is, and a run-up
            paces[np.isin(self.standings.next_gate[:, None] + (0, 1), jumps).any(axis=1)] = 1.0
        pilot, orders = copy(self._drivers.pilot), (drives_all, self.standings.recoveries.sum(), *paces)
        if pilot is None or orders != self._drivers.orders:
            near = route.distance[self.along]
            pilot = Autopilot(route, pace=paces, overtake=True, active=piloted, near=near)
        controls = pilot.controls(self.fleet)
        wanted = np.empty_like(self._drivers.wanted)
        for row, name in enumerate(CONTROLS):
            wanted[row] = getattr(controls, name)
        self._drivers = Drivers(pilot, orders, wanted)
        missed = pilot.progress > self._gate_distances[self._next_gates] + _MISSED_BY
        lost = (pilot.stuck | pilot.arrived | missed) & piloted & ~self._held & ~self.standings.finished
        if np.count_nonzero(lost):
            self.send_back(lost)

    def _pass_gates(self, before: Points) -> None:
        standings, gates, after = self.standings, self._next_gates, self.places
        if not np.count_nonzero(abs(after - self._gate_middles[gates]) < self._widest + abs(after - before)):
            return
        early = _crossing(self.stage.course.gates[gates].T, before, after)
        if (crossed := np.flatnonzero((early >= 0) & ~standings.finished)).size:
            splits, next_gate = standings.splits.copy(), standings.next_gate.copy()
            splits[crossed, next_gate[crossed]] = self.clock - early[crossed] * TICK
            next_gate[crossed] += 1
            failures = standings.failures * (next_gate == standings.next_gate)
            self.standings = replace(standings, splits=splits, next_gate=next_gate, failures=failures)


def clock_at(tick: float) -> float:
    return (tick - COUNTDOWN) * TICK


def splits_along(gates: Floats, way: Points) -> list[float]:
    """The clock at each gate that a vehicle reached, from its places at every tick of a race."""
    splits, tick = [0.0], 0
    for gate in gates[1:]:
        early = _crossing(gate, way[tick:-1], way[tick + 1 :])
        if not (early >= 0).any():
            break
        tick += (later := int((early >= 0).argmax())) + 1
        splits.append(round(clock_at(float(tick - early[later])), 3))
    return splits


def _crossing(gate: Floats, before: Points, after: Points) -> Floats:
    """The share of each move that was left when it went through the gate; -1 if it did not."""
    x, y, yaw, width = gate
    # In the gate's own frame, the real part runs through it and the imaginary part along it.
    old, new = (np.array([before, after]) - (x + 1j * y)) / (1j * np.exp(1j * yaw))
    crossed = (old.real < 0) & (new.real >= 0) & (abs(new.imag) < width / 2 + _LEEWAY)
    return np.divide(new.real, new.real - old.real, out=np.full(len(new), -1.0), where=crossed)
