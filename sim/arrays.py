"""Array types, and the checks that turn a caller's values into them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Points = NDArray[Any]
"""Complex numbers, for points and directions seen from above."""


def finite_arrays(**named: ArrayLike) -> list[Floats]:
    """The values as float64 arrays of one shape. The keywords name them in error messages."""
    arrays: list[Floats] = []
    for name, value in named.items():
        if hasattr(value, "mask") and np.ma.is_masked(value):  # asked first, as np.ma is slow to import
            raise InputError(f"{name} has masked values: fill them or leave them out first")
        try:
            if np.iscomplexobj(value):
                raise TypeError
            array = np.asarray(value, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name} must be a number or an array of numbers, not {value!r:.60}") from None
        if not np.isfinite(array).all():
            raise InputError(f"{name} must be finite, but holds NaN or infinity")
        arrays.append(array)
    if all(array.shape == arrays[0].shape for array in arrays):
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
    (array,) = finite_arrays(**{name: value})
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array")
    if not low <= array <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}, not {array:g}")
    return float(array)


def smoothstep(low: float, high: float, value: Floats) -> Floats:
    """0 at low, 1 at high, and level at both."""
    t = np.clip((value - low) / (high - low), 0.0, 1.0)
    return t * t * (3 - 2 * t)
