"""Normals for flat shading, where a triangle takes its colour from its last vertex alone."""

import numpy as np

from sim.arrays import Floats, Ints


def with_facet_normals(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """The same surface, with three more columns: each triangle's last vertex holds its normal.

    `vertices` start with x, y and z. One is repeated only where it ends triangles that face different ways.
    """
    # The triangles of one flat face mostly share their lowest-numbered vertex, so that goes last.
    turns = (triangles.argmin(axis=1)[:, None] + (1, 2, 3)) % 3
    triangles = np.take_along_axis(triangles, turns, axis=1)
    first, second, third = vertices[triangles.T, :3]
    normals = np.cross(second - first, third - first)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)

    keys = triangles[:, 2].astype(np.int64) << 24 | np.rint(127 * normals + 127).astype(np.int64) @ (
        65536,
        256,
        1,
    )
    _, examples, facets = np.unique(keys, return_index=True, return_inverse=True)
    owners = triangles[examples, 2]
    repeated = np.append(False, owners[1:] == owners[:-1])
    places = np.where(repeated, len(vertices) + repeated.cumsum() - 1, owners)

    rows = np.pad(np.vstack([vertices, vertices[owners[repeated]]]), ((0, 0), (0, 3)))
    rows[places, -3:], triangles[:, 2] = normals[examples], places[facets]
    return rows, triangles
