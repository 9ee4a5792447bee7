"""Endless, seeded ground."""

import operator

import numpy as np

from sim.arrays import Floats, Ints, Place
from sim.errors import InputError
from sim.terrain.features.countryside.maker import HIGHEST_FILL, Countryside
from sim.terrain.ground import Terrain
from sim.terrain.landscapes import LANDSCAPES, Layers
from sim.terrain.start import find_plain_start, find_scenic_start
from sim.terrain.tiles import TileCache

DEFAULT_SEED = 2


class PerlinTerrain(Terrain):
    """A landscape ("hills", "dunes", "mountains", "lakeland" or "countryside") that any seed makes anew.

    "lakeland" comes with "forest" scenery and water at 0 m, and "countryside" with "forest" scenery, roads,
    houses and streams. The others are "plain" and dry.
    """

    def __init__(
        self, seed: int = DEFAULT_SEED, landscape: str = "hills", *, scenery: str | None = None
    ) -> None:
        super().__init__()
        try:
            self.seed = operator.index(seed)
        except TypeError:
            raise InputError(f"the seed must be an integer, not {seed!r}") from None
        if not isinstance(landscape, str) or landscape not in LANDSCAPES:
            raise InputError(f"unknown landscape {landscape!r}: choose from {', '.join(LANDSCAPES)}")
        self.landscape = self.name = self.kind = landscape
        if landscape == "lakeland":
            self.scenery, self.water_level = "forest", 0.0
        if landscape == "countryside":
            self.scenery, self.maker = "forest", Countryside(self.seed)
        if scenery is not None:
            self.scenery = scenery
        self._tiles = TileCache()

    @property
    def slope_bound(self) -> float:
        return 8.0  # about twice the steepest that has been found in any landscape

    @property
    def highest_fill(self) -> float:
        return max(super().highest_fill, HIGHEST_FILL if self.maker else 0.0)

    def survey(self, x: Floats, y: Floats, step: float = 1.0) -> Floats:
        x, y = np.broadcast_arrays(x, y)
        return LANDSCAPES[self.landscape](Layers(self.seed, x, y, step))

    def start(self) -> Place:
        if isinstance(self.maker, Countryside):
            start = self.maker.start()
            if self.water_level is None or self.height(*start[:2]) > self.water_level:
                return start
        return find_plain_start(self, (0.0, 0.0), 1200.0) if self.is_bare else find_scenic_start(self)

    def _natural_corners(self, i: Ints, j: Ints) -> Floats:
        return self._tiles.corners(i, j, self.survey)
