"""Rivals' colours, for the scene and for any map or list that shows them."""

import math

from sim.arrays import Colour
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Vehicle, per_vehicle

MOST_RIVALS = 7
GHOST_COLOUR = rgb("#a8ecff")
_PAINTS = ("#2f74d0", "#f2b01e", "#ece8de", "#8d4fc4", "#17a79a", "#f07522", "#ee7fb0", "#d8362a")


@per_vehicle
def rival_colours(vehicle: Vehicle) -> tuple[Colour, ...]:
    """One for each rival, in order. The paint that is most like the vehicle's own is left out."""
    paints = [rgb(code) for code in _PAINTS]
    paints.remove(min(paints, key=lambda paint: math.dist(paint, vehicle.colour)))
    return tuple(paints)
