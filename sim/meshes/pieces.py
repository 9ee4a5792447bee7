"""The pieces that a vehicle's meshes are put together from."""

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
