"""A vehicle on a terrain, in time: controls in, state out. Reads no clock, key or global."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from sim.arrays import finite_number
from sim.errors import InputError
from sim.terrain.ground import Terrain
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose
from sim.vehicles.contact.settle import FURTHEST, check_setup, settle
from sim.vehicles.dynamics.barriers import WALL_DEPTH, advance_to_walls, within_border
from sim.vehicles.dynamics.controls import TICK, Controls
from sim.vehicles.dynamics.driving import Footing, Motion, drive, land, slowed
from sim.vehicles.dynamics.recovery import safe_place
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.dynamics.suspension import Ride, suspension_of
from sim.vehicles.spec.definition import Vehicle

__all__ = ["TICK", "Controls", "State", "World"]

_LONGEST_ROCKING = 240  # ticks that a parked hull gets to come to rest by itself


@dataclass(frozen=True, eq=False, slots=True)
class _Body:
    """All that the next tick depends on."""

    pose: Pose
    motion: Motion
    ride: Ride
    footing: Footing | None  # None in the air
    ground: LocalGround  # that the pose was made on, to tell whether it has been sculpted since
    rocking: int = 0  # ticks left before a parked hull is put at rest; 0 once it is


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """One moment of a `World`. It never changes, so it can be kept and given to `restore`."""

    vehicle: Vehicle
    contact: str
    ticks: int
    wheel_spin: tuple[float, ...]  # rad that each wheel has rolled forward
    track_travel: tuple[float, float]  # m that the left and right sides have driven
    effort: float  # the engine's load, from 0 to 1
    _body: _Body = field(repr=False)

    @property
    def pose(self) -> Pose:
        return self._body.pose

    @property
    def speed(self) -> float:
        """In m/s along the ground; negative in reverse."""
        return self._body.motion.speed

    @property
    def time(self) -> float:
        """In seconds since the world was made."""
        return self.ticks * TICK

    @property
    def steer_angles(self) -> tuple[float, ...]:
        """Of each wheel, in radians; left is positive."""
        return steering_of(self.vehicle).wheel_angles(self._body.motion.steer, self.speed)


class World:
    """Assigning to `terrain`, `vehicle` or `contact` seats the vehicle again at once."""

    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        x: float = 0.0,
        y: float = 0.0,
        yaw: float = 0.0,
        contact: str = "sprung",
    ) -> None:
        check_setup(terrain, vehicle, contact)
        self._surroundings = _Surroundings(terrain)
        body = self._seated(vehicle, contact, _standing_at(x, y, yaw))
        self._state = State(vehicle, contact, 0, (0.0,) * len(vehicle.wheels), (0.0, 0.0), 0.0, body)

    @property
    def state(self) -> State:
        return self._state

    @property
    def pose(self) -> Pose:
        return self._state.pose

    @property
    def speed(self) -> float:
        """In m/s along the ground; negative in reverse."""
        return self._state.speed

    @property
    def time(self) -> float:
        """In seconds since the world was made."""
        return self._state.time

    @property
    def terrain(self) -> Terrain:
        return self._surroundings.terrain

    @terrain.setter
    def terrain(self, terrain: Terrain) -> None:
        check_setup(terrain, self.vehicle, self.contact)
        self._surroundings = _Surroundings(terrain)
        self.place(*self._state._body.motion[:3])

    @property
    def vehicle(self) -> Vehicle:
        return self._state.vehicle

    @vehicle.setter
    def vehicle(self, vehicle: Vehicle) -> None:
        self._seat(self._state._body.motion, vehicle, self.contact)

    @property
    def contact(self) -> str:
        return self._state.contact

    @contact.setter
    def contact(self, contact: str) -> None:
        self._seat(self._state._body.motion, self.vehicle, contact)

    def step(self, controls: Controls) -> None:
        """Drive on for one tick."""
        if not isinstance(controls, Controls):
            raise InputError(f"step needs a Controls, not {controls!r:.60}")
        self.follow_ground()
        state = self._state
        vehicle, body = state.vehicle, self._moved(state._body, controls)

        # A side's speed over the ground, so that in a turn the outer wheels roll further.
        ahead, turn = body.motion.speed * TICK, body.motion.yaw_rate * TICK
        spin = tuple(
            angle + (ahead + turn * wheel.x) / wheel.radius
            for angle, wheel in zip(state.wheel_spin, vehicle.wheels, strict=True)
        )
        outer = turn * (vehicle.tracks.x if vehicle.tracks else 0.0)
        left, right = state.track_travel
        tracks = left + ahead - outer, right + ahead + outer
        effort = _effort(vehicle, body, controls)
        self._state = State(vehicle, state.contact, state.ticks + 1, spin, tracks, effort, body)

    def place(self, x: float, y: float, yaw: float) -> None:
        """Stand the vehicle there, at rest."""
        self._seat(_standing_at(x, y, yaw), self.vehicle, self.contact)

    def recover(self) -> None:
        """Stand the vehicle on the nearest gentle, open ground."""
        motion = self._state._body.motion
        self.place(*safe_place(self.terrain, self.vehicle, motion.x, motion.y), motion.yaw)

    def follow_ground(self) -> None:
        """Seat the vehicle again if the ground round it has been sculpted. `step` does so by itself."""
        body = self._state._body
        if not self._surroundings.around(self.vehicle, body.motion).same_as(body.ground):
            self._seat(body.motion, self.vehicle, self.contact)

    def restore(self, state: State) -> None:
        """Go back to an earlier `state` exactly, with its vehicle and contact method, on today's ground."""
        if not isinstance(state, State):
            raise InputError(f"restore needs a world's state, not {state!r:.60}")
        self._state = state
        self.follow_ground()

    def _moved(self, body: _Body, controls: Controls) -> _Body:
        vehicle, surroundings = self.vehicle, self._surroundings
        driven = drive(vehicle, body.motion, controls, body.footing)
        motion = within_border(vehicle, driven, self.terrain.extent)
        if not motion.is_still:
            motion = advance_to_walls(vehicle, motion, body.pose, lambda at: surroundings.around(vehicle, at))

        parked = motion[:3] == body.motion[:3]
        if parked and not body.rocking:
            return replace(body, motion=motion)
        at_rest = (
            parked and body.footing and (body.rocking == 1 or (body.ride.is_calm and _upheld(body.pose)))
        )
        if at_rest or self.contact == "basic":
            return self._seated(vehicle, self.contact, motion)

        push = (motion.speed - body.motion.speed) / TICK, motion.speed * motion.yaw_rate
        ground = surroundings.around(vehicle, motion)
        ride, pose, footing, speed_lost = suspension_of(vehicle).step(
            ground, motion, body.ride, body.pose.travel, push if body.footing else (0.0, 0.0)
        )
        if footing and not body.footing:
            motion = land(motion, body.ride.climb_rate, footing)
        rocking = body.rocking - 1 if parked and body.footing else _LONGEST_ROCKING
        return _Body(pose.read_only(), slowed(motion, speed_lost), ride, footing, ground, rocking)

    def _seat(self, motion: Motion, vehicle: Vehicle, contact: str) -> None:
        state = replace(self._state, contact=contact, _body=self._seated(vehicle, contact, motion))
        if vehicle is not state.vehicle:
            state = replace(state, vehicle=vehicle, wheel_spin=(0.0,) * len(vehicle.wheels))
        self._state = state

    def _seated(self, vehicle: Vehicle, contact: str, motion: Motion) -> _Body:
        """In its rest pose, and climbing with the ground if it is under way."""
        pose = settle(self.terrain, vehicle, motion.x, motion.y, motion.yaw, contact).read_only()
        footing = suspension_of(vehicle).footing(pose)
        climb_rate = motion.speed * math.sin(footing.grade)
        ride = Ride(float(pose.position[2]), float(pose.pitch), float(pose.roll), climb_rate)
        return _Body(pose, motion, ride, footing, self._surroundings.around(vehicle, motion))


class _Surroundings:
    """The cells round the vehicle, copied out again only when it enters another or they are sculpted."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._held: tuple[object, LocalGround] | None = None

    def around(self, vehicle: Vehicle, motion: Motion) -> LocalGround:
        x, y = round(motion.x), round(motion.y)
        key = x, y, vehicle.reach, self.terrain.edits.revision
        if self._held is None or self._held[0] != key:
            self._held = (
                key,
                LocalGround.around(self.terrain, np.array([x]), np.array([y]), key[2] + WALL_DEPTH),
            )
        return self._held[1]


def _standing_at(x: float, y: float, yaw: float) -> Motion:
    x, y = (finite_number(name, value, -FURTHEST, FURTHEST) for name, value in (("x", x), ("y", y)))
    return Motion(x, y, finite_number("yaw", yaw))


def _upheld(pose: Pose) -> bool:
    """Whether the ground bears just the weight, as it does not at the top of a bounce."""
    return abs(pose.loads.sum() + pose.skid_loads.sum() - 1) < 2e-3


def _effort(vehicle: Vehicle, body: _Body, controls: Controls) -> float:
    """Full when pulling away or climbing; less when cruising, and least with the wheels in the air."""
    motion = body.motion
    throttle = abs(controls.throttle) if controls.throttle * motion.speed >= 0 else 0.0
    if body.footing is None:
        return 0.3 * throttle
    cruising = min(abs(motion.speed) / vehicle.top_speed, 1.0)
    turning = abs(motion.steer) if steering_of(vehicle).by_sides else 0.0
    return max(throttle * (1 - 0.3 * cruising), 0.7 * turning)
