"""A bounded cache for corner heights that are costly to compute."""

from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, Ints

TILE = 32  # corners a side
SLOTS = 32  # tiles a side: 1,024 m of ground in 8 MB
_SIDE = TILE * SLOTS
_WORTH_A_TILE = TILE * TILE // 4  # single corners computed in a slot before it gets a whole tile
_NO_TILE = np.iinfo(np.int64).min

Source = Callable[[Floats, Floats], Floats]


class TileCache:
    """Tiles in a square store that wraps at its edges, so a new tile replaces one 1,024 m away."""

    def __init__(self) -> None:
        self._store = np.full((_SIDE, _SIDE), np.nan)
        self._held_a = np.full(SLOTS * SLOTS, _NO_TILE)
        self._held_b = np.full(SLOTS * SLOTS, _NO_TILE)
        self._misses = np.zeros(SLOTS * SLOTS, np.int64)

    def corners(self, i: Ints, j: Ints, source: Source) -> Floats:
        """Heights at x = i, y = j, taken from `source(x, y)` where they are not held."""
        if not i.size or not j.size:
            return np.zeros(np.broadcast_shapes(i.shape, j.shape))
        west, east = int(i.min()) // TILE, int(i.max()) // TILE
        south, north = int(j.min()) // TILE, int(j.max()) // TILE
        if east - west > 1 or north - south > 1:
            return self._scattered(i, j, source)
        for a in range(west, east + 1):
            for b in range(south, north + 1):
                self._load(a, b, source)
        return self._read(i, j)

    def _scattered(self, i: Ints, j: Ints, source: Source) -> Floats:
        """Far-flung points are computed singly, until a tile has been asked for enough to pay."""
        a, b = i // TILE, j // TILE
        slots = (b & (SLOTS - 1)) * SLOTS + (a & (SLOTS - 1))
        heights = self._read(i, j)
        missing = (self._held_a[slots] != a) | (self._held_b[slots] != b)
        if not missing.any():
            return heights
        i, j, a, b, slots = (np.broadcast_to(each, missing.shape)[missing] for each in (i, j, a, b, slots))

        # Several tiles may want one slot; only the last to ask earns credit towards it.
        asker = np.zeros(SLOTS * SLOTS, np.int64)
        asker[slots] = np.arange(slots.size)
        in_line = (a == a[asker[slots]]) & (b == b[asker[slots]])
        self._misses += np.bincount(slots[in_line], minlength=SLOTS * SLOTS)
        earned = self._misses >= _WORTH_A_TILE
        for point in asker[earned]:
            self._load(int(a[point]), int(b[point]), source)

        found = self._read(i, j)
        singly = ~(in_line & earned[slots])
        found[singly] = source(i[singly].astype(np.float64), j[singly].astype(np.float64))
        heights[missing] = found
        return heights

    def _read(self, i: Ints, j: Ints) -> Floats:
        return self._store.take((j & (_SIDE - 1)) * _SIDE + (i & (_SIDE - 1)))

    def _load(self, a: int, b: int, source: Source) -> None:
        row, column = b % SLOTS, a % SLOTS
        slot = row * SLOTS + column
        if self._held_a[slot] == a and self._held_b[slot] == b:
            return
        steps = np.arange(TILE, dtype=np.float64)
        x, y = np.meshgrid(a * TILE + steps, b * TILE + steps)
        self._store[row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE] = source(x, y)
        self._held_a[slot], self._held_b[slot], self._misses[slot] = a, b, 0
