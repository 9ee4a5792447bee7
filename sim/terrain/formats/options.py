"""What the user says about a file, which overrides what it states and what we would guess."""

import numbers
import re
from dataclasses import dataclass, fields, replace
from typing import Any

from sim.arrays import finite_arrays, finite_number
from sim.errors import InputError
from sim.progress import Progress
from sim.terrain.georeference import LONLAT, WEB_MERCATOR, crs_text, parse_crs
from sim.terrain.heightmap import MAX_HEIGHT, checked_spacing
from sim.terrain.scenery.biomes import checked_scenery

RAW_TYPES = ("uint8", "uint16", "int16", "float32")
BYTE_ORDERS = ("little", "big")
FIRST_ROWS = ("north", "south")
ENCODINGS = ("grey", "terrarium", "mapbox", "gsi", "red-green")
HEIGHT_UNITS = ("metre", "foot", "decimetre", "centimetre", "millimetre")
LAYOUTS = ("grid", "xyz")
DECIMALS = ("point", "comma")

_READING = 0.6  # the share of a load that reading takes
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

    spacing: Any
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
    crs: str | None
    pick: str | None
    scenery: str | None
    progress: Progress | None
    as_release_1_1: bool = False
    """Leave the map as its file has it, not turned north up, and ignore the sidecars of a packed one."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value in choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r:.60}")
        if self.spacing is not None:
            object.__setattr__(self, "spacing", checked_spacing(self.spacing))
        if self.relief is not None:
            object.__setattr__(self, "relief", finite_number("relief", self.relief, 1e-6, MAX_HEIGHT))
        if self.nodata is not None and not isinstance(self.nodata, numbers.Real):
            raise InputError(f"nodata must be a number, not {self.nodata!r:.60}")
        if self.raw_size is not None:
            (size,) = finite_arrays(raw_size=self.raw_size)
            if size.shape != (2,) or (size % 1).any() or size.min() < 2:
                raise InputError(f"raw_size must be (columns, rows), each 2 or more, not {self.raw_size}")
            object.__setattr__(self, "raw_size", (int(size[0]), int(size[1])))
        if self.scenery is not None:
            checked_scenery(self.scenery)
        if self.pick is not None and not isinstance(self.pick, str):
            raise InputError(f"pick must be a name or a pattern, not {self.pick!r:.60}")
        if self.crs is not None:
            crs = f"EPSG:{self.crs}" if re.fullmatch(r"\d+", str(self.crs)) else str(self.crs)
            known = crs.upper() in (LONLAT, WEB_MERCATOR)  # these need no rasterio
            object.__setattr__(self, "crs", crs.upper() if known else crs_text(parse_crs(crs)))

    @property
    def keywords(self) -> dict[str, Any]:
        """Those that were given, fit for JSON."""
        names = (field.name for field in fields(self) if field.name not in ("progress", "as_release_1_1"))
        given = {name: getattr(self, name) for name in names}
        given["nodata"] = None if self.nodata is None else float(self.nodata)
        return {name: value for name, value in given.items() if value is not None}

    def for_part(self, number: int, count: int) -> "Options":
        """For reading one of `count` tiles, whose progress is a share of the whole."""
        return replace(
            self, progress=lambda share, label: self.report((_READING * number + share) / count, label)
        )

    def report(self, fraction: float, label: str) -> None:
        if self.progress:
            self.progress(fraction, label)

    def report_reading(self, fraction: float) -> None:
        self.report(_READING * min(fraction, 1.0), "Reading")
