"""Writing a save. Taking the snapshot is quick; the slow part may then run on another thread."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, bands
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.backdrop import Backdrop
from sim.terrain.courses import CoursePlan
from sim.terrain.edits import EDIT_TILE, TileKey
from sim.terrain.features.feature import Feature
from sim.terrain.formats.grid import check_size
from sim.terrain.formats.saves import contents
from sim.terrain.formats.saves.contents import SUFFIX, SavedVehicle
from sim.terrain.formats.saves.courses import write_courses
from sim.terrain.formats.saves.excerpt import Excerpt, write_excerpt
from sim.terrain.formats.saves.features import write_features
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain

_WORTH_PACKING = 16 << 20  # bytes; deflating more would hold up the drive, and heights hardly shrink
_ROWS = 256  # at a time, at least: after each part, a busy main thread keeps this one waiting for 5 ms
_TILE_BYTES = 4 * EDIT_TILE**2


@dataclass(frozen=True)
class Snapshot:
    """A terrain at one moment. Later edits do not change it."""

    fields: dict[str, Any]
    """The manifest's `terrain`."""
    height_map: HeightMap | None
    """Only its samples are used, and those never change."""
    tiles: dict[TileKey, Floats]
    features: dict[int, Feature]
    place: SavedVehicle | None
    courses: tuple[CoursePlan, ...]
    backdrop: tuple[Backdrop, ...]
    excerpt: Excerpt | None = None
    """Written in place of the map's samples."""

    @property
    def sample_bytes(self) -> int:
        """The size of a map's samples, which `samples_in` leaves out of the file."""
        return self.height_map.heights.nbytes if self.height_map else 0


def save_terrain(terrain: Terrain, path: PathLike | BinaryIO, place: SavedVehicle | None = None) -> None:
    """Write the ground and its edits to a .hilldrive file. An earlier file survives any failure."""
    write_save(take_snapshot(terrain, place), path)


def take_snapshot(terrain: Terrain, place: SavedVehicle | None = None) -> Snapshot:
    """Call this on the thread that uses the terrain. It copies no heights."""
    fields: dict[str, Any]
    if isinstance(terrain, PerlinTerrain):
        fields = {"kind": "perlin", "landscape": terrain.landscape, "seed": terrain.seed}
    elif isinstance(terrain, HeightMap):
        fields = {
            "kind": "map",
            "name": str(terrain.name),
            "rows": terrain.heights.shape[0],
            "columns": terrain.heights.shape[1],
            "type": terrain.heights.dtype.name,
            "spacing": terrain.spacing,
            "start": None if terrain.fixed_start is None else contents.checked_start(terrain.fixed_start),
            "voids": terrain.voids,
            "to_map": [float(each) for each in terrain.georeference.affine],
            "crs": terrain.crs,
            "backdrop": [[*each.heights.shape, *each[1:]] for each in terrain.backdrop],
        }
    else:
        raise InputError(f"only a PerlinTerrain or a HeightMap can be saved, not {type(terrain).__name__}")
    fields |= {
        "scenery": terrain.scenery,
        "water_level": terrain.water_level,
        "credits": terrain.credits,
        "labels": terrain.labels,
    }
    height_map, edits = terrain if isinstance(terrain, HeightMap) else None, terrain.edits
    return Snapshot(
        fields, height_map, dict(edits.tiles), edits.features.copy(), place, terrain.courses, terrain.backdrop
    )


def write_save(snapshot: Snapshot, target: PathLike | BinaryIO, *, samples_in: str | None = None) -> None:
    """Write to a path, all or nothing, or to an open binary file. Any thread may call this.

    With `samples_in`, a map's samples are left out, and the file gives that name and their checksum.
    If it is the name of a whole save in the same folder, `load_save` finds them there by itself.
    """
    if not isinstance(target, str) and hasattr(target, "write"):
        _write_members(target, snapshot, samples_in)  # type: ignore[arg-type]
        return
    path = as_path(target)
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"cannot write {path}: the name of a save must end in {SUFFIX}")
    with atomic_write(path) as file:
        try:
            _write_members(file, snapshot, samples_in)
        except ValueError as error:
            raise InputError(f"cannot write {path}: {error}") from None


def _write_members(file: BinaryIO, snapshot: Snapshot, samples_in: str | None) -> None:
    import zipfile

    count = len(snapshot.tiles)
    contents.check_tile_count(count)
    manifest = _manifest(snapshot, samples_in)
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:

        def write(name: str, size: int, parts: Iterable[NDArray[Any]]) -> None:
            archive.compression = zipfile.ZIP_DEFLATED if size < _WORTH_PACKING else zipfile.ZIP_STORED
            with archive.open(name, "w", force_zip64=size > 1 << 30) as member:
                for part in parts:
                    member.write(part.reshape(-1).view(np.uint8).data)

        write(contents.MANIFEST, len(manifest), [np.frombuffer(manifest, np.uint8)])
        write(contents.KEYS, 16 * count, _batches(list(snapshot.tiles), "<i8"))
        write(contents.OFFSETS, _TILE_BYTES * count, _batches(list(snapshot.tiles.values()), "<f4"))
        write_features(archive, "feature", snapshot.features.values())
        for number, (grid, *_) in enumerate(snapshot.backdrop):
            write(contents.BACKDROP.format(number), 4 * grid.size, [grid.astype("<f4")])
        write_courses(archive, snapshot.courses)
        if snapshot.excerpt:
            write_excerpt(archive, snapshot.excerpt)
        elif snapshot.height_map and samples_in is None:
            heights, stored = snapshot.height_map.heights, contents.HEIGHT_TYPES[snapshot.fields["type"]]
            rows = (heights[band].astype(stored, copy=False) for band in bands(heights.shape, _ROWS))
            write(contents.HEIGHTS, heights.nbytes, rows)
            if (voids := snapshot.height_map.void_bits) is not None:
                write(contents.VOIDS, voids.nbytes, (voids[band] for band in bands(voids.shape, _ROWS)))


def _manifest(snapshot: Snapshot, samples_in: str | None) -> bytes:
    ground = snapshot.fields
    if snapshot.height_map:
        check_size(*snapshot.height_map.heights.shape)
        if samples_in is not None:
            ground = ground | {"samples_in": samples_in, "samples_crc32": snapshot.height_map.checksum}
    if snapshot.excerpt:
        ground = ground | {"excerpt": [snapshot.excerpt.stride, len(snapshot.excerpt.blocks)]}
    manifest = {
        "format": "hilldrive",
        "version": contents.VERSION,
        "terrain": ground,
        "edited_tiles": len(snapshot.tiles),
        "features": len(snapshot.features),
        "place": asdict(snapshot.place) if snapshot.place else None,
    }
    text = json.dumps(manifest, indent=1).encode()
    contents.check_manifest_size(len(text))
    return text


def _batches(keys_or_tiles: list[Any], dtype: str) -> Iterator[NDArray[Any]]:
    """A few at a time, since stacking them all would stop the other threads for a moment."""
    step = contents.CHUNK // _TILE_BYTES
    for first in range(0, len(keys_or_tiles), step):
        batch = np.array(keys_or_tiles[first : first + step], dtype)
        contents.check_edits(batch)
        yield batch
