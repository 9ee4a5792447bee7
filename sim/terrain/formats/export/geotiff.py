"""A GeoTIFF, which a GIS puts where the map came from."""

import shutil
from typing import Any, BinaryIO

import numpy as np

from sim.arrays import bands
from sim.terrain.formats.export.patch import Patch
from sim.terrain.georeference import Georeference, import_rasterio, parse_crs

_BLOCK = 256  # samples a side


def write(
    file: BinaryIO,
    patch: Patch,
    georeference: Georeference,
    credit: str,
    unit: str = "metre",
    nodata: float | None = None,
) -> str:
    rasterio = import_rasterio("writing GeoTIFF")
    (rows, columns), (dx, dy) = patch.heights.shape, patch.spacing
    # GDAL counts from the north-west corner of the first pixel, half a step beyond its sample.
    corners = georeference.affine.regridded(patch.west - dx / 2, patch.south + (rows - 0.5) * dy, dx, -dy)
    with rasterio.Env(), rasterio.MemoryFile() as memory:
        crs = _horizontal(rasterio, georeference.crs) if georeference.crs else None
        with memory.open(
            driver="GTiff", width=columns, height=rows, count=1, dtype="float32",
            transform=rasterio.Affine(*corners), crs=crs, nodata=nodata,
            tiled=True, blockxsize=_BLOCK, blockysize=_BLOCK, compress="deflate", zlevel=1, predictor=3,
        ) as dataset:  # fmt: skip
            dataset.units = [unit]
            dataset.update_tags(**({"TIFFTAG_COPYRIGHT": credit} if credit else {}))
            for band in bands((rows, columns), multiple=_BLOCK):
                window = (band.start, band.stop), (0, columns)
                dataset.write(patch.heights[::-1][band].astype(np.float32), 1, window=window)
        memory.seek(0)
        shutil.copyfileobj(memory, file)
    if georeference.crs:
        return "Heights are metres, and it lies where the map does, in the same coordinate system."
    return "Heights are metres. It has coordinates, but no coordinate system: --crs gives a map one."


def _horizontal(rasterio: Any, crs: str) -> Any:
    """Without a vertical part that counts in feet or downwards, as the heights written do neither."""
    parsed = parse_crs(crs)
    parts = parsed.to_dict(projjson=True).get("components", [])
    axes = [axis for part in parts[1:] for axis in part.get("source_crs", part)["coordinate_system"]["axis"]]
    if all((axis["direction"], axis["unit"]) == ("up", "metre") for axis in axes):
        return parsed
    return rasterio.crs.CRS.from_dict(parts[0])
