"""One moment of a fleet, or of one vehicle. A state never changes, so it can be kept and restored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np

from sim.arrays import ONE, ZERO, Bools, Floats, Points, gather, turned_by
from sim.errors import InputError
from sim.vehicles.contact.pose import ARRAYS, Pose
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.driving import pivot
from sim.vehicles.dynamics.motion import GRAVITY, Bodies, Motion, pose_of
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_BEACHED_BELOW = 0.5  # m/s
_Array = TypeVar("_Array", bound=np.ndarray[Any, Any])


@dataclass(frozen=True, eq=False)
class FleetState:
    """The members are those of `State`, as arrays with the vehicles first.

    `state[i]` is one `State`. A slice, a list of numbers or a mask gives a `FleetState` of those vehicles.
    """

    vehicle: Vehicle
    contact: str
    gravity: str
    ticks: int
    _bodies: Bodies = field(repr=False)

    def __len__(self) -> int:
        return len(self._bodies.asleep)

    @overload
    def __getitem__(self, which: SupportsIndex) -> "State": ...

    @overload
    def __getitem__(self, which: slice | Sequence[int]) -> "FleetState": ...

    def __getitem__(self, which: Any) -> "State | FleetState":
        chosen = np.arange(len(self))[which]
        if chosen.ndim > 1:
            raise InputError(f"a state's index must be a number, a slice or a flat array, not {which!r:.60}")
        if chosen.ndim:
            return replace(self, _bodies=gather(self._bodies, chosen))
        return State(self if len(self) == 1 else self[[chosen]])

    def __iter__(self) -> Iterator["State"]:
        return (self[number] for number in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:  # without the pose, which is made again when it is read
        return FleetState, (self.vehicle, self.contact, self.gravity, self.ticks, self._bodies)

    @cached_property
    def pose(self) -> Pose:
        return pose_of(self.vehicle, self._bodies.motion, self._bodies.stance).read_only()

    @property
    def time(self) -> float:
        return self.ticks * TICK

    @property
    def speed(self) -> Floats:
        return _locked(self._bodies.motion.speed)

    @property
    def velocity(self) -> Floats:
        level = self._origin_velocity(self._bodies.motion)
        return np.array([level.real, level.imag, self._bodies.stance.rates[0]]).T

    @property
    def acceleration(self) -> Floats:
        bodies = self._bodies
        level = self._origin_velocity(bodies.motion) - self._origin_velocity(self._earlier_motion)
        return np.array([level.real, level.imag, bodies.stance.rates[0] - bodies.earlier[0]]).T / TICK

    @property
    def angular_velocity(self) -> Floats:
        """Yaw turns about the vertical, pitch about a level axis, and roll about y."""
        bodies = self._bodies
        pitch = bodies.stance.attitude[1]
        pitching, rolling = (bodies.stance.attitude[1:] - bodies.earlier[1:3]) / TICK
        level = (pitching + 1j * rolling * np.cos(pitch)) * turned_by(bodies.motion.yaw)
        return np.array([level.real, level.imag, bodies.motion.yaw_rate + rolling * np.sin(pitch)]).T

    @property
    def tip_margin(self) -> Floats:
        pose = self.pose
        return tipping_of(self.vehicle).margin(pose.rotation[:, 2].T, pose.travel.T, self._push / GRAVITY)

    @property
    def water_depth(self) -> Floats:
        return _locked(self._bodies.water_depth)

    @property
    def yaw_rate(self) -> Floats:
        return _locked(self._bodies.motion.yaw_rate)

    @property
    def slip(self) -> Floats:
        return _locked(self._bodies.motion.slip)

    @property
    def steer_angles(self) -> Floats:
        return steering_of(self.vehicle).wheel_angles(self._bodies.motion.steer, self._bodies.motion.speed)

    @property
    def wheel_spin(self) -> Floats:
        hubs = self.vehicle.hubs
        return np.asarray(self._driven_at(hubs[:, 0]) / hubs[:, 2])

    @property
    def track_travel(self) -> Floats:
        x = self.vehicle.tracks.x if self.vehicle.tracks else 0.0
        return self._driven_at(np.array([-x, x]))

    @property
    def effort(self) -> Floats:
        """Full when pulling away or climbing; less when cruising, and least with the wheels in the air."""
        bodies, motion = self._bodies, self._bodies.motion
        throttle = abs(bodies.throttle) * (bodies.throttle * motion.speed >= ZERO)
        effort = throttle * (ONE - 0.3 * np.minimum(abs(motion.speed) / self.vehicle.top_speed, ONE))
        if steering_of(self.vehicle).by_sides:
            effort = np.maximum(effort, 0.7 * abs(motion.steer))
        return np.where(bodies.stance.grounded, effort, 0.3 * throttle)

    @property
    def airborne(self) -> Bools:
        return ~self._bodies.stance.grounded

    @property
    def beached(self) -> Bools:
        motion, stance = self._bodies.motion, self._bodies.stance
        beached = stance.traction < ONE
        if np.count_nonzero(beached):
            beached &= abs(motion.speed) + abs(motion.slip) < min(_BEACHED_BELOW, self.vehicle.top_speed / 10)
        return beached

    @property
    def impact(self) -> Floats:
        return _locked(self._bodies.impact)

    @property
    def _push(self) -> Floats:
        """The m/s² along the ground, to the right and ahead; shape (2, vehicles). Bumps are no part of it."""
        start, end = self._earlier_motion, self._bodies.motion
        before = (start.slip + 1j * start.speed) * turned_by(start.yaw - end.yaw)
        change = (end.slip + 1j * end.speed) - before
        return np.array([change.real, change.imag]) / TICK

    @property
    def _earlier_motion(self) -> Motion:
        return Motion(self._bodies.motion.place, *self._bodies.earlier[3:])

    def _origin_velocity(self, motion: Motion) -> Points:
        """Seen from above. In a bend the origin swings round the pivot, whose velocity the motion holds."""
        if not steering_of(self.vehicle).pivot:
            return motion.velocity
        return motion.velocity + motion.yaw_rate * pivot(self.vehicle, motion) * turned_by(motion.yaw)

    def _driven_at(self, x: Floats) -> Floats:
        """Metres over the ground at these distances to the right: in a turn the outer side goes further."""
        return self._bodies.rolled[:, None] + self._bodies.turned[:, None] * x


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """One moment of a `World`, or of one vehicle of a `Fleet`."""

    _fleet: FleetState  # of this vehicle alone

    def __repr__(self) -> str:
        return f"State(vehicle={self.vehicle!r}, contact={self.contact!r}, ticks={self.ticks})"

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self._fleet,)

    @property
    def vehicle(self) -> Vehicle:
        return self._fleet.vehicle

    @property
    def contact(self) -> str:
        return self._fleet.contact

    @property
    def gravity(self) -> str:
        return self._fleet.gravity

    @property
    def ticks(self) -> int:
        return self._fleet.ticks

    @property
    def time(self) -> float:
        """In seconds since the world was made."""
        return self._fleet.time

    @cached_property
    def pose(self) -> Pose:
        bodies = self._fleet._bodies
        poses = pose_of(self.vehicle, bodies.motion, bodies.stance)
        return replace(poses, **{name: getattr(poses, name)[0] for name in ARRAYS}).read_only()

    @property
    def speed(self) -> float:
        """In m/s along the ground; negative in reverse."""
        return float(self._fleet._bodies.motion.speed[0])

    @property
    def velocity(self) -> Floats:
        """Of the body's origin, in m/s east, north and up. Its length is the true speed, also in a fall."""
        return np.asarray(self._fleet.velocity[0])

    @property
    def acceleration(self) -> Floats:
        """The change of `velocity` over the last tick, in m/s²: 0 at rest, and 9.81 down in a fall."""
        return np.asarray(self._fleet.acceleration[0])

    @property
    def angular_velocity(self) -> Floats:
        """Of the body over the last tick, in rad/s about the east, north and up axes."""
        return np.asarray(self._fleet.angular_velocity[0])

    @property
    def tip_margin(self) -> float:
        """As the pose's, in radians, but with cornering, braking and speeding up counted."""
        return float(self._fleet.tip_margin[0])

    @property
    def water_depth(self) -> float:
        """Metres of water over the ground under the origin; 0 on land."""
        return float(self._fleet.water_depth[0])

    @property
    def yaw_rate(self) -> float:
        """In rad/s; left is positive."""
        return float(self._fleet.yaw_rate[0])

    @property
    def slip(self) -> float:
        """In m/s that the tyres or tracks slide to the right."""
        return float(self._fleet.slip[0])

    @property
    def steer_angles(self) -> tuple[float, ...]:
        """Of each wheel, in radians; left is positive."""
        return tuple(self._fleet.steer_angles[0].tolist())

    @property
    def wheel_spin(self) -> tuple[float, ...]:
        """Radians that each wheel has rolled forward."""
        return tuple(self._fleet.wheel_spin[0].tolist())

    @property
    def track_travel(self) -> tuple[float, float]:
        """Metres that the left and right sides have driven."""
        left, right = self._fleet.track_travel[0].tolist()
        return left, right

    @property
    def effort(self) -> float:
        """The engine's load, from 0 to 1."""
        return float(self._fleet.effort[0])

    @property
    def airborne(self) -> bool:
        return bool(self._fleet.airborne[0])

    @property
    def beached(self) -> bool:
        """Whether it lies on its belly, with too little weight on the wheels or tracks to drive off."""
        return bool(self._fleet.beached[0])

    @property
    def impact(self) -> float:
        """The m/s that a crash or a hard landing changed its velocity by in this tick. It is mostly 0."""
        return float(self._fleet.impact[0])


def _locked(array: _Array) -> _Array:
    view = array.view()
    view.setflags(write=False)
    return view
