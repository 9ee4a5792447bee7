"""Tiles of a web map, which are placed by the zoom, column and row in their paths."""

import math
import re
from pathlib import Path

from sim.terrain.formats.grid import Grid
from sim.terrain.georeference import EQUATOR_RADIUS, WEB_MERCATOR, Affine

_ADDRESS = re.compile(
    r"(?<!\d)(\d\d?)([/_-])(\d{1,7})\2(\d{1,7})(@2x)?\.(png|pngraw|webp|txt)$", re.IGNORECASE
)
_HALF_WORLD = math.pi * EQUATOR_RADIUS  # m of Web Mercator


def tile_place(path: Path, rows: int, columns: int) -> Affine | None:
    """From a sample's column and row, counted from the south, to Web Mercator; None without an address."""
    if not (address := _ADDRESS.search(path.resolve().as_posix())):
        return None
    zoom, column, row = (int(address[group]) for group in (1, 3, 4))
    if zoom > 22 or max(column, row) >= 2**zoom:
        return None
    side = 2 * _HALF_WORLD / 2**zoom
    corner = Affine(
        side / columns, 0, column * side - _HALF_WORLD, 0, side / rows, _HALF_WORLD - (row + 1) * side
    )
    return corner.regridded(0.5, 0.5, 1, 1)


def place_by_name(grid: Grid, path: Path) -> None:
    rows, columns = grid.samples.shape
    if place := tile_place(path, rows, columns):
        grid.place, grid.crs = place, WEB_MERCATOR
        grid.notes.append(
            "Guessed the place and spacing from the name, as a web tile's zoom, column and row "
            "(--spacing overrides)."
        )
