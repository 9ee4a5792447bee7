"""The pass that fills the side camera's cut through the ground."""

import numpy as np

from sim.arrays import Floats
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program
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
        self._program = Program("cut")
        self._mesh = Mesh((4,))

    def draw(self, terrain: Terrain, view: View, cut: Floats) -> None:
        nearest, along = -cut[:2] * cut[3], view.axes[0, :2]
        reach = 1 / view.projection[0, 0] + 0.5
        flat = nearest + creases(view.origin[:2] + nearest, along, reach)[:, None] * along
        surface = terrain.height(*(view.origin[:2] + flat).T) - view.origin[2]
        rows = [
            np.column_stack([flat, surface - depth, np.full(len(flat), depth)]) for depth in (_DEPTH, 0.0)
        ]
        self._mesh.fill(np.vstack(rows), grid_triangles(2, len(flat)))
        self._program.use()
        self._mesh.draw()
