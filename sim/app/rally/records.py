"""The user's best time on each stage, and its ghost. docs/rally.md specifies their files."""

import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from sim.app.rally.stage import Stage
from sim.app.runs.reading import read_poses, read_vehicle_file
from sim.app.runs.recorder import Recorder
from sim.app.runs.run import Scene
from sim.app.runs.writing import SUFFIX, write_run
from sim.app.settings.json_file import JsonFile
from sim.errors import InputError
from sim.files import set_aside, user_data_folder
from sim.vehicles.spec.toml_table import is_number

FORMAT = 1
MEDALS = {"gold": 1.0, "silver": 1.18, "bronze": 1.6}  # times the gold time; see benchmarks/medals.py
_KEY = re.compile("[0-9a-f]{16}")


def medal_times(gold_time: float) -> dict[str, float]:
    return {medal: math.ceil(10 * share * gold_time) / 10 for medal, share in MEDALS.items()}


def medal_for(time: float, gold_time: float) -> str | None:
    return next((medal for medal, limit in medal_times(gold_time).items() if time <= limit), None)


@dataclass(frozen=True)
class Record:
    ground: str
    vehicle: str
    stage: int
    splits: list[float]  # s at each gate, from the start line to the finish
    gold_time: float

    @property
    def time(self) -> float:
        return self.splits[-1]


class Records:
    """A scripted run is not `personal`: it has no records, and keeps none."""

    def __init__(self, personal: bool, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._unsaved: dict[str, Record] = {}  # that the file could not take; they last until the end
        self._newer_ghosts: set[str] = set()
        self._file = (
            JsonFile(user_data_folder() / "records.json", FORMAT, _is_valid, warn) if personal else None
        )

    def all(self) -> dict[str, Record]:
        """By their stages' keys."""
        entries = self._file.read() if self._file else {}
        return {
            key: Record(*(entry[field.name] for field in fields(Record)))
            for key, entry in entries.items()
            if _KEY.fullmatch(key)
        } | self._unsaved

    def best(self, stage: Stage) -> Record | None:
        record = self.all().get(stage.key)
        return record if record and len(record.splits) == len(stage.gate_points) else None

    def ghost(self, key: str) -> Scene | None:
        path = ghost_path(key)
        if key in self._newer_ghosts or not (self._file and path.is_file()):
            return None
        try:
            return read_poses(path)[0]
        except InputError as error:
            if "by a newer Hilldrive" in str(error):
                self._newer_ghosts.add(key)
            aside = None if key in self._newer_ghosts else set_aside(path)
            self._warn(f"{error}. It was set aside as {aside.name}" if aside else str(error))
            return None

    def offer(self, stage: Stage, record: Record, run: Recorder) -> None:
        """Keep it if it is the best, also against what another running program has set meanwhile."""
        best = self.best(stage)
        if not self._file or (best and best.time <= record.time):
            return
        self._file.update({stage.key: asdict(record)})
        if self.best(stage) != record:
            self._unsaved[stage.key] = record
        if stage.key in self._unsaved.keys() | self._newer_ghosts:
            return
        try:
            ghost_path(stage.key).parent.mkdir(exist_ok=True)
            write_run(run, ghost_path(stage.key))
        except (OSError, InputError) as error:
            self._warn(f"the ghost of this run is not kept: {error}")


def ghost_path(key: str) -> Path:
    return user_data_folder() / "ghosts" / f"{key}{SUFFIX}"


def vehicle_file_of(key: str) -> str | None:
    """The text of the vehicle that a record was set in. None where its ghost is missing or damaged."""
    try:
        return read_vehicle_file(ghost_path(key))
    except InputError:
        return None


def _is_valid(key: str, entry: Any) -> bool:
    if not _KEY.fullmatch(key):
        return True
    kinds = {"ground": str, "vehicle": str, "stage": int, "splits": list}
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(name), kind) for name, kind in kinds.items())
        and len(entry["splits"]) > 1
        and all(is_number(time, 0, 1e6) for time in (*entry["splits"], entry.get("gold_time")))
    )
