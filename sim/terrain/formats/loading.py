"""From files to ground: read them, fill the voids, set the scale and choose a start."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.progress import Progress, part_of
from sim.terrain.formats.coordinates.projections import set_scale, turn_north_up
from sim.terrain.formats.grid import Grid, naming
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.scale import to_metres
from sim.terrain.formats.prepare.smoothing import fill_voids, remove_terraces
from sim.terrain.formats.prepare.voids import find_voids, start_on_real_ground
from sim.terrain.formats.prepare.warnings import impossible_ground
from sim.terrain.formats.saves.contents import SUFFIX as SAVE_SUFFIX
from sim.terrain.formats.saves.reading import load_save
from sim.terrain.georeference import Georeference
from sim.terrain.ground import Terrain
from sim.terrain.guesses import add_sea
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.source import Source

_MAP_SHARE = 0.2  # of the work, where features follow


def load_terrain(
    path: PathLike | Iterable[PathLike],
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
    crs: str | None = None,
    pick: str | None = None,
    progress: Progress | None = None,
    scenery: str | None = None,
    features: PathLike | Iterable[PathLike] | None = None,
) -> Terrain:
    """Open a height map or a save; or tiles, from a list of files, a folder or an archive.

    A map's `notes` tell what was guessed, and these keywords override it.

    spacing      metres between samples: one number, or (dx, dy)
    relief       metres from the lowest sample to the highest
    raw_size     a RAW file's (columns, rows)
    raw_type     its samples: "uint8", "uint16", "int16" or "float32"
    byte_order   and their bytes: "little" or "big"
    first_row    the edge that the file begins with: "north" or "south"
    encoding     how colours hold heights: "grey", "terrarium", "mapbox", "gsi" or "red-green"
    height_unit  "metre", "foot", "decimetre", "centimetre" or "millimetre"
    nodata       the value that marks a void; NaN if no number does
    layout       what a table holds: "grid" (every number is a height) or "xyz"
    decimal      a text file's decimal mark: "point" or "comma"
    crs          the system of the file's coordinates, such as "EPSG:27700"
    pick         which of several maps or layers to open: a name, or a pattern such as "*dtm*"

    `progress(fraction, label)` is called as the work goes on. A save needs no keywords and ignores them.
    `scenery` replaces a save's own. Any but "plain" also fills a map's sea, if it seems to have one.
    `features` names files of roads, buildings, water and woods for a map that knows where it is.
    """
    paths, vectors = _paths(path), [] if features is None else _paths(features)
    if not paths:
        raise InputError("the list of files to open is empty")
    options = Options(
        spacing, relief, raw_size, raw_type, byte_order, first_row,
        encoding, height_unit, nodata, layout, decimal, crs, pick, scenery,
        part_of(progress, 0.0, _MAP_SHARE) if vectors else progress,
    )  # fmt: skip
    terrain = _open(paths, options)
    if vectors:
        add_features(terrain, vectors, part_of(progress, _MAP_SHARE, 1.0))
    return terrain


def earlier_readings(source: Source) -> Iterator[Terrain]:
    """The map as release 1.1 may have read it, since a run names a large map by its heights' checksum."""
    for unit in (None, "metre") if source.paths else ():  # it missed some ways of saying feet
        keywords = {"height_unit": unit, **source.keywords, "as_release_1_1": True}
        given: dict[str, Any] = {each.name: keywords.get(each.name) for each in fields(Options)}
        with suppress(InputError):
            yield _open(list(source.paths), Options(**given))


def add_features(terrain: Terrain, paths: list[Path], progress: Progress | None) -> None:
    """To ground that has just been opened."""
    from sim.terrain.formats.vectors import importing  # and Shapely, which few starts need

    shapes = importing.read_features(paths, terrain, part_of(progress, 0.0, 0.4))
    importing.furnish(terrain, shapes, part_of(progress, 0.4, 1.0))
    source, whole = terrain.source, [each.absolute() for each in paths]
    keywords = {**source.keywords, "features": list(map(str, whole))}
    terrain.source = Source(source.paths, (*source.files, *whole), keywords)
    if progress:
        progress(1.0, "Ready")


def _paths(names: PathLike | Iterable[PathLike]) -> list[Path]:
    several = isinstance(names, Iterable) and not isinstance(names, str | bytes)
    return [as_path(each) for each in (names if several else [names])]  # type: ignore[arg-type, union-attr]


def _open(paths: list[Path], options: Options) -> Terrain:
    if saved := [each for each in paths if each.suffix.lower() == SAVE_SUFFIX]:
        if len(paths) > 1:
            raise InputError(f"{saved[0]}: a save is no tile, and opens only by itself")
        terrain = load_save(saved[0])[0]
        terrain.scenery = options.scenery or terrain.scenery
        return terrain
    from sim.terrain.formats.downloads.opening import read_download  # and every reader, which few starts need

    others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
    with naming(f"{paths[0]}{others}"):
        options.report_reading(0.0)
        grid, files = read_download(paths, options)
        terrain = _as_map(grid, _printable_name(paths[0]) + others, options)
    terrain.source = Source(tuple(each.absolute() for each in paths), tuple(files), options.keywords)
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
            **_place(terrain),
            "voids_filled": terrain.voids,
            "guesses": list(terrain.notes),
        }
    elif isinstance(terrain, PerlinTerrain):
        facts |= {"landscape": terrain.landscape, "seed": terrain.seed, "spacing_m": [1.0, 1.0]}
    facts |= {"credits": list(terrain.credits)} if terrain.credits else {}
    return facts | {"edited_tiles": len(terrain.edits.tiles), "features": len(terrain.features)}


def _place(terrain: HeightMap) -> dict[str, Any]:
    """Its coordinate system and, where known, its west, south, east and north edges."""
    facts: dict[str, Any] = {"crs": terrain.crs}
    corners = np.array([0, terrain.extent[0]]), np.array([[0], [terrain.extent[1]]])
    for key, convert in ("map_bounds", terrain.to_map), ("lonlat_bounds", terrain.to_lonlat):
        with suppress(InputError):
            if terrain.georeference != Georeference():
                east, north = convert(*corners)
                # Longitudes may cross the date line, where the western ones are the greater.
                west, east = (east[:, 0], east[:, 1]) if key == "lonlat_bounds" else (east, east)
                edges = west.min(), north.min(), east.max(), north.max()
                facts[key] = [round(float(edge), 8) for edge in edges]
    return facts


def _printable_name(path: Path) -> str:
    """A name that is not UTF-8 is most likely Latin-1."""
    name = os.fsencode(path.name if path.name not in ("", "..") else path.resolve().name)
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("latin-1")


def _as_map(grid: Grid, name: str, options: Options) -> HeightMap:
    def stage(label: str, start: float, length: float, fraction: float) -> None:
        options.report(start + length * fraction, label)

    if not options.as_release_1_1:
        turn_north_up(grid, options)
    voids = find_voids(grid, options)
    set_scale(grid, options)
    if voids is not None:
        fill_voids(grid.samples, voids, partial(stage, "Filling voids", 0.6, 0.2))
    if grid.eight_bit:
        remove_terraces(grid.samples, partial(stage, "Smoothing terraces", 0.8, 0.15))
    options.report(0.95, "Building the map")
    spacing = to_metres(grid, voids, options)
    grid.samples.flags.writeable = False  # so that the map need not copy them
    terrain = HeightMap(grid.samples, spacing, name=name)
    warnings = [] if options.relief else impossible_ground(terrain)  # with a relief, the shape is the user's
    terrain.notes = (*grid.notes, *terrain.notes, *warnings)
    if grid.place:
        terrain.georeference = Georeference(
            grid.place.regridded(0, 0, 1 / spacing[0], 1 / spacing[1]), grid.crs
        )
    if options.scenery not in (None, "plain"):
        add_sea(terrain)
    terrain.scenery = options.scenery or terrain.scenery
    if voids is not None:
        terrain.voids, terrain.void_bits = int(np.count_nonzero(voids)), np.packbits(voids, axis=1)
        start_on_real_ground(terrain, voids)
    options.report(1.0, "Ready")
    return terrain
