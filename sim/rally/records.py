"""The user's best time on each stage, and its ghost. docs/rally.md specifies their files."""

import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from sim.errors import InputError, NewerFormatError
from sim.files import set_aside
from sim.json_file import JsonFile, Values
from sim.rally.field import splits_along
from sim.rally.stage import Stage, title_of
from sim.runs.run import SUFFIX, Run, Segment
from sim.terrain.ground import Terrain
from sim.vehicles.spec.toml_table import is_number

FORMAT = 1
MEDALS = {"gold": 1.0, "silver": 1.18, "bronze": 1.6}  # times the gold time; see benchmarks/medals.py
_KEY = re.compile("[0-9a-f]{16}")
_ROUNDING = 0.005  # s by which a ghost's time may differ from its record's, since a run rounds its places


def medal_times(gold_time: float | None) -> dict[str, float]:
    return (
        {medal: math.ceil(10 * share * gold_time) / 10 for medal, share in MEDALS.items()}
        if gold_time
        else {}
    )


def medal_for(time: float, gold_time: float | None) -> str | None:
    return next((medal for medal, limit in medal_times(gold_time).items() if time <= limit), None)


@dataclass(frozen=True)
class Record:
    ground: str
    vehicle: str
    stage: int  # 0 for a course or a challenge
    splits: list[float]  # s at each gate, from the start line to the finish
    gold_time: float
    variant: str = ""  # tells apart grounds of one name
    name: str = ""
    start: list[float] | None = None  # x and y

    @staticmethod
    def of(stage: Stage, terrain: Terrain, splits: list[float]) -> "Record":
        water = "no water" if terrain.water_level is None else f"water at {terrain.water_level:g} m"
        variant = (
            water + ", sculpted" * bool(terrain.edits.tiles) + ", built on" * bool(terrain.edits.features)
        )
        course, start = stage.course, stage.course.gates[0, :2].round().tolist()
        gold_time = round(course.gold_time or splits[-1], 3)
        return Record(
            stage.ground, stage.vehicle.name, stage.number, splits, gold_time, variant, course.name, start
        )

    @property
    def title(self) -> str:
        return title_of(self.stage, self.name)

    @property
    def time(self) -> float:
        return self.splits[-1]


class Records:
    """Without a `folder` there are none, and none are kept.

    A ghost is written before its record, and both under the records' lock. So a ghost that is better than
    its record has lost it, to a crash or a damaged file, and the record is made again from the ghost.
    """

    def __init__(self, folder: Path | None, warn: Callable[[str], None]) -> None:
        self._folder, self._warn = folder, warn
        self._file = JsonFile(folder and folder / "records.json", FORMAT, _is_valid, warn)
        self._unsaved: dict[str, Record] = {}  # that the disk could not take; they last until the end
        self._newer_ghosts: set[str] = set()

    def all(self) -> dict[str, Record]:
        """By their stages' keys."""
        entries = self._file.read()
        return {key: _record(each) for key, each in entries.items() if _KEY.fullmatch(key)} | self._unsaved

    def ghost_file(self, key: str) -> Path | None:
        """None if there is none."""
        return path if self._folder and (path := self._ghost_path(key)).is_file() else None

    def ghost(self, key: str) -> Segment | None:
        from sim.runs.reading import read_poses

        if key in self._newer_ghosts or not (path := self.ghost_file(key)):
            return None
        try:
            return read_poses(path)[0]
        except NewerFormatError as error:
            self._newer_ghosts.add(key)
            self._warn(str(error))
        except InputError as error:
            aside = set_aside(path)
            self._warn(f"{error}. It was set aside as {aside.name}" if aside else str(error))
        return None

    def vehicle_file(self, key: str) -> str | None:
        """The text of the vehicle that a record was set in. None where its ghost is missing or damaged."""
        from sim.runs.reading import read_vehicle_file

        try:
            return read_vehicle_file(path) if (path := self.ghost_file(key)) else None
        except InputError:
            return None

    def best(self, stage: Stage, terrain: Terrain) -> tuple[Record | None, Segment | None]:
        """The record to beat, and the ghost to race."""
        record, ghost = _fitting(self.all().get(stage.key), stage), self.ghost(stage.key)
        splits = _splits_of(ghost, stage)
        if splits and (not record or splits[-1] < record.time - _ROUNDING):
            record = Record.of(stage, terrain, splits)
            self._file.update(lambda entries: _if_best(entries, stage, record))
        return record, ghost

    def offer(self, stage: Stage, record: Record, run: Run) -> None:
        """Keep it if it is the best, also against what another running program has set meanwhile.

        Where the best time's ghost was deleted, a slower run becomes the ghost, and that time stays.
        """

        from sim.runs.writing import write_run

        def keep(entries: Values) -> Values:
            splits = _splits_of(self.ghost(stage.key), stage)
            if stage.key in self._newer_ghosts or (splits and splits[-1] < record.time - _ROUNDING):
                return {}
            changes = _if_best(entries, stage, record)
            if changes or not splits or record.time < splits[-1] - _ROUNDING:
                self._ghost_path(stage.key).parent.mkdir(exist_ok=True)
                write_run(run, self._ghost_path(stage.key))
            return changes

        earlier = self._unsaved.pop(stage.key, record)
        self._file.update(keep)
        best, kept = min(earlier, record, key=lambda each: each.time), self.all().get(stage.key)
        if self._folder and (not kept or best.time < kept.time):
            self._unsaved[stage.key] = best

    def forget(self, key: str) -> None:
        def remove(_: Values) -> Values:
            self._ghost_path(key).unlink(missing_ok=True)
            return {key: None}

        self._unsaved.pop(key, None)
        self._file.update(remove)

    def _ghost_path(self, key: str) -> Path:
        assert self._folder
        return self._folder / "ghosts" / f"{key}{SUFFIX}"


def _record(entry: Values) -> Record:
    return Record(**{field.name: entry[field.name] for field in fields(Record) if field.name in entry})


def _if_best(entries: Values, stage: Stage, record: Record) -> Values:
    old = _fitting(_record(entries[stage.key]), stage) if stage.key in entries else None
    return {} if old and old.time <= record.time else {stage.key: asdict(record)}


def _fitting(record: Record | None, stage: Stage) -> Record | None:
    return record if record and len(record.splits) == len(stage.gate_points) else None


def _splits_of(ghost: Segment | None, stage: Stage) -> list[float] | None:
    if ghost is None:
        return None
    splits = splits_along(stage.course.gates, ghost.places)
    return splits if len(splits) == len(stage.gate_points) else None


def _is_valid(key: str, entry: Any) -> bool:
    if not _KEY.fullmatch(key):
        return True
    kinds = {"ground": str, "vehicle": str, "stage": int, "splits": list}
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(name), kind) for name, kind in kinds.items())
        and all(isinstance(entry.get(name, ""), str) for name in ("variant", "name"))
        and isinstance(start := entry.get("start") or [0, 0], list)
        and [is_number(each, -1e12, 1e12) for each in start] == [True, True]
        and len(entry["splits"]) > 1
        and all(is_number(time, 0, 1e6) for time in (*entry["splits"], entry.get("gold_time")))
    )
