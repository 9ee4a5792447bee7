"""The hull's height, pitch and roll in time, under `sprung` contact.

Each tick the hull first coasts on at its present rates. Then it makes the move that balances its weight
and its inertia on the supports, as in `balance`. That is an implicit Euler step: it is stable however
stiff the bump stops are, and they give back almost none of the energy that they take.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.chassis import MAX_TILT, Touch, chassis_of
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.driving import GRAVITY, Footing, Motion
from sim.vehicles.spec.definition import SKID_DEPTH, Vehicle

_STOP_GIVE = 0.0001  # m under the weight; a hard landing is a hundred times the weight
_TRUSTED_MOVE = 0.06  # m; after a longer move the wheels are over other ground, and are measured again
_MOST_PASSES = 5
_GREATEST_TURN = 0.2  # rad a pass
_FASTEST_SPIN = 3.0  # rad/s that a blow may leave in pitch or roll
_AIR_LEVELLING = 3.0  # rad/s; how briskly a flying hull turns to meet the ground below
_SCRAPE = 0.25  # m/s of speed lost for each m/s that stops and skids take from a fall


class Ride(NamedTuple):
    """Metres, radians and their rates a second."""

    z: float
    pitch: float
    roll: float
    climb_rate: float = 0.0
    pitch_rate: float = 0.0
    roll_rate: float = 0.0

    @property
    def is_calm(self) -> bool:
        return max(abs(self.climb_rate), abs(self.pitch_rate), abs(self.roll_rate)) < 1e-3


class SuspensionStep(NamedTuple):
    """What a tick on the springs comes to."""

    ride: Ride
    pose: Pose
    footing: Footing | None  # None in the air
    speed_lost: float  # m/s, to blows on the bump stops and skids


class Suspension:
    """A vehicle's springs and dampers, and the inertia that they carry."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._chassis = chassis = chassis_of(vehicle)
        self._wheels = len(vehicle.wheels)

        # Over one tick a damper is a stiffer spring whose slack length follows the wheel's last travel.
        frequency = np.sqrt(GRAVITY / chassis.droop)
        self._firmness = 1 + 2 * vehicle.handling.damping / (frequency * TICK)
        self._on_wheels, self._on_skids = chassis.supports(self._firmness[:, 0], _STOP_GIVE)

        # The mass is spread like the wheels' loads, so the hull pitches and rolls about as fast as it heaves.
        levers = self._on_wheels.levers[: self._wheels]
        spread = chassis.shares @ levers**2 * (1.0, 1.2, 1.0)
        self._inertia = spread[:, None] / (GRAVITY * TICK**2)

        # Sway is kept to half of what would lift the wheels of one end or side.
        self._greatest_sway = (np.sqrt(spread[1:]) / 2).tolist()

    def footing(self, pose: Pose) -> Footing:
        """The plane through the wheels, which does not share the hull's squat and lean."""
        return self._plane(float(pose.pitch), float(pose.roll), pose.travel)

    def step(
        self, ground: LocalGround, motion: Motion, ride: Ride, travel: Floats, push: tuple[float, float]
    ) -> SuspensionStep:
        """Follow the ground to `motion`'s place. `push` is the tyres' acceleration ahead and to the left."""
        chassis, wheels = self._chassis, self._wheels
        origin_x, origin_y, origin_z = ground.origin[:, 0].tolist()
        z = ride.z + ride.climb_rate * TICK
        pitch, roll = _upright(ride.pitch + ride.pitch_rate * TICK, ride.roll + ride.roll_rate * TICK)

        def frame() -> Floats:
            placed = np.empty((3, 4, 1), np.float32)
            placed[:, :3, 0] = body_axes(motion.yaw, pitch, roll)
            placed[:, 3, 0] = motion.x - origin_x, motion.y - origin_y, z - origin_z
            return placed

        travel = travel[:, None]
        slack = (chassis.droop - (self._firmness - 1) * travel) / self._firmness
        load = self._weight(push)
        for _ in range(_MOST_PASSES):
            placed = frame()
            upness = float(placed[2, 2, 0])
            touch, skids = chassis.touch(ground, placed, travel), chassis.skid_depths(ground, placed) * upness
            inertia = self._inertia / ((upness,), (1.0,), (1.0,))  # lift is along the body's z, gravity not
            move, forces = self._balance(touch.travel + slack, touch, skids, load, inertia)

            share = _GREATEST_TURN / max(abs(move[1, 0]), abs(move[2, 0]), _GREATEST_TURN)
            move *= share
            lift, nose_up, right_down = move[:, 0].tolist()
            z += lift / upness
            wanted = pitch + nose_up / math.cos(roll), roll + right_down
            pitch, roll = _upright(*wanted)
            load = load + inertia * move

            relief = self._on_skids.levers @ move
            reach = touch.travel - relief[:wheels]
            before, travel = travel, chassis.within_limits(reach)
            skids -= relief[2 * wheels :]
            change = float((abs(travel - before) + abs(relief[:wheels])).max())
            if change < _TRUSTED_MOVE and (pitch, roll) == wanted:
                break
        else:  # wedged, or at the greatest tilt: stand on whatever touches first
            placed = frame()
            touch, skids = chassis.touch(ground, placed, travel), chassis.skid_depths(ground, placed)
            sunk = max(float(touch.depth.max()), float(skids.max()), 0.0)
            z, skids = z + sunk, (skids - sunk) * upness

        rates = [
            (z - ride.z) / TICK,
            _limited((pitch - ride.pitch) / TICK),
            _limited((roll - ride.roll) / TICK),
        ]
        footing = self._plane(pitch, roll, travel[:, 0]) if forces.any() else None
        if footing is None:
            below = self._plane(pitch, roll, reach[:, 0])
            rates[1:] = _levelling(below.grade - pitch, rates[1]), _levelling(below.bank - roll, rates[2])
        blow = max(float(forces[wheels:].sum()) - 1.5, 0.0) * GRAVITY * TICK

        position, axes = np.array([motion.x, motion.y, z]), body_axes(motion.yaw, pitch, roll)
        centres, contacts = chassis.wheel_points(position[:, None], axes[..., None], travel, touch.sines)
        skid_loads = forces[2 * wheels :]
        pose = Pose(
            position=position,
            rotation=axes,
            wheel_centers=centres[..., 0].T,
            contact_points=contacts[..., 0].T,
            travel=travel[:, 0],
            loads=forces[:wheels] + forces[wheels : 2 * wheels],
            clearance=SKID_DEPTH - skids[: len(chassis.vehicle.belly)].max().astype(np.float64),
            _skid_loads=SparseLoads.of(skid_loads) if skid_loads.size else SparseLoads.none(len(skids)),
        )
        return SuspensionStep(Ride(z, pitch, roll, *rates), pose, footing, _SCRAPE * blow)

    def _weight(self, push: tuple[float, float]) -> Floats:
        """The weight, and the moments that make the hull squat, dive and lean."""
        lever = self._chassis.vehicle.handling.sway / GRAVITY
        moments = (_limited(lever * each, most) for each, most in zip(push, self._greatest_sway, strict=True))
        return np.array([1.0, *(-moment for moment in moments)])[:, None]

    def _balance(
        self, springs: Floats, touch: Touch, skids: Floats, load: Floats, inertia: Floats
    ) -> tuple[Floats, Floats]:
        """The move, and the forces on the springs, the stops and, if any is near the ground, the skids."""
        depths = [springs, touch.travel - self._chassis.bump]
        supports = self._on_wheels
        if skids.max() > -_TRUSTED_MOVE:
            depths, supports = [*depths, skids], self._on_skids
        move, left = supports.balance(np.concatenate(depths), load, inertia)
        return move, (supports.stiffness * np.maximum(left, 0.0))[:, 0]

    def _plane(self, pitch: float, roll: float, travel: Floats) -> Footing:
        _, rise_ahead, rise_left = (self._chassis.plane_fit @ travel).tolist()
        return Footing(*_upright(pitch + math.atan(rise_ahead), roll + math.atan(rise_left)))


@lru_cache(maxsize=32)
def suspension_of(vehicle: Vehicle) -> Suspension:
    return Suspension(vehicle)


def _upright(pitch: float, roll: float) -> tuple[float, float]:
    scale = MAX_TILT / max(math.hypot(pitch, roll), MAX_TILT)
    return pitch * scale, roll * scale


def _limited(value: float, most: float = _FASTEST_SPIN) -> float:
    return max(-most, min(value, most))


def _levelling(error: float, rate: float) -> float:
    """The rate a tick later, under a critically damped pull that closes the error."""
    return rate + _AIR_LEVELLING * (_AIR_LEVELLING * error - 2 * rate) * TICK
