"""What stays the same from tick to tick."""

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.terrain.ground import Terrain
from sim.vehicles.contact.settle import check_setup, settle
from sim.vehicles.dynamics.driving import steepest_climb, too_steep
from sim.vehicles.dynamics.motion import Motion, Stance, which
from sim.vehicles.dynamics.scenery import surface_under, water_depth
from sim.vehicles.dynamics.stance import stance_of
from sim.vehicles.dynamics.surroundings import Surroundings
from sim.vehicles.spec.definition import Vehicle


class Model:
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
        return too_steep(steepest_climb(self.vehicle.handling, grip), stance.footing)

    def water_depth(self, numbers: Ints, place: Points) -> Floats:
        """Under the vehicles with these numbers. Ask `surroundings.around` first."""
        depth, level = np.zeros(len(numbers)), self.terrain.water_level
        if level is not None and (near := which(self.surroundings.lowest[numbers] < level)).size:
            depth[near] = water_depth(self.terrain, place[near])
        return depth
