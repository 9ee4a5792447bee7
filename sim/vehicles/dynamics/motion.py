"""The arrays that describe vehicles on the move. Vehicles run along the last axis of each.

Points and directions seen from above are complex numbers, east + i north. Multiplying by `turned_by(angle)`
turns one to the left. No array is written to once it is part of a `Bodies`.
"""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Floats, Ints, Points

GRAVITY = 9.81  # m/s²

Record = TypeVar("Record", bound=tuple[Any, ...])


class Motion(NamedTuple):
    """The plan view: where each vehicle is on the map, and how it is moving. Each has shape (vehicles,)."""

    place: Points  # of the body's origin
    yaw: Floats
    speed: Floats  # m/s forward along the ground
    slip: Floats  # m/s to the right
    yaw_rate: Floats  # rad/s
    steer: Floats  # the steering's position, which follows the control
    grade: Floats  # rad; the climb along which `speed` is measured
    slide: Floats  # 0 while the rear tyres grip, and 1 in a full handbrake slide

    @staticmethod
    def at_rest(place: Points, yaw: Floats) -> "Motion":
        return Motion(place, wrapped(yaw), *np.zeros((6, len(place))))

    @property
    def moving(self) -> Bools:
        return np.logical_or(np.logical_or(self.speed, self.slip), self.yaw_rate)

    @property
    def velocity(self) -> Points:
        """Seen from above, in m/s."""
        return (self.slip + 1j * (self.speed * np.cos(self.grade))) * turned_by(self.yaw)

    def with_velocity(self, velocity: Points) -> "Motion":
        own = velocity / turned_by(self.yaw)
        return self._replace(speed=own.imag / np.cos(self.grade), slip=own.real)

    def stopped(self) -> "Motion":
        zero = np.zeros(len(self.place))
        return self._replace(speed=zero, slip=zero, yaw_rate=zero)


class Stance(NamedTuple):
    """How each hull stands on its wheels, or flies."""

    attitude: Floats  # (3, vehicles): the origin's height in metres, then pitch and roll in radians
    rates: Floats  # (3, vehicles): the change of those in a second
    footing: Floats  # (2, vehicles): the plane through the wheels, as radians up ahead and down to the right
    grounded: Bools  # (vehicles,)
    planted: Floats  # (vehicles,): 1 with its whole weight on the ground; 0 in the air, or tipped up
    traction: Floats  # (vehicles,): 1 while wheels or tracks bear enough weight, and 0 on the belly alone
    mass_height: Floats  # (vehicles,): m above whatever bears the load
    travel: Floats  # (wheels, vehicles); this and those below are as in `Pose`
    loads: Floats  # (wheels, vehicles)
    contacts: Floats  # (3, wheels, vehicles)
    clearance: Floats  # (vehicles,)
    skid_loads: NDArray[np.object_]  # (vehicles,): an array (skids,) for each one that scrapes, or else None


class Bodies(NamedTuple):
    """All that the next tick depends on, and what there is to report of the last."""

    motion: Motion
    stance: Stance
    ceiling: Floats  # J/kg; the most energy that the vehicle may have
    asleep: Bools  # at rest, so that a tick passes it by
    idle_ticks: Ints  # for which it has stayed close to `idle_place` with no throttle
    idle_place: Points
    way_in: Points  # its velocity when it was last out of deep water
    checksum: Ints  # of the ground round it, to tell whether that has been sculpted since
    rolled: Floats  # m that the middle has driven, in all
    turned: Floats  # rad, in all
    throttle: Floats
    impact: Floats  # m/s that a blow took from it in the last tick
    water_depth: Floats  # m over the ground under the origin
    earlier: Floats  # (10, vehicles): how it moved a tick before, as `kinematics.remembered` gives it


def take(record: Record, chosen: Ints) -> Record:
    """Some of the vehicles."""
    parts = (take(part, chosen) if isinstance(part, tuple) else part.take(chosen, axis=-1) for part in record)
    return type(record)(*parts)


def put(record: Record, chosen: Ints, some: Record) -> Record:
    """A copy in which the chosen vehicles are replaced by `some`."""

    def merged(part: Any, new: Any) -> Any:
        if isinstance(part, tuple):
            return put(part, chosen, new)
        part = part.copy()
        part[..., chosen] = new
        return part

    return type(record)(*map(merged, record, some))


def which(mask: Bools) -> Ints:
    return mask.nonzero()[0]


def turned_by(angle: Floats) -> Points:
    return np.exp(1j * angle)


def wrapped(angle: Floats) -> Floats:
    """The same angle, from -π to π."""
    return angle - 2 * np.pi * np.rint(angle / (2 * np.pi))


def clamp(value: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """As `np.clip`, which is several times slower on short arrays."""
    return np.minimum(np.maximum(value, low), high)


def toward(value: Floats, target: Any, most: Floats | float) -> Floats:
    """`value` after a move towards `target` of at most `most`."""
    return clamp(target, value - most, value + most)
