"""The .hilldrive file: a zip of a JSON manifest and bare arrays. docs/save-format.md specifies it."""

import json
import math
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sim.arrays import finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.edits import EDIT_REACH, EDIT_TILE, Edits
from sim.terrain.formats.grid import check_size, decoding, reading
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".hilldrive"
VERSION = 1
MAX_MANIFEST = 4 << 20  # bytes
MAX_EDITED_TILES = 1 << 18  # 268 square kilometres, in 1 GiB

_MANIFEST = "manifest.json"
_HEIGHT_TYPES = {"float32": "<f4", "float64": "<f8"}
_LAST_TILE = 2 * EDIT_REACH / EDIT_TILE
_MAX_OFFSET = 1e9  # m
_CHUNK = 1 << 20  # bytes at a time
_WORTH_PACKING = 16 << 20  # bytes; deflating more would hold up the drive, and heights hardly shrink

_T = TypeVar("_T")


@dataclass(frozen=True)
class Place:
    """What was being driven, and where. Metres and radians."""

    vehicle: str
    x: float
    y: float
    yaw: float
    vehicle_toml: str | None = None
    """A custom vehicle's definition; None for a built-in one."""

    def __post_init__(self) -> None:
        if not isinstance(self.vehicle, str) or not isinstance(self.vehicle_toml, str | None):
            raise InputError("a place's vehicle and vehicle_toml must be text")
        for name in "x", "y", "yaw":
            object.__setattr__(self, name, finite_number(name, getattr(self, name)))


def save_terrain(terrain: Terrain, path: PathLike, place: Place | None = None) -> None:
    """Write the ground and its edits to a .hilldrive file. An earlier file survives any failure."""
    import zipfile

    path = as_path(path)
    try:
        if path.suffix.lower() != SUFFIX:
            raise InputError(f"the name of a save must end in {SUFFIX}")
        members = _members(terrain, place)
    except ValueError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    with atomic_write(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in members.items():
            archive.compression = (
                zipfile.ZIP_DEFLATED if array.nbytes < _WORTH_PACKING else zipfile.ZIP_STORED
            )
            with archive.open(name, "w", force_zip64=array.nbytes > 1 << 30) as member:
                data = array.reshape(-1).view(np.uint8)
                for first in range(0, data.size, _CHUNK):
                    member.write(data[first : first + _CHUNK].data)


def load_save(path: PathLike) -> tuple[Terrain, Place | None]:
    """The ground in a .hilldrive file, and the place if one was saved."""
    import zipfile

    path = as_path(path)
    with reading(path), decoding("a Hilldrive save"), zipfile.ZipFile(path) as archive:
        if any(
            each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.filelist
        ):
            raise InputError("it is damaged, or was packed again by a method other than deflate")
        manifest = _read_manifest(archive)
        edits = _read_edits(archive, _field(manifest, "edited_tiles", int))
        terrain = _read_ground(archive, _field(manifest, "terrain", dict))
        terrain.edits = edits
        return terrain, None if manifest.get("place") is None else _read_place(
            _field(manifest, "place", dict)
        )


def _members(terrain: Terrain, place: Place | None) -> dict[str, NDArray[Any]]:
    """The zip's contents, held to the limits that reading applies."""
    tiles = dict(terrain.edits.tiles) if isinstance(terrain, Terrain) else {}
    _check_tile_count(len(tiles))
    keys = np.array(list(tiles), "<i8").reshape(-1, 2)
    offsets = np.array(list(tiles.values()), "<f4").reshape(len(tiles), EDIT_TILE, EDIT_TILE)
    _check_edits(keys, offsets)
    arrays: dict[str, NDArray[Any]] = {"edit_keys.bin": keys, "edit_offsets.bin": offsets}

    ground: dict[str, Any]
    if isinstance(terrain, PerlinTerrain):
        ground = {"kind": "perlin", "landscape": terrain.landscape, "seed": terrain.seed}
    elif isinstance(terrain, HeightMap):
        rows, columns = terrain.heights.shape
        check_size(rows, columns)
        ground = {
            "kind": "map",
            "name": str(terrain.name),
            "rows": rows,
            "columns": columns,
            "type": terrain.heights.dtype.name,
            "spacing": terrain.spacing,
            "start": _checked_start(terrain.start()),
            "voids": terrain.voids,
        }
        arrays["heights.bin"] = terrain.heights.astype(_HEIGHT_TYPES[ground["type"]], copy=False)
    else:
        raise InputError(f"only a PerlinTerrain or a HeightMap can be saved, not {type(terrain).__name__}")

    manifest = {
        "format": "hilldrive",
        "version": VERSION,
        "terrain": ground,
        "edited_tiles": len(tiles),
        "place": asdict(place) if place else None,
    }
    text = json.dumps(manifest, indent=1).encode()
    _check_manifest_size(len(text))
    return {_MANIFEST: np.frombuffer(text, np.uint8)} | arrays


def _read_manifest(archive: "ZipFile") -> dict[str, Any]:
    _check_manifest_size(archive.getinfo(_MANIFEST).file_size)
    with archive.open(_MANIFEST) as member:
        manifest = json.loads(member.read(MAX_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != "hilldrive":
        raise InputError("it is not a Hilldrive save")
    version = _field(manifest, "version", int)
    if version > VERSION:
        raise InputError(
            f"it was saved by a newer Hilldrive, in format version {version}, and this one reads "
            f"up to version {VERSION}: update Hilldrive to open it"
        )
    if version < 1:
        raise InputError(f"it is damaged: there is no format version {version}")
    return manifest


def _read_ground(archive: "ZipFile", ground: dict[str, Any]) -> Terrain:
    kind = _field(ground, "kind", str)
    if kind == "perlin":
        return PerlinTerrain(_field(ground, "seed", int), _field(ground, "landscape", str))
    if kind != "map":
        raise InputError(f"it is damaged: there is no kind of terrain called {kind!r:.40}")
    shape = _field(ground, "rows", int), _field(ground, "columns", int)
    check_size(*shape)
    terrain = HeightMap(
        _read_array(archive, "heights.bin", shape, _HEIGHT_TYPES[_field(ground, "type", str)]),
        tuple(_field(ground, "spacing", list)),
        name=_field(ground, "name", str),
        start=_checked_start(_field(ground, "start", list)),
    )
    terrain.voids = _field(ground, "voids", int)
    return terrain


def _read_place(record: dict[str, Any]) -> Place:
    return Place(**{field.name: record[field.name] for field in fields(Place) if field.name in record})


def _read_edits(archive: "ZipFile", count: int) -> Edits:
    _check_tile_count(count)
    keys = _read_array(archive, "edit_keys.bin", (count, 2), "<i8")
    offsets = _read_array(archive, "edit_offsets.bin", (count, EDIT_TILE, EDIT_TILE), "<f4")
    _check_edits(keys, offsets)
    return Edits({(a, b): tile for (a, b), tile in zip(keys.tolist(), offsets, strict=True)})


def _read_array(archive: "ZipFile", name: str, shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    """Unpacks exactly as much as the manifest promised, and no more."""
    size, stated = math.prod(shape) * np.dtype(dtype).itemsize, archive.getinfo(name).file_size
    if stated != size:
        raise InputError(f"it is damaged: {name} would unpack to {stated:,} bytes, not {size:,}")
    data = np.empty(size, np.uint8)
    with archive.open(name) as member:
        for first in range(0, size, _CHUNK):
            part = data[first : first + _CHUNK]
            part.data[:] = member.read(part.size)
    data.flags.writeable = False
    return data.view(dtype).reshape(shape)


def _field(record: dict[str, Any], name: str, kind: type[_T]) -> _T:
    value = record.get(name)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"it is damaged: {name!r} is missing or of the wrong type")
    return value


def _checked_start(start: Any) -> tuple[float, float, float]:
    x, y, yaw = (finite_number("the start", each) for each in start)
    return x, y, yaw


def _check_manifest_size(size: int) -> None:
    if size > MAX_MANIFEST:
        raise InputError(f"its manifest has {size:,} bytes, and the limit is {MAX_MANIFEST:,}")


def _check_tile_count(count: int) -> None:
    if not 0 <= count <= MAX_EDITED_TILES:
        raise InputError(f"it has {count:,} edited tiles, and the limit is {MAX_EDITED_TILES:,}")


def _check_edits(keys: NDArray[Any], offsets: NDArray[Any]) -> None:
    low, high = offsets.min(initial=0), offsets.max(initial=0)
    if not -_MAX_OFFSET <= low <= high <= _MAX_OFFSET or (np.abs(keys.astype(np.float64)) > _LAST_TILE).any():
        raise InputError("its edits are damaged: they are absurdly high or deep, or lie out of reach")
