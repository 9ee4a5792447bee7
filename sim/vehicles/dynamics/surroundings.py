"""The cells round each vehicle, copied out again only when it enters another cell or they are sculpted."""

from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.terrain.ground import Terrain
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.dynamics.barriers import WALL_DEPTH
from sim.vehicles.dynamics.motion import which
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle

_LOOKOUT = 2.0  # m past a vehicle's outline within which solid things are noted
_BATCH = 100_000  # cells at a time, so that the temporaries stay in the processor's cache


class Surroundings:
    """A cache with one patch for each vehicle of a fleet. What it gives depends on the place alone."""

    def __init__(self, terrain: Terrain, vehicle: Vehicle, vehicles: int) -> None:
        self._terrain, self._vehicle, self._reach = terrain, vehicle, vehicle.reach + WALL_DEPTH
        self._lookout = outline_of(vehicle).radius + _LOOKOUT
        self._made_of: object = None
        self._last: tuple[Ints, Points, LocalGround] | None = None
        self._side = 0
        self._middles = np.full(vehicles, np.nan, complex)
        self._origins = np.zeros((3, vehicles))
        self._limits = np.zeros((2, 1, vehicles), np.float32)
        self._cells = np.zeros((4, vehicles, 0), np.float32)
        self._open = np.zeros(vehicles)  # m from each middle to the nearest trunk or boulder
        self.steepest: Floats = np.zeros(vehicles, np.float32)
        """No triangle in a patch rises by more than this a metre."""
        self.sharpest: Floats = np.zeros(vehicles, np.float32)
        """The most by which a cell of a patch is steeper than the one below it, in rise per metre."""
        self.lowest: Floats = np.zeros(vehicles)
        """No ground near a patch's middle is lower than this."""
        self.checksums: Ints = np.zeros(vehicles, np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return Surroundings, (self._terrain, self._vehicle, len(self._middles))

    def around(self, numbers: Ints, place: Points) -> LocalGround:
        """The ground for the vehicles with these numbers. It holds until they ask for other places."""
        if (made_of := (self._terrain.edits, self._terrain.revision)) != self._made_of:
            self._made_of, self._middles[:] = made_of, np.nan
        elif self._last and self._last[0] is numbers and self._last[1] is place:
            return self._last[2]
        middles = np.rint(place)
        moved = which(self._middles[numbers] != middles)
        size = max(1, int(_BATCH / (2 * self._reach + 3) ** 2))
        for first in range(0, len(moved), size):
            batch = moved[first : first + size]
            self._copy(numbers[batch], middles[batch])
        if not moved.size and self._last and self._last[0] is numbers:
            self._last = numbers, place, self._last[2]
            return self._last[2]
        origins, limits = self._origins.take(numbers, axis=1), self._limits.take(numbers, axis=2)
        ground = LocalGround(origins, self._side, self._cells.reshape(4, -1), numbers * self._side**2, limits)
        self._last = numbers, place, ground
        return ground

    def near_solids(self, numbers: Ints, place: Points, reach: Floats) -> Bools:
        """False where no trunk or boulder can be within `reach` of the place. Ask `around` first."""
        return np.asarray(abs(place - self._middles[numbers]) + reach >= self._open[numbers])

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
        self.lowest[numbers] = ground.origin[2] - self.steepest[numbers]
        eastward, northward = cells[1:3, :, :-1, :-1]
        bends = eastward[..., 1:] - eastward[..., :-1], (northward[:, 1:] - northward[:, :-1]).swapaxes(1, 2)
        self.sharpest[numbers] = np.maximum(*bends).max(axis=(1, 2))
        bits = heights.view(np.int32).sum(axis=1, dtype=np.int64)
        self.checksums[numbers] = bits ^ np.ascontiguousarray(ground.origin[2], np.float64).view(np.int64)

        self._open[numbers] = self._lookout
        owners, solids = self._terrain.land.solids_near(middles.real, middles.imag, self._lookout)
        if owners.size:
            gaps = abs(solids.x + 1j * solids.y - middles[owners]) - solids.radius
            np.minimum.at(self._open, numbers[owners], gaps)
