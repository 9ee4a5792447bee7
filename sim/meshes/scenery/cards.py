"""Flat outlines that stand in for distant trees. They are turned to face the eye, which is towards -y.

Their normals bulge as a crown's do, so the light on them matches the full models.
"""

import numpy as np

from sim.meshes.scenery.parts import OWN_COLOUR, TINTED, Prop, joined, prop


def spire(tiers: int) -> Prop:
    """A conifer, two units wide at its hem."""
    parts = []
    for tier in range(tiers):
        width, hem = 1 - tier / (tiers + 0.3), tier / (tiers + 0.5)
        top, y = min(hem + 1.7 / (tiers + 0.3), 1.0), -0.1 * tier
        points = [(-width, y, hem), (width, y, hem), (0, y, top)]
        light = np.array([[0.9], [0.9], [1.0 if tier == tiers - 1 else 0.7]]) * (0.92 + 0.07 * tier)
        parts.append(
            prop(points, [(-1, -0.8, 0.4), (1, -0.8, 0.4), (0, -0.7, 0.7)], light, TINTED, [(0, 1, 2)])
        )
    return joined(*parts)


def oval(corners: int) -> Prop:
    """A rounded crown two units wide."""
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    across, up = np.sin(angles), -np.cos(angles) * 1.05
    z = 0.5 + 0.5 * up
    points = np.column_stack([across * (1.05 - 0.12 * up), np.zeros(corners), z])
    normals = np.column_stack([across, np.full(corners, -0.9), 0.25 + up])
    triangles = [(0, k, k + 1) for k in range(1, corners - 1)]
    return prop(points, normals, (0.87 + 0.2 * up[:, None]) ** np.array([1.2, 1.0, 0.6]), TINTED, triangles)


def on_trunk(foliage: Prop, width: float, bark: tuple[float, float, float]) -> Prop:
    points = [(-width, 0.5, -0.15), (width, 0.5, -0.15), (0, 0.5, 0.95)]
    return joined(foliage, prop(points, (0.3, -1, 0), np.multiply(bark, 0.8), OWN_COLOUR, [(0, 1, 2)]))
