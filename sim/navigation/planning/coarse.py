"""A rough line between two points, found on ever finer grids. `LocalRepair` then checks it."""

import math

import numpy as np

from sim.arrays import Points
from sim.navigation.planning.cost_map import BLOCKED, CostMap
from sim.navigation.planning.costs import DOUBTFUL, Costs
from sim.navigation.planning.grid_search import cheapest, nearest_heading, straightened
from sim.navigation.planning.survey import FINEST, TILE
from sim.terrain.features.lines import distances

_CELLS_BETWEEN = 90  # at most, from the start to the goal on the coarsest grid
_CORRIDOR = 14.0  # m each side of the coarse line at least, that the finest grid covers
_COARSE_TILES = 250  # that a coarse grid may take to follow barriers
_FINE_TILES = 1500  # likewise for the finest grid: 1.5 km²


class CoarsePlanner:
    def __init__(self, costs: Costs, start: complex, facing: Points, goal: complex) -> None:
        """`facing` is the direction in which the vehicle sets off."""
        self._facing = int(nearest_heading(facing))
        self._costs, self._start, self._goal = costs, start, goal
        apart = abs(goal - start)
        size = 2 ** math.ceil(math.log2(max(apart / _CELLS_BETWEEN, 4)))
        line, width = np.array([start, goal]), max(0.45 * apart, 50.0)
        while size > FINEST and apart > 40:
            grid = CostMap(costs, size)
            grid.cover(line, width)
            line, _ = self._search(grid, len(grid) + _COARSE_TILES)
            width, size = (2.0 * size, size // 4) if size > 16 else (_CORRIDOR, FINEST)
        self._grid = CostMap(costs, FINEST)
        self._grid.cover(line, min(width, TILE * FINEST))
        self._most_tiles = len(self._grid) + _FINE_TILES
        self._line: Points | None = None
        self._widening = 1

    def line(self, facing: Points) -> Points | None:
        """None if the goal is cut off."""
        if self._line is None or nearest_heading(facing) != self._facing:
            self._facing = int(nearest_heading(facing))
            line, is_open = self._search(self._grid, self._most_tiles)
            self._line = line if is_open else None
        return self._line

    def avoid(self, points: Points) -> None:
        """Learn that ground is closed, which the grid took for open."""
        if self._line is None or abs(self._line[:, None] - points[::8]).min() > 40:
            return
        self._grid.distrust(self._line[abs(self._line[:, None] - points[::4]).min(axis=1) < 5])
        self._grid.set_blocked(points, True)
        self._grid.cover_around(points, self._widening, self._most_tiles)
        self._line, self._widening = None, min(self._widening + 1, 6)

    def _search(self, grid: CostMap, most_tiles: int) -> tuple[Points, bool]:
        """The cheapest line, and whether it is open. Barriers that it meets are followed for a way round."""
        tiles_along, wider = 2, [6, 2] if grid.size == FINEST else [2]
        while True:
            # The vehicle is known to fit at both ends, whatever the grid's guess.
            grid.set_blocked(np.array([self._start, self._goal]), False)
            line, cost = cheapest(self._costs, grid, self._start, self._facing, self._goal)
            along = distances(line)
            cost *= np.minimum(along, along[-1] - along) > 1.5 * grid.size
            blocked, doubtful = cost > BLOCKED / 8, line[cost > 0.6 * DOUBTFUL]
            line = np.concatenate([[self._start], line[1:-1], [self._goal]])
            if not blocked.any():
                if not (wider and len(doubtful) and grid.cover_around(doubtful, wider.pop(), most_tiles)):
                    return straightened(grid, line), True
                continue
            # Where one barrier's whole outline is known and the line still crosses it, it has no gap.
            edges = line[np.flatnonzero(np.diff(blocked))]
            followed = grid.follow_barriers(edges, tiles_along, most_tiles)
            if not followed or self._costs.spent:
                return line, False
            tiles_along *= 3
