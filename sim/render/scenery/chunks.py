"""Streaming: the square chunks of ground around the vehicle, each worked out once while it is near."""

import math
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import numpy as np

from sim.arrays import Floats, Ints
from sim.render.scenery.rows import NO_ROWS, Rows
from sim.terrain.edits import Box

Key = tuple[int, int]
_Made = TypeVar("_Made")
_SLACK = 1 / 8  # of a chunk's side: how far the vehicle moves before the chunks are listed again
_AHEAD = 1 / 2  # of a side: how long before it is needed a chunk may be made


class Chunks(Generic[_Made]):
    """Those from `inner` to `outer` metres away. `make(a, b)` gives what is in each, at side * (a, b)."""

    def __init__(
        self, side: int, inner: float, outer: float, make: Callable[[Ints, Ints], Iterable[_Made]]
    ) -> None:
        self.side, self._inner, self._outer, self._make = side, inner, outer, make
        self.held: dict[Key, _Made] = {}
        self._listed_at = (math.inf, math.inf)
        self._missing: list[tuple[float, Key]] = []  # each with its lead, the most urgent last
        self._rows: Rows | None = None

    @staticmethod
    def extent(side: int, outer: float) -> float:
        """Metres east or north of the vehicle that a chunk may reach."""
        return outer + (1 + _AHEAD + 2 * _SLACK) * side

    @property
    def lead(self) -> float:
        """Metres that the vehicle can go before it needs a chunk that is not made."""
        return self._missing[-1][0] if self._missing else math.inf

    @property
    def rows(self: "Chunks[Floats]") -> Rows:
        """All that is held, if it is tables of rows."""
        if self._rows is None:
            self._rows = Rows(np.vstack([NO_ROWS.table, *(self.held[key] for key in sorted(self.held))]))
        return self._rows

    def follow(self, x: float, y: float, most: int | None = None) -> bool:
        """Make what is needed at this place, or the `most` urgent of it. False if it was there already."""
        if math.dist((x, y), self._listed_at) > _SLACK * self.side:
            self._list(x, y)
        urgent = self._missing[-most:] if most else self._missing
        return self.lead <= 0 and self._make_last(sum(lead <= 0 for lead, _ in urgent))

    def work_ahead(self) -> None:
        """Make the chunk that will be needed first, if there is one."""
        if self._missing:
            self._make_last(1)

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
        (near,) = np.nonzero(early.ravel() <= _AHEAD)
        keys = zip(a.take(near).tolist(), b.take(near).tolist(), strict=True)
        leads = dict(zip(keys, (side * early.take(near)).tolist(), strict=True))
        self.held = {key: made for key, made in self.held.items() if key in leads}
        self._missing = sorted(
            ((lead, key) for key, lead in leads.items() if key not in self.held), reverse=True
        )

    def _make_last(self, count: int) -> bool:
        keys = [self._missing.pop()[1] for _ in range(count)]
        self.held.update(zip(keys, self._make(*np.array(keys).T), strict=True))
        self._rows = None
        return True
