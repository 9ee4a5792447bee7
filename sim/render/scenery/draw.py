"""The scenery pass: streams what stands around the vehicle, and draws it."""

from dataclasses import replace

import numpy as np
from OpenGL import GL

from sim.arrays import Floats
from sim.meshes.scenery.undergrowth import stump
from sim.render.camera.view import View
from sim.render.gpu.gl import Program, enabled, translucent
from sim.render.ground.clipmap import Clipmap
from sim.render.quality import Quality
from sim.render.scenery import planting as row
from sim.render.scenery import sight
from sim.render.scenery.batches import LayerBatches
from sim.render.scenery.layers import EVERYWHERE, casters, layers_for
from sim.render.scenery.shade import ShadeMap
from sim.render.scenery.streams import Streams
from sim.terrain.scenery.biomes import BOULDER, KINDS

_STUMP_HEIGHT, _STUMP_COLOUR, _STUMP_OPACITY = 1.6, (0.72, 0.36, 0.2), 0.6
_WIDEST_CROWN = 8.0  # m of radius, with the room that the vehicle needs beside it


class SceneryPass:
    def __init__(self, quality: Quality) -> None:
        self._program, self._shade, self._rich = Program("scenery"), ShadeMap(), quality.rich
        layers = layers_for(quality.rich)
        self._layers = [LayerBatches(layer) for layer in layers]
        trees, rocks = layers[:2]
        self._faint = LayerBatches(
            replace(trees, models={**trees.models, **rocks.models}, from_eye=EVERYWHERE)
        )
        self._casters = LayerBatches(casters())
        stumps = {tuple(kind for kind in range(len(KINDS)) if kind != BOULDER): stump}
        self._stumps = LayerBatches(replace(rocks, models={**stumps, **rocks.models}))
        self._streams: Streams | None = None
        self._left_out = np.zeros(0, np.int64)
        self._bare = False

    def prepare(self, clipmap: Clipmap, view: View, vehicle: Floats, bare: bool, busy: bool) -> None:
        """`vehicle` is the corners of its box. In a `bare` picture nothing may hide the cells, so only
        see-through trunks and boulders are drawn. A `busy` frame does only the work that cannot wait.
        """
        if self._streams is None or not self._streams.suit(clipmap):
            self._streams = Streams(clipmap, [each.layer for each in self._layers], self._shade, self._rich)
        changed = self._streams.follow(view.origin[0], view.origin[1], work_ahead=not busy)
        solids, self._bare = self._streams.rows("solids"), bare
        for each in (*self._layers, self._casters):
            if each.layer.stream in changed:
                each.forget()
        if bare:
            self._choose_stumps(solids, view)
            return
        self._choose_faint(solids, view, vehicle)
        # One layer is chosen early in each frame, so that they seldom fall due together.
        staleness = [each.staleness(view) for each in self._layers]
        due = min(1.0, max(0.6, *staleness))
        for each, stale in zip(self._layers, staleness, strict=True):
            if stale >= due:
                rows = self._streams.rows(each.layer.stream)
                each.choose(np.delete(rows, self._left_out, axis=0) if rows is solids else rows, view)

    def draw(self, view: View) -> None:
        if not self._bare:
            with enabled(GL.GL_CULL_FACE):
                for each in self._layers:
                    each.draw(self._program, view)

    def draw_translucent(self, view: View) -> None:
        # Clamping the depth keeps the side camera's far plane from slicing a crown.
        clamped = enabled(GL.GL_DEPTH_CLAMP, when=view.cut is not None)
        with clamped, enabled(GL.GL_CULL_FACE), translucent() if self._bare else enabled(GL.GL_BLEND):
            (self._stumps if self._bare else self._faint).draw(self._program, view)

    def draw_shadows(self, sun_view: View) -> None:
        """Draw all that casts a shadow within an orthographic view along the sun's rays."""
        if self._streams and not self._bare:
            if self._casters.staleness(sun_view) > 1:
                self._casters.choose(self._streams.rows("solids"), sun_view)
            self._casters.draw(self._program, sun_view)

    def _choose_faint(self, solids: Floats, view: View, vehicle: Floats) -> None:
        """Move what hides the vehicle out of the solid layers. The side camera shows nothing else."""
        sliced = view.cut is not None
        way = np.zeros(2) if view.orthographic else view.eye[:2] / 2
        reach = _WIDEST_CROWN + (1 / view.projection[0, 0] if sliced else np.hypot(*way) + 3.0)
        x, y = view.origin[:2] + way
        (near,) = np.nonzero(np.maximum(abs(solids[:, row.X] - x), abs(solids[:, row.Y] - y)) < reach)
        opacity = sight.opacity(solids[near], view, vehicle) if len(near) else np.zeros(0)
        faint = opacity > 0 if sliced else opacity < 1
        self._faint.fill(solids[near[faint]], view, opacity[faint])
        left_out = np.arange(len(solids)) if sliced else near[faint]
        if not np.array_equal(left_out, self._left_out):
            for each in self._layers if sliced or len(self._left_out) == len(solids) else self._layers[:2]:
                each.forget()
            self._left_out = left_out

    def _choose_stumps(self, solids: Floats, view: View) -> None:
        east, north = (solids[:, :2] - view.origin[:2]).T
        rows = solids[np.hypot(east, north) < self._stumps.layer.from_eye[3]]
        if view.cut is not None:
            rows = rows[sight.in_slice(rows, view) > 0.5]
        trees = rows[:, row.KIND] != BOULDER
        rows[:, row.WIDTH], rows[:, row.LIT] = rows[:, row.RADIUS], 1.0
        rows[trees, row.HEIGHT], rows[trees, row.RED : row.WIDTH] = _STUMP_HEIGHT, _STUMP_COLOUR
        self._stumps.fill(rows, view, _STUMP_OPACITY)
