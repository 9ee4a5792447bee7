"""A vehicle at rest as plain triangles, for another program to draw."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.meshes.joints import Joints
from sim.meshes.model import rigged
from sim.terrain.heightmap import HeightMap
from sim.terrain.mesh import Mesh
from sim.vehicles.contact.settle import settle
from sim.vehicles.spec.definition import Vehicle
from sim.world.frame import Frame


def vehicle_mesh(vehicle: Vehicle, part: str | int) -> Mesh:
    """See `Vehicle.mesh`."""
    joints, model = rigged(vehicle)
    points, carried_by = model.vertices[:, :3].astype(np.float64), model.vertices[:, 3].astype(np.intp)
    of_triangles, wheels = carried_by[model.triangles[:, 0]], len(vehicle.wheels)
    if isinstance(part, str) and part in ("all", "hull"):
        matrices = resting_joints(vehicle, joints)[carried_by]
        points = (matrices[..., :3] @ points[..., None])[..., 0] + matrices[..., 3]
        chosen = ~np.isin(of_triangles, joints.wheels) | (part == "all")
    elif isinstance(part, int | np.integer) and 0 <= part < wheels:
        chosen = of_triangles == joints.wheels[part]
    else:
        raise InputError(f'part must be "all", "hull" or a wheel from 0 to {wheels - 1}, not {part!r:.60}')
    triangles = model.triangles[chosen]
    return faceted(points[triangles], model.vertices[triangles, 4:7])


def resting_joints(vehicle: Vehicle, joints: Joints) -> Floats:
    """In the body's frame, on level ground; shape (joints, 3, 4)."""
    level = HeightMap(np.zeros((2, 2)))
    return joints.place(Frame.at_rest(vehicle, settle(level, vehicle, 0.0, 0.0, 0.0, "basic")), level)


def faceted(corners: Floats, colours: Floats | Sequence[float]) -> Mesh:
    """Triangles (n, 3, 3), each with vertices of its own, so that it is shaded flat. Slivers are dropped."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sizes = np.linalg.norm(normals, axis=1, keepdims=True)
    kept = sizes[:, 0] > 1e-12
    return Mesh(
        corners[kept].reshape(-1, 3),
        np.arange(3 * kept.sum(), dtype=np.int32).reshape(-1, 3),
        (normals[kept] / sizes[kept]).repeat(3, axis=0),
        np.broadcast_to(colours, corners.shape)[kept].reshape(-1, 3),
    )
