"""A bounded memory of results that are worked out a square tile at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sim.arrays import Ints
from sim.terrain.edits import Box

_LAST_KEY = np.iinfo(np.int64).max
_BATCH = 256  # tiles filled at a time, which bounds the temporaries


class TileMemo:
    """One array for each tile, wherever the tiles lie. When it is full it starts again."""

    _keys: Ints
    _rows: Ints
    _corners: Ints

    def __init__(self, side: int, shape: tuple[int, ...], dtype: DTypeLike, capacity: int) -> None:
        self._side, self._capacity = side, capacity
        self.values: NDArray[Any] = np.zeros((0, *shape), dtype)
        self._clear()

    def rows(self, a: Ints, b: Ints, fill: Callable[[Ints, Ints], NDArray[Any]]) -> Ints:
        """Where in `values` the tiles at side * (a, b) are. `fill(a, b)` works out those that are not."""
        keys = (a << 32) + b
        places = self._keys.searchsorted(keys)
        missing = self._keys.take(places) != keys
        if np.count_nonzero(missing):
            new, first = np.unique(keys[missing], return_index=True)
            if self._used + len(new) > self._capacity:
                self._clear()
                missing[...] = True
                new, first = np.unique(keys, return_index=True)
            a, b = (np.broadcast_to(each, keys.shape)[missing][first] for each in (a, b))
            self._add(new, a, b, fill)
            places = self._keys.searchsorted(keys)
        return self._rows.take(places)

    def forget(self, box: Box) -> None:
        """Drop the tiles that touch a box of corners, or come within two metres of it."""
        west, south, east, north = box
        x, y = self._corners[:, self._rows[:-1]]
        reach = self._side + 2
        kept = np.append((x < west - reach) | (x > east + 2) | (y < south - reach) | (y > north + 2), True)
        self._keys, self._rows = self._keys[kept], self._rows[kept]

    def _clear(self) -> None:
        self._keys = np.array([_LAST_KEY])  # sorted; the last stops a search from running off the end
        self._rows = np.zeros(1, np.int64)
        self._corners = np.zeros((2, 0), np.int64)
        self._used = 0
        self.values = self.values[:0].copy()

    def _add(self, keys: Ints, a: Ints, b: Ints, fill: Callable[[Ints, Ints], NDArray[Any]]) -> None:
        start, end = self._used, self._used + len(keys)
        if end > len(self.values):
            spare = max(end, min(2 * end, self._capacity)) - len(self.values)
            self.values = np.pad(self.values, [(0, spare)] + [(0, 0)] * (self.values.ndim - 1))
            self._corners = np.pad(self._corners, [(0, 0), (0, spare)])
        for first in range(0, len(keys), _BATCH):
            batch = slice(first, first + _BATCH)
            self.values[start:end][batch] = fill(a[batch], b[batch])
        self._corners[:, start:end] = a * self._side, b * self._side
        places = self._keys.searchsorted(keys)
        self._keys = np.insert(self._keys, places, keys)
        self._rows = np.insert(self._rows, places, np.arange(start, end))
        self._used = end
