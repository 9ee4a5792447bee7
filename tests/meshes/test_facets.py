"""Normals for flat shading."""

import numpy as np

import sim
from sim.meshes.model import rigged
from sim.meshes.pieces import with_facet_normals


def test_each_triangle_keeps_its_corners_and_ends_at_a_vertex_with_its_normal():
    _, model = rigged(sim.load_vehicle("tank"))
    rows, triangles = with_facet_normals(model.vertices, model.triangles)
    before, after = model.vertices[model.triangles], rows[triangles]
    assert np.allclose(before.sum(axis=1), after[..., :-3].sum(axis=1), atol=1e-4)

    areas = np.cross(before[:, 1, :3] - before[:, 0, :3], before[:, 2, :3] - before[:, 0, :3])
    assert np.allclose(
        (areas * after[:, 2, -3:]).sum(axis=1), np.linalg.norm(areas, axis=1), rtol=1e-3, atol=1e-7
    )
    assert len(rows) < 1.5 * len(model.vertices)
