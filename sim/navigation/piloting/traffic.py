"""Keeping a distance from the vehicle ahead, and passing it where there is room."""

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, toward, which
from sim.navigation.piloting.following import Aim, Observation
from sim.navigation.piloting.neighbours import Ahead, lane_width, look_ahead
from sim.navigation.piloting.route_table import RouteTable
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import assess

_LOOKING = 0.1  # s between looks at the others
_DECIDING = 0.4  # s between choices of lane
_PATIENCE = 2.0  # s behind a vehicle that stands still, before passing it
_MOST_PASSING = 32  # vehicles at once, which bounds the ground that is tried


class Traffic:
    """Each vehicle's `lane`, in metres to the left of its line, and its speed among the others."""

    def __init__(self, vehicle: Vehicle, overtake: Bools, active: Bools, watching: bool) -> None:
        self._vehicle, self._overtake, self._active = vehicle, overtake, active
        self.lane: Floats = np.zeros(len(active))
        self._chosen, self._waited = np.zeros((2, len(active)))
        self._ahead: Ahead | None = None
        self._placed = np.zeros(len(active), bool)  # since the last look
        self._watching, self._time = watching and len(active) > 1, 0.0

    def forget(self, chosen: Bools) -> None:
        self.lane[chosen] = self._chosen[chosen] = self._waited[chosen] = 0.0
        self._ahead, self._placed = None, self._placed | chosen

    def allow(
        self,
        terrain: Terrain,
        table: RouteTable,
        rows: Ints,
        observed: Observation,
        wanted: Aim,
        goals: Points,
        arrived: Bools,
        time: float,
    ) -> tuple[Aim, Bools, Bools]:
        """`wanted` at a safe speed; who is waiting for another; and who is in the queue at their goal."""
        if not self._watching:
            return wanted, np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        vehicle, elapsed = self._vehicle, min(max(time - self._time, 0.0), 1.0)
        looking, deciding = (time // every != self._time // every for every in (_LOOKING, _DECIDING))
        if self._ahead is None:
            self._keep_lanes(table, rows, observed)
        if looking or self._ahead is None:
            self._ahead = look_ahead(vehicle, table, rows, observed, self.lane)
        ahead, self._time = self._ahead, time
        held, crawl = ahead.limit < wanted.speed, 0.05 * vehicle.top_speed
        same_goal = abs(goals[ahead.who] - goals) < 2 * vehicle.reach
        queued = (ahead.limit < crawl * (1 + arrived)) & arrived[ahead.who] & same_goal

        # Behind a vehicle that is itself held up, it waits its turn. It passes any other that stands still.
        in_line = same_goal & (held | arrived)[ahead.who] & self._active[ahead.who] & ~ahead.head_on
        waiting = (ahead.limit < crawl) & held
        self._waited = np.where(held & (ahead.speed < crawl) & ~in_line, self._waited + elapsed, 0.0)
        slower = self._overtake & (ahead.speed < 0.96 * wanted.speed) & ~(arrived[ahead.who] & same_goal)
        if deciding:
            parked = (self._waited > _PATIENCE) | (~same_goal & arrived[ahead.who])
            passing = (held & (slower | parked)) | (ahead.head_on & np.isfinite(ahead.limit))
            self._choose_lanes(terrain, table, rows, observed, ahead, passing & self._active)
        self.lane = toward(self.lane, self._chosen, elapsed * (1.5 + 0.1 * abs(observed.speed)))

        # It creeps out round a vehicle that stands still, and at last pushes past one that it cannot avoid.
        edging = (self._chosen != 0) & (abs(ahead.left - self._chosen) > 0.75 * lane_width(vehicle))
        pushing = (edging & (ahead.speed < crawl) & (ahead.next_limit > crawl)) | (
            self._waited > 6 * _PATIENCE
        )
        limit = np.where(pushing, np.maximum(ahead.limit, 2 * crawl), ahead.limit * (ahead.limit > crawl / 2))
        acceleration = np.where(held, np.minimum(wanted.acceleration, 0.0), wanted.acceleration)
        wanted = wanted._replace(speed=np.minimum(wanted.speed, limit), acceleration=acceleration)
        return wanted, waiting & ~pushing, queued

    def _keep_lanes(self, table: RouteTable, rows: Ints, observed: Observation) -> None:
        """A racer that is put down beside the line sets off in that lane, so a grid starts all at once."""
        left = ((observed.pivot - table.points[rows]) / table.direction[rows]).imag
        lanes = abs(left) / lane_width(self._vehicle)
        kept = self._placed & self._overtake & (lanes > 0.5) & (lanes < 1.6)
        self.lane[kept] = self._chosen[kept] = left[kept]
        self._placed[:] = False

    def _choose_lanes(
        self,
        terrain: Terrain,
        table: RouteTable,
        rows: Ints,
        observed: Observation,
        ahead: Ahead,
        passing: Bools,
    ) -> None:
        """Pull out on the side with more room, if it is open, and pull in again once past."""
        width = lane_width(self._vehicle)
        side = np.where(ahead.left < -0.3, 1.0, -1.0)
        staying = (self._chosen != 0) & ahead.beside
        pulling_out = passing & (self._chosen == 0)
        options = (
            (staying, self._chosen),
            (pulling_out, ahead.left + side * width),
            (pulling_out, ahead.left - side * width),
        )
        self._chosen = np.zeros(len(rows))
        for asking, lanes in options:
            if len(k := which(asking & (self._chosen == 0) & (abs(lanes) < 1.6 * width))[:_MOST_PASSING]):
                self._chosen[k] = lanes[k] * lanes_open(
                    terrain, self._vehicle, table, rows[k], lanes[k], observed.speed[k]
                )


def lanes_open(
    terrain: Terrain, vehicle: Vehicle, table: RouteTable, rows: Ints, lanes: Floats, speed: Floats
) -> Bools:
    """Whether the ground is easy for the next few seconds, `lanes` metres to the left of each line."""
    reach = 5 * vehicle.reach + 2.5 * abs(speed)
    looks = table.ahead(rows[:, None], reach[:, None] * np.linspace(0, 1, 32))
    direction = table.direction[looks]
    origins = table.points[looks] + direction * (1j * lanes[:, None] - steering_of(vehicle).pivot)
    found = assess(terrain, vehicle, origins.real, origins.imag, np.angle(-1j * direction))
    easy = (found.hazards == 0) & (found.steepness < 0.75) & (found.gap > 0.6) & (found.depth < 0.3)
    easy &= (
        (table.gear[looks] > 0) & (table.after[looks] > 0) & (table.curvature[looks] * lanes[:, None] < 0.3)
    )
    return np.asarray(easy.all(axis=1))
