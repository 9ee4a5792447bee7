"""The sky pass."""

import numpy as np

from sim.render.gl import Mesh, Program
from sim.render.shapes import grid_triangles
from sim.render.view import View

_COLUMNS, _ROWS = 17, 21  # the gradient is computed at these vertices, which is cheaper than per pixel


class SkyPass:
    def __init__(self) -> None:
        self._program = Program("sky")
        self._mesh = Mesh((2,))
        screen = np.stack(np.meshgrid(np.linspace(-1, 1, _COLUMNS), np.linspace(-1, 1, _ROWS)), axis=-1)
        self._mesh.fill(screen.reshape(-1, 2), grid_triangles(_ROWS, _COLUMNS))

    def draw(self, view: View) -> None:
        right, up, back = view.axes
        across, high = (0.0, 0.0) if view.orthographic else 1 / view.projection.diagonal()[:2]
        self._program.use(right=(*right * across, 0), up=(*up * high, 0), ahead=(*-back, 0))
        self._mesh.draw()
