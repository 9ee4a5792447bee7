"""All the chunks of one terrain's scenery, kept up to date with the vehicle's place and with sculpting."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.render.ground.clipmap import Clipmap
from sim.render.scenery import shade
from sim.render.scenery.chunks import Chunks
from sim.render.scenery.layers import Layer
from sim.render.scenery.planting import Planter
from sim.render.scenery.rows import NO_ROWS, Rows

_EDIT_MARGIN = 2.0  # m; what grows at a place depends on the slope of its cell


class Streams:
    def __init__(self, clipmap: Clipmap, layers: list[Layer], shade_map: shade.ShadeMap, lush: bool) -> None:
        self._clipmap, terrain = clipmap, clipmap.terrain
        self._rule, self._revision = terrain.land.cover, terrain.edits.revision
        planter = Planter(terrain, lush)
        recipes: dict[str, tuple[int, Callable[..., list[Floats]]]] = {
            "tufts": (32, planter.tufts),
            "shrubs": (64, planter.shrubs),
        }
        if terrain.land.has_solids:
            recipes["solids"] = 96, planter.solids
            recipes["woods"] = 192, partial(planter.distant_woods, 2)
            recipes["far woods"] = 384, partial(planter.distant_woods, 4)
        self._chunks: dict[str, Chunks] = {}
        for name, (side, plant) in recipes.items():
            bands = [layer.from_origin for layer in layers if layer.stream == name]
            inner, outer = min(band[0] for band in bands), max(band[3] for band in bands)
            # One level gives a stream all its sunlight, so a plant looks the same whichever way you came.
            wide = [each for each in clipmap.levels if each.reach * each.step >= Chunks.extent(side, outer)]
            self._chunks[name] = Chunks(
                side, inner, outer, partial(plant, (wide or clipmap.levels[-1:])[0], side)
            )
        self._shade_map = shade_map
        shade_map.clear()
        self._rows: dict[str, Rows] = {}

    def suit(self, clipmap: Clipmap) -> bool:
        """False once the ground, its scenery, its water or the sun is another."""
        return clipmap is self._clipmap and clipmap.terrain.land.cover is self._rule

    def cast_shade(self, wanted: bool) -> None:
        if wanted and "solids" in self._chunks and "shade" not in self._chunks:
            self._chunks["shade"] = Chunks(shade.CHUNK, 0.0, shade.REACH, self._paint)
        elif not wanted and "shade" in self._chunks:
            del self._chunks["shade"]
            self._shade_map.clear()

    def rows(self, name: str) -> Rows:
        """All that a stream holds."""
        if name not in self._rows:
            held = self._chunks[name].held if name in self._chunks else {}
            self._rows[name] = Rows(np.vstack([NO_ROWS.table, *(held[key] for key in sorted(held))]))
        return self._rows[name]

    def follow(self, x: float, y: float, work_ahead: bool) -> set[str]:
        """Make what is needed, or else one chunk that soon will be. Names the streams that could not wait."""
        edits = self._clipmap.terrain.edits
        if box := edits.changed_since(self._revision):
            for name, chunks in self._chunks.items():
                chunks.forget(box, shade.LONGEST if name == "shade" else _EDIT_MARGIN)
        self._revision = edits.revision
        changed = set()
        for name, chunks in self._chunks.items():
            if chunks.follow(x, y):
                changed.add(name)
                self._rows.pop(name, None)
        if work_ahead and not changed:
            name = min(self._chunks, key=lambda name: self._chunks[name].lead)
            if self._chunks[name].work_ahead():
                self._rows.pop(name, None)
        return changed

    def sunlight_at(self, x: float, y: float) -> float:
        return shade.sunlight_at(self._chunks["shade"].held, x, y) if "shade" in self._chunks else 1.0

    def _paint(self, a: Ints, b: Ints) -> Iterable[NDArray[Any]]:
        x, y = ((each.min() + each.max() + 1) / 2 * shade.CHUNK for each in (a, b))
        reach = (max(np.ptp(a), np.ptp(b)) + 1) / 2 * shade.CHUNK + shade.LONGEST
        return self._shade_map.paint(
            self.rows("solids").around(x, y, reach), self._clipmap.daylight.sun, a, b
        )
