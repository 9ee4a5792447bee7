"""Where a tile lies, and the store of their pictures, which a job paints while the frames go on."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.jobs import Job, Jobs
from sim.progress import Progress
from sim.terrain.edits import EVERYWHERE, Box
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.watch import GroundWatch

STEPS = 128  # between the samples along a tile's side; neighbours share the samples on their edges
_KEPT = 700  # pictures, of 65 kB each
_EDIT_REACH = 32  # samples, and at least metres, over which an edit casts a shadow or hinders a vehicle
_JOB_LENGTH = 0.1  # s, after which a job takes no further tile, since others may be wanted by then


class Tile(NamedTuple):
    """A square of ground with samples 2 ** level metres apart."""

    level: int
    column: int
    row: int

    @property
    def step(self) -> float:
        return math.ldexp(1.0, self.level)

    @property
    def side(self) -> float:
        return STEPS * self.step

    @property
    def corner(self) -> tuple[float, float]:
        """The south-west one."""
        return self.column * self.side, self.row * self.side

    def above(self, levels: int) -> "Tile":
        """The coarser tile that covers this one."""
        return Tile(self.level + levels, self.column >> levels, self.row >> levels)

    def children(self) -> list["Tile"]:
        return [Tile(self.level - 1, 2 * self.column + i, 2 * self.row + j) for i in (0, 1) for j in (0, 1)]

    def shows(self, edit: Box) -> bool:
        (x, y), (west, south, east, north), reach = self.corner, edit, _EDIT_REACH * max(self.step, 1.0)
        return west - reach - self.side < x < east + reach and south - reach - self.side < y < north + reach


def tiles_over(level: int, low: Iterable[float], high: Iterable[float]) -> list[Tile]:
    """Those that cover the box between a south-west and a north-east corner, from its middle outwards."""
    side = Tile(level, 0, 0).side
    spans = [(first / side, last / side) for first, last in zip(low, high, strict=True)]
    columns, rows = (range(math.floor(first), math.ceil(last)) for first, last in spans)
    middle = [(first + last - 1) / 2 for first, last in spans]
    found = (Tile(level, column, row) for column in columns for row in rows)
    return sorted(found, key=lambda tile: math.dist(tile[1:], middle))


Picture = NDArray[np.uint8]
"""RGBA, with a texel for each of a tile's samples and row 0 to the south."""
Style = Callable[[Terrain, Tile], Picture]
"""Paints a tile. Equal styles share their pictures."""
_Key = tuple[Style, Tile]


class Quad(NamedTuple):
    """A tile, and the best picture that there is for it: its own, or that of a coarser tile."""

    tile: Tile
    source: Tile
    picture: Picture


class TileStore:
    """Without `jobs`, a tile is painted as soon as it is asked for. It keeps no ground alive."""

    def __init__(self, jobs: Jobs | None = None) -> None:
        self._jobs, self.in_background, self._watch = jobs, jobs is not None, GroundWatch()
        self._job: Job[Any] | None = None
        self._pictures: dict[_Key, Picture] = {}  # the oldest first
        self._outdated: set[_Key] = set()  # they are shown until they have been painted again

    @property
    def busy(self) -> bool:
        return self._job is not None

    def follow(self, terrain: Terrain) -> None:
        """Call at the start of each frame."""
        if self._job and self._job.done:
            job, self._job = self._job, None
            job.result()  # to raise what a style raised
        edit = self._watch.stale(terrain)
        if edit == EVERYWHERE:
            if self._job:
                self._job.cancel()
            self._job, self._pictures, self._outdated = None, {}, set()
        # An edit waits for the job, since that paints from a copy of the ground as it was.
        if edit and not self._job:
            self._watch.catch_up(terrain)
            self._outdated.update(key for key in self._pictures if key[1].shows(edit))

    def request(self, terrain: Terrain, style: Style, tiles: Sequence[Tile]) -> None:
        """Have those painted that are missing or outdated, in order. Earlier requests in a frame go first."""
        wanted = dict.fromkeys((style, tile) for tile in tiles)
        missing = [key for key in wanted if key not in self._pictures or key in self._outdated]
        if self._job or not missing:
            return
        if len(self._pictures) > _KEPT:
            for key in set(list(self._pictures)[: _KEPT // 4]).difference(wanted):
                del self._pictures[key]
        paint = partial(_paint, missing, self._pictures, self._outdated)
        if self._jobs:
            self._job = self._jobs.start("The map", partial(paint, working_copy(terrain), _JOB_LENGTH))
        else:
            paint(terrain, math.inf, lambda *_: None)

    def picture(self, style: Style, tile: Tile) -> Picture | None:
        return self._pictures.get((style, tile))

    def quads(self, styles: Sequence[Style], tiles: Sequence[Tile], coarser: int) -> Iterator[Quad]:
        """What to draw for these tiles now, in the first of the styles that is painted.

        A tile up to `coarser` levels above stands in for one that is missing, or else those below it do.
        """
        for tile in tiles:
            sources = map(tile.above, range(coarser + 1))
            if best := self._first(styles, tile, sources):
                yield best
            else:
                yield from filter(None, (self._first(styles, each, [each]) for each in tile.children()))

    def _first(self, styles: Sequence[Style], tile: Tile, sources: Iterable[Tile]) -> Quad | None:
        for source in sources:
            for style in styles:
                if (picture := self.picture(style, source)) is not None:
                    return Quad(tile, source, picture)
        return None


def _paint(
    keys: list[_Key],
    pictures: dict[_Key, Picture],
    outdated: set[_Key],
    terrain: Terrain,
    seconds: float,
    progress: Progress,
) -> None:
    deadline = time.perf_counter() + seconds
    for style, tile in keys:
        progress(0.0, "Painting")
        pictures[style, tile] = style(terrain, tile)
        outdated.discard((style, tile))
        if time.perf_counter() > deadline:
            break
