"""A terrain's scenery as arrays: the questions that wheels, routes and drawing ask of it."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import ZERO, Bools, Floats, Ints, Points, checked_box, finite_arrays, which
from sim.errors import InputError
from sim.terrain.cell import Cell
from sim.terrain.features.feature import ROADS
from sim.terrain.features.layer import Walls
from sim.terrain.features.segments import PAVING_OF
from sim.terrain.field import HeightField
from sim.terrain.scenery.biomes import PAVING_COLOURS, Inks
from sim.terrain.scenery.cover import Cover, LandCover, ramp
from sim.terrain.scenery.land_use import with_features
from sim.terrain.scenery.memo import TileMemo
from sim.terrain.scenery.sites import GAP, LARGEST_RADIUS, TILE, sites_in
from sim.terrain.scenery.solids import Solids, populate
from sim.terrain.scenery.surfaces import DRAG, GRIP, PAVED, SURFACES, WATER
from sim.terrain.watch import GroundWatch

MAX_LISTED_AREA = 25e6  # m² for one call of `obstacles`, which takes about two seconds
_REACH = 1e15  # m from the origin; further out, float64 cannot place a tree
_NAMES = np.array(SURFACES)
_MOST_IN_A_TILE = 7  # sites
_BATCH = 2048  # tiles at a time, which bounds the temporaries
_ALWAYS_FELT = np.arange(len(SURFACES)) >= WATER
_EVEN_GRIP, _EVEN_DRAG = np.where(_ALWAYS_FELT, GRIP, 1.0), DRAG * _ALWAYS_FELT
_BEST_GRIP = float(GRIP.max())
_NOTHING = np.zeros(0, np.int64), Solids(*np.zeros((len(Solids._fields), 0)))
_NO_WALLS = np.zeros(0, np.int64), Walls(np.zeros(0, complex), np.zeros(0, complex), np.zeros(0))


class LandMemory:
    """What is kept between questions, until the scenery or the water level changes. At most 14 MB."""

    def __init__(self, cover: LandCover, has_scenery: bool, has_features: bool) -> None:
        self.cover, self.has_scenery, self.has_features = cover, has_scenery, has_features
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
    """The methods behind those of `Terrain` check their arguments. The rest take finite arrays of one shape.

    It refers to its terrain, so the terrain keeps only the memory: a cycle would delay freeing them.
    """

    def __init__(self, ground: HeightField, memory: LandMemory) -> None:
        self.ground, self._memory = ground, memory
        self.biome, self.sea = memory.cover.biome, memory.cover.water_level
        self.has_features = memory.has_features
        self.has_solids = memory.has_scenery or self.has_features
        self.has_water = self.sea is not None or self.has_features
        self.plain = not (self.has_solids or self.has_water)
        """Nothing is solid or wet and all surfaces feel the same, so a vehicle need not ask."""
        self.best_grip = _BEST_GRIP if self.has_solids else 1.0
        self.grip: Floats = GRIP if memory.has_scenery else _EVEN_GRIP
        self.drag: Floats = DRAG if memory.has_scenery else _EVEN_DRAG
        """By surface. In the plain scenery only water, and what features lay, differ from grass."""

    def cover(self, x: Floats, y: Floats, height: Floats, slope: Floats, step: float = 1.0) -> Cover:
        """`slope` is the rise per metre. What is too small for points `step` metres apart is left out."""
        return self._with_features(self._memory.cover(x, y, height, slope, step), x, y, height, step)

    def with_roads(
        self,
        colours: Floats,
        x: Floats,
        y: Floats,
        step: float,
        least: float = 0.0,
        inks: Inks = PAVING_COLOURS,
    ) -> Floats:
        """Colours from above, shape (..., 3), with roads painted on: `least` samples wide, at the least."""
        if not self.has_features:
            return colours
        places = np.broadcast_to(x + 1j * y, colours.shape[:-1]).ravel()
        roads = self.ground.layer.index(ROADS, places, self.ground.natural)
        pairs, colours = roads.pairs(places).nearest(), colours.reshape(-1, 3).copy()
        widest = least * step / np.where(np.isnan(roads.segments.z[pairs.segment]), 5, 2)  # paths stay faint
        gap = pairs.gap - np.maximum(widest - roads.segments.half_width[pairs.segment], 0.0)
        paints = np.array(inks)[PAVING_OF[roads.segments.style[pairs.segment]]]
        colours[pairs.point] += (paints - colours[pairs.point]) * ramp(step / 2, -step / 2, gap)[:, None]
        return colours.reshape(*np.broadcast_shapes(x.shape, y.shape), 3)

    def water_levels(self, x: Floats, y: Floats) -> Floats | float:
        """The ground is under water where it is at or below these. They are -inf where no water is near."""
        sea = -np.inf if self.sea is None else self.sea
        if not self.has_features:
            return sea
        places = np.asarray(x + 1j * y)
        inland = self.ground.layer.water_levels(places.ravel(), self.ground.natural)
        return np.maximum(inland, sea).reshape(places.shape)

    def water_depth(self, x: Floats, y: Floats) -> Floats:
        """In metres over the ground; 0 where it is dry."""
        level = self.water_levels(x, y)
        if self.sea is None and np.isinf(level).all():
            return np.zeros(np.shape(x))
        return np.maximum(level - self.ground.height(x, y), 0.0)

    def roofs(self, x: Floats, y: Floats, margin: float = 0.0) -> Floats:
        """The top of the building or parapet at each point, or within `margin` of it. Elsewhere -inf."""
        places = np.asarray(x + 1j * y)
        if not self.has_features:
            return np.full(places.shape, -np.inf)
        return self.ground.layer.roofs(places.ravel(), self.ground.natural, margin).reshape(places.shape)

    def road_name(self, x: float, y: float) -> str:
        """That of the road at a point, or "" if it has none or there is none."""
        if not self.ground.edits.features:
            return ""
        place = np.array([complex(x, y)])
        roads = self.ground.layer.index(ROADS, place, self.ground.natural)
        pairs = roads.pairs(place).nearest()
        return "".join(
            roads.features[each].name for each in roads.segments.owner[pairs.segment[pairs.gap < 1]]
        )

    def walls_near(self, places: Points, reach: float) -> tuple[Ints, Walls]:
        """As `solids_near`, for the walls of buildings and parapets."""
        if not self.has_features or not len(places):
            return _NO_WALLS
        return self.ground.layer.walls_near(places, reach, self.ground.natural)

    def solid(self, x: ArrayLike, y: ArrayLike) -> Bools:
        """See `Terrain.solid`."""
        x, y = (np.clip(each, -_REACH, _REACH) for each in finite_arrays(x=x, y=y))
        found = np.isfinite(self.roofs(x, y)).ravel()
        for first in range(0, x.size, _BATCH):
            batch = slice(first, first + _BATCH)
            found[batch][self.solids_near(x.ravel()[batch], y.ravel()[batch], 0.0)[0]] = True
        return found.reshape(x.shape)[()]

    def surface_names(self, x: ArrayLike, y: ArrayLike) -> Any:
        """See `Terrain.surface`."""
        x, y = (np.clip(each, -_REACH, _REACH) for each in finite_arrays(x=x, y=y))
        names = _NAMES[self.surfaces(x, y)]
        return names if names.ndim else str(names)

    def obstacles(self, west: float, south: float, east: float, north: float) -> Floats:
        """See `Terrain.obstacles`."""
        west, south, east, north = checked_box(west, south, east, north, _REACH)
        if extent := self.ground.extent:
            west, east = np.clip([west, east], 0, extent[0])
            south, north = np.clip([south, north], 0, extent[1])
        if self.has_solids and max(east - west, 16) * max(north - south, 16) > MAX_LISTED_AREA:
            raise InputError(f"the box is larger than {MAX_LISTED_AREA / 1e6:g} km²: ask for it in parts")
        return np.column_stack(self.solids_in(west, south, east, north)[:3])

    def surfaces(self, x: Floats, y: Floats, height: Floats | None = None) -> Ints:
        """Indices in `SURFACES`. Give the ground's `height` if you know it: it tells where water is."""
        self._memory.follow_edits(self.ground)
        corners = np.floor(np.array([x, y]) + 0.5).astype(np.int64).reshape(2, -1)
        tiles = corners // TILE
        within, memo = corners - tiles * TILE, self._memory.surfaces
        rows = memo.rows(tiles[0], tiles[1], self._surface_tiles)
        found = memo.values[rows, within[1], within[0]].reshape(np.shape(x))
        if not self.has_water:
            return found
        if self.has_features:  # a road's edge is too clean for the memo's whole metres
            paved, pavings = self.ground.layer.pavings(np.ravel(x + 1j * y), self.ground.natural)
            found.put(paved, PAVED[pavings])
        level = self.water_levels(x, y)
        if self.sea is None and np.isinf(level).all():
            return found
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
        east, north, radius = memo.values[rows, :3].swapaxes(0, 1).reshape(3, len(x), -1)
        east, north = east - x[:, None], north - y[:, None]
        near = which(((east * east + north * north <= (radius + reach) ** 2) & (radius > ZERO)).ravel())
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
        taken, solids, _ = self.populated(x, y, room, *self.height_and_slope(x, y))
        return tiles[taken], Solids(*(each[taken] for each in solids))

    def populated(
        self, x: Floats, y: Floats, room: Floats, z: Floats, slope: Floats, step: float = 1.0
    ) -> tuple[Bools, Solids, Cover]:
        """As `populate`, with the cover. Features too small for `step` are left out."""
        cover = self._memory.cover(x, y, z, slope)
        cover = self._with_features(cover, x, y, z, step)
        return *populate(self._memory.cover, cover, x, y, room, z, slope), cover

    def on_map(self, x: Floats, y: Floats, margin: Floats | float = 0.0) -> Bools:
        """Whether each point is more than `margin` metres inside a map's edge. Endless ground has none."""
        if (extent := self.ground.extent) is None:
            return np.ones(x.shape, bool)
        return np.minimum(np.minimum(x, extent[0] - x), np.minimum(y, extent[1] - y)) > margin

    def height_and_slope(self, x: Floats, y: Floats, natural: bool = False) -> tuple[Floats, Floats]:
        """The height at each point, and the steepest rise per metre between the corners of its cell.

        Those of the `natural` ground leave out the features.
        """
        i, j = np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
        sw, se, nw, ne = self.ground.corners(
            np.array([i, i + 1, i, i + 1]), np.array([j, j, j + 1, j + 1]), natural
        )
        east, north = np.maximum(abs(se - sw), abs(ne - nw)), np.maximum(abs(nw - sw), abs(ne - se))
        return Cell.from_corners(sw, se, nw, ne).height(x - i - 0.5, y - j - 0.5), np.hypot(east, north)

    def _with_features(self, cover: Cover, x: Floats, y: Floats, height: Floats, step: float) -> Cover:
        if not self.has_features:
            return cover
        places, height = (np.broadcast_to(each, cover.woods.shape) for each in (x + 1j * y, height))
        sea = -np.inf if self.sea is None else self.sea
        return with_features(cover, self.ground.layer, self.ground.natural, places, height, sea, step)

    def _surface_tiles(self, a: Ints, b: Ints) -> NDArray[Any]:
        steps = np.arange(-1, TILE + 1)
        i, j = a[:, None, None] * TILE + steps, b[:, None, None] * TILE + steps[:, None]
        z = self.ground.corners(i, j)
        slope = np.hypot(z[:, 1:-1, 2:] - z[:, 1:-1, :-2], z[:, 2:, 1:-1] - z[:, :-2, 1:-1]) / 2
        return self.cover(i[..., 1:-1] * 1.0, j[:, 1:-1] * 1.0, z[:, 1:-1, 1:-1], slope).surface()

    def _solid_tiles(self, a: Ints, b: Ints) -> NDArray[Any]:
        tiles, solids = self.solids_of_tiles(a, b)
        values = np.zeros((len(a), len(solids), _MOST_IN_A_TILE))
        values[tiles, :, np.arange(len(tiles)) - tiles.searchsorted(tiles)] = np.transpose(solids)
        return values
