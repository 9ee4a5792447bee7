r"""One cell of ground: four triangles around a centre point.

    NW-----NE     Four corners are not a plane, so the cell gets a fifth point at their
     | \ N / |    mean height and is cut along its diagonals. Each triangle is a plane, and
     |W  C  E|    it shares its outer edge with the next cell, so the ground has no steps.
     | / S \ |
    SW-----SE

`u` runs east and `v` north from the cell's centre, each from -0.5 to 0.5 m.
"""

import numpy as np

from sim.arrays import Floats


def cell_slopes(
    sw: Floats, se: Floats, nw: Floats, ne: Floats, u: Floats, v: Floats
) -> tuple[Floats, Floats]:
    """Rise per metre east and north of the triangle that holds (u, v)."""
    east = (se + ne - sw - nw) / 2
    north = (nw + ne - sw - se) / 2
    twist = (sw + ne - se - nw) / 2  # zero where the four corners do lie in a plane

    # In a frame turned by 45 degrees the diagonals are the axes, so two signs name the triangle.
    toward_ne, toward_nw = v + u >= 0, v - u >= 0
    north_or_south = toward_ne == toward_nw

    # A triangle takes the cell's mean slope from the centre to its outer edge, and that edge's own
    # slope along it.
    along_edge = np.where(toward_ne, twist, -twist)
    return east + along_edge * north_or_south, north + along_edge * ~north_or_south


def cell_height(sw: Floats, se: Floats, nw: Floats, ne: Floats, u: Floats, v: Floats) -> Floats:
    """Height at which a vertical ray through (u, v) meets the cell."""
    centre = (sw + se + nw + ne) / 4
    east, north = cell_slopes(sw, se, nw, ne, u, v)
    return centre + east * u + north * v  # every triangle's plane passes through the centre
