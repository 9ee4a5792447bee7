r"""One cell of ground: four triangles around a centre point.

    NW-----NE     Four corners are not a plane, so the cell gets a fifth point at their
     | \ N / |    mean height and is cut along its diagonals. Each triangle is a plane, and
     |W  C  E|    it shares its outer edge with the next cell, so the ground has no steps.
     | / S \ |
    SW-----SE

`u` runs east and `v` north from the cell's centre, each from -0.5 to 0.5 m. In a frame turned by
45 degrees the diagonals are the axes, so the signs of v + u and v - u name the triangle.
"""

from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints

POINTS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (0.0, 0.0)])  # SW, SE, NE, NW, C
TRIANGLES = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])  # S, E, N, W; anticlockwise from above
EDGE_FAMILIES = np.array([[1, 0], [0, 1], [1, 1], [1, -1]])  # on an edge, x, y, x + y or x - y is whole


class Cell(NamedTuple):
    """The cell's mean plane, and how far it is folded out of that plane. Each may be an array."""

    centre: Floats  # height
    east: Floats  # rise per metre
    north: Floats
    twist: Floats  # m that SW and NE are above the plane, and SE and NW below it

    @staticmethod
    def from_corners(sw: Floats, se: Floats, nw: Floats, ne: Floats) -> "Cell":
        south, north, south_rise, north_rise = sw + se, nw + ne, se - sw, ne - nw
        centre, twist = (south + north) / 4, (north_rise - south_rise) / 4
        return Cell(centre, (south_rise + north_rise) / 2, (north - south) / 2, twist)

    def height(self, u: Floats, v: Floats) -> Floats:
        """Where a vertical ray through (u, v) meets the cell."""
        height = self.twist * (abs(v + u) - abs(v - u))  # each `abs` folds the cell along one diagonal
        height += self.east * u
        height += self.north * v
        height += self.centre
        return height

    def slopes(self, u: Floats, v: Floats) -> tuple[Floats, Floats]:
        """Rise per metre east and north of the triangle that holds (u, v)."""
        toward_ne, toward_nw = self.twist * np.copysign(1, v + u), self.twist * np.copysign(1, v - u)
        return self.east + toward_ne + toward_nw, self.north + toward_ne - toward_nw


def triangle_at(u: Floats, v: Floats) -> Ints:
    """The row of `TRIANGLES` that holds (u, v)."""
    toward_ne, toward_nw = v + u >= 0, v - u >= 0
    return np.where(toward_ne, np.where(toward_nw, 2, 1), np.where(toward_nw, 3, 0))
