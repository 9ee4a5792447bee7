"""Reading a .hillrun file, which may be damaged, newer than this program, or far too large."""

import inspect
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Floats, finite_arrays, finite_number
from sim.errors import InputError, NewerFormatError
from sim.runs.columns import columns_of
from sim.runs.grounds import fingerprint
from sim.runs.run import (
    MOST_EDITS,
    MOST_NUMBERS,
    MOST_SEGMENTS,
    MOST_VEHICLES,
    Course,
    Edit,
    RecordedGround,
    Run,
    Segment,
)
from sim.runs.writing import MANIFEST, VERSION
from sim.terrain.courses import LENGTHS, LONGEST_NAME, MOST_GATES
from sim.terrain.edits import EDIT_REACH, EDIT_TILE
from sim.terrain.formats.grid import decoding, reading
from sim.terrain.formats.loading import earlier_readings, load_terrain
from sim.terrain.formats.saves.contents import check_edits, read_array
from sim.terrain.formats.saves.deltas import unpacked_deltas
from sim.terrain.formats.saves.features import read_features
from sim.terrain.formats.saves.reading import field, load_save
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.guesses import add_sea_bed
from sim.terrain.heightmap import HeightMap
from sim.terrain.labels import plain_text
from sim.terrain.proving_ground import proving_ground
from sim.vehicles.contact.settle import CONTACTS
from sim.vehicles.spec.files import parse_vehicle

if TYPE_CHECKING:
    from zipfile import ZipFile

_MOST_MANIFEST = 32 << 20  # bytes
_MOST_GROUNDS = 2 << 30  # bytes that the grounds may unpack to
_LONGEST_TRACK = 1.2 * LENGTHS[1]  # m
_NEAR = 1e3  # in their own units, the most that travel, speeds and the like can be


def read_run(path: Path, given_map: Terrain | None = None) -> Run:
    """`given_map` stands in for a large map that the run names, and is checked as that would be."""
    with _opened(path) as (archive, manifest):
        segments, records = _read_segments(archive, manifest), field(manifest, "grounds", list)
        if len(records) > len(segments) or not all(0 <= each.ground < len(records) for each in segments):
            raise InputError("it is damaged: its scenes and grounds do not match")
        if (
            sum(field(each, "edits", int) + len(each.get("feature_edits", ())) for each in records)
            > MOST_EDITS
        ):
            raise InputError(f"it is too large: a run holds at most {MOST_EDITS:,} changes to the ground")
        saves = _read_saves(archive, len(records))
        maps: dict[str, Terrain | None] = {}
        grounds = []
        for number, (record, save) in enumerate(zip(records, saves, strict=True)):
            named = record.get("map")
            if repr(named) not in maps:
                maps[repr(named)] = _find_map(named, path.parent, given_map)
            base = maps[repr(named)]
            terrain = _load_ground(save, base)
            terrain.source = base.source if base else terrain.source
            edits = _read_edits(archive, number, record)
            grounds.append(RecordedGround(terrain, edits, str(record.get("original", ""))[:64]))
        return Run(grounds, segments, plain_text(manifest.get("driver", ""), LONGEST_NAME))


def read_poses(path: Path) -> list[Segment]:
    """The vehicles alone, as a ghost needs them."""
    with _opened(path) as (archive, manifest):
        return _read_segments(archive, manifest)


def read_vehicle_file(path: Path) -> str:
    """The text of the first vehicle's file. It is quick, since no pose is unpacked."""
    with _opened(path) as (_, manifest):
        return field(field(manifest, "scenes", list)[0], "vehicle_toml", str)


def begins_on(path: Path, terrain: Terrain) -> bool:
    """Whether the run begins on this very ground. A large map is told by its checksum, and not opened."""
    with _opened(path) as (archive, manifest):
        if original := field(manifest, "grounds", list)[0].get("original"):
            return bool(original == fingerprint(terrain))
        (save,) = _read_saves(archive, 1)
    try:
        stored, _ = load_save(save, terrain if isinstance(terrain, HeightMap) else None)
    except InputError:  # it needs the samples of another map
        return False
    return fingerprint(stored) == fingerprint(terrain)


def known_options(stored: dict[str, Any]) -> dict[str, Any]:
    """Those that `load_terrain` takes, of the keywords that a file has kept."""
    known = inspect.signature(load_terrain).parameters.keys() - {"path", "progress"}
    return {name: value for name, value in stored.items() if name in known}


@contextmanager
def _opened(path: Path) -> Iterator[tuple["ZipFile", dict[str, Any]]]:
    """The archive and its manifest."""
    import zipfile

    with reading(path), decoding("a Hilldrive run"), zipfile.ZipFile(path) as archive:
        yield archive, _read_manifest(archive)


def _load_ground(save: io.BytesIO, base: Terrain | None) -> Terrain:
    """A save's checksum is of the map as it was driven, and a flat sea may have been given a bed by then."""
    if not isinstance(base, HeightMap):
        return load_save(save)[0]
    faults = []
    for reading_of_it in _readings(base):
        for bed in (False, True):
            if bed:
                add_sea_bed(reading_of_it := working_copy(reading_of_it))
            try:
                return load_save(save, reading_of_it)[0]
            except InputError as error:
                faults.append(error)
    raise faults[0]


def _readings(base: HeightMap) -> Iterator[Any]:
    yield base
    yield from earlier_readings(base.source)


def _read_manifest(archive: "ZipFile") -> dict[str, Any]:
    if {each.compress_type for each in archive.filelist} - {0, 8}:  # stored, and deflated
        raise InputError("it is damaged, or was packed again by a method other than deflate")
    if MANIFEST not in archive.namelist():
        raise InputError("it is not a Hilldrive run")
    if archive.getinfo(MANIFEST).file_size > _MOST_MANIFEST:
        raise InputError(f"it is too large: its manifest is over {_MOST_MANIFEST:,} bytes")
    with archive.open(MANIFEST) as member:
        manifest = json.loads(member.read(_MOST_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != "hillrun":
        raise InputError("it is not a Hilldrive run")
    if (version := field(manifest, "version", int)) > VERSION:
        raise NewerFormatError(
            f"it was recorded by a newer Hilldrive, in format version {version}, and this one reads "
            f"up to version {VERSION}: update Hilldrive to watch it"
        )
    return manifest


def _read_segments(archive: "ZipFile", manifest: dict[str, Any]) -> list[Segment]:
    records = field(manifest, "scenes", list)
    if not 0 < len(records) <= MOST_SEGMENTS:
        raise InputError(f"it has {len(records):,} scenes, and a run has from 1 to {MOST_SEGMENTS:,}")
    vehicles = [
        parse_vehicle(field(each, "vehicle_toml", str), field(each, "vehicle", str)) for each in records
    ]
    shapes = [
        (field(record, "vehicles", int), len(columns_of(vehicle).steps), field(record, "frames", int))
        for record, vehicle in zip(records, vehicles, strict=True)
    ]
    if not all(0 < count <= MOST_VEHICLES and frames > 0 for count, _, frames in shapes):
        raise InputError(f"it is damaged: a scene needs frames, and from 1 to {MOST_VEHICLES} vehicles")
    if (numbers := sum(count * columns * frames for count, columns, frames in shapes)) > MOST_NUMBERS:
        raise InputError(
            f"it is too large: its poses have {numbers:,} numbers, and the limit is {MOST_NUMBERS:,}"
        )

    segments = []
    for number, (record, vehicle, shape) in enumerate(zip(records, vehicles, shapes, strict=True)):
        rows = unpacked_deltas(read_array(archive, f"poses{number}.bin", (8, *shape), "u1")).transpose(
            2, 0, 1
        )
        columns = columns_of(vehicle)
        limits = np.full(len(columns.steps), _NEAR)
        for name in ("position", "track_travel", "wheel_spin", "skids", "impact", "clearance"):
            limits[columns.places[name]] = EDIT_REACH * 100
        largest = np.maximum(rows.max(axis=(0, 1)), -1.0 * rows.min(axis=(0, 1))) * columns.steps
        if (largest > limits).any() or record.get("contact") not in CONTACTS:
            raise InputError("it is damaged: its poses are impossible")
        course = None if record.get("stage") is None else _course_of(record["stage"], record.get("race"))
        segments.append(Segment(field(record, "ground", int), vehicle, record["contact"], course, rows))
    return segments


def _course_of(record: dict[str, Any], race: dict[str, Any] | None) -> Course:
    def table(name: str, columns: int) -> Floats:
        (values,) = finite_arrays(**{name: field(record, name, list)})
        if (
            values.ndim != 2
            or values.shape[1] != columns
            or len(values) < 2
            or abs(values).max() > EDIT_REACH
        ):
            raise InputError(f"it is damaged: its stage's {name} cannot be drawn")
        return values

    track, gates = table("track", 2), table("gates", 4)
    if (
        np.hypot(*np.diff(track, axis=0).T).sum() > _LONGEST_TRACK
        or len(gates) > MOST_GATES + 1
        or not (abs(gates[:, 3] - 101) <= 100).all()
    ):
        raise InputError("it is damaged: its stage is far too large")
    if race is None:  # as in version 1
        return Course(track, gates)
    laps, gold = field(race, "laps", int), race.get("gold_time")
    if laps < 1 or (len(gates) - 1) % laps:
        raise InputError("it is damaged: its laps do not fit its gates")
    gold = None if gold is None else finite_number("its gold time", gold, 0, 1e6)
    jumps = tuple(map(int, field(race, "jumps", list)[: len(gates)]))
    return Course(track, gates, plain_text(field(race, "name", str), 60), laps, jumps, gold)


def _read_saves(archive: "ZipFile", count: int) -> list[io.BytesIO]:
    """Their sizes are added up from the headers first, since each is a zip of its own."""
    import zipfile

    members = [archive.getinfo(f"ground{number}.hilldrive") for number in range(count)]
    if sum(member.file_size for member in members) <= _MOST_GROUNDS:
        saves = [io.BytesIO(read_array(archive, m.filename, (m.file_size,), "u1").data) for m in members]
        if sum(each.file_size for save in saves for each in zipfile.ZipFile(save).filelist) <= _MOST_GROUNDS:
            return saves
    raise InputError(f"it is too large: its grounds would unpack to over {_MOST_GROUNDS:,} bytes")


def _read_edits(archive: "ZipFile", ground: int, record: dict[str, Any]) -> list[Edit]:
    count, changes = record["edits"], record.get("feature_edits", [])  # version 1 has no features
    keys = read_array(archive, f"edit_keys{ground}.bin", (count, 3), "<i8")
    tiles = read_array(archive, f"edit_tiles{ground}.bin", (count, EDIT_TILE, EDIT_TILE), "<f4")
    check_edits(keys)
    check_edits(tiles)
    edits = [Edit(frame, (a, b), tile) for (frame, a, b), tile in zip(keys.tolist(), tiles, strict=True)]
    features = iter(read_features(archive, f"feature{ground}", sum(bool(stays) for _, _, stays in changes)))
    for frame, number, stays in changes:
        feature = next(features) if stays else None
        edits.append(Edit(int(frame), feature.number if feature else int(number), feature))
    return sorted(edits, key=lambda edit: edit.frame)


def _find_map(named: Any, folder: Path, given: Terrain | None) -> Terrain | None:
    """Beside the run, or else where it was when the run was recorded."""
    if named is None:
        return None
    if named == "course":
        return proving_ground()
    if given:
        return given
    files, options = [str(name) for name in field(named, "files", list)], field(named, "options", dict)
    local = [Path(name) for name in files if not PureWindowsPath(name).drive.startswith("\\\\")]  # no shares
    for paths in ([folder / PureWindowsPath(name).name for name in files], local):
        if paths and len(paths) == len(files) and all(path.exists() for path in paths):
            return load_terrain(paths, **known_options(options | {"features": None}))
    raise InputError(
        f"it was driven on a large map, {', '.join(files):.200}, which is not there. "
        "Put the map beside the run, or name it with --terrain"
    )
