"""A vehicle as it is drawn: between two ticks, so that motion is smooth at any frame rate."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

LEAP = 3.0  # m; a vehicle that moves further in one tick was put somewhere else, and did not drive there


class Moment(Protocol):
    """The state of a `World`, or of a `Fleet`, whose arrays have a first axis for its vehicles."""

    @property
    def vehicle(self) -> Vehicle: ...
    @property
    def pose(self) -> Pose: ...
    @property
    def speed(self) -> ArrayLike: ...
    @property
    def time(self) -> float: ...
    @property
    def steer_angles(self) -> ArrayLike: ...
    @property
    def wheel_spin(self) -> ArrayLike: ...
    @property
    def track_travel(self) -> ArrayLike: ...


@dataclass(frozen=True)
class Snapshot:
    """One vehicle or a fleet. Of a fleet, `snapshot[0]` is the first and `snapshot[1:]` are the others."""

    vehicle: Vehicle
    pose: Pose
    speed: Any  # m/s; a float, or an array for a fleet
    time: float
    steer_angles: Floats
    wheel_spin: Floats
    track_travel: Floats

    def __getitem__(self, which: Any) -> "Snapshot":
        moving = self.steer_angles[which], self.wheel_spin[which], self.track_travel[which]
        return Snapshot(self.vehicle, self.pose[which], self.speed[which], self.time, *moving)


def interpolate(before: Moment, after: Moment, share: float) -> Snapshot:
    """`share` runs from 0 at `before` to 1 at `after`."""
    old, new = before.pose, after.pose
    if before.vehicle is not after.vehicle or old.position.shape != new.position.shape:
        before, old = after, new
    shares = np.where(np.square(new.position - old.position).sum(axis=-1) > LEAP**2, 1.0, share)

    def mix(first: ArrayLike, second: ArrayLike) -> Floats:
        first = np.asarray(first)
        return np.asarray((first.T + (np.asarray(second) - first).T * shares).T)  # the fleet's axis goes last

    # A weighted mean of two rotation matrices is not exactly a rotation: it shrinks the body a little.
    # The body turns so little in one tick that the error is under 0.1%, which cannot be seen.
    pose = replace(
        new,
        position=mix(old.position, new.position),
        rotation=mix(old.rotation, new.rotation),
        wheel_centers=mix(old.wheel_centers, new.wheel_centers),
        contact_points=mix(old.contact_points, new.contact_points),
    )
    speed = mix(before.speed, after.speed)
    return Snapshot(
        after.vehicle,
        pose,
        speed if speed.ndim else float(speed),
        before.time + (after.time - before.time) * share,
        mix(before.steer_angles, after.steer_angles),
        mix(before.wheel_spin, after.wheel_spin),
        mix(before.track_travel, after.track_travel),
    )
