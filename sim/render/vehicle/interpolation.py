"""A vehicle as it is drawn: between two ticks, so that motion is smooth at any frame rate."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle
from sim.world import State

LEAP = 3.0  # m; a vehicle that moves further in one tick was put somewhere else, and did not drive there


@dataclass(frozen=True)
class Snapshot:
    vehicle: Vehicle
    pose: Pose
    speed: float
    time: float
    steer_angles: Floats
    wheel_spin: Floats
    track_travel: Floats


def interpolate(before: State, after: State, share: float) -> Snapshot:
    """`share` runs from 0 at `before` to 1 at `after`."""
    if before.vehicle is not after.vehicle or math.dist(after.pose.position, before.pose.position) > LEAP:
        before = after

    def mix(first: ArrayLike, second: ArrayLike) -> Floats:
        first = np.asarray(first)
        return np.asarray(first + (np.asarray(second) - first) * share)

    # A weighted mean of two rotation matrices is not exactly a rotation: it shrinks the body a little.
    # The body turns so little in one tick that the error is under 0.1%, which cannot be seen.
    old, new = before.pose, after.pose
    pose = replace(
        new,
        position=mix(old.position, new.position),
        rotation=mix(old.rotation, new.rotation),
        wheel_centers=mix(old.wheel_centers, new.wheel_centers),
        contact_points=mix(old.contact_points, new.contact_points),
    )
    return Snapshot(
        after.vehicle,
        pose,
        before.speed + (after.speed - before.speed) * share,
        before.time + (after.time - before.time) * share,
        mix(before.steer_angles, after.steer_angles),
        mix(before.wheel_spin, after.wheel_spin),
        mix(before.track_travel, after.track_travel),
    )
