"""The weight, as the force and the two moments that a hull's supports must bear.

Under "body" gravity it acts along the body's own z, so a vehicle sits square on any plane. Under "vertical"
gravity it acts straight down from the centre of mass. The springs then bear only its share along the body's
z. Friction bears the rest, down at the ground, which shifts the load towards the low wheels.
"""

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.spec.definition import Vehicle

GRAVITIES = ("body", "vertical")
BODY_WEIGHT = np.array([[1.0], [0.0], [0.0]])  # through the origin, so with no moment


def vertical_weight(vehicle: Vehicle, vertical: Floats, mass_height: Floats) -> Floats:
    """The `weight` for `Supports.balance`, shape (3, vehicles), in weights and weight-metres.

    `vertical` (3, vehicles) is the world's up in the body's frame, and `mass_height` comes from
    `Chassis.mass_above_supports`. Past the tipping angle the moment grows no more, so that the vehicle
    stays on its wheels.
    """
    upness = vertical[2]
    right, ahead = tipping_of(vehicle).held(vertical[:2] * (-mass_height / upness))
    return np.array([upness, upness * ahead, -upness * right])
