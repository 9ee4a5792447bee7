"""`--trace`: a CSV row for each tick."""

import csv
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.errors import InputError
from sim.world import TICK, State

COLUMNS = (
    "time",
    "vehicle",
    "x",
    "y",
    "z",
    "yaw",
    "pitch",
    "roll",
    "speed",
    "contact",
    "wheels_down",
    "clearance",
)


class Trace:
    """Time counts the ticks written, so it keeps rising through a rewind or a change of terrain."""

    def __init__(self, path: Path) -> None:
        self._path, self._rows = path, 0

    def __enter__(self) -> "Trace":
        with self._writing():
            self._file = self._path.open("w", newline="", encoding="utf-8")
            self._writer = csv.writer(self._file, lineterminator="\n")
            self._writer.writerow(COLUMNS)
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing():
            self._file.close()

    def write(self, state: State) -> None:
        self._rows += 1
        pose = state.pose
        angles = (math.degrees(angle) for angle in (pose.yaw, pose.pitch, pose.roll))
        numbers = map(_decimal, (*pose.position.tolist(), *angles, state.speed))
        extras = state.contact, int((pose.loads > 0).sum()), _decimal(float(pose.clearance))
        with self._writing():
            self._writer.writerow(
                [_decimal(self._rows * TICK), _as_text(state.vehicle.name), *numbers, *extras]
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror or error}") from None


def _decimal(number: float) -> str:
    return f"{number:z.6f}"


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
