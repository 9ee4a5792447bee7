"""What the user says about a file, which overrides what it states and what we would guess."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass

from sim.arrays import finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.heightmap import MAX_HEIGHT, checked_spacing

RAW_TYPES = ("uint8", "uint16", "int16", "float32")
BYTE_ORDERS = ("little", "big")
FIRST_ROWS = ("north", "south")
ENCODINGS = ("grey", "terrarium", "mapbox")
HEIGHT_UNITS = ("metre", "foot")
LAYOUTS = ("grid", "xyz")
DECIMALS = ("point", "comma")

Progress = Callable[[float, str], object]
"""Told the share done, from 0 to 1, and a few words for what is being done."""

_CHOICES = {
    "raw_type": RAW_TYPES,
    "byte_order": BYTE_ORDERS,
    "first_row": FIRST_ROWS,
    "encoding": ENCODINGS,
    "height_unit": HEIGHT_UNITS,
    "layout": LAYOUTS,
    "decimal": DECIMALS,
}


@dataclass(frozen=True)
class Options:
    """The keywords of `load_terrain`, checked. None leaves the matter to the file."""

    spacing: float | tuple[float, float] | None
    relief: float | None
    raw_size: tuple[int, int] | None
    raw_type: str | None
    byte_order: str | None
    first_row: str | None
    encoding: str | None
    height_unit: str | None
    nodata: float | None
    layout: str | None
    decimal: str | None
    progress: Progress | None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value in choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r:.60}")
        if self.spacing is not None:
            checked_spacing(self.spacing)
        if self.relief is not None:
            object.__setattr__(self, "relief", finite_number("relief", self.relief, 1e-6, MAX_HEIGHT))
        if self.nodata is not None and not isinstance(self.nodata, numbers.Real):
            raise InputError(f"nodata must be a number, not {self.nodata!r:.60}")
        if self.raw_size is not None:
            (size,) = finite_arrays(raw_size=self.raw_size)
            if size.shape != (2,) or (size % 1).any() or size.min() < 2:
                raise InputError(f"raw_size must be (columns, rows), each 2 or more, not {self.raw_size}")
            object.__setattr__(self, "raw_size", (int(size[0]), int(size[1])))

    def report(self, fraction: float, label: str) -> None:
        if self.progress:
            self.progress(fraction, label)

    def report_reading(self, fraction: float) -> None:
        """Reading is the first 60% of a load."""
        self.report(0.6 * min(fraction, 1.0), "Reading")
