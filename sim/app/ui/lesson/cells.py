"""The lesson's large cell: each way to fill it between its corners, and a wheel that rolls over it.

The cell reaches from 0 to 1 m east and north. Its corners are SW, SE, NE and NW, and u and v are measured
from its centre, all as in `terrain.cell`. A part of a neighbour lies on each side, to the west and east.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from sim.arrays import Floats
from sim.terrain.cell import POINTS, Cell

FIRST_CORNERS = (0.2, 0.3, 0.8, 0.3)  # m
LOWEST, HIGHEST = 0.1, 0.86  # m, to which a corner can be dragged
NEIGHBOUR = 0.6  # m of each that is shown
RADIUS = 0.15  # m, of the wheel
_PASS = 5.0  # s in which the wheel rolls from one end to the other
_RIM = np.linspace(-RADIUS, RADIUS, 301)  # m east of the axle

Surface = Callable[[Floats, Floats, Floats], Floats]  # the height from the corners, u and v


def _cell(corners: Floats) -> Cell:
    sw, se, ne, nw = corners
    return Cell.from_corners(sw, se, nw, ne)


def one_height(corners: Floats, u: Floats, v: Floats) -> Floats:
    return _cell(corners).centre + np.zeros_like(u + v)


def flat_board(corners: Floats, u: Floats, v: Floats) -> Floats:
    """The plane through every corner but the north-east one."""
    sw, se, _, nw = corners
    return np.asarray(sw + (se - sw) * (u + 0.5) + (nw - sw) * (v + 0.5))


def cut_sw_to_ne(corners: Floats, u: Floats, v: Floats) -> Floats:
    cell = _cell(corners)
    return cell.centre + cell.east * u + cell.north * v + cell.twist * (1 - 2 * abs(v - u))


def cut_nw_to_se(corners: Floats, u: Floats, v: Floats) -> Floats:
    cell = _cell(corners)
    return cell.centre + cell.east * u + cell.north * v - cell.twist * (1 - 2 * abs(v + u))


def four_triangles(corners: Floats, u: Floats, v: Floats) -> Floats:
    return _cell(corners).height(u, v)


@dataclass(frozen=True)
class CellModel:
    """The three cells and the wheel, at one moment."""

    surface: Surface
    corners: Floats
    x: float  # of the wheel
    y: float

    def corners_of(self, column: int) -> Floats:
        """Of the cell from x = `column`. A neighbour repeats the shared corners, so it is always a plane."""
        return self.corners[{-1: [0, 0, 3, 3], 0: [0, 1, 2, 3], 1: [1, 1, 2, 2]}[column]]

    def points(self, column: int = 0) -> Floats:
        """That cell's five `POINTS` on its surface, shape (5, 3)."""
        heights = self.surface(self.corners_of(column), *POINTS.T)
        return np.column_stack([POINTS + np.array([column + 0.5, 0.5]), heights])

    def profile(self, x: Floats) -> Floats:
        """The surface's heights along the wheel's way."""
        v = np.array(self.y - 0.5)
        heights = [self.surface(self.corners_of(column), x - column - 0.5, v) for column in (-1, 0, 1)]
        return np.select([x < 0, x > 1], [heights[0], heights[2]], heights[1])

    @cached_property
    def wheel(self) -> tuple[Floats, Floats]:
        """Its axle and the point where it touches, once it is let down until its rim meets the surface."""
        ground = self.profile(self.x + _RIM)
        axles = ground + np.sqrt(RADIUS**2 - _RIM**2)  # if each point were to carry it
        first = axles.argmax()
        axle, touch = (self.x, self.y, axles[first]), (self.x + _RIM[first], self.y, ground[first])
        return np.array(axle), np.array(touch)


@dataclass(frozen=True)
class CellExhibit:
    surfaces: Sequence[Surface]  # it takes the next for each pass of the wheel
    y: float = 0.5  # of the wheel's way
    reach: float = 0.5 + NEIGHBOUR - RADIUS  # m that the wheel rolls each way from the centre
    inset: bool = False  # the cell is also shown from above

    panes = 1
    angles = -16, 30  # degrees: the view's yaw, and its pitch downwards
    outline = np.array(list(product((-NEIGHBOUR, 1 + NEIGHBOUR), (0, 1), (0, HIGHEST))))  # to keep in view

    def at(self, seconds: float, corners: Floats) -> CellModel:
        passes = seconds / _PASS
        surface = self.surfaces[int(passes) % len(self.surfaces)]
        return CellModel(surface, corners, 0.5 - self.reach * math.cos(math.pi * passes), self.y)
