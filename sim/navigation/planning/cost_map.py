"""Square cells of ground, judged by their slope, roughness and water.

A cost map holds only the tiles of cells that have been asked for. Blocked cells are very costly rather than
closed, so there is always a way, and where it crosses them shows which barrier to look along for a gap.
"""

from collections.abc import Iterable
from itertools import product

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.navigation.planning.costs import DIRECTIONS, DOUBTFUL, HOPELESS, Costs
from sim.navigation.planning.survey import TILE, Cells, survey_tiles
from sim.terrain.features.lines import resampled

Tile = tuple[int, int]
BLOCKED = 1e7  # the cost of a metre; going round is always cheaper
_TILES_AT_ONCE = 48  # between two reports of progress
_AROUND = tuple(product((-1, 0, 1), repeat=2))


class CostMap:
    """Cell (i, j) covers x from i * size to (i + 1) * size, and y likewise."""

    def __init__(self, costs: Costs, size: int) -> None:
        self._costs, self.size = costs, size
        self._rows: dict[Tile, int] = {}
        self._cells = Cells.none()
        self._too_rough = np.inf  # an `extra` from which cells are hopeless

    def __len__(self) -> int:
        return len(self._rows)

    def cover(self, line: Points, width: float) -> None:
        """Look at the ground within about `width` metres each side of a line."""
        side = TILE * self.size
        steps = np.linspace(-width, width, int(2 * width / side) + 2)
        points = resampled(line, side / 4)[:, None] + (steps + 1j * steps[:, None]).ravel()
        self._load(self._tiles_of(points.ravel()))

    def cover_around(self, points: Points, tiles: int, most_tiles: int) -> bool:
        """Look at the ground within so many tiles of some points. False if none of it is new."""
        known, steps = len(self), range(-tiles, tiles + 1)
        disc = [(i, j) for i in steps for j in steps if i * i + j * j <= tiles * (tiles + 1)]
        wanted = {(a + i, b + j) for a, b in self._tiles_of(points) for i, j in disc} - self._rows.keys()
        self._load(sorted(wanted)[: max(most_tiles - known, 0)])
        return len(self) > known

    def cells_at(self, points: Points) -> Ints:
        """The numbers of the points' cells; negative outside the tiles held."""
        (a, i), (b, j) = (np.divmod(each // self.size, TILE) for each in (points.real, points.imag))
        tiles, each = np.unique(a + 1j * b, return_inverse=True)
        rows = np.array([self._rows.get((int(tile.real), int(tile.imag)), -1) for tile in tiles.tolist()])
        return ((rows[each].reshape(a.shape) * TILE + j) * TILE + i).astype(np.int64)

    def middles(self, cells: Ints) -> Points:
        row, j, i = np.unravel_index(cells, (len(self), TILE, TILE))
        a, b = np.array(list(self._rows))[row].T
        return (a * TILE + i + 0.5 + 1j * (b * TILE + j + 0.5)) * self.size

    def on_planes(self, cells: Ints, headings: Ints) -> Floats:
        """The part of `cost` that comes from the slope."""
        return self._costs.on_planes[self._cells.slope_row.take(cells), headings]

    def cost(self, cells: Ints, headings: Ints) -> Floats:
        return self.on_planes(cells, headings) + self._extra(cells)

    def edges(self) -> tuple[Floats, Ints]:
        """From each cell in each direction: the step's cost, and the cell that it reaches."""
        count = len(self) * TILE**2
        around = np.array([[self._rows.get((a + i, b + j), -1) for j, i in _AROUND] for a, b in self._rows])
        # Each tile's cell numbers, with a border of its neighbours' cells. Beyond the grid they are `count`.
        shift, within = np.divmod(np.arange(-2, TILE + 2), TILE)
        rows = around.reshape(-1, 3, 3)[:, shift[:, None] + 1, shift + 1]
        nodes = np.where(rows < 0, count, (rows * TILE + within[:, None]) * TILE + within).astype(np.int32)

        slopes = np.append(self._cells.slope_row, np.intp(0))[nodes]
        extra = np.append(self._extra(np.arange(count)), np.inf)[nodes]
        weights, neighbours = np.empty((len(DIRECTIONS), count)), np.empty((len(DIRECTIONS), count), np.int32)
        for direction, step in enumerate(DIRECTIONS):
            self._costs.report_progress()
            cost = self._costs.on_planes[:, direction][slopes] + extra
            if abs(step.real) == abs(step.imag):  # it passes between two cells, and one of them must be open
                between = np.minimum(_shifted(cost, step.real), _shifted(cost, 1j * step.imag))
            else:  # a knight's move passes through two
                half = complex(int(step.real / 2), int(step.imag / 2))
                between = (_shifted(cost, half or step) + _shifted(cost, step - half)) / 2
            weights[direction] = ((_shifted(cost, step) + between) * (abs(step) * self.size / 2)).ravel()
            neighbours[direction] = _shifted(nodes, step).ravel()
        return weights.T, np.minimum(neighbours, count - 1).T

    def follow_barriers(self, points: Points, tiles_along: int, most_tiles: int) -> bool:
        """Look further along the outline of the blocked ground at each point.

        False if one outline is known from end to end already, or the grid holds `most_tiles`.
        """
        known = len(self)
        corners = 2 * self.size * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
        followed: set[Tile] = set()
        for point in points:
            front = self._tiles_of(point + corners)
            if any(tile in followed and self._on_outline(tile) for tile in front):
                continue
            seen, left, is_new = set(front), tiles_along, False
            while front and left and len(self) < most_tiles:
                self._load(front)
                if any(self._rows.get(tile, 0) >= known for tile in front):
                    left, is_new = left - 1, True
                outline = filter(self._on_outline, front)
                followed.update(front)
                front = sorted({(a + i, b + j) for a, b in outline for i, j in _AROUND} - seen)
                seen.update(front)
            if not is_new and not front:
                return False
        return len(self) > known

    def set_blocked(self, points: Points, blocked: bool) -> None:
        """Correct the survey by what a closer look has found."""
        self._load(self._tiles_of(points))
        nodes = self.cells_at(points)
        self._cells.blocked.put(nodes[nodes >= 0], blocked)
        self._cells.mixed[nodes[nodes >= 0] // TILE**2] |= blocked

    def distrust(self, points: Points) -> None:
        """If the ground that stopped a vehicle here is rough, avoid all that is nearly as rough."""
        cells = self.cells_at(points)
        worst = self._cells.extra.take(cells[cells >= 0]).max(initial=0.0)
        if worst > DOUBTFUL / 8:
            self._too_rough = min(self._too_rough, 0.4 * min(float(worst), DOUBTFUL))

    def _extra(self, cells: Ints) -> Floats:
        extra = self._cells.extra.take(cells)
        return extra + 4 * HOPELESS * (extra > self._too_rough) + BLOCKED * self._cells.blocked.take(cells)

    def _on_outline(self, tile: Tile) -> bool:
        return tile in self._rows and bool(self._cells.mixed[self._rows[tile]])

    def _tiles_of(self, points: Points) -> list[Tile]:
        side = TILE * self.size
        tiles = np.unique(points.real // side + 1j * (points.imag // side))
        return [(int(tile.real), int(tile.imag)) for tile in tiles.tolist()]

    def _load(self, tiles: Iterable[Tile]) -> None:
        new = [tile for tile in tiles if tile not in self._rows]
        if extent := self._costs.terrain.extent:
            east, north = (side // (TILE * self.size) for side in extent)
            new = [(a, b) for a, b in new if 0 <= a <= east and 0 <= b <= north]
        parts = [self._cells]
        for first in range(0, len(new), _TILES_AT_ONCE):
            self._costs.report_progress()
            a, b = np.array(new[first : first + _TILES_AT_ONCE]).T
            parts.append(survey_tiles(self._costs, a, b, self.size))
        if new:
            self._cells = Cells(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
            self._rows.update((tile, row) for row, tile in enumerate(new, len(self)))
            self._costs.work += 200 * len(new)


def _shifted(bordered: Floats | Ints, step: complex) -> Floats:
    """For each cell of each tile, the value `step` cells away."""
    i, j = 2 + int(step.real), 2 + int(step.imag)
    return bordered[:, j : j + TILE, i : i + TILE]  # type: ignore[return-value]
