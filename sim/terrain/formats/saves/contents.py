"""What a save holds, and the limits that writing and reading both apply."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import finite_number
from sim.errors import InputError
from sim.terrain.edits import EDIT_REACH, EDIT_TILE

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".hilldrive"
VERSION = 3
MAX_MANIFEST = 4 << 20  # bytes
MAX_EDITED_TILES = 1 << 18  # 268 square kilometres, in 1 GiB
MANIFEST, HEIGHTS, KEYS, OFFSETS = "manifest.json", "heights.bin", "edit_keys.bin", "edit_offsets.bin"
BACKDROP, VOIDS = "backdrop{}.bin", "voids.bin"
HEIGHT_TYPES = {"float32": "<f4", "float64": "<f8"}
CHUNK = 1 << 20  # bytes at a time, so that other threads get their turn

_LAST_TILE = 2 * EDIT_REACH / EDIT_TILE
_MAX_OFFSET = 1e9  # m


@dataclass(frozen=True)
class SavedVehicle:
    """What was being driven, and where. Metres and radians."""

    vehicle: str
    x: float
    y: float
    yaw: float
    vehicle_toml: str | None = None
    """A custom vehicle's definition; None for a built-in one."""

    def __post_init__(self) -> None:
        if not isinstance(self.vehicle, str) or not isinstance(self.vehicle_toml, str | None):
            raise InputError("a place's vehicle and vehicle_toml must be text")
        for name in "x", "y", "yaw":
            object.__setattr__(self, name, finite_number(name, getattr(self, name)))


def checked_start(start: Any) -> tuple[float, float, float]:
    x, y, yaw = (finite_number("the start", each) for each in start)
    return x, y, yaw


def check_manifest_size(size: int) -> None:
    if size > MAX_MANIFEST:
        raise InputError(f"its manifest has {size:,} bytes, and the limit is {MAX_MANIFEST:,}")


def check_tile_count(count: int) -> None:
    if not 0 <= count <= MAX_EDITED_TILES:
        raise InputError(f"it has {count:,} edited tiles, and the limit is {MAX_EDITED_TILES:,}")


def check_edits(keys_or_offsets: NDArray[Any]) -> None:
    limit = _LAST_TILE if keys_or_offsets.dtype.kind == "i" else _MAX_OFFSET
    if not -limit <= keys_or_offsets.min(initial=0) <= keys_or_offsets.max(initial=0) <= limit:
        raise InputError("its edits are damaged: they are absurdly high or deep, or lie out of reach")


def read_array(archive: "ZipFile", name: str, shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    """Unpacks exactly as much as the manifest promised, and no more."""
    size, stated = math.prod(shape) * np.dtype(dtype).itemsize, archive.getinfo(name).file_size
    if stated != size:
        raise InputError(f"it is damaged: {name} would unpack to {stated:,} bytes, not {size:,}")
    data = np.empty(size, np.uint8)
    with archive.open(name) as member:
        for first in range(0, size, CHUNK):
            part = data[first : first + CHUNK]
            part.data[:] = member.read(part.size)
    data.flags.writeable = False
    return data.view(dtype).reshape(shape)
