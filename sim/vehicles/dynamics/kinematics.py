"""What the last tick did to a vehicle's motion, as a state reports it. No later tick depends on this."""

import numpy as np

from sim.arrays import Floats, Points
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.driving import pivot
from sim.vehicles.dynamics.motion import Bodies, Motion, Stance, turned_by
from sim.vehicles.spec.definition import Vehicle


def remembered(motion: Motion, stance: Stance) -> Floats:
    """For `Bodies.earlier`: the rate of climb, the pitch, the roll, and the motion but for its place."""
    return np.array([stance.rates[0], stance.attitude[1], stance.attitude[2], *motion[1:]])


def origin_velocity(vehicle: Vehicle, motion: Motion) -> Points:
    """Seen from above. In a bend the origin swings round the pivot, whose velocity the motion holds."""
    return motion.velocity + motion.yaw_rate * pivot(vehicle, motion) * turned_by(motion.yaw)


def acceleration(vehicle: Vehicle, bodies: Bodies) -> Floats:
    """Of the origin, in m/s² east, north and up; shape (vehicles, 3)."""
    level = origin_velocity(vehicle, bodies.motion) - origin_velocity(vehicle, _earlier_motion(bodies))
    return np.array([level.real, level.imag, bodies.stance.rates[0] - bodies.earlier[0]]).T / TICK


def push(bodies: Bodies) -> Floats:
    """The m/s² along the ground, to the right and ahead; shape (2, vehicles). Bumps are no part of it."""
    start, end = _earlier_motion(bodies), bodies.motion
    change = (end.slip + 1j * end.speed) - (start.slip + 1j * start.speed) * turned_by(start.yaw - end.yaw)
    return np.array([change.real, change.imag]) / TICK


def angular_velocity(bodies: Bodies) -> Floats:
    """Shape (vehicles, 3). Yaw turns about the vertical, pitch about a level axis, and roll about y."""
    pitch = bodies.stance.attitude[1]
    pitching, rolling = (bodies.stance.attitude[1:] - bodies.earlier[1:3]) / TICK
    level = (pitching + 1j * rolling * np.cos(pitch)) * turned_by(bodies.motion.yaw)
    return np.array([level.real, level.imag, bodies.motion.yaw_rate + rolling * np.sin(pitch)]).T


def _earlier_motion(bodies: Bodies) -> Motion:
    return Motion(bodies.motion.place, *bodies.earlier[3:])
