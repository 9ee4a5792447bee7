"""What to draw in a chunk of ground, as a row of numbers for each tree, boulder or plant."""

from typing import Any

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.render.ground.clipmap import Level
from sim.render.ground.relief import SLOPE_EAST, SLOPE_NORTH, SUNLIGHT, natural_heights
from sim.render.scenery.rows import (
    BUSH,
    CHANCE,
    COLUMNS,
    FERN,
    FLOWERS,
    HEIGHT,
    KIND,
    LIT,
    RADIUS,
    RED,
    SAPLING,
    STONE,
    TILT_EAST,
    TUFT,
    WIDTH,
    X,
    Y,
    Z,
)
from sim.terrain.features.feature import rows_of
from sim.terrain.ground import Terrain
from sim.terrain.scenery.biomes import BOULDER, Biome, rgb
from sim.terrain.scenery.cover import Cover
from sim.terrain.scenery.patterns import chances, clouds
from sim.terrain.scenery.sites import TILE, sites_in
from sim.terrain.scenery.solids import Solids

# By kind: the usual two colours of its leaves, and the one that a few stands have turned.
_LEAVES = np.array(
    [
        [rgb(code) for code in codes]
        for codes in (
            (0, 0, 0),
            (0x33644A, 0x467548, 0x3C6A54),  # spruce
            (0x41704A, 0x5A8148, 0x668448),  # pine
            (0x4C8238, 0x779C3C, 0xC98C36),  # oak
            (0x7BA544, 0xA0B54A, 0xDDB843),  # birch
            (0x7D9C48, 0xB7A845, 0xD69E3C),  # larch
            (0x5E8A56, 0x7A965A, 0x6E9468),  # cactus
            (0x728A42, 0x8C9648, 0x9C9C4C),  # acacia
            (0x4F8A3E, 0x6F9C40, 0x86A044),  # palm
        )
    ]
)
_PETALS = np.array([rgb(code) for code in (0xFFFDF0, 0xFFD94A, 0xB79CF0, 0xF06A50)])
_FAR_CELL = 16  # m, times their scale: the size of the cells on which distant woods stand
_BUSH_PLOT, _TUFT_PLOT = 4.0, 1.0  # m a side of the squares that hold one plant at most
_WORN = 2.1  # m each side of a track's middle


class Planter:
    """Each method takes a level of the ground, for its sunlight, and chunks at side * (a, b)."""

    def __init__(self, terrain: Terrain, lush: bool) -> None:
        self._terrain, self._lush = terrain, lush
        self._worn: Any = None  # a tree of the points of a track

    def keep_off(self, track: Points | None) -> None:
        """Plant no undergrowth on a line whose points lie close together."""
        if track is None or not len(track):
            self._worn = None
        else:
            from scipy.spatial import KDTree

            self._worn = KDTree(rows_of(track))

    def solids(self, level: Level, side: int, a: Ints, b: Ints) -> list[Floats]:
        tiles, solids = self._terrain.land.solids_of_tiles(*_squares(a, b, side // TILE))
        return _by_chunk(self._solid_rows(solids, level), tiles // (side // TILE) ** 2, len(a))

    def distant_woods(self, scale: int, level: Level, side: int, a: Ints, b: Ints) -> list[Floats]:
        """Fewer and larger trees than the real ones, in the same woods: the sites are `scale` times apart."""
        land, count = self._terrain.land, side // (TILE * scale)
        tiles, x, y, room = sites_in(*_squares(a, b, count))
        x, y = x * scale, y * scale
        ground = land.height_and_slope(x, y, natural=True)  # they are too far off to show a road's banks
        taken, solids, cover = land.populated(x, y, 0 * room, *ground, step=2.0 * scale**2)
        taken &= land.on_map(x, y) & (cover.woods > 0.1)
        rows = self._solid_rows(Solids(*(each[taken] for each in solids)), level)
        growth = scale if land.biome.thickness > 0.5 else 1  # only trees that touch merge into larger ones
        rows[:, HEIGHT] *= growth**0.45
        rows[:, WIDTH] *= growth**0.8
        # Large cells cut the tops off ridges, and a tree there must come down with them.
        rows[:, Z] = np.minimum(rows[:, Z], self._coarse_heights(rows[:, X], rows[:, Y], _FAR_CELL * scale))
        return _by_chunk(rows, tiles[taken] // count**2, len(a))

    def _coarse_heights(self, x: Floats, y: Floats, step: float) -> Floats:
        """Of the ground as it is drawn with cells of this size."""
        (i, u), (j, v) = np.divmod(x / step, 1), np.divmod(y / step, 1)
        east, north = np.array([[0], [1], [0], [1]]), np.array([[0], [0], [1], [1]])
        corners = natural_heights(self._terrain, (i + east) * step, (j + north) * step, step)
        corners += self._terrain.edited_by(
            *(((each + by) * step).astype(np.int64) for each, by in ((i, east), (j, north)))
        )
        return np.asarray((corners * abs(1 - east - u) * abs(1 - north - v)).sum(axis=0))

    def shrubs(self, level: Level, side: int, a: Ints, b: Ints) -> list[Floats]:
        biome = self._terrain.land.biome
        most = (0.3 if self._lush else 0.14) * biome.shrubs + 0.1 * biome.stones
        chunks, rows, cover, luck, size = self._plots(level, _BUSH_PLOT, side, a, b, most)
        stony = luck < 0.1 * biome.stones / most
        # Shrubs are thickest along the edges of woods.
        thicket = 0.2 + 0.25 * cover.mottle + 3 * cover.woods * (1 - cover.woods) + 0.5 * cover.woods
        bare = cover.margins[1:].max(axis=0) > -0.5
        taken = np.where(stony, cover.margins[2:].max(axis=0) < 0, ~bare & (1 - luck < thicket))
        taken &= cover.room > 1.5
        if self._terrain.clearing:  # nothing may hide what is built there
            taken &= cover.fertile > 0
        mix = _digit(rows[:, CHANCE], 1)
        wooded = (cover.woods > 0.5) & (not biome.sandy)
        kind = np.select(
            [stony, wooded & (mix < 0.2), mix > np.where(wooded, 0.45, 0.6 if biome.sandy else 1)],
            [STONE, SAPLING, FERN],
            BUSH,
        )
        rows[:, KIND] = kind
        rows[:, HEIGHT] = np.choose(
            kind - BUSH, [0.7 + 1.0 * size**2, 1.2 + 1.1 * size, 0.45 + 0.4 * size, 0.05 + 0.13 * size**2]
        )
        rows[:, WIDTH] = rows[:, HEIGHT] * np.where(stony, 2.2, 1.1)
        leaves = np.add(biome.shrub, np.subtract(biome.dry, biome.shrub) * 0.45 * mix[:, None] ** 2)
        rows[:, RED:WIDTH] = np.where(stony[:, None], _rock_colours(biome, rows[:, CHANCE]), leaves)
        return _by_chunk(rows[taken], chunks[taken], len(a))

    def tufts(self, level: Level, side: int, a: Ints, b: Ints) -> list[Floats]:
        biome = self._terrain.land.biome
        most = (1.0 if self._lush else 0.42) * biome.tufts
        chunks, rows, cover, luck, size = self._plots(level, _TUFT_PLOT, side, a, b, most)
        taken = (cover.margins.max(axis=0) < -0.2) & (luck < 0.65 + 0.3 * cover.mottle - 0.3 * cover.woods)
        taken &= cover.built > 0.3
        beds, species = clouds(rows[:, X], rows[:, Y], 1.7, 0)
        blooms = (_digit(rows[:, CHANCE], 1) < 0.25 * beds - 0.1) & (cover.woods < 0.5) & (not biome.sandy)
        crop = abs(cover.dryness - 0.5) > 0.6
        blooms &= ~crop
        rows[:, KIND] = np.where(blooms, FLOWERS, TUFT)
        rows[:, HEIGHT] = rows[:, WIDTH] = 0.15 + 0.2 * size**2 + 0.1 * blooms + 0.2 * crop
        petals = _PETALS[np.digitize(species, (0.0, 0.8, 1.6))]
        rows[:, RED:WIDTH] = np.where(blooms[:, None], petals, cover.colour(canopy=0.25))
        return _by_chunk(rows[taken], chunks[taken], len(a))

    def _plots(
        self, level: Level, plot: float, side: int, a: Ints, b: Ints, share: float
    ) -> tuple[Ints, Floats, Cover, Floats, Floats]:
        """A place in `share` of the plots: its chunk, its row, its cover, and two more random numbers."""
        land, count = self._terrain.land, round(side / plot)
        i, j = _squares(a, b, count)
        east, north, luck, chance = chances(i, j, round(plot))
        x, y = (i + east) * plot, (j + north) * plot
        (chosen,) = np.nonzero((luck < share) & land.on_map(x, y))
        if self._worn:
            gaps, _ = self._worn.query(np.column_stack([x[chosen], y[chosen]]), distance_upper_bound=4.0)
            chosen = chosen[gaps > _WORN + plot / 4]
        x, y = x[chosen], y[chosen]
        z, slope = land.height_and_slope(x, y)
        rows = _rows(x, y, z, chance[chosen], level)
        return (
            chosen // count**2,
            rows,
            land.cover(x, y, z, slope),
            luck[chosen] / max(share, 1e-9),
            _digit(chance[chosen], 2),
        )

    def _solid_rows(self, solids: Solids, level: Level) -> Floats:
        rows, kind = _rows(solids.x, solids.y, solids.z, solids.chance, level), solids.kind.astype(np.int64)
        rows[:, HEIGHT], rows[:, KIND], rows[:, RADIUS] = solids.height, kind, solids.radius
        stands, autumn = clouds(solids.x, solids.y, 9.7, 0)
        first, second, turned = _LEAVES[kind].swapaxes(0, 1)
        leaves = first + (second - first) * np.clip(_digit(solids.chance, 1) + 0.25 * stands, 0, 1)[:, None]
        leaves += (turned - leaves) * np.clip(autumn + 2 * _digit(solids.chance, 2) - 2, 0, 1)[:, None]
        rock = kind == BOULDER
        rows[:, RED:WIDTH] = np.where(
            rock[:, None], _rock_colours(self._terrain.land.biome, solids.chance), leaves
        )
        rows[:, WIDTH] = np.where(rock, solids.radius, solids.height)
        rows[~rock, TILT_EAST:KIND] = 0.0  # trees grow straight up
        return rows


def _rows(x: Floats, y: Floats, z: Floats, chance: Floats, level: Level) -> Floats:
    rows = np.zeros((len(x), COLUMNS))
    rows[:, X], rows[:, Y], rows[:, Z], rows[:, CHANCE], rows[:, LIT] = x, y, z, chance, 1.0
    held = level.holds(x, y)
    if held.any():
        rows[held, LIT:KIND] = level.sample(x[held], y[held])[:, 0, [SUNLIGHT, SLOPE_EAST, SLOPE_NORTH]]
    return rows


def _digit(chance: Floats, place: int) -> Floats:
    """A further random number from 0 to 1: the first one's digits from a hexadecimal place onwards."""
    return chance * 16**place % 1


def _rock_colours(biome: Biome, chance: Floats) -> Floats:
    return np.asarray(np.multiply(biome.rock, 0.95 + 0.25 * _digit(chance[:, None], 1)))


def _squares(a: Ints, b: Ints, count: int) -> tuple[Ints, Ints]:
    """Each chunk cut into `count` squares a side, chunk by chunk."""
    north, east = np.divmod(np.arange(count**2), count)
    return (a[:, None] * count + east).ravel(), (b[:, None] * count + north).ravel()


def _by_chunk(rows: Floats, chunks: Ints, count: int) -> list[Floats]:
    return np.split(rows, chunks.searchsorted(np.arange(1, count)))
