"""`basic` contact, the classic method: the ground's height under a few wheels gives the body's axes.

     front-left  o----F----o  front-right       Y runs from the back midpoint B to the front one F.
                 |    ^Y   |                    X runs from the left midpoint L to the right one R.
                 L    +->X R                    Z is square to both.
                 |         |
      back-left  o----B----o  back-right        A trike's F is its front wheel, and its L and R the rear ones.

The wheels are rigid, so on rough ground some hang in the air and others sink.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, finite_arrays
from sim.terrain.ground import Terrain
from sim.vehicles.contact.chassis import underside_gap
from sim.vehicles.contact.pose import Pose, SparseLoads
from sim.vehicles.spec.definition import Vehicle, per_vehicle


@dataclass(frozen=True, eq=False)
class Construction:
    """The points in the world from which the pose is built, each of shape (..., 3)."""

    samples: Floats  # (..., wheels, 3): the ground under every wheel
    used: Bools  # (wheels,): those that the midpoints come from
    front: Floats
    back: Floats
    left: Floats
    right: Floats
    belly: Floats | None  # the ground under the origin, for a vehicle with tracks


def construction(
    terrain: Terrain, vehicle: Vehicle, x: ArrayLike, y: ArrayLike, yaw: ArrayLike
) -> Construction:
    """Turn the wheels' offsets by the yaw, on the flat, and sample the ground under each."""
    x, y, yaw = finite_arrays(x=x, y=y, yaw=yaw)
    across, along, _ = vehicle.hubs.T
    cos, sin = np.cos(yaw)[..., None], np.sin(yaw)[..., None]
    east, north = x[..., None] + across * cos - along * sin, y[..., None] + across * sin + along * cos
    samples = np.stack([east, north, terrain.height(east, north)], axis=-1)

    groups = _wheel_groups(vehicle)
    front, back, left, right = (samples[..., group, :].mean(axis=-2) for group in groups)
    used = np.isin(np.arange(len(across)), np.concatenate(groups))
    belly = np.stack([x, y, terrain.height(x, y)], axis=-1) if vehicle.tracks else None
    return Construction(samples, used, front, back, left, right, belly)


def settle_basic(terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats) -> Pose:
    """Poses for x, y and yaw of shape (poses,)."""
    points = construction(terrain, vehicle, x, y, yaw)
    up = _unit(np.cross(points.right - points.left, points.front - points.back))

    # The sampled axes are not square. Y is kept: it is the line of the yaw in their plane. X is remade.
    level_right = np.stack([np.cos(yaw), np.sin(yaw), np.zeros_like(yaw)], axis=-1)
    forward = _unit(np.cross(up, level_right))
    rotation = np.stack([np.cross(forward, up), forward, up], axis=-1)

    # The origin lies on the line from back to front, unless a tank's belly rides a crest above it.
    back_x, back_y, back_z = points.back.T
    z = back_z + ((back_x - x) * up[:, 0] + (back_y - y) * up[:, 1]) / up[:, 2]
    if points.belly is not None:
        z = np.maximum(z, points.belly[:, 2])
    position = np.stack([x, y, z], axis=-1)

    def in_world(body_points: Floats) -> Floats:
        return position[:, None] + body_points @ rotation.swapaxes(1, 2)

    skids = in_world(vehicle.belly)
    gap = (skids[..., 2] - terrain.height(skids[..., 0], skids[..., 1])).min(axis=1)
    each_wheel = points.samples.shape[:-1]
    return Pose(
        position=position,
        rotation=rotation,
        wheel_centers=in_world(vehicle.hubs),
        contact_points=points.samples,
        travel=np.zeros(each_wheel),
        loads=np.full(each_wheel, 1 / len(vehicle.wheels)),
        clearance=underside_gap(gap * up[:, 2]),
        _skid_loads=SparseLoads.none(len(vehicle.skids)),
        _vehicle=vehicle,
    )


@per_vehicle
def _wheel_groups(vehicle: Vehicle) -> list[list[int]]:
    """The numbers of the wheels whose midpoints are front, back, left and right."""
    x, y, _ = vehicle.hubs.T
    rows = [sorted(np.flatnonzero(y == end).tolist(), key=x.__getitem__) for end in (y.max(), y.min())]
    front, back = ([row[0], row[-1]] for row in rows)
    axles = [(left, right) for left, right in (front, back) if x[left] < x[right]]
    if not axles:  # one wheel at each end: take the two that stand furthest off the line between them
        rightward = x * (y[front[0]] - y[back[0]]) - y * (x[front[0]] - x[back[0]])
        axles = [(int(rightward.argmin()), int(rightward.argmax()))]
    return [front, back, [left for left, _ in axles], [right for _, right in axles]]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
