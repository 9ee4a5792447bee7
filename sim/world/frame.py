"""`Frame`: where vehicles and their moving parts are. Drawing, sound, traces, runs and glTF all take it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from sim.arrays import Floats, constant
from sim.vehicles.contact.pose import ARRAYS, Pose, SparseLoads
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.motion import GRAVITY
from sim.vehicles.spec.definition import Vehicle
from sim.world.state import FleetState, State

LEAP = 3.0  # m; a vehicle that moves further in one tick was put somewhere else, and did not drive there


@dataclass(frozen=True, eq=False)
class Frame:
    """The members are those of `State`, but a frame cannot be driven on from.

    It holds one vehicle, or arrays with a first axis for several: `frame[0]` is then the first alone, and
    `frame[1:]` are the others.
    """

    vehicle: Vehicle
    contact: str
    time: float
    pose: Pose
    steer_angles: Floats
    wheel_spin: Floats
    track_travel: Floats
    speed: Any
    velocity: Floats
    yaw_rate: Any
    slip: Any
    push: Floats  # m/s² along the ground, to the right and ahead
    effort: Any
    impact: Any
    airborne: Any
    beached: Any

    @staticmethod
    def of(state: State | FleetState) -> "Frame":
        """With that first axis, also for one vehicle."""
        state = state._fleet if isinstance(state, State) else state
        members = {name: getattr(state, name) for name in _READINGS if name != "push"}
        return Frame(state.vehicle, state.contact, state.time, state.pose, push=state._push.T, **members)

    @staticmethod
    def at_rest(vehicle: Vehicle, pose: Pose, time: float = 0.0) -> "Frame":
        wheels = len(vehicle.wheels)
        sizes = {"steer_angles": wheels, "wheel_spin": wheels, "track_travel": 2, "velocity": 3, "push": 2}
        shape = np.shape(pose.clearance)
        members = {name: np.zeros((*shape, sizes[name]) if name in sizes else shape) for name in _READINGS}
        return Frame(vehicle, "sprung", time, pose, **members)

    @staticmethod
    def stacked(frames: Sequence["Frame"]) -> "Frame":
        """Frames of one shape as one, with a new first axis. It has no loads on skids."""
        first, poses = frames[0], [frame.pose for frame in frames]
        arrays: dict[str, Any] = {name: np.array([getattr(pose, name) for pose in poses]) for name in ARRAYS}
        pose = replace(first.pose, **arrays, _skid_loads=SparseLoads.none(len(first.vehicle.skids)))
        members: dict[str, Any] = {
            name: np.array([getattr(frame, name) for frame in frames]) for name in _READINGS
        }
        return replace(first, pose=pose, **members)

    def __getitem__(self, which: Any) -> "Frame":
        members = [getattr(self, name)[which] for name in _READINGS]
        return Frame(self.vehicle, self.contact, self.time, self.pose[which], *members)

    @cached_property
    def first(self) -> "Frame":
        return self[0]

    @property
    def count(self) -> int:
        """Of vehicles."""
        return int(np.size(self.speed))

    @property
    def ticks(self) -> int:
        return round(self.time / TICK)

    @property
    def tip_margin(self) -> float:
        """As a state's, of one vehicle."""
        up, travel, push = (each[:, None] for each in (self.pose.rotation[2], self.pose.travel, self.push))
        return float(tipping_of(self.vehicle).margin(up, travel, push / GRAVITY)[0])


_READINGS = [field.name for field in fields(Frame)][4:]  # the arrays besides the pose


def interpolate(before: Frame, after: Frame, share: float) -> Frame:
    """Between two ticks, so that motion is smooth at any frame rate. `share` is 0 at `before`."""
    old, new = before.pose, after.pose
    if before.vehicle is not after.vehicle or old.position.shape != new.position.shape:
        return after
    leapt = np.square(new.position - old.position).sum(axis=-1) > LEAP**2
    shares = np.where(leapt, 1.0, share) if np.count_nonzero(leapt) else constant(share)

    def mixed(first: object, second: object, *names: str) -> dict[str, Any]:
        pairs = [(name, getattr(first, name), getattr(second, name)) for name in names]
        return {name: a + ((b - a).T * shares).T for name, a, b in pairs}  # vehicles go last

    # A weighted mean of two rotation matrices is not exactly a rotation: it shrinks the body a little.
    # The body turns so little in one tick that the error is under 0.1%, which cannot be seen.
    return replace(
        after,
        time=before.time + (after.time - before.time) * share,
        pose=replace(new, **mixed(old, new, "position", "rotation", "wheel_centers", "contact_points")),
        **mixed(before, after, "speed", "steer_angles", "wheel_spin", "track_travel"),
    )
