"""What every reader hands back, and the limits, units and helpers that they share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.georeference import Affine

MAX_SIDE = 16_385
MAX_SAMPLES = MAX_SIDE**2
OFF_GRID = 0.1  # of a step that a sample may lie from its place, which leaves room for rounded coordinates
ON_EARTH = (-11_500, 9_000)  # m, the lowest and highest ground
_MAX_DOUBLES = 4_097**2  # a larger map is held in float32, whatever its file's precision

_UNSUPPORTED = re.compile(
    r"(?i)missing codec|support is not configured|not implemented|method is not supported"
)

FOOT = 0.3048  # m
_METRES = {
    r"m|met(er|re)s?": 1.0,
    r"ft|foot|feet|international.f(oo|ee)t": FOOT,
    r"(us.?)?survey.f(oo|ee)?t|f(oo|ee)?t.?us|us.?f(oo|ee)?t": 1200 / 3937,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"km|kilomet(er|re)s?": 1000.0,
    r"in|inch(es)?": FOOT / 12,
    r"yd|yards?": 3 * FOOT,
    r"fathoms?": 6 * FOOT,
}


class TooLargeError(InputError):
    """The input is past a stated limit."""


class UnreadableError(InputError):
    """A library could not make sense of the file."""


class Header(NamedTuple):
    """What can be known of a map without reading its samples."""

    rows: int
    columns: int
    place: Affine | None = None


@dataclass
class Grid:
    """A file's samples, and what it says about them."""

    samples: Floats
    """Row 0 is south, and NaN is a void. The grid owns the array, which is changed in place."""
    spacing: tuple[float, float] | None = None
    """Metres on the ground, east and north; None if the file does not say."""
    unit: float | None = 1.0
    """Metres in one unit of the samples; None if only the shape is known."""
    eight_bit: bool = False
    place: Affine | None = None
    """From a sample's column and row to the map coordinates of its centre."""
    crs: str | None = None
    length_unit: float | None = None
    """Metres in one unit of the map coordinates, where the file says."""
    height_unit: str | None = None
    """The file's own word for the unit of the samples."""
    depths: bool | None = None
    """Whether the samples count downwards; None if the file does not say."""
    encoding: str | None = None
    """How a picture's colours held the heights."""
    points: Floats | None = None
    """The scattered x, y and z that the samples were made from."""
    points_note: str | None = None
    """The one of `notes` that tells of that. It is replaced if more points join them."""
    notes: list[str] = field(default_factory=list)

    def centre(self, place: Affine) -> tuple[float, float]:
        rows, columns = self.samples.shape
        return place.apply((columns - 1) / 2, (rows - 1) / 2)


def check_size(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise InputError(f"a map needs at least 2 rows and 2 columns, but this has {rows} by {columns}")
    if rows * columns > MAX_SAMPLES:
        raise TooLargeError(
            f"{columns:,} x {rows:,} samples is too large: the limit is {MAX_SIDE:,} x {MAX_SIDE:,}. "
            "Crop the map or lower its resolution"
        )


def blank_samples(rows: int, columns: int, source: DTypeLike) -> Floats:
    """Room for a map whose file holds numbers of the `source` type."""
    check_size(rows, columns)
    precise = rows * columns <= _MAX_DOUBLES and not np.can_cast(source, np.float32)
    return np.empty((rows, columns), np.float64 if precise else np.float32)


def in_file_order(samples: Floats, first_row: str) -> Floats:
    """A view of the samples whose rows run as the file's do."""
    return samples[::-1] if first_row == "north" else samples


def south_first(values: NDArray[Any], first_row: str) -> Floats:
    """A file's numbers as the samples of a Grid."""
    samples = blank_samples(values.shape[0], values.shape[1], values.dtype)
    in_file_order(samples, first_row)[:] = values
    return samples


def picked(names: list[str], pick: str) -> list[str]:
    """The names that end in the pattern or, if none does, that hold it. Letter case is ignored."""
    pick = pick.lower().replace("\\", "/")
    ends = {name: "/" + name.lower().replace("\\", "/") for name in names}
    return (
        [name for name, end in ends.items() if end.endswith(f"/{pick}") or fnmatchcase(end, f"*/{pick}")]
        or [name for name, end in ends.items() if pick in end.rpartition("/")[2]]
        or [name for name, end in ends.items() if f"/{pick.strip('/')}/" in end]
    )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check that there is a file to read, and put its name on whatever goes wrong."""
    with naming(str(path)):
        if not path.exists():
            raise InputError("there is no such file")
        if not path.is_file():
            raise InputError("it is a folder or a device, not a file")
        if not path.stat().st_size:
            raise InputError("the file is empty")
        yield


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name on whatever goes wrong, unless the message has a name already."""
    try:
        with np.errstate(all="ignore"):  # a damaged file's numbers overflow, and are refused later
            yield
        return
    except InputError as error:
        if hasattr(error, "file_name"):
            raise
        named = type(error)(f"{name}: {error}")
    except OSError as error:
        named = InputError(f"{name}: {error.strerror or error}")
    except MemoryError:
        named = InputError(f"{name}: there is not enough memory to open it")
    named.file_name = name  # type: ignore[attr-defined]
    raise named


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    """Around another library's decoder: those raise all manner of errors at a damaged file."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error.__cause__ or error).split())
        if _UNSUPPORTED.search(cause):
            raise UnreadableError(
                f"it is stored in a way that cannot be read here ({cause:.160}). "
                "If another program opens it, save it again from there in the plainest form"
            ) from None
        raise UnreadableError(f"it is truncated, damaged or not {kind} ({cause:.160})") from None


def metres_in(name: str | None) -> float | None:
    """None if the name is not a unit that we know."""
    name = (name or "").strip().lower()
    return next((metres for names, metres in _METRES.items() if re.fullmatch(names, name)), None)
