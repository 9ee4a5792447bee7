"""Reading a save of any version, which may be damaged."""

import json
import re
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np

from sim.arrays import finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.terrain.backdrop import Backdrop
from sim.terrain.edits import EDIT_TILE, Edits
from sim.terrain.formats.grid import check_size, decoding, reading
from sim.terrain.formats.saves.contents import (
    BACKDROP,
    HEIGHT_TYPES,
    HEIGHTS,
    KEYS,
    MANIFEST,
    MAX_MANIFEST,
    OFFSETS,
    SUFFIX,
    VERSION,
    VOIDS,
    SavedVehicle,
    check_edits,
    check_manifest_size,
    check_tile_count,
    checked_start,
    read_array,
)
from sim.terrain.formats.saves.courses import read_courses
from sim.terrain.formats.saves.excerpt import read_excerpt
from sim.terrain.formats.saves.features import read_features
from sim.terrain.georeference import Affine, Georeference
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import MAX_HEIGHT, HeightMap
from sim.terrain.labels import LABEL_KINDS, MOST_LABELS, Label, plain_text
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.proving_ground import proving_ground
from sim.terrain.source import Source

if TYPE_CHECKING:
    from zipfile import ZipFile

_VERSION_1 = {"scenery": "plain", "water_level": None, "to_map": list(Affine()), "crs": None}
"""What the fields that version 1 lacks are taken to be."""

_MOST_CREDITS, _MOST_BACKDROPS, _WIDEST_BACKDROP = 20, 4, 2048
_T = TypeVar("_T")


def load_save(
    source: PathLike | BinaryIO, base: HeightMap | None = None
) -> tuple[Terrain, SavedVehicle | None]:
    """The ground in a save, given as a path or an open binary file, and the place if one was saved.

    `base` supplies the samples that `write_save` was told to leave out. They are checked, and its own
    edits are not used.
    """
    if hasattr(source, "read"):
        return _read(source, base)  # type: ignore[arg-type]
    path = as_path(source)
    with reading(path), path.open("rb") as file:
        terrain, place = _read(file, base or path.parent)
    terrain.source = Source((path.absolute(),), (path.absolute(),))
    return terrain, place


def _read(file: BinaryIO, base: HeightMap | Path | None) -> tuple[Terrain, SavedVehicle | None]:
    import zipfile

    with decoding("a Hilldrive save"), zipfile.ZipFile(file) as archive:
        if {each.compress_type for each in archive.filelist} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InputError("it is damaged, or was packed again by a method other than deflate")
        manifest = _read_manifest(archive)
        edits = _read_edits(archive, manifest)
        terrain = _read_ground(archive, manifest, base)
        terrain.edits, terrain.courses = edits, read_courses(archive)
        place = None if manifest.get("place") is None else _read_place(field(manifest, "place", dict))
        return terrain, place


def _read_manifest(archive: "ZipFile") -> dict[str, Any]:
    check_manifest_size(archive.getinfo(MANIFEST).file_size)
    with archive.open(MANIFEST) as member:
        manifest = json.loads(member.read(MAX_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != "hilldrive":
        raise InputError("it is not a Hilldrive save")
    version = field(manifest, "version", int)
    if version > VERSION:
        raise InputError(
            f"it was saved by a newer Hilldrive, in format version {version}, and this one reads "
            f"up to version {VERSION}: update Hilldrive to open it"
        )
    if version < 1:
        raise InputError(f"it is damaged: there is no format version {version}")
    return manifest


def _read_ground(archive: "ZipFile", manifest: dict[str, Any], base: HeightMap | Path | None) -> Terrain:
    ground = field(manifest, "terrain", dict)
    if manifest["version"] == 1:
        ground = {name: value for name, value in ground.items() if name != "samples_in"} | _VERSION_1
    kind = field(ground, "kind", str)
    terrain: Terrain
    if kind == "perlin":
        terrain = PerlinTerrain(field(ground, "seed", int), field(ground, "landscape", str))
    elif kind == "map":
        terrain = _read_map(archive, ground, base)
    else:
        raise InputError(f"it is damaged: there is no kind of terrain called {kind!r:.40}")
    terrain.scenery = field(ground, "scenery", str)
    level = ground.get("water_level")
    terrain.water_level = None if level is None else finite_number("the water level", level)
    terrain.credits = tuple(plain_text(each, 200) for each in ground.get("credits", ())[:_MOST_CREDITS])
    terrain.labels = tuple(
        Label(plain_text(name), kind, finite_number("a label's x", x), finite_number("a label's y", y))
        for name, kind, x, y in ground.get("labels", ())[:MOST_LABELS]
        if kind in LABEL_KINDS
    )
    return terrain


def _read_map(archive: "ZipFile", ground: dict[str, Any], base: HeightMap | Path | None) -> HeightMap:
    shape = field(ground, "rows", int), field(ground, "columns", int)
    check_size(*shape)
    voids = (
        read_array(archive, VOIDS, (shape[0], -(-shape[1] // 8)), "u1")
        if VOIDS in archive.namelist()
        else None
    )
    if "samples_in" in ground:
        whole = _map_from_elsewhere(ground, shape, base)
        heights, voids = whole.heights, whole.void_bits
    elif "excerpt" in ground:
        heights = read_excerpt(archive, shape, HEIGHT_TYPES[field(ground, "type", str)], *ground["excerpt"])
    else:
        heights = read_array(archive, HEIGHTS, shape, HEIGHT_TYPES[field(ground, "type", str)])
    start = None if ground.get("start") is None else checked_start(field(ground, "start", list))
    terrain = HeightMap(
        heights, tuple(field(ground, "spacing", list)), name=field(ground, "name", str), start=start
    )
    if terrain.name == "course" and terrain.spacing == (1, 1):
        course = proving_ground()  # it has lanes and signs, which a map that only shares its name has not
        terrain = course if np.array_equal(course.heights, heights) else terrain
    terrain.voids, terrain.void_bits, terrain.notes = field(ground, "voids", int), voids, ()
    numbers = [finite_number("to_map", each) for each in field(ground, "to_map", list)]
    if len(numbers) != 6 or not Affine(*numbers).is_invertible:
        raise InputError("it is damaged: 'to_map' does not place the map")
    crs = None if ground.get("crs") is None else field(ground, "crs", str)
    terrain.georeference = Georeference(Affine(*numbers), crs)
    grids = ground.get("backdrop", ())[:_MOST_BACKDROPS]
    terrain.backdrop = tuple(_read_backdrop(archive, number, *each) for number, each in enumerate(grids))
    return terrain


def _read_backdrop(archive: "ZipFile", number: int, rows: int, columns: int, *place: float) -> Backdrop:
    west, south, spacing = (finite_number("a backdrop's place", each, -1e7, 1e7) for each in place)
    if 2 <= min(rows, columns) <= max(rows, columns) <= _WIDEST_BACKDROP and spacing >= 1:
        heights = read_array(archive, BACKDROP.format(number), (rows, columns), "<f4")
        if (abs(heights) <= MAX_HEIGHT).all():
            return Backdrop(heights, west, south, spacing)
    raise InputError("it is damaged: the country beyond its edge is impossible")


def _map_from_elsewhere(
    ground: dict[str, Any], shape: tuple[int, int], base: HeightMap | Path | None
) -> HeightMap:
    """`base` is the map that has the samples, or the folder of the whole save that has."""
    name = field(ground, "samples_in", str)
    found: Terrain | Path | None = base
    if isinstance(base, Path) and re.fullmatch(rf"[^/\\:\0]+\{SUFFIX}", name) and (base / name).is_file():
        with (base / name).open("rb") as file:  # an open file leads to no third one
            found = load_save(file)[0]
    if not isinstance(found, HeightMap):
        raise InputError(f"it holds only edits, and needs the map that they were made on: {name!r:.200}")
    if found.heights.shape != shape or found.checksum != field(ground, "samples_crc32", int):
        raise InputError(f"its map, {name!r:.200}, has changed since it was saved")
    return found


def _read_place(record: dict[str, Any]) -> SavedVehicle:
    return SavedVehicle(
        **{each.name: record[each.name] for each in fields(SavedVehicle) if each.name in record}
    )


def _read_edits(archive: "ZipFile", manifest: dict[str, Any]) -> Edits:
    check_tile_count(count := field(manifest, "edited_tiles", int))
    keys = read_array(archive, KEYS, (count, 2), "<i8")
    offsets = read_array(archive, OFFSETS, (count, EDIT_TILE, EDIT_TILE), "<f4")
    check_edits(keys)
    check_edits(offsets)
    features = read_features(
        archive, "feature", field(manifest, "features", int) if manifest["version"] > 2 else 0
    )
    tiles = {(a, b): tile for (a, b), tile in zip(keys.tolist(), offsets, strict=True)}
    return Edits(tiles, {each.number: each for each in features})


def field(record: dict[str, Any], name: str, kind: type[_T]) -> _T:
    value = record.get(name)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"it is damaged: {name!r} is missing or of the wrong type")
    return value
