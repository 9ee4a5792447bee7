"""A terrain's scenery as arrays: the questions that wheels, routes and drawing ask of it."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Bools, Floats, Ints, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.cell import Cell
from sim.terrain.field import HeightField
from sim.terrain.scenery.cover import LandCover
from sim.terrain.scenery.memo import TileMemo
from sim.terrain.scenery.sites import GAP, LARGEST_RADIUS, TILE, sites_in
from sim.terrain.scenery.solids import Solids, populate
from sim.terrain.scenery.surfaces import DRAG, GRIP, SURFACES, WATER
from sim.terrain.watch import GroundWatch

MAX_LISTED_AREA = 25e6  # m² for one call of `obstacles`, which takes about two seconds
_REACH = 1e15  # m from the origin; further out, float64 cannot place a tree
_NAMES = np.array(SURFACES)
_MOST_IN_A_TILE = 7  # sites
_BATCH = 2048  # tiles at a time, which bounds the temporaries
_ONLY_WATER = np.arange(len(SURFACES)) == WATER
_EVEN_GRIP, _EVEN_DRAG = np.where(_ONLY_WATER, GRIP, 1.0), DRAG * _ONLY_WATER
_BEST_GRIP = float(GRIP.max())
_NOTHING = np.zeros(0, np.int64), Solids(*np.zeros((len(Solids._fields), 0)))


class LandMemory:
    """What is kept between questions, until the scenery or the water level changes. At most 14 MB."""

    def __init__(self, cover: LandCover, has_solids: bool) -> None:
        self.cover, self.has_solids = cover, has_solids
        self.surfaces = TileMemo(TILE, (TILE, TILE), np.uint8, capacity=12_000)
        self.solids = TileMemo(TILE, (len(Solids._fields), _MOST_IN_A_TILE), np.float64, capacity=28_000)
        self._watch = GroundWatch()

    def follow_edits(self, ground: HeightField) -> None:
        if box := self._watch.catch_up(ground):
            self.surfaces.forget(box)
            self.solids.forget(box)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copy or a pickle of the terrain works it all out again


class Land:
    """Only `surface_names` and `obstacles` check their arguments. The rest take finite arrays of one shape.

    It refers to its terrain, so the terrain keeps only the memory: a cycle would delay freeing them.
    """

    def __init__(self, ground: HeightField, memory: LandMemory) -> None:
        self.ground, self._memory = ground, memory
        self.cover = memory.cover
        """Called with x, y, height, slope and the grid's step, it gives a `Cover`."""
        self.biome = memory.cover.biome
        self.has_solids = memory.has_solids
        self.plain = not self.has_solids and self.cover.water_level is None
        """Nothing is solid or wet and all surfaces feel the same, so a vehicle need not ask."""
        self.best_grip = _BEST_GRIP if self.has_solids else 1.0
        self.grip: Floats = GRIP if self.has_solids else _EVEN_GRIP
        self.drag: Floats = DRAG if self.has_solids else _EVEN_DRAG
        """By surface. In the plain scenery only water differs from grass."""

    def surface_names(self, x: ArrayLike, y: ArrayLike) -> Any:
        """See `Terrain.surface`."""
        x, y = (np.clip(each, -_REACH, _REACH) for each in finite_arrays(x=x, y=y))
        names = _NAMES[self.surfaces(x, y)]
        return names if names.ndim else str(names)

    def obstacles(self, west: float, south: float, east: float, north: float) -> Floats:
        """See `Terrain.obstacles`."""
        sides = {"west": west, "south": south, "east": east, "north": north}
        west, south, east, north = (finite_number(*side, -_REACH, _REACH) for side in sides.items())
        if west > east or south > north:
            raise InputError("a box is west, south, east, north: west and south must be the smaller")
        if extent := self.ground.extent:
            west, east = np.clip([west, east], 0, extent[0])
            south, north = np.clip([south, north], 0, extent[1])
        if self.has_solids and max(east - west, 16) * max(north - south, 16) > MAX_LISTED_AREA:
            raise InputError(f"the box is larger than {MAX_LISTED_AREA / 1e6:g} km²: ask for it in parts")
        return np.column_stack(self.solids_in(west, south, east, north)[:3])

    def surfaces(self, x: Floats, y: Floats, height: Floats | None = None) -> Ints:
        """Indices in `SURFACES`. Give the ground's `height` if you know it: it tells where water is."""
        self._memory.follow_edits(self.ground)
        i, j = np.floor(x + 0.5).astype(np.int64), np.floor(y + 0.5).astype(np.int64)
        memo = self._memory.surfaces
        rows = memo.rows(np.atleast_1d(i // TILE), np.atleast_1d(j // TILE), self._surface_tiles)
        found = memo.values[rows.reshape(i.shape), j % TILE, i % TILE]
        if (level := self.cover.water_level) is None:
            return np.asarray(found)
        return np.where((self.ground.height(x, y) if height is None else height) <= level, WATER, found)

    def solids_near(self, x: Floats, y: Floats, reach: float) -> tuple[Ints, Solids]:
        """Each pair of a point and a solid thing whose edge is within `reach` metres of it.

        The first array has the points' indices, in order; x and y have one dimension.
        """
        if not self.has_solids or not len(x):
            return _NOTHING
        self._memory.follow_edits(self.ground)
        span = reach + LARGEST_RADIUS
        steps = np.arange(math.ceil(2 * span / TILE) + 1)
        a = ((x - span) // TILE).astype(np.int64)[:, None, None] + steps
        b = ((y - span) // TILE).astype(np.int64)[:, None, None] + steps[:, None]
        memo = self._memory.solids
        rows = memo.rows(a, b, self._solid_tiles).ravel()
        east, north, radius = memo.values[rows.reshape(len(x), -1), :3].transpose(2, 0, 1, 3)
        east, north = east - x[:, None, None], north - y[:, None, None]
        near = np.flatnonzero((east * east + north * north <= (radius + reach) ** 2) & (radius > 0))
        if not len(near):
            return _NOTHING
        tiles, slots = np.divmod(near, _MOST_IN_A_TILE)
        return tiles // len(steps) ** 2, Solids(*memo.values[rows[tiles], :, slots].T)

    def solids_in(self, west: float, south: float, east: float, north: float) -> Solids:
        """All whose middles lie in a box, which includes its west and south edges but not the others."""
        if not self.has_solids:
            return _NOTHING[1]
        columns = np.arange(math.floor(west / TILE), math.ceil(east / TILE))
        rows = np.arange(math.floor(south / TILE), math.ceil(north / TILE))
        a, b = np.tile(columns, len(rows)), rows.repeat(len(columns))
        batches = (slice(first, first + _BATCH) for first in range(0, len(a), _BATCH))
        found = np.hstack([_NOTHING[1], *(self.solids_of_tiles(a[each], b[each])[1] for each in batches)])
        x, y = found[:2]
        return Solids(*found[:, (x >= west) & (x < east) & (y >= south) & (y < north)])

    def solids_of_tiles(self, a: Ints, b: Ints) -> tuple[Ints, Solids]:
        """All in the tiles whose corners are at TILE * (a, b), and which of the tiles each is in."""
        tiles, x, y, room = sites_in(a, b)
        if self.ground.extent:
            inside = self.on_map(x, y, margin=room + GAP)  # a lane is left along a map's edge
            tiles, x, y, room = tiles[inside], x[inside], y[inside], room[inside]
        taken, solids, _ = populate(self.cover, x, y, room, *self.height_and_slope(x, y))
        return tiles[taken], Solids(*(each[taken] for each in solids))

    def on_map(self, x: Floats, y: Floats, margin: Floats | float = 0.0) -> Bools:
        """Whether each point is more than `margin` metres inside a map's edge. Endless ground has none."""
        if (extent := self.ground.extent) is None:
            return np.ones(x.shape, bool)
        return np.minimum(np.minimum(x, extent[0] - x), np.minimum(y, extent[1] - y)) > margin

    def height_and_slope(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The height at each point, and the steepest rise per metre between the corners of its cell."""
        i, j = np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
        sw, se, nw, ne = self.ground.corners(np.array([i, i + 1, i, i + 1]), np.array([j, j, j + 1, j + 1]))
        east, north = np.maximum(abs(se - sw), abs(ne - nw)), np.maximum(abs(nw - sw), abs(ne - se))
        return Cell.from_corners(sw, se, nw, ne).height(x - i - 0.5, y - j - 0.5), np.hypot(east, north)

    def _surface_tiles(self, a: Ints, b: Ints) -> NDArray[Any]:
        steps = np.arange(-1, TILE + 1)
        i, j = a[:, None, None] * TILE + steps, b[:, None, None] * TILE + steps[:, None]
        z = self.ground.corners(*np.broadcast_arrays(i, j))
        slope = np.hypot(z[:, 1:-1, 2:] - z[:, 1:-1, :-2], z[:, 2:, 1:-1] - z[:, :-2, 1:-1]) / 2
        return self.cover(i[..., 1:-1] * 1.0, j[:, 1:-1] * 1.0, z[:, 1:-1, 1:-1], slope).surface()

    def _solid_tiles(self, a: Ints, b: Ints) -> NDArray[Any]:
        tiles, solids = self.solids_of_tiles(a, b)
        values = np.zeros((len(a), len(solids), _MOST_IN_A_TILE))
        values[tiles, :, np.arange(len(tiles)) - tiles.searchsorted(tiles)] = np.transpose(solids)
        return values
