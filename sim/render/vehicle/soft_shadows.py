"""The soft patches of shade under other drivers' vehicles."""

from functools import lru_cache

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.model import rigged
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.ground.clipmap import Clipmap
from sim.world.frame import Frame

SHADOW_LAYOUT = (3, 4)  # as marks.glsl reads it
_SHADOW_COLOUR = (0.02, 0.04, 0.1)
# A shadow's outline, in half widths and half lengths of the vehicle. It is drawn as three rings: a point
# in the middle, a dark ring, and a clear one.
_OUTLINE = np.array(
    [1 + 0.8j, 0.7 + 1j, -0.7 + 1j, -1 + 0.8j, -1, -1 - 0.8j, -0.7 - 1j, 0.7 - 1j, 1 - 0.8j, 1]
)
_RINGS, _RING_OPACITIES = np.array([[0.0], [0.86], [1.1]]), np.array([[1.0], [0.9], [0.0]])


@lru_cache(maxsize=32)
def shadow_triangles(vertices: int) -> Ints:
    """For so many of `shadow_vertices`."""
    sides = len(_OUTLINE)
    wrapped = (np.arange(3)[:, None] * sides + np.arange(sides + 1) % sides).ravel()
    rings = wrapped[grid_triangles(3, sides + 1)]
    rings = rings[(rings < sides).sum(axis=1) < 2]  # the first ring is one point, so the others have no area
    return rings + np.arange(0, vertices, 3 * sides)[:, None, None]


def shadow_vertices(fleet: Frame, sunlight: Floats, clipmap: Clipmap, view: View) -> Floats:
    """Each vehicle's outline on the ground, stretched away from the sun. Points are x + iy here."""
    model, sun = rigged(fleet.vehicle)[1], clipmap.daylight.sun
    places, yaw = fleet.pose.position, fleet.pose.yaw
    tail, nose = fleet.vehicle.hull.underside[[0, -1], 0]
    outline = _OUTLINE.real * model.high[0] + 1j * (_OUTLINE.imag * (nose - tail) + nose + tail) / 2
    outline = outline * np.exp(1j * yaw)[:, None]
    away = -complex(sun[0], sun[1]) / sun[2]  # metres of shadow for each metre of height
    far_side = np.clip(0.5 + 2 * np.cos(np.angle(outline) - np.angle(away)), 0, 1)
    stretch = away * 0.6 * model.high[2] * far_side * sunlight[:, None]
    points = outline[:, None] * _RINGS + stretch[:, None] * np.sqrt(_RINGS)
    x, y = places[:, 0, None, None] + points.real, places[:, 1, None, None] + points.imag
    z = clipmap.terrain.height(x, y)

    vertices = np.zeros((*points.shape, sum(SHADOW_LAYOUT)), np.float32)
    for axis, values in enumerate((x, y, z)):
        vertices[..., axis] = values - view.origin[axis]
    in_the_air = np.maximum(places[:, 2] - z[:, 0, 0], 0.0)
    vertices[..., -4:-1] = _SHADOW_COLOUR
    vertices[..., -1] = _RING_OPACITIES * ((0.3 + 0.17 * sunlight) / (1 + 0.15 * in_the_air))[:, None, None]
    return vertices.reshape(-1, vertices.shape[-1])
