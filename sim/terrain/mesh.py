"""The ground's own triangles and its features, as arrays for another program to draw."""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, finite_number
from sim.errors import InputError
from sim.terrain.cell import TRIANGLES, Cell
from sim.terrain.features.feature import Feature
from sim.terrain.features.models import Faces, faces_of
from sim.terrain.field import FURTHEST, HeightField
from sim.terrain.scenery.land import Land

MOST_CELLS = 2048**2  # in one mesh, which then takes 700 MB
WATER_COLOUR = (0.17, 0.45, 0.54)


class Mesh(NamedTuple):
    """Triangles with a normal and a colour at each vertex."""

    vertices: Floats  # (n, 3) in metres
    triangles: Ints  # (m, 3) numbers of vertices, anticlockwise from outside
    normals: Floats  # (n, 3) of unit length
    colours: Floats  # (n, 3): sRGB from 0 to 1

    def only(self, triangles: Ints) -> "Mesh":
        """These triangles, and just the vertices that they use."""
        used, renumbered = np.unique(triangles, return_inverse=True)
        return Mesh(self.vertices[used], renumbered.reshape(-1, 3), self.normals[used], self.colours[used])


_NO_MESH = Mesh(np.zeros((0, 3)), np.zeros((0, 3), np.int32), np.zeros((0, 3)), np.zeros((0, 3)))


def mesh_of_box(land: Land, west: float, south: float, east: float, north: float) -> Mesh:
    """See `Terrain.mesh`."""
    sides = {"west": west, "south": south, "east": east, "north": north}
    west, south, east, north = (finite_number(*side, -FURTHEST, FURTHEST) for side in sides.items())
    if west >= east or south >= north:
        raise InputError("a box is west, south, east, north: west and south must be the smaller")
    if extent := land.ground.extent:
        west, east = max(west, 0), min(east, extent[0])
        south, north = max(south, 0), min(north, extent[1])
        if west >= east or south >= north:
            raise InputError(
                f"the box is off the map, which runs from (0, 0) to ({extent[0]:g}, {extent[1]:g})"
            )
    box = math.floor(west), math.floor(south), math.ceil(east), math.ceil(north)
    if (box[2] - box[0]) * (box[3] - box[1]) > MOST_CELLS:
        raise InputError(f"the box holds more than {MOST_CELLS:,} cells of 1 m: ask for it in parts")
    return merged([ground_mesh(land, *box), water_mesh(land, *box), solids_mesh(land, *box)])


def merged(meshes: list[Mesh]) -> Mesh:
    if len(meshes := [each for each in meshes if len(each.triangles)] or meshes[:1]) == 1:
        return meshes[0]
    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)]).tolist()
    moved = (
        each._replace(triangles=each.triangles + first) for each, first in zip(meshes, firsts, strict=False)
    )
    return Mesh(*map(np.concatenate, zip(*moved, strict=True)))


def solid_faces(ground: HeightField, solids: list[Feature], windows: bool = True) -> Faces:
    return faces_of(
        solids, ground.natural, lambda x, y: ground.edited_by(x.astype(np.int64), y.astype(np.int64)), windows
    )


def solids_mesh(land: Land, west: float, south: float, east: float, north: float) -> Mesh:
    """The buildings, parapets and signposts whose first corner is in a box: no two boxes share one."""
    near = land.ground.layer.solids_near((west, south, east, north)) if land.has_features else []
    if not (solids := [f for f in near if west <= f.points[0, 0] < east and south <= f.points[0, 1] < north]):
        return _NO_MESH
    faces = solid_faces(land.ground, solids)
    normals, colours = (each.repeat(4, axis=0) for each in (faces.normals, faces.colours.clip(0, 1)))
    return Mesh(faces.corners.reshape(-1, 3), faces.triangles.astype(np.int32), normals, colours)


def water_mesh(land: Land, west: int, south: int, east: int, north: int) -> Mesh:
    """The surface of lakes and streams, over each cell that has a wet corner. The shore hides the rest."""
    if not land.has_features:
        return _NO_MESH
    ground, (i, j) = land.ground, np.meshgrid(np.arange(west, east + 1), np.arange(south, north + 1))
    heights, levels = (
        ground.corners(i, j).ravel(),
        ground.layer.water_levels((i + 1j * j).ravel(), ground.natural),
    )
    wet = (levels > heights) & (levels > (-np.inf if land.sea is None else land.sea))
    cells = np.arange(i.size, dtype=np.int32).reshape(i.shape)[:-1, :-1].reshape(-1, 1)
    cells = cells + np.array([0, 1, i.shape[1] + 1, i.shape[1]], np.int32)
    vertices = np.column_stack([i.ravel(), j.ravel(), np.where(np.isfinite(levels), levels, heights)])
    normals, colours = (np.broadcast_to(each, vertices.shape) for each in ((0.0, 0.0, 1.0), WATER_COLOUR))
    triangles = cells[wet[cells].any(axis=1)][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Mesh(vertices, triangles, normals, colours).only(triangles)


def ground_mesh(land: Land, west: int, south: int, east: int, north: int) -> Mesh:
    """The vertices are the corners, row by row from the south-west, and then the centres."""
    i, j = np.arange(west - 1, east + 2), np.arange(south - 1, north + 2)[:, None]
    around = land.ground.corners(i, j)  # with a ring to spare, so that neighbouring meshes shade alike
    z = around[1:-1, 1:-1]
    cells = Cell.from_corners(z[:-1, :-1], z[:-1, 1:], z[1:, :-1], z[1:, 1:])

    def joined(at_corners: Floats, at_centres: Floats) -> Floats:
        return np.append(
            np.broadcast_to(at_corners, z.shape), np.broadcast_to(at_centres, cells.centre.shape)
        )

    # On a map's edge the ring repeats the edge itself, so the two neighbours are only a metre apart.
    last_i, last_j = np.ceil(land.ground.extent or (np.inf, np.inf))
    first = 0 if land.ground.extent else -np.inf
    run_east, run_north = (
        np.clip(k + 1, first, last) - np.clip(k - 1, first, last)
        for k, last in ((i[1:-1], last_i), (j[1:-1], last_j))
    )
    rise_east = joined((around[1:-1, 2:] - around[1:-1, :-2]) / run_east, cells.east)
    rise_north = joined((around[2:, 1:-1] - around[:-2, 1:-1]) / run_north, cells.north)
    normals = np.column_stack([-rise_east, -rise_north, np.ones_like(rise_east)])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    x, y = joined(i[1:-1] + 0.0, i[1:-2] + 0.5), joined(j[1:-1] + 0.0, j[1:-2] + 0.5)
    heights = joined(z, cells.centre)
    colours = land.cover(x, y, heights, np.hypot(rise_east, rise_north)).colour(canopy=0.0)
    colours = land.with_roads(colours, x, y, 0.7)

    numbers = np.arange(z.size, dtype=np.int32).reshape(z.shape)
    centres = z.size + np.arange(cells.centre.size, dtype=np.int32).reshape(cells.centre.shape)
    points = np.stack(
        [numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1], centres], axis=-1
    )
    return Mesh(
        np.column_stack([x, y, heights]), points[..., TRIANGLES].reshape(-1, 3), normals, colours.clip(0, 1)
    )
