"""SRTM .hgt tiles, bare or zipped: one degree square, big-endian, and located only by their names."""

import re
from pathlib import Path

import numpy as np

from sim.errors import InputError
from sim.terrain.formats.coordinates.earth import degrees_to_metres
from sim.terrain.formats.grid import Grid, decoding, south_first
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.georeference import LONLAT, Affine

_SHAPES = {
    2 * rows * columns: (rows, columns) for rows, columns in [(1201, 1201), (3601, 1801), (3601, 3601)]
}
_TOO_LONG = max(_SHAPES) + 1  # bytes; no more than this is ever unpacked
_CORNER = re.compile(r"([NS])([0-8]\d|90)_?([EW])([01]\d\d)", re.IGNORECASE)
_VOID = -32_768


def read(path: Path, options: Options) -> Grid:
    name, data = _unpacked(path)
    if len(data) not in _SHAPES:
        fault = "too long" if len(data) == _TOO_LONG else f"truncated, at {len(data):,} bytes"
        raise InputError(f"it is {fault}: an SRTM tile has 1201 x 1201 or 3601 x 3601 samples of 2 bytes")
    rows, columns = _SHAPES[len(data)]
    options.report_reading(0.5)
    samples = south_first(np.frombuffer(data, ">i2").reshape(rows, columns), options.first_row or "north")
    mark_voids(samples, _VOID)

    corner = _CORNER.search(name) or _CORNER.search(path.name)
    if not corner:
        if options.spacing is not None:
            return Grid(samples)
        raise InputError(
            "an SRTM tile's scale comes from its name, such as N44W072.hgt: rename it or give --spacing"
        )
    south = int(corner[2]) * (1 if corner[1].upper() == "N" else -1)
    west = int(corner[4]) * (1 if corner[3].upper() == "E" else -1)
    place = Affine(1 / (columns - 1), 0, west, 0, 1 / (rows - 1), south)
    return Grid(samples, degrees_to_metres(*place.steps, south + 0.5), place=place, crs=LONLAT)


def _unpacked(path: Path) -> tuple[str, bytes]:
    """The tile's own name, and its bytes."""
    import gzip
    import zipfile

    if path.suffix.lower() == ".zip":
        with decoding("a zip file"), zipfile.ZipFile(path) as archive:
            tiles = [name for name in archive.namelist() if re.search(r"(?i)(^|/)[^./][^/]*\.hgt$", name)]
            if len(tiles) != 1:
                raise InputError(
                    f"it holds {len(tiles)} .hgt tiles, not one: unpack it and open the map inside"
                )
            with archive.open(tiles[0]) as member:
                return tiles[0], member.read(_TOO_LONG)
    if path.suffix.lower() == ".gz":
        if not path.stem.lower().endswith(".hgt"):
            raise InputError("only .hgt.gz opens as it is: unpack it and open the map inside")
        with decoding("a gzip file"), gzip.open(path) as packed:
            return path.name, packed.read(_TOO_LONG)
    with path.open("rb") as file:
        return path.name, file.read(_TOO_LONG)
