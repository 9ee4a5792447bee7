"""The pass that fences a map's edge with striped tape."""

import numpy as np

from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.terrain.ground import Terrain

_SEEN_FROM = 140  # m
_HEIGHT, _LEAN = 0.9, 0.5  # m; leaning outwards makes it show from above too


class BorderPass:
    def __init__(self) -> None:
        self._program = Program("border")
        self._mesh = VertexArray((3, 2))

    def draw(self, terrain: Terrain, extent: tuple[float, float], view: View) -> None:
        self._program.use(seenFrom=(_SEEN_FROM, 0, 0, 0))
        for across, along in ((0, 1), (1, 0)):
            for edge, outward in ((0.0, -1), (extent[across], 1)):
                if abs(view.origin[across] - edge) > _SEEN_FROM:
                    continue
                metres = np.floor(view.origin[along]) + np.arange(-_SEEN_FROM, _SEEN_FROM + 1)
                tape = np.zeros((2, len(metres), 5))  # the foot and the top: x, y, z, stripes, height
                tape[..., across], tape[..., along] = edge, metres.clip(0, extent[along])
                tape[..., 2] = terrain.height(tape[0, :, 0], tape[0, :, 1])
                tape[..., 3] = (tape[..., along] - metres[0] // 2 * 2) / 2
                tape[1, :, [across, 2, 4]] += np.array([[outward * _LEAN], [_HEIGHT], [1.0]])
                tape[..., :3] -= view.origin
                self._mesh.fill(tape.reshape(-1, 5), grid_triangles(2, len(metres)))
                self._mesh.draw()
