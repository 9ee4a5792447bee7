"""SRTM .hgt tiles: one degree square, big-endian, and located only by their names. They need no rasterio."""

import re
from pathlib import Path

import numpy as np

from sim.errors import InputError
from sim.terrain.formats.grid import Grid, Header, south_first
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.georeference import LONLAT, Affine

_SHAPES = {
    2 * rows * columns: (rows, columns)
    for rows, columns in [(1201, 1201), (3601, 1801), (3601, 3601), (7201, 7201)]
}
_CORNER = re.compile(r"([NS])([0-8]\d|90)_?([EW])([01]\d\d)", re.IGNORECASE)
_VOID = -32_768


def header(path: Path, options: Options) -> Header:
    size = path.stat().st_size
    if size not in _SHAPES:
        fault = "too long" if size > max(_SHAPES) else f"truncated, at {size:,} bytes"
        raise InputError(f"it is {fault}: an SRTM tile has 1201, 3601 or 7201 rows of samples of 2 bytes")
    rows, columns = _SHAPES[size]
    # A tile from an archive lies in a folder that has the archive's name.
    if corner := _CORNER.search(path.name) or (path.parent.suffix and _CORNER.search(path.parent.name)):
        south = int(corner[2]) * (1 if corner[1].upper() == "N" else -1)
        west = int(corner[4]) * (1 if corner[3].upper() == "E" else -1)
        return Header(rows, columns, Affine(1 / (columns - 1), 0, west, 0, 1 / (rows - 1), south))
    if options.spacing is None:
        raise InputError(
            "an SRTM tile's scale comes from its name, such as N44W072.hgt: rename it or give --spacing"
        )
    return Header(rows, columns)


def read(path: Path, options: Options) -> Grid:
    rows, columns, place = header(path, options)
    values = np.fromfile(path, ">i2").reshape(rows, columns)
    options.report_reading(0.5)
    samples = south_first(values, options.first_row or "north")
    mark_voids(samples, _VOID)
    return Grid(samples, place=place, crs=LONLAT if place else None)
