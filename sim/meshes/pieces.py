"""The pieces that a vehicle's meshes are put together from, and the vertices that they become."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.shapes import Shape
from sim.vehicles.spec.bodywork import rgb

Finish = tuple[float, float, float, float]
"""A colour and its gloss, from 0 to 1, or 2 for a lamp."""

GLOSS = {"paint": 0.6, "matt": 0.0, "trim": 0.1, "metal": 0.7, "glass": 1.0, "lamp": 2.0}
RUBBER = (*rgb("#2a2a2d"), 0.0)
CHASSIS = (*rgb("#303236"), 0.0)
ALLOY = (*rgb("#e4e2dc"), 0.4)
LINK_STEEL = ((*rgb("#5a554e"), 0.1), (*rgb("#46423e"), 0.1))  # of every other link


@dataclass(frozen=True)
class Piece:
    shape: Shape
    finish: Finish
    joint: int | Ints  # for the whole, or for each point
    casts_shadow: bool = True  # False for details that add nothing to the outline
    shadow_triangles: Ints | None = None  # fewer than the shape's own, where they will do


def assemble(pieces: Sequence[Piece]) -> tuple[Floats, Ints, Ints]:
    """Rows of x, y, z, joint and finish; their triangles; and the triangles that cast the shadow."""
    vertices, triangles, casting, first = [], [], [], 0
    for piece in pieces:
        rows = np.empty((len(piece.shape.points), 8), np.float32)
        rows[:, :3], rows[:, 3], rows[:, 4:] = piece.shape.points, piece.joint, piece.finish
        vertices.append(rows)
        triangles.append(piece.shape.triangles + first)
        if piece.casts_shadow:
            casting.append(
                triangles[-1] if piece.shadow_triangles is None else piece.shadow_triangles + first
            )
        first += len(rows)
    return np.vstack(vertices), np.vstack(triangles), np.vstack(casting)


def with_facet_normals(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """The same surface, with three more columns: for flat shading, a triangle's last vertex has its normal.

    `vertices` start with x, y and z. One is repeated only where it ends triangles that face different ways.
    """
    # The triangles of one flat face mostly share their lowest-numbered vertex, so that goes last.
    turns = (triangles.argmin(axis=1)[:, None] + (1, 2, 3)) % 3
    triangles = np.take_along_axis(triangles, turns, axis=1)
    first, second, third = vertices[triangles.T, :3]
    normals = np.cross(second - first, third - first)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)

    directions = np.rint(127 * normals + 127).astype(np.int64) @ (65536, 256, 1)
    keys = triangles[:, 2].astype(np.int64) << 24 | directions
    _, examples, facets = np.unique(keys, return_index=True, return_inverse=True)
    owners = triangles[examples, 2]
    repeated = np.append(False, owners[1:] == owners[:-1])
    places = np.where(repeated, len(vertices) + repeated.cumsum() - 1, owners)

    rows = np.pad(np.vstack([vertices, vertices[owners[repeated]]]), ((0, 0), (0, 3)))
    rows[places, -3:], triangles[:, 2] = normals[examples], places[facets]
    return rows, triangles
