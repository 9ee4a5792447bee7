"""The scenery pass: streams what stands around the vehicle, and draws it."""

import math

import numpy as np

from sim.arrays import Floats, Points
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import enabled, translucent
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.quality import Quality
from sim.render.scenery import layers, sight
from sim.render.scenery.batches import LayerBatches, Viewpoint
from sim.render.scenery.rows import HEIGHT, KIND, LIT, NO_ROWS, RADIUS, RED, WIDTH, Rows, X
from sim.render.scenery.shade import ShadeMap
from sim.render.scenery.streams import DISTANT, Streams
from sim.terrain.scenery.biomes import BOULDER

_STUMP_HEIGHT, _STUMP_COLOUR, _STUMP_OPACITY = 1.6, (0.4, 0.28, 0.19), 0.92
_WIDEST_CROWN = 9.0  # m of radius, with the room that the vehicle needs beside it
_EARLY = 0.7  # staleness from which a layer may be chosen again before it must


class SceneryPass:
    def __init__(self, quality: Quality) -> None:
        self._program, self.shade, self._rich = Program("scenery"), ShadeMap(), quality.rich
        self._layers = [
            LayerBatches(layer, merge=not quality.rich) for layer in layers.layers_for(quality.rich)
        ]
        self._see_through = LayerBatches(layers.see_through(quality.rich))
        self._stumps = LayerBatches(layers.stumps(quality.rich))
        self._casters = LayerBatches(layers.casters())
        self._streams: Streams | None = None
        self._left_out: Floats = np.zeros(0)  # the x of each thing that is drawn see-through
        self._bare, self._cells_reach = False, quality.blending[0]

    def forget(self) -> None:
        """Call when the clipmap is replaced."""
        self._streams = None

    def prepare(
        self,
        clipmap: Clipmap,
        view: View,
        vehicle: Floats | None,
        bare: bool,
        busy: bool,
        track: Points | None,
        complete: bool,
    ) -> None:
        """`vehicle` is the corners of its box, if any. A `busy` frame does only the work that cannot wait.

        In a `bare` picture nothing may hide the cells, so it has no undergrowth, and near trees are faint.
        Nor has a worn `track` any. Unless it must be `complete`, distant woods may come in later frames.
        """
        now = self._now = Viewpoint(view)
        renewed = self._streams is None
        if self._streams is None:
            self._streams = Streams(clipmap, [each.layer for each in self._layers], self.shade, self._rich)
        self._streams.cast_shade(not bare)
        self._streams.keep_off(track)
        changed = self._streams.follow(now.origin[0], now.origin[1], not busy, complete)
        for each in (*self._layers, self._casters):
            if renewed or bare != self._bare or each.layer.stream in changed:
                each.forget()
        self._bare = bare
        self._choose_see_through(self._streams.rows("solids"), now, vehicle)
        # One layer is chosen early in each frame, so that they seldom fall due together.
        staleness = [each.staleness(now) for each in self._layers]
        due = 1.0 if busy else min(1.0, max([_EARLY, *staleness]))
        for each, stale in zip(self._layers, staleness, strict=True):
            if stale >= due:
                rows = NO_ROWS if bare and each.layer.gives_way else self._streams.rows(each.layer.stream)
                each.choose(rows, now, self._left_out if each.layer.near else None)

    def sunlight_at(self, x: float, y: float) -> float:
        """The share of the sun that the trees let through, at a place near the vehicle."""
        return self._streams.sunlight_at(x, y) if self._streams else 1.0

    def draw(self) -> None:
        grown = self._streams.grown if self._streams else 1.0
        for each in self._layers:
            each.draw(self._program, self._now, grown if each.layer.stream in DISTANT else 1.0)

    def draw_translucent(self) -> None:
        if not len(self._left_out):
            return
        now = self._now
        with enabled(GL.GL_BLEND):
            self._see_through.draw(self._program, now)
        GL.glDepthFunc(GL.GL_ALWAYS)  # stumps lie over their own crowns
        with translucent():
            self._stumps.draw(self._program, now)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def draw_shadows(self, sun_view: View) -> None:
        """Draw all that casts a shadow within an orthographic view along the sun's rays."""
        if self._streams and not self._bare:
            now = Viewpoint(sun_view)
            if self._casters.staleness(now) > 1:
                self._casters.choose(self._streams.rows("solids"), now)
            self._casters.draw(self._program, now)

    def _choose_see_through(self, solids: Rows, now: Viewpoint, vehicle: Floats | None) -> None:
        """Move what hides the vehicle, or in a bare picture the cells, out of the opaque layers."""
        view = now.view
        east, north, _ = (sight.line_of_sight(view, np.zeros(3)) / 2).tolist()
        reach = self._cells_reach + sight.CELLS_FADE if self._bare else _WIDEST_CROWN
        near = solids.around(now.origin[0] + east, now.origin[1] + north, reach + math.hypot(east, north))
        if not (len(near) or len(self._left_out)):
            return
        opacity = np.ones(len(near)) if vehicle is None else sight.opacity(near, view, vehicle)
        if self._bare:
            opacity = np.minimum(opacity, sight.opacity_over_cells(near, view, self._cells_reach))
        faint = opacity < 1
        if not (np.count_nonzero(faint) or len(self._left_out)):
            return
        self._see_through.fill(near[faint], now, opacity[faint])
        # From straight above a trunk has no sides to show, so its stump tells where it is solid.
        self._fill_stumps(near[faint & now.orthographic], now)
        if not np.array_equal(left_out := near[faint, X], self._left_out):
            self._left_out = left_out
            for each in self._layers:
                if each.layer.near:
                    each.forget()

    def _fill_stumps(self, rows: Floats, now: Viewpoint) -> None:
        if len(rows):
            trees = rows[:, KIND] != BOULDER
            rows[:, WIDTH], rows[:, LIT] = rows[:, RADIUS], 1.0
            rows[trees, HEIGHT], rows[trees, RED:WIDTH] = _STUMP_HEIGHT, _STUMP_COLOUR
        self._stumps.fill(rows, now, _STUMP_OPACITY)
