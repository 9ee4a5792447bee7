"""Sculpted changes: a sparse layer of height offsets, with undo and a log of what changed where."""

import copy
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from sim.arrays import Floats, Ints

EDIT_TILE = 32  # corners a side
EDIT_REACH = 1e10  # m from the origin; keeps a tile's two numbers within one int64 key
UNDO_TILES = 32_768  # 128 MB of history; the oldest strokes are forgotten beyond it
_FEW_TILES = 256  # up to which looking them all up is quicker than finding those in use

TileKey = tuple[int, int]
Box = tuple[int, int, int, int]
"""Corners from (west, south) up to but not including (east, north)."""

_Stroke = dict[TileKey, Floats | None]  # the tiles as they were; None where there was none
EVERYWHERE = (-(2**60), -(2**60), 2**60, 2**60)


class Edits:
    """Offsets in metres, in float32 tiles. Tile (a, b) holds [j, i] for x = 32a + i, y = 32b + j."""

    def __init__(self, tiles: Mapping[TileKey, Floats] | None = None) -> None:
        # A tile is replaced, never written to, so the history and copies can share it.
        self.tiles: dict[TileKey, Floats] = dict(tiles or {})
        self._extent = _around(self.tiles or [(0, 0)])  # of all the tiles there have been
        self.revision = 0
        self._changes: deque[Box] = deque(maxlen=256)
        self._undo: deque[_Stroke] = deque()
        self._undo_tiles = 0  # in all of those strokes
        self._redo: list[_Stroke] = []
        self._stroke: _Stroke = {}
        self._open_strokes = 0

    def __bool__(self) -> bool:
        return bool(self.tiles)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the offsets, packed. It leaves out the undo history, which may be far larger."""
        packed = zlib.compress(np.array(list(self.tiles.values()), "<f4").tobytes(), 1)
        return _unpickled, (list(self.tiles), packed)

    def __deepcopy__(self, memo: dict[int, object]) -> "Edits":
        twin = Edits()
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def at(self, i: Ints, j: Ints) -> Floats:
        """Offsets at the corners x = i, y = j, which broadcast."""
        if not self.tiles or not i.size or not j.size:
            return np.zeros(np.broadcast_shapes(i.shape, j.shape), np.float32)
        # All tiles beyond the edits are blank, so one ring of them stands for the rest.
        west, south, east, north = self._extent
        a = np.minimum(np.maximum(i // EDIT_TILE, west - 1), east + 1)
        b = np.minimum(np.maximum(j // EDIT_TILE, south - 1), north + 1)
        keys, numbers = _distinct_tiles(a, b)
        found = [self.tiles.get(key) for key in keys]
        edited = np.array([tile is not None for tile in found])
        stack = np.array([BLANK_TILE, *(tile for tile in found if tile is not None)])
        layers = (edited.cumsum() * edited).take(numbers)
        return stack.take((layers * EDIT_TILE + j % EDIT_TILE) * EDIT_TILE + i % EDIT_TILE)

    def add(self, west: int, south: int, change: Floats) -> None:
        """Add change[j, i] at x = west + i, y = south + j."""
        rows, columns = change.shape
        first_edit = not (self.tiles or self.revision)
        for a, in_tile_x, in_change_x in _tile_spans(west, columns):
            for b, in_tile_y, in_change_y in _tile_spans(south, rows):
                part = change[in_change_y, in_change_x]
                if part.any():
                    self._stroke.setdefault((a, b), self.tiles.get((a, b)))
                    self.tiles[a, b] = self.tiles.get((a, b), BLANK_TILE).copy()
                    self.tiles[a, b][in_tile_y, in_tile_x] += part
        corners = [
            (x // EDIT_TILE, y // EDIT_TILE) for x, y in ((west, south), (west + columns, south + rows))
        ]
        self._extent = _around(corners if first_edit else [*corners, self._extent[:2], self._extent[2:]])
        self._redo.clear()
        self._log((west, south, west + columns, south + rows))
        if not self._open_strokes:
            self._commit()

    def begin_stroke(self) -> None:
        self._open_strokes += 1

    def end_stroke(self) -> None:
        self._open_strokes -= 1
        if not self._open_strokes:
            self._commit()

    def undo(self) -> bool:
        self._commit()
        if not self._undo:
            return False
        self._undo_tiles -= len(self._undo[-1])
        self._redo.append(self.swap(self._undo.pop()))
        return True

    def redo(self) -> bool:
        if not self._redo:
            return False
        self._remember(self.swap(self._redo.pop()))
        return True

    def changed_since(self, revision: int) -> Box | None:
        """A box around all that changed after that revision, or None if nothing did."""
        count = self.revision - revision
        if count == 0:
            return None
        if count > len(self._changes):
            return EVERYWHERE
        west, south, east, north = zip(*list(self._changes)[-count:], strict=True)
        return min(west), min(south), max(east), max(north)

    def _commit(self) -> None:
        if self._stroke:
            self._remember(self._stroke)
            self._stroke = {}

    def _remember(self, stroke: _Stroke) -> None:
        self._undo.append(stroke)
        self._undo_tiles += len(stroke)
        while self._undo_tiles > UNDO_TILES and len(self._undo) > 1:
            self._undo_tiles -= len(self._undo.popleft())

    def swap(self, stroke: _Stroke) -> _Stroke:
        """Put a stroke's tiles in place, and return those that they replace."""
        replaced = {key: self.tiles.pop(key, None) for key in stroke}
        self.tiles.update({key: tile for key, tile in stroke.items() if tile is not None})
        self._extent = _around([*stroke, self._extent[:2], self._extent[2:]])
        a, b = np.array(list(stroke)).T * EDIT_TILE
        self._log((int(a.min()), int(b.min()), int(a.max()) + EDIT_TILE, int(b.max()) + EDIT_TILE))
        return replaced

    def _log(self, box: Box) -> None:
        self.revision += 1
        self._changes.append(box)


BLANK_TILE: Floats = np.zeros((EDIT_TILE, EDIT_TILE), np.float32)


def _unpickled(keys: list[TileKey], packed: bytes) -> Edits:
    tiles = np.frombuffer(zlib.decompress(packed), "<f4").reshape(-1, EDIT_TILE, EDIT_TILE)
    return Edits(dict(zip(keys, tiles, strict=True)))


def _around(keys: Iterable[TileKey]) -> tuple[int, int, int, int]:
    a, b = zip(*keys, strict=True)
    return min(a), min(b), max(a), max(b)


def _distinct_tiles(a: Ints, b: Ints) -> tuple[list[TileKey], Ints]:
    """Tiles that include all of these, and each point's place in that list."""
    columns, rows = range(a.min(), a.max() + 1), range(b.min(), b.max() + 1)
    if len(columns) * len(rows) <= _FEW_TILES:
        return list(product(columns, rows)), (a - columns.start) * len(rows) + (b - rows.start)
    keys = b * 2**32 + a + 2**31
    # Neighbouring points mostly share a tile, so sort each run of equal keys once.
    flat = keys.ravel()
    run_starts = np.flatnonzero(np.concatenate(([True], flat[1:] != flat[:-1])))
    unique, run_numbers = np.unique(flat[run_starts], return_inverse=True)
    numbers = np.repeat(run_numbers, np.diff(run_starts, append=flat.size)).reshape(keys.shape)
    return [(key % 2**32 - 2**31, key >> 32) for key in unique.tolist()], numbers


def _tile_spans(first: int, count: int) -> Iterator[tuple[int, slice, slice]]:
    """Each tile that a run of corners crosses, with the shared part's place in the tile and in the run."""
    for tile in range(first // EDIT_TILE, (first + count - 1) // EDIT_TILE + 1):
        origin = tile * EDIT_TILE
        low, high = max(first, origin), min(first + count, origin + EDIT_TILE)
        yield tile, slice(low - origin, high - origin), slice(low - first, high - first)
