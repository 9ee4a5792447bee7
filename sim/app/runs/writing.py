"""Writing a .hillrun file: a zip of a manifest, saves and bare arrays. docs/run-format.md specifies it."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from sim.app.runs.recorder import Recorder
from sim.app.runs.run import RecordedGround, Scene
from sim.arrays import Ints
from sim.files import atomic_write
from sim.terrain.formats.saves import write_save

SUFFIX = ".hillrun"
VERSION = 1
MANIFEST = "run.json"
LARGEST_MAP = 2 << 20  # bytes of samples that a run holds; a larger map is named


def write_run(recorder: Recorder, path: Path) -> None:
    """All of it or nothing."""
    import zipfile

    with atomic_write(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        manifest = {
            "format": "hillrun",
            "version": VERSION,
            "grounds": [{"map": _map_of(each), "edits": len(each.edits)} for each in recorder.grounds],
            "scenes": [_described(scene) for scene in recorder.scenes],
        }
        archive.writestr(MANIFEST, json.dumps(manifest))
        for number, ground in enumerate(recorder.grounds):
            save, named = io.BytesIO(), _map_of(ground)
            write_save(ground.snapshot, save, samples_in=ground.snapshot.fields["name"] if named else None)
            archive.writestr(f"ground{number}.hilldrive", save.getvalue(), zipfile.ZIP_STORED)
            keys = np.array([(edit.frame, *edit.key) for edit in ground.edits], "<i8")
            archive.writestr(f"edit_keys{number}.bin", keys.tobytes())
            archive.writestr(
                f"edit_tiles{number}.bin", np.array([e.tile for e in ground.edits], "<f4").tobytes()
            )
        for number, scene in enumerate(recorder.scenes):
            archive.writestr(f"poses{number}.bin", _packed(np.asarray(scene.rows)))


def _map_of(ground: RecordedGround) -> dict[str, Any] | str | None:
    """Where to find the samples that the run leaves out, or None if it leaves none out."""
    height_map, source = ground.snapshot.height_map, ground.source
    if height_map and height_map.kind == "course":
        return "course"
    if ground.snapshot.sample_bytes <= LARGEST_MAP or not source.paths:
        return None
    return {"files": [str(path) for path in source.paths], "options": dict(source.keywords)}


def _described(scene: Scene) -> dict[str, Any]:
    course = scene.course
    return {
        "ground": scene.ground,
        "vehicle": scene.vehicle.name,
        "vehicle_toml": scene.vehicle.source,
        "contact": scene.contact,
        "frames": len(scene.rows),
        "vehicles": len(scene.rows[0]),
        "stage": course
        and {"track": course.track.round(2).tolist(), "gates": course.gates.round(3).tolist()},
    }


def _packed(rows: Ints) -> bytes:
    """Changes from frame to frame are small numbers. Laid out so, their high bytes are long runs of zeros."""
    changes = np.diff(rows.transpose(1, 2, 0), prepend=0)
    zigzag = np.ascontiguousarray(changes << 1 ^ changes >> 63, "<i8")  # 0, -1, 1, -2 become 0, 1, 2, 3
    return zigzag.view(np.uint8).reshape(-1, 8).T.tobytes()
