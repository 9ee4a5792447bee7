"""Drawing tiles, from one texture with a slot for each picture."""

import math
from collections.abc import Sequence

import numpy as np

from sim.arrays import Floats
from sim.render.gpu.gl import Texture, VertexArray, translucent
from sim.render.gpu.program import Program
from sim.render.tiles.store import STEPS, Picture, Quad

_SLOT = STEPS + 1  # texels a side
_ROOM = 1.3  # times what a view needs, so that it seldom grows again


class TileAtlas:
    """`name` is that of its shader and of that one's sampler. It grows to what a view needs."""

    def __init__(self, name: str) -> None:
        self._program, self._mesh, self._across = Program(name), VertexArray((2,), (4, 4)), 1
        self._mesh.fill([(0, 0), (1, 0), (1, 1), (0, 1)], [0, 1, 2, 0, 2, 3])
        self._texture = Texture(name, "colour", (_SLOT, _SLOT))
        # By the picture's id, which holding the picture keeps unique. The least recently drawn is first.
        self._slots: dict[int, tuple[int, Picture]] = {}

    def place(
        self, quads: Sequence[Quad], extent: tuple[float, float] | None = None
    ) -> tuple[Floats, Floats]:
        """Each quad's south-west and north-east corner, within `extent`: in metres, and in the texture."""
        if len(quads) > self._across**2:
            self._across = math.ceil(math.sqrt(_ROOM * len(quads)))
            self._texture.resize((self._across * _SLOT,) * 2)
            self._slots.clear()
        slots = np.reshape([self._slot_of(quad.picture) for quad in quads], (-1, 1, 2))
        boxes = [(*tile.corner, tile.side, *source.corner, source.step) for tile, source, _ in quads]
        first, side, source, step = np.split(np.reshape(boxes, (-1, 1, 6)), [2, 3, 5], axis=-1)
        corners = np.minimum(first + side * [[0], [1]], extent or np.inf)
        return corners, ((corners - source) / step + 0.5 + _SLOT * slots) / (self._across * _SLOT)

    def draw(self, corners: Floats, texels: Floats, **uniforms: Sequence[float]) -> None:
        """As `place` gives them, but with the corners in the shader's units."""
        self._program.use(**uniforms)
        with translucent():
            self._mesh.draw(np.hstack([corners, texels]).reshape(-1, 8))

    def _slot_of(self, picture: Picture) -> tuple[int, int]:
        """Its column and row."""
        slots, kept, across = self._slots, self._slots.pop(id(picture), None), self._across
        if kept:
            number = kept[0]
        else:
            number = len(slots) if len(slots) < across**2 else slots.pop(next(iter(slots)))[0]
            self._texture.write(picture, number % across * _SLOT, number // across * _SLOT)
        slots[id(picture)] = number, picture
        return number % across, number // across
