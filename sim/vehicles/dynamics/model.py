"""What stays the same from tick to tick, and the cache of the ground round each vehicle."""

from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, which
from sim.terrain.ground import Terrain
from sim.terrain.watch import GroundWatch
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.settle import check_setup, settle
from sim.vehicles.dynamics.barriers import WALL, WALL_DEPTH, lowest_ledge
from sim.vehicles.dynamics.driving import steepest_climb, too_steep
from sim.vehicles.dynamics.motion import Motion, Stance, stance_of
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.dynamics.scenery import surface_under
from sim.vehicles.dynamics.suspension import SHEER
from sim.vehicles.spec.definition import Vehicle

_LOOKOUT = 2.0  # m past a vehicle's outline within which solid things are noted
_NO_LEDGE = 0.7  # share of the lowest ledge; one that runs diagonally shows only so much along each axis
_BATCH = 100_000  # cells at a time, so that the temporaries stay in the processor's cache


class FleetModel:
    """So many vehicles of one kind on one terrain."""

    def __init__(
        self, terrain: Terrain, vehicle: Vehicle, count: int, contact: str, gravity: str, collide: bool
    ) -> None:
        check_setup(terrain, vehicle, contact, gravity)
        self.terrain, self.vehicle = terrain, vehicle
        self.contact, self.gravity, self.collide = contact, gravity, collide
        self.everyone: Ints = np.arange(count)
        self.surroundings = Surroundings(terrain, vehicle, count)

    def settled(self, motion: Motion) -> Stance:
        """The rest poses at `motion`'s places."""
        x, y = motion.place.real, motion.place.imag
        pose = settle(self.terrain, self.vehicle, x, y, motion.yaw, self.contact, gravity=self.gravity)
        return stance_of(self.vehicle, pose, motion.speed)

    def slides(self, motion: Motion, stance: Stance) -> Bools:
        """Whether the ground is too steep, for its grip, to hold each vehicle."""
        land = self.terrain.land
        grip = 1.0 if land.plain else surface_under(land, self.vehicle, motion, stance)[0]
        return too_steep(steepest_climb(self.vehicle.handling, grip), stance.support_plane)

    def water_depth(self, numbers: Ints, place: Points) -> Floats:
        """Under the vehicles with these numbers. Ask `surroundings.around` first."""
        depth = np.zeros(len(numbers))
        if (near := which(self.surroundings.may_be_wet[numbers])).size:
            depth[near] = self.terrain.land.water_depth(place.real[near], place.imag[near])
        return depth


class Surroundings:
    """A patch of cells for each vehicle, copied out again only when it enters another cell or they change.

    What it gives depends on the place alone.
    """

    def __init__(self, terrain: Terrain, vehicle: Vehicle, vehicles: int) -> None:
        self._terrain, self._vehicle, self._reach = terrain, vehicle, vehicle.reach + WALL_DEPTH
        self._lookout = outline_of(vehicle).radius + _LOOKOUT
        self._batch = max(1, int(_BATCH / (2 * self._reach + 3) ** 2))  # vehicles
        self._watch = GroundWatch()
        self._last: tuple[Ints, Points, LocalGround] | None = None
        self._side = 0
        self._middles = np.full(vehicles, np.nan, complex)
        self._origins = np.zeros((3, vehicles))
        self._limits = np.zeros((2, 1, vehicles), np.float32)
        self._cells = np.zeros((4, vehicles, 0), np.float32)
        self._open = np.zeros(vehicles)  # m from each middle to the nearest solid thing
        self.may_block: Bools = np.zeros(vehicles, bool)
        """False where a patch has neither a wall nor a ledge."""
        self.may_be_sheer: Bools = np.zeros(vehicles, bool)
        """False where no triangle of a patch is steeper than `SHEER`."""
        self.may_be_wet: Bools = np.zeros(vehicles, bool)
        """False where all the ground near a patch's middle is dry."""
        self.checksums: Ints = np.zeros(vehicles, np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return Surroundings, (self._terrain, self._vehicle, len(self._middles))

    def around(self, numbers: Ints, place: Points) -> LocalGround:
        """The ground for the vehicles with these numbers. It holds until they ask for other places."""
        if self._watch.catch_up(self._terrain):
            self._middles[:] = np.nan
        elif self._last and self._last[0] is numbers and self._last[1] is place:
            return self._last[2]
        middles = np.rint(place)
        moved = which(self._middles[numbers] != middles)
        for first in range(0, len(moved), self._batch):
            batch = moved[first : first + self._batch]
            self._copy(numbers[batch], middles[batch])
        if not moved.size and self._last and self._last[0] is numbers:
            self._last = numbers, place, self._last[2]
            return self._last[2]
        origins, limits = self._origins.take(numbers, axis=1), self._limits.take(numbers, axis=2)
        ground = LocalGround(origins, self._side, self._cells.reshape(4, -1), numbers * self._side**2, limits)
        self._last = numbers, place, ground
        return ground

    def near_solids(self, numbers: Ints, place: Points, reach: Floats) -> Bools:
        """False where nothing solid can be within `reach` of the place. Ask `around` first."""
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

        # The most that a triangle rises a metre, and the most that a cell is steeper than the one below it.
        heights, east, north, twist = patches
        steepest = (np.sqrt(east * east + north * north) + 2.0 * abs(twist)).max(axis=1)
        eastward, northward = cells[1:3, :, :-1, :-1]
        bends = eastward[..., 1:] - eastward[..., :-1], (northward[:, 1:] - northward[:, :-1]).swapaxes(1, 2)
        sharpest = np.maximum(*bends).max(axis=(1, 2))
        self.may_block[numbers] = (sharpest > _NO_LEDGE * lowest_ledge(self._vehicle)) | (steepest > WALL)
        self.may_be_sheer[numbers] = steepest > SHEER
        land, lowest = self._terrain.land, ground.origin[2] - steepest
        self.may_be_wet[numbers] = lowest < land.water_levels(middles.real, middles.imag) + land.has_features
        bits = heights.view(np.int32).sum(axis=1, dtype=np.int64)
        self.checksums[numbers] = bits ^ np.ascontiguousarray(ground.origin[2], np.float64).view(np.int64)

        if not land.has_solids:
            return
        self._open[numbers] = self._lookout
        owners, solids = land.solids_near(middles.real, middles.imag, self._lookout)
        if owners.size:
            gaps = abs(solids.x + 1j * solids.y - middles[owners]) - solids.radius
            np.minimum.at(self._open, numbers[owners], gaps)
        owners, walls = land.walls_near(middles, self._lookout)
        if owners.size:
            np.minimum.at(self._open, numbers[owners], walls.distances(middles[owners]))
