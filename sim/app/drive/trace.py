"""`--trace`: a CSV row for each tick."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sim.app.modes.mode import Mode
from sim.errors import InputError
from sim.files import atomic_write
from sim.vehicles.spec.files import MAX_WHEELS
from sim.world import TICK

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
WHEEL_COLUMNS = ("ground", "travel", "load")  # they follow for each wheel, as ground_0 and so on


class Trace:
    """Time counts the ticks written, so it keeps rising through a rewind or a change of terrain.

    Every row has cells for the most wheels that any has. Those of wheels that a vehicle lacks are empty.
    """

    def __init__(self, path: Path, wheels: int) -> None:
        """`wheels` are those of the first vehicle."""
        self._path, self._wheels, self._rows = path, wheels, 0

    def __enter__(self) -> "Trace":
        with self._writing():
            self._open("w")
            # A pipe cannot be widened later, so it has room for any vehicle from the start.
            is_file = self._path.is_file() and self._path.parent != Path("/dev")
            self._wheels = self._wheels if is_file else MAX_WHEELS
            self._writer.writerow(_header(self._wheels))
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing():
            self._file.close()

    def write(self, mode: Mode) -> None:
        frame = mode.frame.first
        self._rows += 1
        pose = frame.pose
        angles = (math.degrees(angle) for angle in (pose.yaw, pose.pitch, pose.roll))
        numbers = map(_decimal, (*pose.position.tolist(), *angles, frame.speed))
        extras = frame.contact, int((pose.loads > 0).sum()), _decimal(float(pose.clearance))
        ground = mode.terrain.height(*pose.contact_points.T[:2])
        wheels = map(_decimal, np.column_stack([ground, pose.travel, pose.loads]).ravel().tolist())
        row = [_decimal(self._rows * TICK), _as_text(frame.vehicle.name), *numbers, *extras, *wheels]
        with self._writing():
            if len(ground) > self._wheels:
                self._widen(len(ground))
            self._writer.writerow(row + [""] * (len(WHEEL_COLUMNS) * (self._wheels - len(ground))))

    def _open(self, mode: str) -> None:
        self._file = self._path.open(mode, newline="", encoding="utf-8")
        self._writer = csv.writer(self._file, lineterminator="\n")

    def _widen(self, wheels: int) -> None:
        """Write the rows so far again, with empty cells for the further wheels."""
        self._file.close()
        header = _header(wheels)
        with atomic_write(self._path) as file, self._path.open(newline="", encoding="utf-8") as earlier:
            text, rows = io.TextIOWrapper(file, "utf-8", newline=""), csv.reader(earlier)
            writer, padding = csv.writer(text, lineterminator="\n"), [""] * (len(header) - len(next(rows)))
            writer.writerow(header)
            writer.writerows(row + padding for row in rows)
            text.detach()
        self._wheels = wheels
        self._open("a")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror or error}") from None


def _header(wheels: int) -> list[str]:
    return [*COLUMNS, *(f"{name}_{wheel}" for wheel in range(wheels) for name in WHEEL_COLUMNS)]


def _decimal(number: float) -> str:
    return f"{number:z.6f}"


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
