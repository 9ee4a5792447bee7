"""The four-triangle cells as a Wavefront OBJ mesh."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.terrain.formats.grid import bands

MAX_SIDE = 2049  # corners: 17 million triangles, in about 700 MB


def write(file: BinaryIO, corners: Floats, spacing: tuple[float, float]) -> None:
    """All the corners, then all the cells' centres, then four upward faces a cell."""
    file.write(b"# Hilldrive terrain, in metres: x is east, y is up and -z is north\no terrain\n")
    corners = corners.astype(np.float64)
    centres = (corners[:-1, :-1] + corners[:-1, 1:] + corners[1:, :-1] + corners[1:, 1:]) / 4
    for heights, inset in (corners, 0.0), (centres, 0.5):
        east = (np.arange(heights.shape[1]) + inset) * spacing[0]
        north = (np.arange(heights.shape[0])[:, None] + inset) * spacing[1]
        for band in bands(heights.shape):
            _write_rows(file, b"v %.9g %.4f %.9g\n", east, heights[band], 0.0 - north[band])

    width = corners.shape[1]
    for band in bands(centres.shape):
        j, i = np.ogrid[band, : width - 1]
        sw = 1 + j * width + i  # OBJ counts from 1
        se, ne, nw = sw + 1, sw + width + 1, sw + width
        c = 1 + corners.size + j * (width - 1) + i
        _write_rows(file, b"f %d %d %d\n" * 4, c, sw, se, c, se, ne, c, ne, nw, c, nw, sw)


def _write_rows(file: BinaryIO, template: bytes, *fields: NDArray[Any]) -> None:
    for row in np.stack(np.broadcast_arrays(*fields), axis=-1):
        file.write(template * len(row) % tuple(row.ravel().tolist()))
