"""The store of painted tiles. Those that are missing are painted on another thread, coarse ones first."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.app.session.job import Job, Progress
from sim.app.ui.map.painter import Painter, Picture
from sim.app.ui.map.viewport import Tile
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle

_KEPT = 700  # pictures, of 65 kB each
_COARSER = 12  # levels in which to look for a stand-in
_RELIEF_FIRST, _TINT_FIRST = (3, 0), (2, 0)  # levels above the wanted one, in the order of painting

Key = tuple[Tile, Vehicle | None]  # a vehicle's tint, or with None the relief


class Patch(NamedTuple):
    """A tile, and the best picture that there is for it: its own, or that of a coarser tile."""

    tile: Tile
    source: Tile
    picture: Picture


class Tiles:
    def __init__(self, terrain: Terrain) -> None:
        self.terrain, self.revision, self.painter = terrain, terrain.revision, Painter(terrain)
        self._pictures: dict[Key, Picture] = {}
        self._missing: list[Key] = []  # replaced whole, since the painting thread reads it
        self._job: Job[bool] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._missing)

    def patches(self, tiles: list[Tile], tinted_for: Vehicle | None, wait: bool = False) -> list[Patch]:
        """What to draw for these tiles now, in order. With `wait`, all are painted first."""
        layers = {tinted_for: _TINT_FIRST, None: _RELIEF_FIRST}
        vehicles = sorted(layers, key=bool)
        wanted = dict.fromkeys(
            (tile.above(levels), vehicle)
            for vehicle in vehicles
            for levels in ((0,) if wait else layers[vehicle])
            for tile in tiles
        )
        self._missing = [key for key in wanted if key not in self._pictures]
        self._make_room(wanted)
        while self._missing:
            if self._job is None or self._job.result():  # it raises what the painter raised
                self._job = Job("The map", self._paint_missing)
            if not wait:
                break
            self._job.wait()
            self._missing = [key for key in self._missing if key not in self._pictures]
        return [patch for vehicle in vehicles for patch in self._best(tiles, vehicle)]

    def give_way(self, seconds: float) -> None:
        """Let the painter have Python to itself for so long, if it has work."""
        if self._job:
            self._job.ended(seconds)

    def rest(self) -> None:
        """Stop painting, after the tile in hand."""
        self._missing = []

    def _best(self, tiles: list[Tile], vehicle: Vehicle | None) -> Iterator[Patch]:
        for tile in tiles:
            for source in map(tile.above, range(_COARSER)):
                if (picture := self._pictures.get((source, vehicle))) is not None:
                    yield Patch(tile, source, picture)
                    break

    def _paint_missing(self, _: Progress) -> bool:
        while key := next((key for key in self._missing if key not in self._pictures), None):
            tile, vehicle = key
            self._pictures[key] = self.painter.tint(tile, vehicle) if vehicle else self.painter.relief(tile)
        return True

    def _make_room(self, wanted: dict[Key, None]) -> None:
        """When the store is full, the oldest go."""
        if len(self._pictures) > _KEPT:
            for key in list(self._pictures)[: _KEPT // 4]:
                if key not in wanted:
                    del self._pictures[key]
