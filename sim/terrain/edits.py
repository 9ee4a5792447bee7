"""Changes to the ground: sculpted height offsets and features, with undo and a log of what changed where."""

import copy
import math
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.features.catalogue import Catalogue
from sim.terrain.features.feature import Feature
from sim.terrain.features.layer import BANKS
from sim.terrain.features.packing import Packed, packed, unpacked

EDIT_TILE = 32  # corners a side
EDIT_REACH = 1e10  # m from the origin; keeps a tile's two numbers within one int64 key
UNDO_TILES = 32_768  # 128 MB of history; the oldest strokes are forgotten beyond it
_FEW_TILES = 256  # up to which looking them all up is quicker than finding those in use

TileKey = tuple[int, int]
Box = tuple[int, int, int, int]
"""Corners from (west, south) up to but not including (east, north)."""

Stroke = dict[TileKey | int, Any]
"""Tiles by their keys and features by their numbers, as they were; None where there was none."""
EVERYWHERE = (-(2**60), -(2**60), 2**60, 2**60)


class Edits:
    """Offsets in metres, in float32 tiles. Tile (a, b) holds [j, i] for x = 32a + i, y = 32b + j."""

    def __init__(
        self, tiles: Mapping[TileKey, Floats] | None = None, features: Mapping[int, Feature] | None = None
    ) -> None:
        self.features = Catalogue(features)
        # A tile is replaced, never written to, so the history and copies can share it.
        self.tiles: dict[TileKey, Floats] = dict(tiles or {})
        self._extent = _around(self.tiles or [(0, 0)])  # of all the tiles there have been
        self.revision = 0
        self._changes: deque[Box] = deque(maxlen=256)
        self._undo: deque[Stroke] = deque()
        self._undo_tiles = 0  # in all of those strokes
        self._redo: list[Stroke] = []
        self._stroke: Stroke = {}
        self._open_strokes = 0

    def __bool__(self) -> bool:
        return bool(self.tiles or self.features)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the offsets, packed. It leaves out the undo history, which may be far larger."""
        offsets = zlib.compress(np.array(list(self.tiles.values()), "<f4").tobytes(), 1)
        features = [packed(self.features.copy().values())] if self.features else []
        return _unpickled, (list(self.tiles), offsets, *features)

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
        self._done((west, south, west + columns, south + rows))

    def add_at(self, rows: Floats) -> None:
        """Add to scattered corners, given as rows of x, y and metres."""
        corners = rows[:, :2].astype(np.int64)
        keys, tile_of = np.unique(corners // EDIT_TILE, axis=0, return_inverse=True)
        changes = np.zeros((len(keys), EDIT_TILE, EDIT_TILE))
        changes[tile_of.ravel(), corners[:, 1] % EDIT_TILE, corners[:, 0] % EDIT_TILE] = rows[:, 2]
        for (west, south), change in zip((keys * EDIT_TILE).tolist(), changes, strict=True):
            self.add(west, south, change)

    def put(self, number: int, feature: Feature | None) -> None:
        """Add a feature, replace one or, with None, drop one."""
        old = self.features.put(number, feature)
        self._stroke.setdefault(number, old)
        self._done(box_of(feature or old))  # type: ignore[arg-type]

    def contents(self) -> Stroke:
        """Every tile and feature. None is ever written to, so identity tells what has changed."""
        contents: Stroke = {}
        contents.update(self.tiles.items())
        contents.update(self.features.copy().items())
        return contents

    def differences(self, contents: Stroke) -> list[TileKey | int]:
        """The keys of what has changed since `contents` were taken."""
        now = self.contents()
        return [key for key in contents | now if now.get(key) is not contents.get(key)]

    def tiles_in(self, box: Box) -> list[TileKey]:
        """The sculpted tiles that touch a box."""
        west, south, east, north = (side // EDIT_TILE for side in box)
        if (east - west + 1) * (north - south + 1) < len(self.tiles):
            return [
                key for key in product(range(west, east + 1), range(south, north + 1)) if key in self.tiles
            ]
        return [(a, b) for a, b in self.tiles if west <= a <= east and south <= b <= north]

    @contextmanager
    def stroke(self) -> Iterator[None]:
        self.begin_stroke()
        try:
            yield
        finally:
            self.end_stroke()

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
        return _union(list(self._changes)[-count:])

    def _done(self, box: Box) -> None:
        self._redo.clear()
        self._log(box)
        if not self._open_strokes:
            self._commit()

    def _commit(self) -> None:
        if self._stroke:
            self._remember(self._stroke)
            self._stroke = {}

    def _remember(self, stroke: Stroke) -> None:
        self._undo.append(stroke)
        self._undo_tiles += len(stroke)
        while self._undo_tiles > UNDO_TILES and len(self._undo) > 1:
            self._undo_tiles -= len(self._undo.popleft())

    def swap(self, stroke: Stroke) -> Stroke:
        """Put a stroke's tiles and features in place, and return those that they replace."""
        replaced: Stroke = {}
        boxes = []
        for key, new in stroke.items():
            if isinstance(key, int):
                replaced[key] = self.features.put(key, new)
                boxes += [box_of(each) for each in (new, replaced[key]) if each]
                continue
            replaced[key], (a, b) = self.tiles.pop(key, None), key
            self.tiles.update({} if new is None else {key: new})
            self._extent = _around([key, self._extent[:2], self._extent[2:]])
            boxes.append((a * EDIT_TILE, b * EDIT_TILE, (a + 1) * EDIT_TILE, (b + 1) * EDIT_TILE))
        if boxes:
            self._log(_union(boxes))
        return replaced

    def _log(self, box: Box) -> None:
        self.revision += 1
        self._changes.append(box)


BLANK_TILE: Floats = np.zeros((EDIT_TILE, EDIT_TILE), np.float32)


def box_of(feature: Feature) -> Box:
    """Round all the corners that a feature may change."""
    west, south, east, north = feature.bounds
    return (
        math.floor(west - BANKS),
        math.floor(south - BANKS),
        math.ceil(east + BANKS),
        math.ceil(north + BANKS),
    )


def _unpickled(keys: list[TileKey], offsets: bytes, features: Packed | None = None) -> Edits:
    tiles = np.frombuffer(zlib.decompress(offsets), "<f4").reshape(-1, EDIT_TILE, EDIT_TILE)
    numbered = {each.number: each for each in unpacked(features)} if features else None
    return Edits(dict(zip(keys, tiles, strict=True)), numbered)


def _union(boxes: Iterable[Box]) -> Box:
    west, south, east, north = zip(*boxes, strict=True)
    return min(west), min(south), max(east), max(north)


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
