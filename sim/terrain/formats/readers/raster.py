"""GeoTIFF and the other rasters that GDAL reads, through rasterio."""

from pathlib import Path
from typing import Any

import numpy as np

from sim.arrays import Floats, bands
from sim.errors import InputError
from sim.terrain.formats.coordinates.layout import Layout
from sim.terrain.formats.coordinates.prj import read_prj
from sim.terrain.formats.coordinates.web_tiles import place_by_name, tile_place
from sim.terrain.formats.grid import Grid, Header, blank_samples, check_size, decoding
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.formats.readers import colours
from sim.terrain.formats.readers.drivers import open_raster
from sim.terrain.formats.sidecars import world_file
from sim.terrain.georeference import Affine, crs_text, import_rasterio

_KIND = "a raster that GDAL reads"
_PICTURE_DRIVERS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "PNM", "TGA", "SGI")
_HIGHEST = 9000  # m; whole numbers above it are shades of grey


def header(path: Path, options: Options) -> Header:
    with open_raster(path, options.pick) as dataset:
        layout = _layout(dataset, path, [])
        return Header(*layout.shape, layout.place or tile_place(path, *layout.shape))


def read(path: Path, options: Options) -> Grid:
    notes: list[str] = []
    with open_raster(path, options.pick) as dataset, decoding(_KIND):
        layout = _layout(dataset, path, notes)
        _check_length(dataset, path)
        if "complex" in dataset.dtypes[0]:
            raise InputError("it holds complex numbers, not heights")
        samples = blank_samples(*layout.shape, dataset.dtypes[0])
        target = layout.in_file_order(samples, options.first_row)
        if dataset.count >= 3 and dataset.dtypes[0] == "uint8":
            pixels = np.moveaxis(dataset.read((1, 2, 3)), 0, -1)
            grid = colours.decode(pixels, samples, target, options, path=path)
            target[dataset.dataset_mask() == 0] = np.nan
        else:
            _read_first_band(dataset, target, options)
            grid = _interpret(dataset, samples, target, layout.place is not None, options)
        grid.notes[:0] = notes
        if layout.place:
            grid.place, crs = layout.place, dataset.crs or dataset.gcps[1]
            if crs:
                grid.crs = crs_text(crs)
            else:
                read_prj(path, grid)
        elif grid.encoding and grid.unit:
            place_by_name(grid, path)
        if not (grid.place or options.first_row):
            grid.notes.append(
                "Guessed that the first row is north, as the file has no georeferencing "
                "(--first-row overrides)."
            )
    return grid


def _layout(dataset: Any, path: Path, notes: list[str]) -> Layout:
    check_size(*dataset.shape)
    # PNM's driver leaves the transform unset, and rasterio passes on whatever was in memory.
    corners = Affine() if dataset.driver == "PNM" else Affine(*tuple(dataset.transform)[:6])
    if corners == Affine() and dataset.gcps[0]:
        corners = Affine(*tuple(import_rasterio(_KIND).transform.from_gcps(dataset.gcps[0]))[:6])
        notes.append("Guessed its place from its control points, as if the grid were not bent.")
    # GDAL gives the identity where a file says nothing. It also passes over a damaged world file.
    centres = world_file(path) if corners == Affine() else corners.regridded(0.5, 0.5, 1, 1)
    return Layout.of(dataset.shape, centres, notes)


def _check_length(dataset: Any, path: Path) -> None:
    """Two drivers read the missing end of a cut file as zeros, without a word."""
    if dataset.driver == "ENVI" and dataset.tags(ns="ENVI").get("file_compression", "0") == "0":
        samples = dataset.count * dataset.width * dataset.height
        needed = (
            int(dataset.tags(ns="ENVI").get("header_offset", 0))
            + samples * np.dtype(dataset.dtypes[0]).itemsize
        )
        if path.stat().st_size < needed:
            raise InputError(f"it is truncated: its header calls for {needed:,} bytes")
    with path.open("rb") as file:
        if file.read(4) in (b"CDF\x01", b"CDF\x02"):
            from scipy.io import netcdf_file

            file.seek(0)
            netcdf_file(file, mmap=True).close()  # this maps each variable, and fails at one that is cut


def _read_first_band(dataset: Any, target: Floats, options: Options) -> None:
    flags = {flag.name for flag in dataset.mask_flag_enums[0]}
    has_mask = not flags & {"all_valid", "nodata"}
    for band in bands(target.shape, multiple=min(dataset.block_shapes[0][0], 1024)):
        window = (band.start, band.stop), (0, dataset.width)
        target[band] = dataset.read(1, window=window)
        if has_mask:
            target[band][dataset.read_masks(1, window=window) == 0] = np.nan
        options.report_reading(band.stop / len(target))


def _interpret(dataset: Any, samples: Floats, target: Floats, placed: bool, options: Options) -> Grid:
    """From the band's numbers to heights, by all that the file says about them."""
    kind, scale, offset = dataset.dtypes[0], dataset.scales[0], dataset.offsets[0]
    nodata = dataset.nodata if options.nodata is None else options.nodata
    if nodata is not None:
        mark_voids(samples, nodata)
    unscaled_levels = kind in ("uint8", "uint16") and scale == 1
    is_picture = unscaled_levels and not placed
    if unscaled_levels and dataset.driver in _PICTURE_DRIVERS:
        is_picture = is_picture or kind == "uint8" or bool(np.nanmax(samples) > _HIGHEST)
    grid = Grid(samples, unit=None if is_picture else 1.0, eight_bit=is_picture and kind == "uint8")

    structure = dataset.tags(ns="IMAGE_STRUCTURE") | dataset.tags(1, ns="IMAGE_STRUCTURE")
    if structure.get("MINISWHITE") == "YES":
        if is_picture or (unscaled_levels and (kind == "uint8" or np.nanmin(samples) > _HIGHEST)):
            np.subtract(2 ** int(structure.get("NBITS", kind[4:])) - 1, samples, out=samples)
            grid.notes.append("The file says that 0 is white, so white is taken as high.")
        else:
            grid.notes.append("The file says that 0 is white, but its numbers are taken as heights.")
    elif dataset.colorinterp[0].name == "palette" and unscaled_levels:
        grid = _through_palette(dataset.colormap(1), grid, target, options)
    if (scale, offset) != (1, 0):
        samples *= scale
        samples += offset

    grid.height_unit = dataset.units[0] or None
    said = dataset.tags(1).get("positive") or dataset.descriptions[0] or ""
    grid.depths = {"down": True, "depth": True, "up": False, "elevation": False}.get(said.lower())
    if (count := sum(each.name != "alpha" for each in dataset.colorinterp)) > 1:
        grid.notes.append(f"Warning: the file has {count} bands, and the first is taken as height.")
    return grid


def _through_palette(
    palette: dict[int, tuple[int, ...]], grid: Grid, target: Floats, options: Options
) -> Grid:
    """In a picture the colours count. In a placed map, colours other than grey are only for display."""
    table = np.array([palette.get(k, (0, 0, 0))[:3] for k in range(max(palette) + 1)], np.uint8)
    void = np.isnan(target)
    pixels = table.take(np.nan_to_num(target).astype(np.uint16), axis=0, mode="clip")
    if grid.unit and (len(table) > 256 or np.ptp(pixels, axis=2).any()):
        grid.notes.append("Guessed that the file's numbers are heights, and its palette only colours them.")
        return grid
    decoded = colours.decode(pixels, grid.samples, target, options)
    target[void] = np.nan
    if grid.unit:
        grid.notes.append("Guessed that the greys of its palette are heights in metres (--relief overrides).")
        return grid
    return decoded
