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
from sim.vehicles.contact.chassis import chassis_of
from sim.vehicles.contact.local_ground import LocalGround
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
    used = np.bincount(np.concatenate(groups), minlength=len(across)) > 0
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
    z = plane_height(points.back, up, x, y)
    if points.belly is not None:
        z = np.maximum(z, points.belly[:, 2])
    position = np.stack([x, y, z], axis=-1)

    each_wheel = points.samples.shape[:-1]
    return Pose(
        position=position,
        rotation=rotation,
        wheel_centers=position[:, None]
        + (rotation.reshape(-1, 3) @ vehicle.hubs.T).reshape(len(x), 3, -1).swapaxes(1, 2),
        contact_points=points.samples,
        travel=np.zeros(each_wheel),
        loads=np.full(each_wheel, 1 / len(vehicle.wheels)),
        clearance=_clearance(terrain, vehicle, position, rotation),
        _skid_loads=SparseLoads.none(len(vehicle.skids)),
        _vehicle=vehicle,
    )


def plane_height(point: Floats, up: Floats, x: Floats, y: Floats) -> Floats:
    """The height at (x, y) of the plane through `point` that is square to `up`, each of shape (..., 3)."""
    (point_x, point_y, point_z), (up_x, up_y, up_z) = point.T, up.T
    return point_z + ((point_x - x) * up_x + (point_y - y) * up_y) / up_z


def _clearance(terrain: Terrain, vehicle: Vehicle, position: Floats, rotation: Floats) -> Floats:
    """Under the belly. It plays no part in the pose, so it is negative where the belly is in the ground."""
    chassis, ground = (
        chassis_of(vehicle),
        LocalGround.around(terrain, position[:, 0], position[:, 1], vehicle.reach),
    )
    frame = np.hstack([rotation.transpose(1, 2, 0), (position.T - ground.origin)[:, None]], dtype=np.float32)
    deepest = chassis.skid_depths(ground, frame)[: len(vehicle.belly)].max(axis=0)
    return chassis.underside_gap(-deepest * rotation[:, 2, 2])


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
