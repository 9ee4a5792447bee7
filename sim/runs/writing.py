"""Writing a .hillrun file: a zip of a manifest, saves and bare arrays. docs/run-format.md specifies it."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.files import atomic_write
from sim.runs.grounds import fingerprint, is_large, named_map, part_round
from sim.runs.run import Edit, Run, Segment
from sim.terrain.features.feature import Feature, places_of
from sim.terrain.formats.saves.deltas import packed_deltas
from sim.terrain.formats.saves.features import write_features
from sim.terrain.formats.saves.writing import take_snapshot, write_save

if TYPE_CHECKING:
    from zipfile import ZipFile

VERSION = 2
MANIFEST = "run.json"


def write_run(run: Run, path: Path, portable: bool = False) -> None:
    """All of it or nothing. A `portable` one needs no other file, and holds only the ground that it needs."""
    import zipfile

    with atomic_write(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        manifest = {
            "format": "hillrun",
            "version": VERSION,
            "driver": run.driver,
            "grounds": [_write_ground(archive, run, number, portable) for number in range(len(run.grounds))],
            "scenes": [_described(segment) for segment in run.segments],
        }
        archive.writestr(MANIFEST, json.dumps(manifest))
        for number, segment in enumerate(run.segments):
            rows = np.asarray(segment.rows).transpose(1, 2, 0)
            archive.writestr(f"poses{number}.bin", packed_deltas(rows))


def _write_ground(archive: "ZipFile", run: Run, number: int, portable: bool) -> dict[str, Any]:
    """Returns its record."""
    import zipfile

    ground, save = run.grounds[number], io.BytesIO()
    terrain, original = ground.terrain, ground.original
    named, driven = named_map(terrain, portable), [each for each in run.segments if each.ground == number]
    if driven and (portable or (is_large(terrain) and not named)):
        tracks = [places_of(each.course.track) for each in driven if each.course]
        snapshot = part_round(terrain, np.concatenate([*(each.places for each in driven), *tracks]))
        original = original or fingerprint(terrain)
    else:
        snapshot = take_snapshot(terrain)
    write_save(replace(snapshot, courses=()), save, samples_in=terrain.name if named else None)
    archive.writestr(f"ground{number}.hilldrive", save.getvalue(), zipfile.ZIP_STORED)
    _write_edits(archive, number, ground.edits)
    changes = [edit for edit in ground.edits if isinstance(edit.key, int)]
    return {
        "map": named,
        "original": original,
        "edits": len(ground.edits) - len(changes),
        "feature_edits": [[edit.frame, edit.key, edit.value is not None] for edit in changes],
    }


def _write_edits(archive: "ZipFile", ground: int, edits: list[Edit]) -> None:
    keys = [(edit.frame, *edit.key) for edit in edits if isinstance(edit.key, tuple)]
    tiles = [edit.value for edit in edits if isinstance(edit.key, tuple)]
    archive.writestr(f"edit_keys{ground}.bin", np.array(keys, "<i8").tobytes())
    archive.writestr(f"edit_tiles{ground}.bin", np.array(tiles, "<f4").tobytes())
    write_features(
        archive, f"feature{ground}", [edit.value for edit in edits if isinstance(edit.value, Feature)]
    )


def _described(segment: Segment) -> dict[str, Any]:
    course = segment.course
    return {
        "ground": segment.ground,
        "vehicle": segment.vehicle.name,
        "vehicle_toml": segment.vehicle.source,
        "contact": segment.contact,
        "frames": len(segment.rows),
        "vehicles": len(segment.rows[0]),
        "stage": course
        and {"track": course.track.round(2).tolist(), "gates": course.gates.round(3).tolist()},
        "race": course and {name: getattr(course, name) for name in ("name", "laps", "jumps", "gold_time")},
    }
