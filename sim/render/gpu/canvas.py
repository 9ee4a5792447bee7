"""Flat, anti-aliased drawing over the picture, in pixels from the top left, all in one draw call."""

import math
from array import array
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.render.gpu.gl import Texture, VertexArray, translucent
from sim.render.gpu.program import Program

Ink = tuple[float, float, float, float]
Point = tuple[float, float]
Pixels = NDArray[np.uint8]

ATLAS = 2048  # texels a side
RESERVED = 264  # rows at the top of the atlas that are never reused
_PLAIN = (1 / ATLAS, 1 / ATLAS, 0.0, 0.0)  # the atlas's first texels are white


class Sprite(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Canvas:
    def __init__(self) -> None:
        self._program = Program("canvas")
        self._mesh = VertexArray((2,), (4, 4, 4, 4))
        self._mesh.fill([(-1, -1), (1, -1), (1, 1), (-1, 1)], [0, 1, 2, 0, 2, 3])
        self.atlas = Texture("atlas", "colour", (ATLAS, ATLAS))
        self.atlas.write(np.full((2, 2, 4), 255, np.uint8))
        self.sprites: dict[Hashable, Sprite] = {}
        self._cursor, self._shelf_bottom = (0, RESERVED), RESERVED
        self._boxes = array("f")
        self._kept: dict[Hashable, tuple[object, array[float]]] = {}  # by part: its key, and its boxes
        self._waiting: list[Callable[[], None]] = []  # what `flush` has to do

    def add_sprite(self, key: Hashable, pixels: Pixels) -> Sprite:
        """Keep an RGBA picture under this key, until the atlas fills up and is cleared."""
        pixels = pixels[: ATLAS // 8, : ATLAS - 2]
        padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)))
        height, width, _ = padded.shape
        x, y = self._cursor if self._cursor[0] + width <= ATLAS else (0, self._shelf_bottom)
        if y + height > ATLAS:
            self._end_batch()
            self.sprites.clear()
            self._kept.clear()
            x, y = 0, RESERVED
            self._shelf_bottom = y
        if self._waiting:  # boxes that are not yet drawn still need what lies there
            self._waiting.append(partial(self.atlas.write, padded, x, y))
        else:
            self.atlas.write(padded, x, y)
        self._cursor, self._shelf_bottom = (x + width, y), max(self._shelf_bottom, y + height)
        self.sprites[key] = Sprite(x + 1, y + 1, width - 2, height - 2)
        return self.sprites[key]

    def sprite(self, sprite: Sprite, left: float, top: float, ink: Ink) -> None:
        """Drawn texel for pixel, so that text stays sharp."""
        x, y, width, height = sprite
        half = width / 2, height / 2
        self._boxes.extend((round(left) + half[0], round(top) + half[1], 1, 0, *half, 0, 0, *ink))
        self._boxes.extend(((x + width / 2) / ATLAS, (y + height / 2) / ATLAS, 1 / ATLAS, 1 / ATLAS))

    def picture(self, centre: Point, half: Point, radius: float, texel: Point, texels_a_pixel: float) -> None:
        """A rounded box that shows the atlas around a texel."""
        self._boxes.extend((*centre, 1, 0, *half, radius, 0, 1, 1, 1, 1, texel[0] / ATLAS, texel[1] / ATLAS))
        self._boxes.extend((texels_a_pixel / ATLAS, texels_a_pixel / ATLAS))

    def box(self, centre: Point, half: Point, radius: float, ink: Ink, outline: float = 0.0) -> None:
        self._boxes.extend((*centre, 1, 0, *half, radius, outline, *ink, *_PLAIN))

    def dot(self, centre: Point, radius: float, ink: Ink, outline: float = 0.0) -> None:
        self.box(centre, (radius, radius), radius, ink, outline)

    def line(self, start: Point, end: Point, width: float, ink: Ink) -> None:
        dx, dy = end[0] - start[0], end[1] - start[1]
        length, half = math.hypot(dx, dy), width / 2
        direction = (dx / length, dy / length) if length else (1, 0)
        centre = start[0] + dx / 2, start[1] + dy / 2
        self._boxes.extend((*centre, *direction, length / 2 + half, half, half, 0, *ink, *_PLAIN))

    def lines(self, starts: Floats, ends: Floats, width: float, ink: Ink) -> None:
        """Many lines, (..., 2) each end. A line of no length is a dot; one with a NaN is left out."""
        starts, ends = (each.reshape(-1, 2) for each in np.broadcast_arrays(starts, ends))
        steps = ends - starts + (1e-6, 0)
        lengths = np.hypot(steps[:, 0], steps[:, 1])
        rows = np.empty((len(steps), 16), np.float32)
        rows[:, :2], rows[:, 2:4], rows[:, 4] = (
            starts + steps / 2,
            steps / lengths[:, None],
            (lengths + width) / 2,
        )
        rows[:, 5:] = (width / 2, width / 2, 0, *ink, *_PLAIN)
        self._boxes.frombytes(rows[np.isfinite(lengths)].tobytes())

    def triangles(self, corners: Floats, ink: Ink) -> None:
        """Filled, from corners (n, 3, 2). Their edges are not smoothed, so draw lines over them."""
        for triangle in corners[np.isfinite(corners).all(axis=(1, 2))]:
            self._boxes.extend((*triangle.ravel().tolist(), -1, 0, *ink, *_PLAIN))

    def path(self, points: Floats, width: float, ink: Ink) -> None:
        """Lines through points (..., n, 2)."""
        self.lines(points[..., :-1, :], points[..., 1:, :], width, ink)

    def keep(self, part: Hashable, key: object, lay_out: Callable[[], None]) -> None:
        """Lay a part out only if its `key` has changed, and otherwise draw its boxes again."""
        kept = self._kept.get(part)
        if kept and kept[0] == key:
            self._boxes += kept[1]
            return
        boxes, first = self._boxes, len(self._boxes)
        lay_out()
        if self._boxes is boxes:  # or else the atlas was cleared meanwhile
            self._kept[part] = key, boxes[first:]

    def begin(self, size: tuple[int, int]) -> None:
        self.size = size

    def flush(self) -> None:
        """Nothing is drawn before this, so the boxes may be laid out ahead of the picture under them."""
        self._end_batch()
        for step in self._waiting:
            step()
        self._waiting = []

    def _end_batch(self) -> None:
        if self._boxes:
            self._waiting.append(partial(self._draw, np.frombuffer(self._boxes, np.float32).reshape(-1, 16)))
            self._boxes = array("f")

    def _draw(self, boxes: Floats) -> None:
        self._program.use(screen=(*self.size, 0, 0))
        with translucent():
            self._mesh.draw(boxes)
