"""All the chunks of one terrain's scenery, kept up to date with the vehicle's place and with sculpting."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints, Points
from sim.render.ground.clipmap import Clipmap
from sim.render.scenery import shade
from sim.render.scenery.chunks import Chunks
from sim.render.scenery.layers import Layer
from sim.render.scenery.planting import Planter
from sim.render.scenery.rows import NO_ROWS, Rows
from sim.terrain.edits import EVERYWHERE
from sim.terrain.scenery.land import Land
from sim.terrain.watch import GroundWatch

DISTANT = "woods", "far woods"
_AT_A_TIME = 6  # of their chunks
_GROWING = 0.8  # s
_EDIT_MARGIN = 2.0  # m; what grows at a place depends on the slope of its cell


class Streams:
    def __init__(self, clipmap: Clipmap, layers: list[Layer], shade_map: shade.ShadeMap, lush: bool) -> None:
        self._clipmap, terrain = clipmap, clipmap.terrain
        self._watch = GroundWatch(terrain)
        planter = self._planter = Planter(terrain, lush)
        self._track: Points | None = None
        recipes: dict[str, tuple[int, Callable[..., list[Floats]]]] = {
            "tufts": (32, planter.tufts),
            "shrubs": (64, planter.shrubs),
        }
        if terrain.land.has_solids:
            recipes["solids"] = 96, planter.solids
            recipes["woods"] = 192, partial(planter.distant_woods, 2)
            recipes["far woods"] = 384, partial(planter.distant_woods, 4)
        self._chunks: dict[str, Chunks[Any]] = {}
        for name, (side, plant) in recipes.items():
            bands = [layer.from_origin for layer in layers if layer.stream == name]
            inner, outer = min(band[0] for band in bands), max(band[3] for band in bands)
            # One level gives a stream all its sunlight, so a plant looks the same whichever way you came.
            wide = [each for each in clipmap.levels if each.reach * each.step >= Chunks.extent(side, outer)]
            self._chunks[name] = Chunks(
                side, inner, outer, partial(plant, (wide or clipmap.levels[-1:])[0], side)
            )
        self._arrival = math.inf if terrain.land.has_solids else -math.inf  # s; that of the distant woods
        self._shade_map = shade_map
        shade_map.clear()

    def cast_shade(self, wanted: bool) -> None:
        if wanted and "solids" in self._chunks and "shade" not in self._chunks:
            paint = partial(
                _paint,
                self._shade_map,
                self._chunks["solids"],
                self._clipmap.terrain.land,
                self._clipmap.daylight.sun,
            )
            self._chunks["shade"] = Chunks(shade.CHUNK, 0.0, shade.REACH, paint)
        elif not wanted and "shade" in self._chunks:
            del self._chunks["shade"]
            self._shade_map.clear()

    def keep_off(self, track: Points | None) -> None:
        if track is not self._track:
            self._track = track
            self._planter.keep_off(track)
            for name in ("tufts", "shrubs"):
                self._chunks[name].forget(EVERYWHERE, 0.0)

    def rows(self, name: str) -> Rows:
        """All that a stream holds."""
        return self._chunks[name].rows if name in self._chunks else NO_ROWS

    @property
    def grown(self) -> float:
        """The share of their size that the distant woods have reached since they came."""
        return min(max((time.perf_counter() - self._arrival) / _GROWING, 0.0), 1.0)

    def follow(self, x: float, y: float, work_ahead: bool, complete: bool) -> set[str]:
        """Make what is needed, or else one chunk that soon will be. Names the streams that could not wait.

        Unless the picture must be `complete`, the first distant woods come a few chunks in each frame.
        """
        if box := self._watch.catch_up(self._clipmap.terrain):
            for name, chunks in self._chunks.items():
                chunks.forget(box, shade.LONGEST if name == "shade" else _EDIT_MARGIN)
        coming = self._arrival == math.inf
        now = (name for name in self._chunks if complete or not (coming and name in DISTANT))
        changed = {name for name in now if self._chunks[name].follow(x, y)}
        if complete:
            self._arrival = -math.inf
        elif coming and not changed:
            unfinished = any(self._chunks[name].follow(x, y, _AT_A_TIME) for name in DISTANT)
            self._arrival = math.inf if unfinished else time.perf_counter()
        if coming and self._arrival < math.inf:
            changed.update(DISTANT)
        if work_ahead and not changed:
            min(self._chunks.values(), key=lambda chunks: chunks.lead).work_ahead()
        return changed

    def sunlight_at(self, x: float, y: float) -> float:
        return shade.sunlight_at(self._chunks["shade"].held, x, y) if "shade" in self._chunks else 1.0


def _paint(
    shade_map: shade.ShadeMap, solids: Chunks[Floats], land: Land, sun: Floats, a: Ints, b: Ints
) -> list[NDArray[Any]]:
    """As a method it would make a cycle through its chunks, which would delay freeing the ground."""
    x, y = ((each.min() + each.max() + 1) / 2 * shade.CHUNK for each in (a, b))
    reach = (max(np.ptp(a), np.ptp(b)) + 1) / 2 * shade.CHUNK + shade.LONGEST
    return shade_map.paint(solids.rows.around(x, y, reach), land, sun, a, b)
