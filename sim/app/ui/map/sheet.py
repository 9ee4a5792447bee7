"""Drawing the map's tiles, from one texture with a slot for each picture."""

import numpy as np

from sim.app.ui.map.painter import Picture
from sim.app.ui.map.tiles import Patch
from sim.app.ui.map.viewport import STEPS, Viewport
from sim.render.gpu.gl import Mesh, Texture, translucent
from sim.render.gpu.program import Program

_SLOT = STEPS + 1  # texels a side
_ACROSS = 21  # slots; enough for both layers in the largest view
_SIDE = _ACROSS * _SLOT


class Sheet:
    def __init__(self) -> None:
        self._program, self._mesh = Program("map"), Mesh((2,), (4, 4))
        self._mesh.fill([(0, 0), (1, 0), (1, 1), (0, 1)], [0, 1, 2, 0, 2, 3])
        self._texture = Texture("mapTiles", "colour", (_SIDE, _SIDE))
        # By the picture's id, which holding the picture keeps unique. The least recently drawn is first.
        self._slots: dict[int, tuple[int, Picture]] = {}

    def draw(self, patches: list[Patch], viewport: Viewport) -> None:
        if not patches:
            return
        slots = np.array([self._slot_of(patch.picture) for patch in patches])
        boxes = np.array([(*p.tile.corner, p.tile.side, *p.source.corner, p.source.step) for p in patches])
        corners = np.stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:3]], axis=1)
        if viewport.extent:
            corners = np.minimum(corners, viewport.extent)
        texels = (corners - boxes[:, None, 3:5]) / boxes[:, None, 5:] + 0.5 + _SLOT * slots[:, None]
        self._program.use(screen=(*viewport.size, max(viewport.size[1] // 90, 6), 0))
        with translucent():
            self._mesh.draw(np.hstack([viewport.to_pixels(corners), texels / _SIDE]).reshape(-1, 8))

    def _slot_of(self, picture: Picture) -> tuple[int, int]:
        """Its column and row."""
        slots, kept = self._slots, self._slots.pop(id(picture), None)
        if kept:
            number = kept[0]
        else:
            number = len(slots) if len(slots) < _ACROSS**2 else slots.pop(next(iter(slots)))[0]
            self._texture.write(picture, number % _ACROSS * _SLOT, number // _ACROSS * _SLOT)
        slots[id(picture)] = number, picture
        return number % _ACROSS, number // _ACROSS
