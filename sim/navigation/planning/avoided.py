"""Areas that a route must keep out of."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Points
from sim.errors import InputError
from sim.navigation.path import heading
from sim.terrain.construction import checked_outline
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle

_SPARE = 0.3  # m, since no driver keeps exactly to a route
_GRID_SPARE = 1.0  # m more for a rough line, whose corners are yet to be rounded


class Avoided:
    """The vehicle counts as three circles in a row, which cover it."""

    def __init__(self, outlines: Iterable[ArrayLike], vehicle: Vehicle) -> None:
        import shapely

        if not isinstance(outlines, Iterable) or isinstance(outlines, str):
            raise InputError(f"avoid must be a list of outlines, not {outlines!r:.60}")
        areas = shapely.union_all(
            [shapely.polygons(checked_outline("avoided area", each)) for each in outlines]
        )
        corners = outline_of(vehicle).corners
        third = float(np.ptp(corners.imag)) / 3
        self._middles = corners.imag.min() + third * np.array([0.5, 1.5, 2.5])
        radius = math.hypot(abs(corners.real).max(), third / 2) + _SPARE
        self._near, self._roughly = shapely.buffer(areas, [radius, radius + _GRID_SPARE])
        shapely.prepare([self._near, self._roughly])

    def touched(self, origins: Points, yaw: Floats) -> Bools:
        import shapely

        circles = origins[:, None] + heading(yaw)[:, None] * self._middles
        return np.asarray(shapely.contains_xy(self._near, circles.real, circles.imag).any(axis=1))

    def closes(self, x: Floats, y: Floats) -> Bools:
        """At every heading, or nearly."""
        import shapely

        return np.asarray(shapely.contains_xy(self._roughly, x, y))
