"""TIFF and GeoTIFF, through rasterio."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.coordinates.projections import beside, set_scale
from sim.terrain.formats.grid import Grid, bands, blank_samples, check_size, decoding
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.formats.readers import colours
from sim.terrain.georeference import Affine as Placement
from sim.terrain.georeference import import_rasterio

Affine = tuple[float, ...]
"""a, b, c, d, e, f, where x = a * column + b * row + c and y = d * column + e * row + f."""

_NOT_PLACED = (1, 0, 0, 0, 1, 0)
_GDAL_SETTINGS = {
    "GDAL_CACHEMAX": 32 << 20,  # bytes; the default would hold a second copy of the map
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",  # GDAL opens neighbouring files with any driver
    "GTIFF_REPORT_COMPD_CS": True,  # keep the unit of height
}


def read(path: Path, options: Options) -> Grid:
    rasterio = import_rasterio("reading TIFF")
    with rasterio.Env(**_GDAL_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        # An absolute path cannot pass for a URL, and the named driver follows no links in the file.
        with decoding("a TIFF file"):
            dataset = rasterio.open(path.resolve(), driver="GTiff")
        with dataset:
            check_size(dataset.height, dataset.width)
            with decoding("a TIFF file"):
                affine, crs, height_unit = tuple(dataset.transform)[:6], dataset.crs, dataset.units[0]
            placed = _world_file(path) if affine == _NOT_PLACED and not crs else affine
            grid = _read_grid(dataset, placed, options)
        if placed:
            set_scale(grid, _placement(placed, grid), path, options, crs, height_unit)
    return grid


def _world_file(path: Path) -> Affine | None:
    if not (world := beside(path, ".tfw", ".tifw")):
        return None
    try:
        a, d, b, e, c, f = map(float, world.read_text(encoding="utf-8-sig").replace(",", ".").split())
    except ValueError:
        raise InputError(f"{world.name} should hold six numbers: mend or remove it") from None
    return a, b, c, d, e, f


def _read_grid(dataset: Any, affine: Affine | None, options: Options) -> Grid:
    kind = dataset.dtypes[0]
    if "complex" in kind:
        raise InputError("it holds complex numbers, not heights")
    a, b, _, d, e, _ = affine or (1, 0, 0, 0, -1, 0)
    turned = abs(b) > abs(a)  # the file's rows run north and south
    eastward, northward = (b > 0, d > 0) if turned else (a > 0, e > 0)
    if options.first_row:
        northward = options.first_row == "south"
    rows, columns = dataset.shape[::-1] if turned else dataset.shape
    samples = blank_samples(rows, columns, kind)
    target = samples[:: 1 if northward else -1, :: 1 if eastward else -1]
    target = target.T if turned else target

    if dataset.count >= 3 and kind == "uint8":
        with decoding("a TIFF file"):
            pixels = np.moveaxis(dataset.read((1, 2, 3)), 0, -1)
            hidden = dataset.dataset_mask() == 0
        grid = colours.decode(pixels, samples, target, options)
        target[hidden] = np.nan
        return grid

    _read_first_band(dataset, target, options)
    if dataset.nodata is not None and options.nodata is None:
        mark_voids(samples, dataset.nodata)
    scale, offset = dataset.scales[0], dataset.offsets[0]
    if (scale, offset) != (1, 0):
        if options.nodata is not None:
            mark_voids(samples, options.nodata)
        samples *= scale
        samples += offset
    is_picture = affine is None and kind in ("uint8", "uint16") and scale == 1
    grid = Grid(samples, unit=None if is_picture else 1.0, eight_bit=is_picture and kind == "uint8")
    if dataset.count > 1:
        grid.notes.append(f"Warning: the file has {dataset.count} bands, and the first is taken as height.")
    return grid


def _read_first_band(dataset: Any, target: Floats, options: Options) -> None:
    has_mask = any(flag.name == "per_dataset" for flag in dataset.mask_flag_enums[0])
    for band in bands(target.shape, multiple=min(dataset.block_shapes[0][0], 1024)):
        window = (band.start, band.stop), (0, dataset.width)
        with decoding("a TIFF file"):
            target[band] = dataset.read(1, window=window)
            if has_mask:
                target[band][dataset.read_masks(1, window=window) == 0] = np.nan
        options.report_reading(band.stop / len(target))


def _placement(affine: Affine, grid: Grid) -> Placement:
    a, b, c, d, e, f = affine
    if not all(map(math.isfinite, affine)) or a * e == b * d:
        raise InputError("its georeferencing is damaged: the samples have no spacing")
    rows, columns = grid.samples.shape
    if abs(b) > abs(a):
        a, b, d, e = b, a, e, d
    if (turn := math.degrees(math.atan2(abs(d), abs(a)))) > 0.05:
        grid.notes.append(
            f"Warning: the grid is turned {turn:.1f} degrees from north, and is driven as it lies."
        )
    i, j = (0.5, 1) if a > 0 else (columns - 0.5, -1), (0.5, 1) if e > 0 else (rows - 0.5, -1)
    return Placement(a, b, c, d, e, f).regridded(i[0], j[0], i[1], j[1])
