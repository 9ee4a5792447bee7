"""Which blocks of ground may be seen. They are found with a margin, so an answer lasts some frames."""

import math
from dataclasses import replace

import numpy as np

from sim.arrays import Bools, Floats
from sim.render.camera.view import View
from sim.render.ground import culling
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.grids import HIGHEST
from sim.render.ground.mesh import GroundMesh
from sim.render.ground.occlusion import horizon_for

_MOVE, _RISE = 0.8, 0.2  # m that the eye may move, and rise, before the answer is stale
_TURN = 0.025  # rad that the view may turn
_LIFT = 0.5  # m; an eye this much higher sees over the hills all that such a move can uncover


class Visibility:
    def __init__(self, mesh: GroundMesh, rich: bool) -> None:
        self._mesh, self._rich = mesh, rich
        self._owned: object = None
        self._lens: object = None
        self._eye, self._axes = [math.inf] * 3, [math.inf] * 9

    def follow(self, clipmap: Clipmap, view: View) -> None:
        """`blocks` becomes a new array whenever it may have changed."""
        eye, axes = (view.origin + view.eye).tolist(), view.axes.ravel().tolist()
        lens = view.projection[0, 0], view.projection[1, 1], view.orthographic, view.cut is None
        if (
            self._mesh.owned is not self._owned
            or lens != self._lens
            or view.orthographic  # it has no hills to look behind, so this costs little
            or math.dist(eye, self._eye) > _MOVE
            or eye[2] > self._eye[2] + _RISE
            or math.dist(axes, self._axes) > _TURN * math.sqrt(2)
        ):
            self._owned, self._lens, self._eye, self._axes = self._mesh.owned, lens, eye, axes
            self._find(clipmap, view)

    def _find(self, clipmap: Clipmap, view: View) -> None:
        mesh, level = self._mesh, clipmap.terrain.water_level
        planes = view.planes
        if not view.orthographic:
            view = _widened(view)
            planes = view.planes + np.array([0, 0, 0, _MOVE])
        lowest_top = -np.inf if level is None else level
        self.blocks = blocks_in_view(clipmap, mesh, view.origin, planes)
        """A mask of those in view and not behind a hill, shape (levels, rows, columns)."""
        self.skyline: float | None = None
        """The rise per metre from the eye below which all is ground, if that is known."""

        if self._rich:  # a GPU draws hidden ground sooner than Python can find it
            return
        raised = replace(view, eye=view.eye + np.array([0, 0, _LIFT]))
        if horizon := horizon_for(clipmap.levels, mesh.floors, raised):
            levels, rows, columns = found = self.blocks.nonzero()
            tops = np.maximum(mesh.bounds[HIGHEST][found], lowest_top)
            self.blocks[found], self.skyline = ~horizon.hides(levels, rows, columns, tops), horizon.skyline


def blocks_in_view(clipmap: Clipmap, mesh: GroundMesh, origin: Floats, planes: Floats) -> Bools:
    """Those whose ground or water may be within the planes, shape (levels, rows, columns)."""
    (lowest, highest), level = mesh.row_heights, clipmap.terrain.water_level
    heights = np.array([lowest, highest if level is None else np.maximum(highest, level)])
    return np.asarray(culling.in_view(clipmap.levels, heights, origin, planes) & mesh.owned)


def _widened(view: View) -> View:
    """With a field of view that holds all that a turn can bring in, even at its corners."""
    projection = view.projection.copy()
    across, high = 1 / projection[0, 0], 1 / projection[1, 1]
    for axis, own, other in ((0, across, high), (1, high, across)):
        angle = math.atan(own) + _TURN * math.hypot(1, other)
        projection[axis, axis] = 1 / math.tan(min(angle, math.pi / 2))
    return replace(view, projection=projection)
