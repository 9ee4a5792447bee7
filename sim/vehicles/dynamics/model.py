"""What stays the same from tick to tick."""

import numpy as np

from sim.arrays import Ints
from sim.terrain.ground import Terrain
from sim.vehicles.contact.settle import check_setup, settle
from sim.vehicles.dynamics.motion import Motion, Stance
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
