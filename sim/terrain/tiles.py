"""A bounded cache for corner heights that are costly to compute."""

from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, Ints

TILE = 16  # corners a side, so a tile takes 2 kB
FEWEST_TILES, MOST_TILES = 4096, 65_536  # 8 MB for one traveller; up to 128 MB for a scattered crowd
_FIRST_TILES = 64  # it grows from this, since many a copy of a terrain is hardly used
_INDEX_SIDE = 512  # tiles; the index wraps round every 8 km
# Arrays, since converting a plain number would double the cost of each call for a few corners.
_SHIFT, _IN_TILE = np.array(TILE.bit_length() - 1), np.array(TILE - 1)
_INDEX_SHIFT, _IN_INDEX = np.array(_INDEX_SIDE.bit_length() - 1), np.array(_INDEX_SIDE - 1)
_REACH = np.array(2**34)  # m from the origin, within which a tile's two numbers fit in one int64 key
_NO_TILE = np.iinfo(np.int64).min
_WORTH_A_TILE = TILE * TILE // 4  # corners computed singly before their whole tile is
_TILES_AT_ONCE = 32  # so that the source's temporaries stay in the processor's cache

Heights = Callable[[Floats, Floats], Floats]


class TileCache:
    """Tiles from anywhere share one store, and a new one replaces the oldest. It pickles empty.

    A dictionary says which slot of the store holds each tile. An index repeats that in a form that arrays
    can look up. Tiles 8 km apart share a place in the index, and one of them then takes the slower way.
    """

    def __init__(self) -> None:
        self._store = np.zeros((_FIRST_TILES, TILE, TILE))
        self._keys = np.full(_FIRST_TILES, _NO_TILE)  # of the tile in each slot
        self._slots: dict[int, int] = {}
        self._oldest = 0
        self._index = np.zeros(_INDEX_SIDE**2, np.uint16)  # just enough for MOST_TILES
        self._asked = np.zeros(_INDEX_SIDE**2, np.uint8)  # corners computed singly, by place in the index

    def __reduce__(self) -> tuple[type["TileCache"], tuple[()]]:
        return TileCache, ()

    def corners(self, i: Ints, j: Ints, source: Heights) -> Floats:
        """Heights at x = i, y = j, taken from `source(x, y)` where they are not held. i and j broadcast."""
        if not i.size or not j.size:
            return np.zeros(np.broadcast_shapes(i.shape, j.shape))
        if np.count_nonzero(abs(i) >= _REACH) or np.count_nonzero(abs(j) >= _REACH):
            return source(*np.array(np.broadcast_arrays(i, j), np.float64))
        if not i.ndim and not j.ndim:
            return self.corners(i[None], j, source).reshape(())
        i, j = i.astype(np.int64, copy=False), j.astype(np.int64, copy=False)
        a, b = i >> _SHIFT, j >> _SHIFT
        keys, slots = (b << 32) + a, self._index.take(_place(a, b)).astype(np.intp)
        missing = self._keys.take(slots) != keys
        heights = self._read(slots, i, j)
        if np.count_nonzero(missing):
            i, j = (np.broadcast_to(each, keys.shape)[missing] for each in (i, j))
            heights[missing] = self._fetch(i, j, keys[missing], slots, source)
        return heights

    def _read(self, slots: Ints, i: Ints, j: Ints) -> Floats:
        places = slots * TILE**2
        places += (j & _IN_TILE) << _SHIFT
        places += i & _IN_TILE
        return self._store.take(places)

    def _fetch(self, i: Ints, j: Ints, keys: Ints, slots_in_use: Ints, source: Heights) -> Floats:
        """Corners that the index lacks. Far-flung ones are computed singly, until their tile would pay."""
        keys, tile_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
        b = (keys + 2**31) >> 32
        a = keys - (b << 32)
        places = _place(a, b)
        slots = np.array([self._slots.get(key, -1) for key in keys.tolist()])
        asked = self._asked[places] + counts
        wanted = slots < 0
        if wanted.sum() > 8 + slots_in_use.size // TILE**2:  # too many to compute as part of this request
            wanted &= asked >= _WORTH_A_TILE
        wanted &= wanted.cumsum() <= MOST_TILES
        self._asked[places] = np.where(wanted | (slots >= 0), 0, np.minimum(asked, _WORTH_A_TILE))

        if wanted.any():
            self._make_room(int(wanted.sum()), slots_in_use)
            slots[wanted] = self._load(keys[wanted], a[wanted], b[wanted], source)
        held = self._keys[slots] == keys
        self._index[places[held]] = slots[held]
        heights = self._read(slots[tile_of], i, j)
        singly = np.flatnonzero(~held[tile_of])
        for first in range(0, len(singly), _TILES_AT_ONCE * TILE**2):
            part = singly[first : first + _TILES_AT_ONCE * TILE**2]
            heights[part] = source(i[part].astype(np.float64), j[part].astype(np.float64))
        return heights

    def _make_room(self, new: int, slots_in_use: Ints) -> None:
        """Grow to several times what one request needs, or its tiles would replace each other."""
        size = len(self._keys)
        needed = min(len(self._slots) + new, FEWEST_TILES)  # up to so many, none is replaced
        if size < MOST_TILES and 4 * (new + slots_in_use.size) > size:
            needed = max(needed, 4 * (new + int(np.count_nonzero(np.bincount(slots_in_use.ravel())))))
        if needed > size:
            grown = min(1 << (needed - 1).bit_length(), MOST_TILES)
            store = np.zeros((grown, TILE, TILE))  # takes memory only as it is filled
            store[: len(self._slots)] = self._store[: len(self._slots)]
            self._store, self._oldest = store, len(self._slots)
            self._keys = np.append(self._keys, np.full(grown - size, _NO_TILE))

    def _load(self, keys: Ints, a: Ints, b: Ints, source: Heights) -> Ints:
        """Compute whole tiles, and return their slots."""
        slots = (self._oldest + np.arange(len(keys))) % len(self._keys)
        steps = np.arange(TILE, dtype=np.float64)
        for first in range(0, len(keys), _TILES_AT_ONCE):
            part = slice(first, first + _TILES_AT_ONCE)
            x, y = a[part, None, None] * TILE + steps, b[part, None, None] * TILE + steps[:, None]
            heights = source(*(each.reshape(-1, TILE) for each in np.broadcast_arrays(x, y)))
            self._store[slots[part]] = heights.reshape(-1, TILE, TILE)
            for replaced in self._keys[slots[part]].tolist():
                self._slots.pop(replaced, None)
            self._keys[slots[part]] = keys[part]
            self._slots.update(zip(keys[part].tolist(), slots[part].tolist(), strict=True))
            self._oldest = (int(slots[part][-1]) + 1) % len(self._keys)
        return slots


def _place(a: Ints, b: Ints) -> Ints:
    """Where tile (a, b) is in the index."""
    return ((b & _IN_INDEX) << _INDEX_SHIFT) + (a & _IN_INDEX)
