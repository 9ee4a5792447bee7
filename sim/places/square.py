"""A square of ground in Web Mercator, and the tiles of a web map that cover it."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.terrain.georeference import (
    EQUATOR_RADIUS,
    LONLAT,
    WEB_MERCATOR,
    Affine,
    Georeference,
    degrees_to_metres,
    transform,
)

DEFAULT_SIZE = 6000.0  # m a side
SIZES = 200.0, 20_000.0
WORLD = math.tau * EQUATOR_RADIUS  # units of Web Mercator, each way


class Tile(NamedTuple):
    zoom: int
    column: int  # from the date line eastwards. Beyond it they count on, or back
    row: int  # from the north

    def url(self, template: str) -> str:
        numbers = {"{z}": self.zoom, "{x}": self.column % 2**self.zoom, "{y}": self.row}
        for name, number in numbers.items():
            template = template.replace(name, str(number))
        return template

    @property
    def parent(self) -> "Tile":
        return Tile(self.zoom - 1, self.column // 2, self.row // 2)


class Square(NamedTuple):
    lon: float  # of its middle
    lat: float
    size: float  # m

    @property
    def georeference(self) -> Georeference:
        """Its scale is true in the middle. At 45°, it is out by 0.05% at 3 km north or south of there."""
        east, north = transform(LONLAT, WEB_MERCATOR, np.array(self.lon), np.array(self.lat))
        wide, high = degrees_to_metres(360.0, 360.0 * math.cos(math.radians(self.lat)), self.lat)
        middle = Affine(WORLD / wide, 0.0, float(east), 0.0, WORLD / high, float(north))
        return Georeference(middle.regridded(-self.size / 2, -self.size / 2, 1, 1), WEB_MERCATOR)

    def tile_size(self, zoom: int) -> float:
        """In metres on the ground."""
        return WORLD / 2**zoom / self.georeference.affine.a

    def in_tiles(self, zoom: int, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Ground metres as columns and rows of tiles, with their fractions."""
        east, north = self.georeference.affine.apply(x, y)
        return (east / WORLD + 0.5) * 2**zoom, (0.5 - north / WORLD) * 2**zoom

    def tiles(self, zoom: int, margin: float = 0.0) -> list[Tile]:
        edges = np.array([-margin, self.size + margin])
        (west, east), (south, north) = np.floor(self.in_tiles(zoom, edges, edges)).astype(int).tolist()
        rows = range(max(north, 0), min(south + 1, 2**zoom))
        return [Tile(zoom, column, row) for row, column in product(rows, range(west, east + 1))]
