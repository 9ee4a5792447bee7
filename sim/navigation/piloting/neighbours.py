"""Which vehicle is in each one's way, and how fast it is safe to go behind it.

Arrays have a row for each vehicle, and a column for each of its nearest neighbours.
"""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.navigation.piloting.following import Observation
from sim.navigation.piloting.route_table import RouteTable
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_NEIGHBOURS = 7  # that each vehicle watches
_HEADWAY = 0.45  # s behind the vehicle ahead
_BRAKING_USED = 0.5
_LOOKS = np.linspace(0, 1, 8)  # shares of the distance watched


class Ahead(NamedTuple):
    """For each vehicle, the one that holds it back most."""

    who: Ints
    limit: Floats  # m/s; infinite where there is none
    next_limit: Floats  # that the others set
    speed: Floats  # of that vehicle, along this one's way
    left: Floats  # m that it is to the left of this one's line
    head_on: Bools
    beside: Bools  # whether any vehicle is on this one's line, level with it or ahead


class Roles(NamedTuple):
    staying: Bools  # it will not pull out, since it gives way or has arrived
    parked: Bools
    detouring: Bools  # it has planned its way round those that are parked
    merging: bool  # whether their routes differ


@per_vehicle
def lane_width(vehicle: Vehicle) -> float:
    return 2.6 * float(abs(outline_of(vehicle).corners.real).max()) + 0.7


@per_vehicle
def length_of(vehicle: Vehicle) -> float:
    return float(np.ptp(outline_of(vehicle).corners.imag))


def braking_of(vehicle: Vehicle, observed: Observation) -> Floats:
    """The m/s² that a driver counts on."""
    return _BRAKING_USED * vehicle.handling.braking * observed.grip


def stopping_distance(vehicle: Vehicle, observed: Observation) -> Floats:
    return observed.speed**2 / (2 * braking_of(vehicle, observed))


def look_ahead(
    vehicle: Vehicle, table: RouteTable, rows: Ints, observed: Observation, lane: Floats, roles: Roles
) -> Ahead:
    length, width = length_of(vehicle), 0.75 * lane_width(vehicle)
    braking, speed = braking_of(vehicle, observed)[:, None], abs(observed.speed)[:, None]
    sight = 3 * length + speed * (2 * _HEADWAY + speed / (2 * braking))
    own, others = np.arange(len(rows))[:, None], _nearest(observed.origin)

    ahead, left, direction = _along_the_line(table, rows, observed, others, sight)
    travel = table.gear[rows] * observed.facing
    facing, velocity = travel[others] / direction, (observed.speed * observed.facing)[others] / direction
    head_on, crossing = facing.real < -0.7, abs(facing.imag) > 0.5
    mine = ((observed.pivot - table.points[rows]) / table.direction[rows])[:, None]
    left += crossing * ((observed.origin - observed.pivot)[others] / direction).imag  # its middle counts
    across = width + crossing * length / 5
    on_line = (abs(left - lane[:, None]) < across) | (abs(left - mine.imag) < across)
    # One that crosses is in the way from when it could reach the line first, until its tail has left it.
    closing = np.maximum(-velocity.imag * np.sign(left), 0.0)
    on_line |= (
        crossing
        & ~roles.staying[others]
        & (abs(left) < width + length + closing * (1 + np.minimum(ahead / (speed + 1), 2.0)))
    )
    if roles.merging:  # of two that are abreast on ways that close in, one drops back in good time
        looks = table.ahead(
            rows[:, None], (2 * length + vehicle.top_speed**2 / vehicle.handling.braking) * _LOOKS[1:]
        )
        soon = table.points[looks] + 1j * lane[:, None] * table.direction[looks]
        on_line |= (
            (facing.real > 0.8)
            & ~roles.staying[others]
            & (abs(soon[:, None] - soon[others]) < width).any(axis=2)
        )
    in_sight = (others != own) & (ahead < sight * (1 + head_on))
    on_line &= in_sight & (ahead > -0.1) & (abs(mine) < 2 * width)
    # Each also watches straight ahead, in case it is off its line.
    straight = (observed.origin[others] - observed.origin[:, None]) / travel[:, None]
    in_front = (abs(straight.imag) < width + crossing * length / 3) & (
        abs(straight.real / length - 1.3) < 0.7
    )
    distance = np.where(on_line, ahead, straight.real)

    # Where two would wait for each other, one goes first: the one with a clear nose, or else the nearer.
    duty = np.where(on_line | in_front, distance + 1e3 * in_front, -np.inf)
    theirs = np.where(others[others] == own[..., None], duty[others], -np.inf).max(axis=2)
    blocks = (on_line | in_front) & (head_on | (duty + 0.2 * np.sign(own - others) > theirs))
    blocks &= ~(roles.detouring[:, None] & roles.parked[others])

    # The speed from which it could stop behind the other, if that one braked as hard.
    room = distance - length * (1.4 + 1.6 * head_on + 0.5 * crossing)
    reserve, margin = 2 * braking * room + velocity.real * abs(velocity.real), braking * _HEADWAY
    limits = np.where(blocks, np.sqrt(margin**2 + np.maximum(reserve, 0.0)) - margin, np.inf)
    worst, following = ((own[:, 0], each) for each in limits.argsort(axis=1, kind="stable").T[:2])
    beside = (in_sight & (abs(left) < width) & (ahead > -1.6 * length)).any(axis=1)
    return Ahead(
        others[worst],
        limits[worst],
        limits[following],
        velocity.real[worst],
        left[worst],
        head_on[worst],
        beside,
    )


def _nearest(origins: Points) -> Ints:
    """Each vehicle itself, and then its neighbours from near to far."""
    if len(origins) <= _NEIGHBOURS + 1:  # each watches all, so a tree would not pay
        return abs(origins[:, None] - origins).argsort(axis=1, kind="stable")
    from scipy.spatial import KDTree

    plane = np.column_stack([origins.real, origins.imag])
    return np.asarray(KDTree(plane).query(plane, _NEIGHBOURS + 1)[1])


def _along_the_line(
    table: RouteTable, rows: Ints, observed: Observation, others: Ints, sight: Floats
) -> tuple[Floats, Floats, Points]:
    """Each neighbour's metres ahead along a vehicle's line and to the left of it, and its direction there."""
    looks = table.ahead(rows[:, None], sight * _LOOKS)
    nearest = abs(observed.pivot[others, None] - table.points[looks][:, None]).argmin(2)
    at = looks[np.arange(len(rows))[:, None], nearest]
    offset = (observed.pivot[others] - table.points[at]) / table.direction[at]
    mine = table.along[rows] + ((observed.pivot - table.points[rows]) / table.direction[rows]).real
    return offset.real + table.along[at] - mine[:, None], offset.imag, table.direction[at]
