"""Whole numbers that change little from one to the next, laid out so that deflate makes much of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Ints


def packed_deltas(values: NDArray[Any]) -> bytes:
    """The changes along the last axis are small, so each of their high bytes is a long run of zeros."""
    changes: NDArray[Any] = np.diff(values.astype(np.int64, copy=False), prepend=0)
    zigzag = np.ascontiguousarray(changes << 1 ^ changes >> 63, "<i8")  # 0, -1, 1, -2 become 0, 1, 2, 3
    return zigzag.view(np.uint8).reshape(-1, 8).T.tobytes()


def unpacked_deltas(planes: NDArray[Any]) -> Ints:
    """From those bytes, in the shape (8, ...)."""
    zigzag = np.ascontiguousarray(np.moveaxis(planes, 0, -1)).view("<u8")[..., 0]
    return (zigzag >> 1 ^ -(zigzag & 1)).view(np.int64).cumsum(axis=-1)
