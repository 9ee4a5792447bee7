"""A layer's copies on the graphics card. They are chosen with a margin, so a choice lasts some frames."""

import math
from collections.abc import Callable

import numpy as np

from sim.arrays import Bools, Floats
from sim.meshes.scenery.parts import Prop
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program
from sim.render.scenery import planting as row
from sim.render.scenery.layers import CONIFERS, Layer
from sim.render.scenery.planting import CROWN_FOOT, CROWN_RADIUS
from sim.terrain.scenery.biomes import OAK

_TURN = 0.06  # rad that the view may turn before copies are chosen again
_MOVE = 0.03  # and how far it may move, as a share of the layer's reach
_NO_PLANE = (0.0, 0.0, 0.0, 1e3)
_MAP_LIKE = (170.0, 300.0)  # m to the top of a picture from above, over which all trees shrink away


class Batch:
    """Copies of one model, which is built when it is first needed."""

    def __init__(self, build: Callable[[], Prop]) -> None:
        self._build, self.copies = build, 0
        self._mesh: Mesh | None = None

    def fill(self, copies: Floats) -> None:
        self.copies = len(copies)
        if self.copies:
            if self._mesh is None:
                model, self._mesh = self._build(), Mesh((4, 3, 3), (4, 4, 4, 1))
                self._mesh.fill(model.vertices, model.triangles)
            self._mesh.instances.fill(copies)

    def draw(self) -> None:
        if self._mesh:
            self._mesh.draw_copies(self.copies)


def copies_of(rows: Floats, anchor: Floats, opacity: Floats | float = 1.0) -> Floats:
    """The shader's attributes. Measuring from a nearby anchor keeps their digits in float32."""
    copies = rows[:, : row.KIND + 1].astype(np.float32)
    copies[:, :3], copies[:, row.KIND] = rows[:, :3] - anchor, opacity
    return copies


class LayerBatches:
    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self._batches = [Batch(build) for build in layer.models.values()]
        self._batch_of = np.full(row.FLOWERS + 1, -1)
        for number, kinds in enumerate(layer.models):
            self._batch_of[list(kinds)] = number
        self._slack = _MOVE * min(layer.from_origin[3], layer.from_eye[3]) + 0.8
        self._chosen_for: View | None = None
        self._anchor: Floats = np.zeros(3)

    def forget(self) -> None:
        self._chosen_for = None

    def staleness(self, view: View) -> float:
        """Past 1, the last choice may lack something that is in view."""
        if (last := self._chosen_for) is None or last.orthographic != view.orthographic:
            return math.inf
        moved = math.dist((last.origin + last.eye).tolist(), (view.origin + view.eye).tolist())
        moved = max(moved, math.dist(last.origin.tolist(), view.origin.tolist()))
        turned = float(np.linalg.norm(last.axes - view.axes)) / math.sqrt(2)
        zoomed = sum(abs(math.log(last.projection[k, k] / view.projection[k, k])) for k in (0, 1))
        return max(moved / self._slack, (turned + 0.5 * zoomed) / _TURN)

    def choose(self, rows: Floats, view: View) -> None:
        """Keep those of the rows that may come into view before the choice is stale."""
        self._chosen_for = view
        rows = rows[self._batch_of[rows[:, row.KIND].astype(np.int64)] >= 0]
        self.fill(rows[self._in_view(rows, view)] if _zoom_scale(view) else rows[:0], view)

    def fill(self, rows: Floats, view: View, opacity: Floats | float = 1.0) -> None:
        self._anchor, kinds = view.origin, rows[:, row.KIND].astype(np.int64)
        copies = copies_of(rows, view.origin, opacity)
        if self.layer.cards:
            copies[:, row.WIDTH] *= CROWN_RADIUS[kinds]
            copies[:, row.TILT_EAST] = CROWN_FOOT[kinds] * (1.0 if self.layer.keeps_height == 1 else 0.45)
            if view.axes[2, 2] > 0.9:  # from above, every tree is round
                kinds = np.where(np.isin(kinds, CONIFERS), OAK, kinds)
        numbers = self._batch_of[kinds]
        for number, batch in enumerate(self._batches):
            batch.fill(copies[numbers == number])

    def draw(self, program: Program, view: View) -> None:
        if not any(batch.copies for batch in self._batches):
            return
        layer = self.layer
        program.use(
            anchor=(*(self._anchor - view.origin).tolist(), _apparent_distance(view)),
            fromEye=layer.from_eye,
            fromOrigin=layer.from_origin,
            style=(layer.cards, layer.gives_way, layer.keeps_height, _zoom_scale(view)),
            back=_NO_PLANE if view.back is None else view.back.tolist(),
        )
        for batch in self._batches:
            batch.draw()

    def _in_view(self, rows: Floats, view: View) -> Bools:
        layer, slack = self.layer, self._slack
        feet = (rows[:, :3] - view.origin).T.astype(np.float32)
        east, north, up = feet - view.eye.astype(np.float32)[:, None]
        level = np.sqrt(feet[0] ** 2 + feet[1] ** 2)
        if view.orthographic:
            distance, lever = np.full_like(level, _apparent_distance(view)), level
        else:
            distance = lever = np.sqrt(east * east + north * north + up * up)
        leeway = slack + view.orthographic * _TURN * distance
        seen = (level > layer.from_origin[0] - slack) & (level < layer.from_origin[3] + slack)
        seen &= (distance > layer.from_eye[0] - leeway) & (distance < layer.from_eye[3] + leeway)
        size = np.maximum(rows[:, row.HEIGHT], rows[:, row.WIDTH]).astype(np.float32)
        feet[2] += 0.5 * size
        planes = view.planes.astype(np.float32)
        inside = (planes[:, :3] @ feet + planes[:, 3:]).min(axis=0)
        return np.asarray(seen & (inside > -(0.8 * size + slack + _TURN * lever)))


def _apparent_distance(view: View) -> float:
    """How far a perspective eye would stand to see things at an orthographic view's size."""
    return 1.5 * view.half_height


def _zoom_scale(view: View) -> float:
    near, far = _MAP_LIKE
    return min(max((far - view.half_height) / (far - near), 0.0), 1.0) if view.orthographic else 1.0
