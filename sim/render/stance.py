"""A vehicle as it is drawn: between two ticks, so that motion is smooth at any frame rate."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.vehicles.definition import Vehicle
from sim.vehicles.pose import Pose
from sim.world import State

LEAP = 3.0  # m in one tick that can only be a change of place


@dataclass(frozen=True)
class Stance:
    vehicle: Vehicle
    pose: Pose
    speed: float
    time: float
    steer_angles: Floats
    wheel_spin: Floats
    track_travel: Floats


def stance_between(before: State, after: State, share: float) -> Stance:
    """`share` runs from 0 at `before` to 1 at `after`."""
    if before.vehicle is not after.vehicle or np.abs(after.pose.position - before.pose.position).max() > LEAP:
        before = after

    def mix(first: ArrayLike, second: ArrayLike) -> Floats:
        return np.add(first, np.subtract(second, first, dtype=float) * share)

    # A tick turns the body so little that the mix of two rotations is one too, to a part in a thousand.
    moving = ("position", "rotation", "wheel_centers", "contact_points", "travel")
    pose = replace(after.pose, **{name: mix(getattr(before.pose, name), getattr(after.pose, name)) for name in moving})  # type: ignore[arg-type]
    return Stance(
        after.vehicle,
        pose,
        before.speed + (after.speed - before.speed) * share,
        before.time + (after.time - before.time) * share,
        mix(before.steer_angles, after.steer_angles),
        mix(before.wheel_spin, after.wheel_spin),
        mix(before.track_travel, after.track_travel),
    )
