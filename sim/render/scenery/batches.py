"""A layer's copies on the graphics card. They are chosen with a margin, so a choice lasts some frames."""

import math
from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.scenery.parts import Prop
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import VertexArray, enabled
from sim.render.gpu.program import Program
from sim.render.scenery.layers import CONIFERS, Layer
from sim.render.scenery.rows import CROWN_FOOT, CROWN_RADIUS, FLOWERS, KIND, TILT_EAST, WIDTH, Rows, X
from sim.terrain.scenery.biomes import OAK

_TURN = 0.08  # rad that the view may turn before copies are chosen again
_MOVE = 0.03  # and how far it may move, as a share of the layer's reach
_LEAST_MOVE = 2.0  # m
_SMALL = 32  # vertices
_NO_PLANE = (0.0, 0.0, 0.0, 1e3)
_SIDE_LENS = 1.35  # the side camera's is long, so each level of detail reaches this much further
_MAP_LIKE = (170.0, 300.0)  # m to the top of a picture from above, over which all trees shrink away


class Viewpoint:
    """A view in plain numbers, which are quicker to compare than arrays."""

    def __init__(self, view: View) -> None:
        self.view, self.orthographic = view, view.orthographic
        self.kind = view.orthographic, view.cut is None
        self.origin, self.axes = view.origin.tolist(), view.axes.ravel().tolist()
        self.eye = self.origin if self.orthographic else (view.origin + view.eye).tolist()
        self.lens = [math.log(abs(each)) for each in view.projection.diagonal()[:2].tolist()]
        self.apparent_distance = 1.5 * view.half_height
        """How far a perspective eye would stand to see things at an orthographic view's size."""
        self.magnification = 1.0 if view.cut is None else _SIDE_LENS
        near, far = _MAP_LIKE
        self.scale = min(max((far - view.half_height) / (far - near), 0.0), 1.0) if self.orthographic else 1.0


class Batch:
    """Copies of one model, which is built when it is first needed.

    A software rasteriser sets each instance up on its own, which costs more than a small model's vertices.
    So with `merge`, the copies of a small model are laid end to end in one mesh.
    """

    def __init__(self, build: Callable[[], Prop], merge: bool) -> None:
        self._build, self._merge, self.copies = build, merge, 0
        self._mesh: VertexArray | None = None
        self._room = 0  # copies in the merged mesh

    def fill(self, copies: Floats) -> None:
        self.copies = len(copies)
        if not self.copies:
            return
        if self._mesh is None:
            self._model = self._build()
            self._merge &= len(self._model.vertices) <= _SMALL
            self._mesh = VertexArray((4, 3, 3), (4, 4, 4, 1), divisor=not self._merge)
            self._mesh.fill(self._model.vertices, self._model.triangles)
        vertices, triangles = self._model.vertices, self._model.triangles
        if self._merge and self.copies > self._room:
            self._room = 2 * self.copies
            firsts = np.arange(self._room)[:, None, None] * len(vertices)
            self._mesh.fill(np.tile(vertices, (self._room, 1)), triangles + firsts)
        self._mesh.instances.fill(copies.repeat(len(vertices), axis=0) if self._merge else copies)

    def draw(self) -> None:
        if self._mesh and self._merge:
            self._mesh.draw_span(range(self.copies * len(self._model.triangles)))
        elif self._mesh:
            self._mesh.draw_copies(self.copies)


class LayerBatches:
    def __init__(self, layer: Layer, merge: bool = False) -> None:
        self.layer = layer
        self._batches = [Batch(build, merge) for build in layer.models.values()]
        self._batch_of = np.full(FLOWERS + 1, -1)
        for number, kinds in enumerate(layer.models):
            self._batch_of[list(kinds)] = number
        self._slack = _MOVE * min(layer.from_origin[3], layer.from_eye[3]) + _LEAST_MOVE
        self._chosen_for: Viewpoint | None = None
        self._anchor, self._empty = [0.0, 0.0, 0.0], True

    def forget(self) -> None:
        self._chosen_for = None

    def staleness(self, now: Viewpoint) -> float:
        """Past 1, the last choice may lack something that is in view."""
        if (last := self._chosen_for) is None or last.kind != now.kind:
            return math.inf
        moved = max(math.dist(last.eye, now.eye), math.dist(last.origin, now.origin))
        turned = math.dist(last.axes, now.axes) / math.sqrt(2) + 0.7 * math.dist(last.lens, now.lens)
        return max(moved / self._slack, turned / _TURN)

    def choose(self, rows: Rows, now: Viewpoint, left_out: Floats | None = None) -> None:
        """Keep the rows that may come into view before the choice is stale, but none with an x `left_out`."""
        self._chosen_for = now
        chosen = rows.table[self._in_view(rows, now)] if now.scale and len(rows.table) else rows.table[:0]
        if left_out is not None and len(left_out):
            chosen = chosen[(chosen[:, X, None] != left_out).all(axis=1)]
        self.fill(chosen, now)

    def fill(self, rows: Floats, now: Viewpoint, opacity: Floats | float = 1.0) -> None:
        self._anchor, self._empty = now.origin, not len(rows)
        if self._empty:
            return
        kinds = rows[:, KIND].astype(np.int64)
        copies = rows[:, : KIND + 1].astype(np.float32)
        # Measuring from a nearby anchor keeps the digits of a place in float32.
        copies[:, :3], copies[:, KIND] = rows[:, :3] - now.origin, opacity
        if self.layer.cards:
            copies[:, WIDTH] *= CROWN_RADIUS[kinds]
            copies[:, TILT_EAST] = CROWN_FOOT[kinds] * (1.0 if self.layer.keeps_height == 1 else 0.15)
            if now.axes[-1] > 0.9:  # from above, every tree is round
                kinds = np.where(np.isin(kinds, CONIFERS), OAK, kinds)
        numbers = self._batch_of[kinds]
        counts = np.bincount(numbers, minlength=len(self._batches)).tolist()
        for number, (batch, count) in enumerate(zip(self._batches, counts, strict=True)):
            batch.fill(copies[numbers == number] if count else copies[:0])

    def draw(self, program: Program, now: Viewpoint, grown: float = 1.0) -> None:
        """`grown` is the share of their size that the copies have."""
        if self._empty:
            return
        layer, cut = self.layer, now.view.cut
        (east, north, up), (x, y, z) = self._anchor, now.origin
        program.use(
            anchor=(east - x, north - y, up - z, now.apparent_distance),
            fromEye=[now.magnification * each for each in layer.from_eye],
            fromOrigin=layer.from_origin,
            style=(layer.cards, layer.gives_way, layer.keeps_height, now.scale * grown),
            edge=_NO_PLANE if cut is None else cut.tolist(),
        )
        with enabled(GL.GL_CULL_FACE, when=layer.closed):
            for batch in self._batches:
                if batch.copies:
                    batch.draw()

    def _in_view(self, rows: Rows, now: Viewpoint) -> Ints:
        """Nearest first, so that hidden pixels fail the depth test."""
        layer, slack, view = self.layer, self._slack, now.view
        middles = rows.middles - (view.origin - rows.anchor).astype(np.float32)[:, None]
        level = np.sqrt(middles[0] ** 2 + middles[1] ** 2)
        reach, (nearest, *_, furthest) = (
            layer.from_origin[3] + slack,
            np.multiply(now.magnification, layer.from_eye),
        )
        if not now.orthographic:
            reach = min(reach, furthest + slack + math.dist(now.eye, now.origin))
        ours = (
            (level > layer.from_origin[0] - slack) & (level < reach) & (self._batch_of >= 0).take(rows.kinds)
        )
        (near,) = ours.nonzero()
        middles, sizes = middles.take(near, axis=1), rows.sizes.take(near)
        if now.orthographic:
            lever = level.take(near)
            distance, leeway = np.full_like(lever, now.apparent_distance), _TURN * now.apparent_distance
        else:
            feet = middles - view.eye.astype(np.float32)[:, None]
            feet[2] -= 0.5 * sizes
            distance = lever = np.sqrt((feet * feet).sum(axis=0))
            leeway = slack
        planes = view.planes.astype(np.float32)
        seen = (planes[:, :3] @ middles + planes[:, 3:]).min(axis=0) > -(0.7 * sizes + slack + _TURN * lever)
        seen &= (distance > nearest - leeway) & (distance < furthest + leeway)
        return near[seen][lever[seen].argsort()]
