"""The pass that draws dust, spray and flying bits."""

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program


class DustPass:
    def __init__(self) -> None:
        self._layers = []
        for flags, sides in (((), 6), (("BITS",), 5)):
            mesh, around = VertexArray((2,), (4, 4)), np.arange(sides) * 2 * np.pi / sides
            fan = [(0, k, k + 1) for k in range(1, sides - 1)]
            mesh.fill(np.column_stack([np.cos(around), np.sin(around)]), fan)
            self._layers.append((Program("dust", *flags), mesh))

    def draw(self, particles: tuple[Floats, Floats], view: View, sunlight: float) -> None:
        """`particles` are those of `thrown_up`."""
        for (program, mesh), rows in zip(self._layers, particles, strict=True):
            if len(rows):
                program.use(right=(*view.axes[0], 0), up=(*view.axes[1], 0), daylight=(sunlight, 0, 0, 0))
                mesh.draw(rows - np.append(view.origin, np.zeros(5)))
