"""The store of painted tiles. Those that are missing are painted on another thread, coarse ones first."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from sim.app.ui.map.painter import Painter, Picture
from sim.app.ui.map.viewport import Tile
from sim.jobs import Job, Jobs
from sim.progress import Progress
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle

_KEPT = 700  # pictures, of 65 kB each
_COARSER = 8  # levels in which to look for a stand-in


class _Key(NamedTuple):
    tile: Tile
    vehicle: Vehicle | None  # whose tint it is; None for the relief
    rough: bool = False


class Patch(NamedTuple):
    """A tile, and the best picture that there is for it: its own, or that of a coarser tile."""

    tile: Tile
    source: Tile
    picture: Picture


class Tiles:
    def __init__(self, terrain: Terrain, jobs: Jobs) -> None:
        self._jobs = jobs
        self.terrain, self.revision, self.painter = terrain, terrain.revision, Painter(terrain)
        self._pictures: dict[_Key, Picture] = {}
        self._missing: list[_Key] = []  # replaced whole, since the painting thread reads it
        self._job: Job[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._missing)

    def patches(self, tiles: list[Tile], tinted_for: Vehicle | None, wait: bool = False) -> list[Patch]:
        """What to draw for these tiles now, in order. With `wait`, all are painted first."""
        vehicles = [None, tinted_for] if tinted_for else [None]
        wanted = dict.fromkeys(key for vehicle in vehicles for key in _in_order(tiles, vehicle, wait))
        self._missing = [key for key in wanted if key not in self._pictures]
        self._make_room(wanted)
        while self._missing:
            if self._job is None or self._job.done:
                if self._job:
                    self._job.result()  # to raise what the painter raised
                self._job = self._jobs.start("The map", self._paint_missing)
            if not wait:
                break
            self._job.result()
            self._missing = [key for key in self._missing if key not in self._pictures]
        return [patch for vehicle in vehicles for patch in self._best(tiles, vehicle)]

    def rest(self) -> None:
        """Stop painting, after the tile in hand."""
        self._missing = []

    def _best(self, tiles: list[Tile], vehicle: Vehicle | None) -> Iterator[Patch]:
        for tile in tiles:
            for source, rough in product(map(tile.above, range(_COARSER)), (False, True)):
                if (picture := self._pictures.get(_Key(source, vehicle, rough))) is not None:
                    yield Patch(tile, source, picture)
                    break

    def _paint_missing(self, progress: Progress) -> None:
        while key := next((key for key in self._missing if key not in self._pictures), None):
            progress(0.0, "Painting")
            tile, vehicle, rough = key
            self._pictures[key] = (
                self.painter.tint(tile, vehicle, rough) if vehicle else self.painter.relief(tile)
            )

    def _make_room(self, wanted: dict[_Key, None]) -> None:
        """When the store is full, the oldest go."""
        if len(self._pictures) > _KEPT:
            for key in list(self._pictures)[: _KEPT // 4]:
                if key not in wanted:
                    del self._pictures[key]


def _in_order(tiles: list[Tile], vehicle: Vehicle | None, final_only: bool) -> list[_Key]:
    """First comes a quick picture of the whole view."""
    quick = (_Key(tile, vehicle, rough=True) if vehicle else _Key(tile.above(3), None) for tile in tiles)
    return [*(() if final_only else quick), *(_Key(tile, vehicle) for tile in tiles)]
