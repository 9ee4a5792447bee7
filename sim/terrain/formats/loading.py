"""From a file to ground: pick the reader, fill the voids, set the scale and choose a start."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.terrain.formats import saves
from sim.terrain.formats.grid import Grid, reading
from sim.terrain.formats.options import Options, Progress
from sim.terrain.formats.prepare.scale import to_metres
from sim.terrain.formats.prepare.smoothing import fill_voids, remove_terraces
from sim.terrain.formats.prepare.voids import find_voids, start_on_real_ground
from sim.terrain.formats.readers import geotiff, npy, pictures, raw, srtm
from sim.terrain.formats.text import esri, tables
from sim.terrain.georeference import Georeference
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.scenery.biomes import checked_scenery
from sim.terrain.scenery.sea import add_sea

_READERS: dict[str, Callable[[Path, Options], Grid]] = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".bmp"), pictures.read),
    **dict.fromkeys((".tif", ".tiff"), geotiff.read),
    ".asc": esri.read,
    **dict.fromkeys((".hgt", ".zip", ".gz"), srtm.read),
    **dict.fromkeys((".raw", ".r16", ".r32"), raw.read),
    ".npy": npy.read,
    **dict.fromkeys((".csv", ".tsv", ".txt", ".xyz"), tables.read),
}


def load_terrain(
    path: PathLike,
    *,
    spacing: float | tuple[float, float] | None = None,
    relief: float | None = None,
    raw_size: tuple[int, int] | None = None,
    raw_type: str | None = None,
    byte_order: str | None = None,
    first_row: str | None = None,
    encoding: str | None = None,
    height_unit: str | None = None,
    nodata: float | None = None,
    layout: str | None = None,
    decimal: str | None = None,
    progress: Progress | None = None,
    scenery: str | None = None,
) -> Terrain:
    """Open a height map or a save. A map's `notes` tell what was guessed; these keywords override it.

    spacing      metres between samples: one number, or (dx, dy)
    relief       metres from the lowest sample to the highest
    raw_size     a RAW file's (columns, rows)
    raw_type     its samples: "uint8", "uint16", "int16" or "float32"
    byte_order   and their bytes: "little" or "big"
    first_row    the edge that the file begins with: "north" or "south"
    encoding     how colours hold heights: "grey", "terrarium" or "mapbox"
    height_unit  "metre" or "foot"
    nodata       the value that marks a void; NaN if no number does
    layout       what a table holds: "grid" (every number is a height) or "xyz"
    decimal      a text file's decimal mark: "point" or "comma"

    `progress(fraction, label)` is called as the work goes on. A save needs no keywords and ignores them.
    `scenery` replaces a save's own. Any but "plain" also fills a map's sea, if it seems to have one.
    """
    path = as_path(path)
    options = Options(
        spacing, relief, raw_size, raw_type, byte_order, first_row,
        encoding, height_unit, nodata, layout, decimal, progress,
    )  # fmt: skip
    if scenery is not None:
        checked_scenery(scenery)
    if path.suffix.lower() == saves.SUFFIX:
        terrain = saves.load_save(path)[0]
    else:
        with reading(path):
            options.report_reading(0.0)
            terrain = _as_map(_reader(path)(path, options), path.name, options)
        if scenery not in (None, "plain"):
            add_sea(terrain)
    terrain.scenery = scenery or terrain.scenery
    return terrain


def describe(terrain: Terrain) -> dict[str, Any]:
    """The facts of a terrain, ready for JSON. Lengths are in metres."""
    facts: dict[str, Any] = {"name": terrain.name, "endless": terrain.extent is None}
    if isinstance(terrain, HeightMap):
        facts |= {
            "rows": terrain.heights.shape[0],
            "columns": terrain.heights.shape[1],
            "spacing_m": list(terrain.spacing),
            "size_m": list(terrain.extent),
            "height_range_m": list(terrain.height_range),
            "voids_filled": terrain.voids,
            "guesses": list(terrain.notes),
        }
    elif isinstance(terrain, PerlinTerrain):
        facts |= {"landscape": terrain.landscape, "seed": terrain.seed, "spacing_m": [1.0, 1.0]}
    return facts | {"edited_tiles": len(terrain.edits.tiles)}


def _reader(path: Path) -> Callable[[Path, Options], Grid]:
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        known = " ".join([*_READERS, saves.SUFFIX])
        raise InputError(f"unknown format {suffix or '(the name has no extension)'}: these open: {known}")
    if suffix == ".txt" and esri.has_header(path):
        return esri.read
    return _READERS[suffix]


def _as_map(grid: Grid, name: str, options: Options) -> HeightMap:
    def stage(label: str, start: float, length: float, fraction: float) -> None:
        options.report(start + length * fraction, label)

    voids = find_voids(grid, options)
    if voids is not None:
        fill_voids(grid.samples, voids, partial(stage, "Filling voids", 0.6, 0.2))
    if grid.eight_bit:
        remove_terraces(grid.samples, partial(stage, "Smoothing terraces", 0.8, 0.15))
    options.report(0.95, "Building the map")
    spacing = to_metres(grid, voids, options)
    grid.samples.flags.writeable = False  # so that the map need not copy them
    terrain = HeightMap(grid.samples, spacing, name=name)
    terrain.notes = tuple(grid.notes)
    if grid.place:
        terrain.georeference = Georeference(
            grid.place.regridded(0, 0, 1 / spacing[0], 1 / spacing[1]), grid.crs
        )
    if voids is not None:
        terrain.voids = int(np.count_nonzero(voids))
        start_on_real_ground(terrain, voids)
    options.report(1.0, "Ready")
    return terrain
