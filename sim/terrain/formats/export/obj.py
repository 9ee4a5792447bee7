"""The four-triangle cells as a Wavefront OBJ mesh."""

import json
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, bands
from sim.terrain.formats.export.patch import Patch
from sim.terrain.georeference import Georeference


def write(file: BinaryIO, patch: Patch, georeference: Georeference, credit: str) -> str:
    """The corners and then the cells' centres, each with a UV and a normal. Then four faces a cell."""
    offset = {
        "offset_m": [patch.west, 0, -patch.south],
        "map_origin": list(georeference.affine.apply(patch.west, patch.south)),
        "crs": georeference.crs,
    }
    file.write(b"# Hilldrive terrain, in metres: x is east, y is up and -z is north\n")
    file.write(b"# hilldrive %s\n" % json.dumps(offset).encode())
    file.write(f"# {credit}\n".encode() * bool(credit) + b"o terrain\ns 1\n")
    corners = patch.heights.astype(np.float64)
    north_slopes, east_slopes = np.gradient(corners, *patch.spacing[::-1])
    at_corners = [np.asarray(each) for each in (corners, east_slopes, north_slopes)]
    at_centres = [_cell_means(each) for each in at_corners]
    for (heights, east_slope, north_slope), inset in (at_corners, 0.0), (at_centres, 0.5):
        east = (np.arange(heights.shape[1]) + inset) * patch.spacing[0]
        north = (np.arange(heights.shape[0])[:, None] + inset) * patch.spacing[1]
        for band in bands(heights.shape):
            up = 1 / np.sqrt(1 + east_slope[band] ** 2 + north_slope[band] ** 2)
            _write_rows(file, b"v %.9g %.4f %.9g\n", east, heights[band], 0.0 - north[band])
            _write_rows(file, b"vt %.6f %.6f\n", east / patch.size[0], north[band] / patch.size[1])
            _write_rows(file, b"vn %.4f %.4f %.4f\n", -east_slope[band] * up, up, north_slope[band] * up)

    rows, width = corners.shape
    for band in bands((rows - 1, width)):
        j, i = np.ogrid[band, : width - 1]
        sw = 1 + j * width + i  # OBJ counts from 1
        se, ne, nw = sw + 1, sw + width + 1, sw + width
        c = 1 + corners.size + j * (width - 1) + i
        points = (c, sw, se, c, se, ne, c, ne, nw, c, nw, sw)
        _write_rows(file, b"f %d/%d/%d %d/%d/%d %d/%d/%d\n" * 4, *(each for each in points for _ in range(3)))
    return (
        "It is in metres from its south-west corner, with Y up, as Blender imports by default. "
        "The second line of the file gives that corner's offset as JSON."
    )


def _cell_means(corners: Floats) -> Floats:
    return (corners[:-1, :-1] + corners[:-1, 1:] + corners[1:, :-1] + corners[1:, 1:]) / 4


def _write_rows(file: BinaryIO, template: bytes, *fields: NDArray[Any]) -> None:
    for row in np.stack(np.broadcast_arrays(*fields), axis=-1):
        file.write(template * len(row) % tuple(row.ravel().tolist()))
