"""Keeping a distance from the vehicle ahead, and passing it where there is room."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.navigation.following import Aim, Seen
from sim.navigation.route_table import RouteTable
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.motion import Points, toward, which
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.passable import assess
from sim.vehicles.spec.definition import Vehicle

_NEIGHBOURS = 7  # that each vehicle watches
_HEADWAY = 0.45  # s behind the vehicle ahead
_BRAKING_USED = 0.5
_DECIDING = 0.4  # s between choices of lane
_PATIENCE = 2.0  # s behind a vehicle that stands still, before passing it
_MOST_PASSING = 32  # vehicles at once, which bounds the ground that is tried
_LOOKS = np.linspace(0, 1, 8)  # shares of the distance watched


class Ahead(NamedTuple):
    """For each vehicle, the one that holds it back most."""

    who: Ints
    limit: Floats  # m/s; infinite where there is none
    speed: Floats  # of that vehicle, along this one's way
    left: Floats  # m that it is to the left of this one's line
    head_on: Bools
    beside: Bools  # whether any vehicle is on this one's line, level with it or close ahead


class Traffic:
    """Each vehicle's `lane`, in metres to the left of its line, and its speed among the others."""

    def __init__(self, vehicle: Vehicle, overtake: Bools, active: Bools, watching: bool) -> None:
        self._vehicle, self._overtake, self._active = vehicle, overtake, active
        self.lane: Floats = np.zeros(len(active))
        self._chosen, self._waited = np.zeros((2, len(active)))
        self._watching, self._time = watching and len(active) > 1, 0.0

    def forget(self, chosen: Bools) -> None:
        self.lane[chosen] = self._chosen[chosen] = self._waited[chosen] = 0.0

    def allow(
        self,
        terrain: Terrain,
        table: RouteTable,
        rows: Ints,
        seen: Seen,
        wanted: Aim,
        goals: Points,
        arrived: Bools,
        time: float,
    ) -> tuple[Aim, Bools, Bools]:
        """`wanted` at a safe speed; who is waiting for another; and who is in the queue at their goal."""
        if not self._watching:
            return wanted, np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        vehicle, elapsed = self._vehicle, min(max(time - self._time, 0.0), 1.0)
        deciding, self._time = time // _DECIDING != self._time // _DECIDING, time
        ahead = look_ahead(vehicle, table, rows, seen, self.lane)
        held, crawl = ahead.limit < wanted.speed, 0.05 * vehicle.top_speed
        same_goal = abs(goals[ahead.who] - goals) < 2 * vehicle.reach
        queued = (ahead.limit < crawl * (1 + arrived)) & arrived[ahead.who] & same_goal

        # Behind a vehicle that is itself held up, it waits its turn. It passes any other that stands still.
        in_line = same_goal & (held | arrived)[ahead.who] & self._active[ahead.who] & ~ahead.head_on
        waiting = (ahead.limit < crawl) & held
        self._waited = np.where(held & (ahead.speed < crawl) & ~in_line, self._waited + elapsed, 0.0)
        slower = self._overtake & (ahead.speed < 0.96 * wanted.speed) & ~(arrived[ahead.who] & same_goal)
        if deciding:
            passing = held & (
                slower | ahead.head_on | (self._waited > _PATIENCE) | (~same_goal & arrived[ahead.who])
            )
            self._choose_lanes(terrain, table, rows, seen, ahead, passing & self._active)
        self.lane = toward(self.lane, self._chosen, elapsed * (1.5 + 0.1 * abs(seen.speed)))

        # It creeps out round a vehicle that stands still, and at last pushes past one that it cannot avoid.
        edging = (self._chosen != 0) & (abs(ahead.left - self._chosen) > 0.75 * lane_width(vehicle))
        pushing = (edging & (ahead.speed < crawl)) | (self._waited > 6 * _PATIENCE)
        limit = np.where(pushing, np.maximum(ahead.limit, 2 * crawl), ahead.limit * (ahead.limit > crawl / 2))
        acceleration = np.where(held, np.minimum(wanted.acceleration, 0.0), wanted.acceleration)
        wanted = wanted._replace(speed=np.minimum(wanted.speed, limit), acceleration=acceleration)
        return wanted, waiting & ~pushing, queued

    def _choose_lanes(
        self, terrain: Terrain, table: RouteTable, rows: Ints, seen: Seen, ahead: Ahead, passing: Bools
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
                    terrain, self._vehicle, table, rows[k], lanes[k], seen.speed[k]
                )


def lane_width(vehicle: Vehicle) -> float:
    return 2.6 * float(abs(outline_of(vehicle).corners.real).max()) + 0.7


def look_ahead(vehicle: Vehicle, table: RouteTable, rows: Ints, seen: Seen, lane: Floats) -> Ahead:
    from scipy.spatial import KDTree

    corners, count = outline_of(vehicle).corners, len(rows)
    length, width = float(np.ptp(corners.imag)), 0.75 * lane_width(vehicle)
    braking = _BRAKING_USED * vehicle.handling.braking * seen.grip[:, None]
    speed = abs(seen.speed)
    sight = 2.5 * length + speed * (2 * _HEADWAY + speed / (2 * braking[:, 0]))

    # Each neighbour's place, as metres ahead along this vehicle's line and to the left of it.
    plane = np.column_stack([seen.pivot.real, seen.pivot.imag])
    others = KDTree(plane).query(plane, min(_NEIGHBOURS + 1, count))[1]
    own = np.arange(count)[:, None]
    looks = table.ahead(rows[:, None], sight[:, None] * _LOOKS)
    at = np.take_along_axis(looks, abs(seen.pivot[others, None] - table.points[looks][:, None]).argmin(2), 1)
    offset = (seen.pivot[others] - table.points[at]) / table.direction[at]
    mine = ((seen.pivot - table.points[rows]) / table.direction[rows])[:, None]
    ahead = offset.real + table.along[at] - table.along[rows, None] - mine.real
    on_line = (abs(offset.imag - lane[:, None]) < width) | (abs(offset.imag - mine.imag) < width)
    # A vehicle that is off its line also watches straight ahead.
    straight = (seen.pivot[others] - seen.pivot[:, None]) / (table.gear[rows] * seen.facing)[:, None]
    in_front = (abs(straight.imag) < width) & (straight.real > length / 2) & (straight.real < 2 * length)
    on_line &= (ahead < sight[:, None]) & (abs(mine) < 2 * width)
    distance = np.where(in_front & ~on_line, straight.real, ahead)
    blocks = (others != own) & (in_front | (on_line & (ahead > -0.1)))

    # Where two would wait for each other, the one that has the other further ahead waits.
    back = others[others] == own[..., None]
    theirs = np.where(back & blocks[others], distance[others], -np.inf).max(axis=2)
    their_speed = ((seen.speed * seen.facing)[others] / table.direction[at]).real
    head_on = ((table.gear[rows] * seen.facing)[others] / table.direction[at]).real < -0.7
    blocks &= head_on | (distance + 0.2 * np.sign(own - others) > theirs)

    # The speed from which it could stop behind the other, if that one braked as hard.
    room = distance - length * (1.4 + head_on * abs(steering_of(vehicle).pivot) / length * 2 + 0.8 * head_on)
    margin = braking * _HEADWAY
    reserve = 2 * braking * room + their_speed * abs(their_speed)
    limits = np.where(blocks, np.sqrt(margin**2 + np.maximum(reserve, 0.0)) - margin, np.inf)
    worst = own[:, 0], limits.argmin(axis=1)
    beside = (others != own) & (abs(offset.imag) < width) & (ahead > -1.6 * length) & (ahead < sight[:, None])
    return Ahead(
        others[worst],
        limits[worst],
        their_speed[worst],
        offset.imag[worst],
        head_on[worst],
        beside.any(axis=1),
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
