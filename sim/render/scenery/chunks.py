"""Streaming: the square chunks of ground around the vehicle, each worked out once while it is near."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Ints
from sim.terrain.edits import Box

Key = tuple[int, int]
_SLACK = 1 / 8  # of a chunk's side: how far the vehicle moves before the chunks are listed again
_AHEAD = 1 / 2  # of a side: how long before it is needed a chunk may be made


class Chunks:
    """Those from `inner` to `outer` metres away. `make(a, b)` gives an array for each, at side * (a, b)."""

    def __init__(
        self, side: int, inner: float, outer: float, make: Callable[[Ints, Ints], Iterable[NDArray[Any]]]
    ) -> None:
        self.side, self._inner, self._outer, self._make = side, inner, outer, make
        self.held: dict[Key, NDArray[Any]] = {}
        self._listed_at = (math.inf, math.inf)
        self._needed: list[Key] = []
        self._wanted: list[Key] = []

    @staticmethod
    def extent(side: int, outer: float) -> float:
        """Metres east or north of the vehicle that a chunk may reach."""
        return outer + (1 + _AHEAD + 2 * _SLACK) * side

    def follow(self, x: float, y: float, work_ahead: bool) -> bool:
        """Make what is needed at once, or else one chunk that soon will be. True if any was made."""
        if math.dist((x, y), self._listed_at) > _SLACK * self.side:
            self._list(x, y)
        keys, self._needed = self._needed, []
        if not keys and work_ahead and self._wanted:
            keys = [self._wanted.pop()]
        if keys:
            self.held.update(zip(keys, self._make(*np.array(keys).T), strict=True))
        return bool(keys)

    def forget(self, box: Box, margin: float) -> None:
        """Have the chunks within `margin` metres of a box made again."""
        west, south = ((edge - margin) // self.side for edge in box[:2])
        east, north = ((edge + margin) // self.side for edge in box[2:])
        self.held = {
            (a, b): made
            for (a, b), made in self.held.items()
            if not (west <= a <= east and south <= b <= north)
        }
        self._listed_at = (math.inf, math.inf)

    def _list(self, x: float, y: float) -> None:
        self._listed_at, side = (x, y), self.side
        steps = np.arange(-(count := math.ceil(self.extent(side, self._outer) / side)), count + 1)
        a, b = np.broadcast_arrays(int(x // side) + steps, int(y // side) + steps[:, None])
        east, north = abs((a + 0.5) * side - x), abs((b + 0.5) * side - y)
        nearest = np.hypot(np.maximum(east - side / 2, 0), np.maximum(north - side / 2, 0))
        furthest = np.hypot(east + side / 2, north + side / 2)
        early = np.maximum(nearest - self._outer, self._inner - furthest) / side - _SLACK
        order = np.argsort(-early, axis=None)[np.sum(early > _AHEAD) :]  # the most urgent come last
        near = dict(
            zip(
                zip(a.take(order).tolist(), b.take(order).tolist(), strict=True),
                early.take(order),
                strict=True,
            )
        )
        self.held = {key: made for key, made in self.held.items() if key in near}
        self._needed = [key for key, lead in near.items() if lead <= 0 and key not in self.held]
        self._wanted = [key for key, lead in near.items() if lead > 0 and key not in self.held]
