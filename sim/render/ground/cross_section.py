"""The pass that fills the side camera's cut through the ground and the water."""

import numpy as np
from OpenGL import GL

from sim.arrays import Floats
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program, enabled, translucent
from sim.terrain.ground import Terrain

_DEPTH = 400.0  # m


def creases(start: Floats, direction: Floats, reach: float) -> Floats:
    """Distances either way along a level line at which it crosses a cell's border or diagonal, in order."""
    found = [np.array([-reach, reach])]
    for normal in ((1, 0), (0, 1), (1, 1), (1, -1)):
        offset, rate = float(start % 1 @ normal), float(direction @ normal)
        if abs(rate) > 1e-9:
            span = abs(rate) * reach
            found.append((np.arange(np.ceil(offset - span), offset + span) - offset) / rate)
    return np.sort(np.concatenate(found))


class CrossSectionPass:
    def __init__(self) -> None:
        self._programs = Program("cut"), Program("cut", "WATER")
        self._earth, self._water = Mesh((4, 3)), Mesh((4, 3))

    def prepare(self, terrain: Terrain, view: View, cut: Floats) -> None:
        nearest, along = -cut[:2] * cut[3], view.axes[0, :2]
        reach = 1 / view.projection[0, 0] + 0.5
        flat = nearest + creases(view.origin[:2] + nearest, along, reach)[:, None] * along
        x, y = (view.origin[:2] + flat).T
        heights, land = terrain.height(x, y), terrain.land
        cover = land.cover(x, y, heights, land.footing(x, y)[1]).colour(canopy=0.0)
        surface = heights - view.origin[2]
        level = -_DEPTH if terrain.water_level is None else terrain.water_level - view.origin[2]
        # Where the ground is above the water, the water's face is turned over and so is not drawn.
        for mesh, top, depth in ((self._earth, surface, _DEPTH), (self._water, level, level - surface)):
            rows = np.empty((2, len(flat), 7))
            rows[..., :2], rows[..., 4:] = flat, cover
            rows[0, :, 2], rows[0, :, 3], rows[1, :, 2], rows[1, :, 3] = top - depth, depth, top, 0.0
            mesh.fill(rows.reshape(-1, 7), grid_triangles(2, len(flat)))

    def draw_earth(self) -> None:
        self._programs[0].use()
        self._earth.draw()

    def draw_water(self) -> None:
        """After all that stands in it."""
        self._programs[1].use()
        with translucent(), enabled(GL.GL_CULL_FACE):
            self._water.draw()
