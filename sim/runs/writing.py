"""Writing a .hillrun file: a zip of a manifest, saves and bare arrays. docs/run-format.md specifies it."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Ints
from sim.files import atomic_write
from sim.runs.run import Edit, RecordedGround, Run, Segment
from sim.terrain.features.feature import Feature
from sim.terrain.formats.saves import take_snapshot, write_save
from sim.terrain.formats.saves.features import write_features
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".hillrun"
VERSION = 2
MANIFEST = "run.json"
LARGEST_MAP = 2 << 20  # bytes of samples that a run holds; a larger map is named


def write_run(run: Run, path: Path) -> None:
    """All of it or nothing."""
    import zipfile

    with atomic_write(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        manifest = {
            "format": "hillrun",
            "version": VERSION,
            "grounds": [_ground_record(each) for each in run.grounds],
            "scenes": [_described(segment) for segment in run.segments],
        }
        archive.writestr(MANIFEST, json.dumps(manifest))
        for number, ground in enumerate(run.grounds):
            save, terrain = io.BytesIO(), ground.terrain
            write_save(take_snapshot(terrain), save, samples_in=terrain.name if _map_of(terrain) else None)
            archive.writestr(f"ground{number}.hilldrive", save.getvalue(), zipfile.ZIP_STORED)
            _write_edits(archive, number, ground.edits)
        for number, segment in enumerate(run.segments):
            archive.writestr(f"poses{number}.bin", _packed(np.asarray(segment.rows)))


def _ground_record(ground: RecordedGround) -> dict[str, Any]:
    changes = [edit for edit in ground.edits if isinstance(edit.key, int)]
    return {
        "map": _map_of(ground.terrain),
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


def _map_of(terrain: Terrain) -> dict[str, Any] | str | None:
    """Where to find the samples that the run leaves out, or None if it leaves none out."""
    if terrain.kind == "course":
        return "course"
    source = terrain.source
    if not isinstance(terrain, HeightMap) or terrain.heights.nbytes <= LARGEST_MAP or not source.paths:
        return None
    options = {name: value for name, value in source.keywords.items() if name != "features"}  # it holds those
    return {"files": [str(path) for path in source.paths], "options": options}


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
    }


def _packed(rows: Ints) -> bytes:
    """Changes from frame to frame are small numbers. Laid out so, their high bytes are long runs of zeros."""
    changes = np.diff(rows.transpose(1, 2, 0), prepend=0)
    zigzag = np.ascontiguousarray(changes << 1 ^ changes >> 63, "<i8")  # 0, -1, 1, -2 become 0, 1, 2, 3
    return zigzag.view(np.uint8).reshape(-1, 8).T.tobytes()
