"""The cells round each vehicle, copied out again only when it enters another cell or they are sculpted."""

from typing import Any

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.ground import Terrain
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.dynamics.motion import Points, which

_BATCH = 100_000  # cells at a time, so that the temporaries stay in the processor's cache


class Surroundings:
    """A cache with one patch for each vehicle of a fleet. What it gives depends on the place alone."""

    def __init__(self, terrain: Terrain, reach: float, vehicles: int) -> None:
        self._terrain, self._reach = terrain, reach
        self._made_of: object = None
        self._side = 0
        self._middles = np.full(vehicles, np.nan, complex)
        self._origins = np.zeros((3, vehicles))
        self._limits = np.zeros((2, 1, vehicles), np.float32)
        self._cells = np.zeros((4, vehicles, 0), np.float32)
        self.steepest: Floats = np.zeros(vehicles, np.float32)
        """No triangle in a patch rises by more than this a metre."""
        self.checksums: Ints = np.zeros(vehicles, np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return Surroundings, (self._terrain, self._reach, len(self._middles))

    def around(self, numbers: Ints, place: Points) -> LocalGround:
        """The ground for the vehicles with these numbers. It holds until they ask for other places."""
        if (made_of := (self._terrain.edits, self._terrain.edits.revision)) != self._made_of:
            self._made_of, self._middles[:] = made_of, np.nan
        middles = np.rint(place)
        moved = which(self._middles[numbers] != middles)
        size = max(1, int(_BATCH / (2 * self._reach + 3) ** 2))
        for first in range(0, len(moved), size):
            batch = moved[first : first + size]
            self._copy(numbers[batch], middles[batch])
        origins, limits = self._origins.take(numbers, axis=1), self._limits.take(numbers, axis=2)
        return LocalGround(origins, self._side, self._cells.reshape(4, -1), numbers * self._side**2, limits)

    def _copy(self, numbers: Ints, middles: Points) -> None:
        ground = LocalGround.around(self._terrain, middles.real, middles.imag, self._reach)
        side = self._side = ground.side
        if not self._cells.size:
            self._cells = np.zeros((4, len(self._middles), side * side), np.float32)
        cells = np.zeros((4, len(numbers), side, side), np.float32)
        cells.reshape(4, -1)[:, : ground.cells.shape[1]] = ground.cells
        cells[:, :, -1] = cells[..., -1] = 0.0  # these straddle two rows or two patches
        patches = cells.reshape(4, len(numbers), -1)
        self._cells[:, numbers], self._middles[numbers] = patches, middles
        self._origins[:, numbers], self._limits[..., numbers] = ground.origin, ground.limits

        heights, east, north, twist = patches
        self.steepest[numbers] = (np.sqrt(east * east + north * north) + 2 * abs(twist)).max(axis=1)
        bits = heights.view(np.int32).sum(axis=1, dtype=np.int64)
        self.checksums[numbers] = bits ^ np.ascontiguousarray(ground.origin[2], np.float64).view(np.int64)
