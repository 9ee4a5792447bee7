"""The types that every part shares, the checks of a caller's numbers, and general array helpers."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from sim.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Points = NDArray[Any]
"""Complex numbers, for points and directions seen from above."""

Point = tuple[float, float]  # x and y
Place = tuple[float, float, float]  # x, y and yaw
Colour = tuple[float, float, float]  # red, green and blue, from 0 to 1

_Record = TypeVar("_Record", bound=tuple[Any, ...])
_BAND = 1 << 17  # samples at a time: temporaries stay in the cache, and other threads get their turn


def finite_arrays(**named: ArrayLike) -> list[Floats]:
    """The values as float64 arrays of one shape. The keywords name them in error messages."""
    arrays: list[Floats] = []
    for name, value in named.items():
        if hasattr(value, "mask") and np.ma.is_masked(value):  # asked first, as np.ma is slow to import
            raise InputError(f"{name} has masked values: fill them or leave them out first")
        try:
            if type(value) is not float and np.iscomplexobj(value):
                raise TypeError
            array = np.asarray(value, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name} must be a number or an array of numbers, not {value!r:.60}") from None
        if np.count_nonzero(np.isfinite(array)) < array.size:
            raise InputError(f"{name} must be finite, but holds NaN or infinity")
        arrays.append(array)
    if len({array.shape for array in arrays}) <= 1:
        return arrays
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in zip(named, arrays, strict=True))
        raise InputError(f"the shapes do not broadcast: {shapes}") from None


def finite_number(name: str, value: ArrayLike, low: float = -np.inf, high: float = np.inf) -> float:
    """One finite number from low to high, both included."""
    if type(value) is float and low <= value <= high and math.isfinite(value):
        return value
    if type(value) is int and low <= value <= high and abs(value) < 2**53:
        return float(value)
    (array,) = finite_arrays(**{name: value})
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array")
    if not low <= array <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}, not {array:g}")
    return float(array)


def checked_box(
    west: float, south: float, east: float, north: float, reach: float
) -> tuple[float, float, float, float]:
    """Its sides as numbers, within `reach` of the origin."""
    sides = {"west": west, "south": south, "east": east, "north": north}
    west, south, east, north = (finite_number(*side, -reach, reach) for side in sides.items())
    if west > east or south > north:
        raise InputError("a box is west, south, east, north: west and south must be the smaller")
    return west, south, east, north


def smoothstep(low: float, high: float, value: Floats) -> Floats:
    """0 at low, 1 at high, and level at both."""
    t = np.clip((value - low) / (high - low), 0.0, 1.0)
    return t * t * (3 - 2 * t)


def constant(value: float, dtype: DTypeLike = np.float64) -> Floats:
    """For a tick's short arrays, where converting a plain number adds half to the cost of each call.

    Unlike a plain number it has a type, so a float64 one would widen float32 arrays.
    """
    array = np.array(value, dtype)
    array.flags.writeable = False
    return array


ZERO, ONE, TINY = constant(0), constant(1), constant(1e-30)  # the last keeps a divisor above zero


def which(mask: Bools) -> Ints:
    """The indices at which a flat mask is true."""
    return mask.nonzero()[0]


def bands(shape: tuple[int, ...], multiple: int = 1) -> Iterator[slice]:
    """Runs of rows that cover a grid, each starting at a multiple of `multiple`."""
    step = max(1, _BAND // (shape[1] * multiple)) * multiple
    return (slice(first, min(first + step, shape[0])) for first in range(0, shape[0], step))


def turned_by(angle: Floats) -> Points:
    """Multiplying by this turns a point to the left."""
    return np.exp(1j * angle)


def wrapped(angle: Floats) -> Floats:
    """The same angle, from -π to π."""
    return angle - 2 * np.pi * np.rint(angle / (2 * np.pi))


def clamp(value: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """As `np.clip`, which is several times slower on short arrays."""
    return np.minimum(np.maximum(value, low), high)


def toward(value: Floats, target: Any, most: Floats | float) -> Floats:
    """`value` after a move towards `target` of at most `most`."""
    return clamp(target, value - most, value + most)


def sunflower(count: int) -> Points:
    """Points of the unit disc as east + i north, from the middle outwards and denser near it."""
    order = np.arange(count)
    return order / count * np.exp(1j * order * np.pi * (3 - np.sqrt(5)))


def gather(record: _Record, chosen: Ints) -> _Record:
    """The chosen entries along the last axis of every array in a named tuple, which may hold others."""
    parts = [gather(part, chosen) if isinstance(part, tuple) else part.take(chosen, -1) for part in record]
    return type(record)(*parts)


def scatter(record: _Record, chosen: Ints, some: _Record) -> _Record:
    """A copy in which the chosen entries are replaced by `some`: the reverse of `gather`."""

    def merged(part: Any, new: Any) -> Any:
        if isinstance(part, tuple):
            return scatter(part, chosen, new)
        part = part.copy()
        part[..., chosen] = new
        return part

    return type(record)(*map(merged, record, some))
