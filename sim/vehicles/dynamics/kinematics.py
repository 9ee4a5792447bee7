"""What a tick did to a vehicle's motion, as a state reports it. No later tick depends on any of this."""

import numpy as np

from sim.arrays import Floats, Points
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.driving import pivot
from sim.vehicles.dynamics.motion import Bodies, Motion, Stance, turned_by
from sim.vehicles.spec.definition import Vehicle

# The rows of `Bodies.changes`.
ACCELERATION = slice(0, 3)  # m/s² of the origin: east, north and up
PUSH = slice(3, 5)  # m/s² along the ground, to the right and ahead. Bumps and crests are no part of it
_TILTING = slice(5, 7)  # rad/s of pitch and roll


def origin_velocity(vehicle: Vehicle, motion: Motion) -> Points:
    """Seen from above. In a bend the origin swings round the pivot, whose velocity the motion holds."""
    sideways = motion.slip + motion.yaw_rate * pivot(vehicle, motion)
    return (sideways + 1j * (motion.speed * np.cos(motion.grade))) * turned_by(motion.yaw)


def changes_between(vehicle: Vehicle, start: Motion, before: Stance, end: Motion, after: Stance) -> Floats:
    """Over one tick, as rates."""
    level = origin_velocity(vehicle, end) - origin_velocity(vehicle, start)
    along = (end.slip + 1j * end.speed) - (start.slip + 1j * start.speed) * turned_by(start.yaw - end.yaw)
    climb, (_, pitch, roll) = after.rates[0] - before.rates[0], after.attitude - before.attitude
    return np.array([level.real, level.imag, climb, along.real, along.imag, pitch, roll], np.float32) / TICK


def angular_velocity(bodies: Bodies) -> Floats:
    """Shape (vehicles, 3). Yaw turns about the vertical, pitch about a level axis, and roll about y."""
    pitch, (pitching, rolling) = bodies.stance.attitude[1], bodies.changes[_TILTING]
    level = (pitching + 1j * rolling * np.cos(pitch)) * turned_by(bodies.motion.yaw)
    return np.array([level.real, level.imag, bodies.motion.yaw_rate + rolling * np.sin(pitch)]).T
