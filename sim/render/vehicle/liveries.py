"""The colours of other drivers' vehicles. This module needs no OpenGL."""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import Colour, Floats
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Vehicle, per_vehicle
from sim.world.frame import Frame

_PAINTS = ("#2f74d0", "#f2b01e", "#ece8de", "#8d4fc4", "#17a79a", "#f07522", "#ee7fb0", "#d8362a")


class Painted(NamedTuple):
    """A fleet to be drawn."""

    frame: Frame
    colours: Floats  # (vehicles, 3), in place of the vehicle's own paint


@per_vehicle
def rival_colours(vehicle: Vehicle) -> tuple[Colour, ...]:
    """One for each rival, in order. The paint that is most like the vehicle's own is left out."""
    paints = [rgb(code) for code in _PAINTS]
    paints.remove(min(paints, key=lambda paint: math.dist(paint, vehicle.colour)))
    return tuple(paints)


def as_rivals(frame: Frame) -> Painted:
    return Painted(frame, np.resize(rival_colours(frame.vehicle), (frame.count, 3)))
