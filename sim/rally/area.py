"""A square of ground in which to lay a stage, with a guess at what each metre of it costs one vehicle.

Points are complex numbers, east + i north.
"""

import math

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, sunflower
from sim.navigation.planning.costs import DOUBTFUL, Costs, slope_row
from sim.navigation.planning.survey import BORDER, guess
from sim.terrain.features.earthworks import STREAM_DEPTH
from sim.vehicles.dynamics.outline import outline_of

SIDE = 560  # m
DISTRICT = 1400.0  # m from the middle of a district, within which its stages start
_GLANCE = 16  # m between the samples by which squares are compared
_SQUARES = 16  # that are compared
_OVERVIEW = 160  # samples across a whole map, by which the squares are placed
_EASY = 5.0  # the greatest cost of a metre of easy ground
_PROMISING = 0.6  # see `_score`
_VERGE = 5.0  # m beside the vehicle that should be free too, for passing and for mistakes
_SHALLOWS = 0.3  # m above the water that count as wet


class Area:
    """Each array has a cell for each square metre, with rows from south to north."""

    def __init__(self, costs: Costs, corner: complex) -> None:
        from scipy.ndimage import distance_transform_edt, uniform_filter

        terrain = costs.terrain
        self.corner = corner
        i, j = _samples(corner, _sides(costs), 1)
        found = guess(costs, i, j, 1)
        costs.report_progress()
        self.heights = terrain.corners(i[:, BORDER:-BORDER], j[BORDER:-BORDER])
        self.slope_rows = slope_row(found.east, found.north)

        blocked = found.blocked | self._solids(costs)
        if terrain.land.has_water:
            x, y = np.broadcast_arrays(1.0 * i[:, BORDER:-BORDER], 1.0 * j[BORDER:-BORDER])
            depth = terrain.land.water_levels(x, y) - self.heights
            # A stream is forded, but a stage keeps back from the shore of anything deeper.
            sea = -np.inf if terrain.water_level is None else terrain.water_level
            blocked |= (self.heights < sea + _SHALLOWS) | (depth > 1.2 * STREAM_DEPTH)
        blocked[:2] = blocked[-2:] = blocked[:, :2] = blocked[:, -2:] = True
        room = distance_transform_edt(~blocked) - outline_of(costs.vehicle).corners.real.max()
        verges = uniform_filter(np.minimum(costs.easiest_on_planes, DOUBTFUL)[self.slope_rows], 7) - 1
        extra = found.extra + 0.5 * verges + 5 * np.maximum(1 - room / _VERGE, 0) ** 2
        self.extra = np.where(room > 1, extra, np.inf).astype(np.float32)
        """The cost of a metre, besides that of the slope. It is infinite where the vehicle cannot be."""
        costs.report_progress()

    @property
    def size(self) -> complex:
        return complex(*self.extra.shape[::-1])

    def cells(self, points: Points) -> Ints:
        """The points' places in the flattened arrays."""
        return self.shifts(points - self.corner)

    def shifts(self, moves: Points) -> Ints:
        """How far each move goes in the flattened arrays."""
        return (np.rint(moves.imag) * self.extra.shape[1] + np.rint(moves.real)).astype(np.int64)

    def avoid(self, points: Points) -> None:
        """Learn that the ground at these points is worse than it looks."""
        self.extra.put(self.cells(points[:, None] + 3 * sunflower(60)), DOUBTFUL * 4, mode="clip")

    def _solids(self, costs: Costs) -> Bools:
        """The cells of trunks and boulders."""
        taken, far = np.zeros(self.heights.shape, bool), self.corner + complex(*self.heights.shape[::-1])
        solids = costs.terrain.land.solids_in(self.corner.real, self.corner.imag, far.real, far.imag)
        discs = (solids.x + 1j * solids.y)[:, None] + solids.radius[:, None] * sunflower(24) - self.corner
        rows, columns = (np.rint(each).astype(np.int64) for each in (discs.imag, discs.real))
        taken[rows.clip(0, len(taken) - 1), columns.clip(0, len(taken[0]) - 1)] = True
        return taken


def middle_of(number: int) -> complex:
    """On endless ground the stages lie on a spiral round the origin."""
    return complex(1000 * math.sqrt(number - 1) * np.exp(2.4j * number))


def corners(costs: Costs, number: int, district: complex | None) -> list[complex]:
    """The south-west corners of the areas for this stage, the most promising first."""
    random, half, extent = np.random.default_rng(number), SIDE * (0.5 + 0.5j), costs.terrain.extent
    if district is not None:
        found = (
            district - half + (DISTRICT - abs(half)) * sunflower(_SQUARES) * np.exp(6.3j * random.random())
        )
        scores = _scores(costs, found if extent is None else _on_map(found, extent))
        # The best few take turns, or every stage would lie in the one best square.
        scores = {corner: score + 0.15 * random.random() for corner, score in scores.items()}
    elif extent:
        step = math.ceil(max(extent) / _OVERVIEW)
        easy = _glance(costs, 0j, extent, step)[0] + 1e-9
        # On a small map, the best of many squares would be the same one for every stage.
        count = _SQUARES if max(extent) > 3 * SIDE else 3
        rows, columns = np.divmod(random.choice(easy.size, count, p=easy.ravel() / easy.sum()), easy.shape[1])
        scores = _scores(costs, _on_map(step * (columns + 1j * rows) - half, extent))
    else:
        middle = middle_of(number)
        around = sunflower(_SQUARES) * np.exp(1j * math.tau * random.random())
        scores = _scores(costs, middle - half + 900 * around)
        for radius in (2500, 5000, 8000):  # m; deep in the mountains, the nearest valley may be far away
            if max(scores.values()) < _PROMISING:
                scores |= _scores(costs, middle - half + radius * around)
    return sorted(scores, key=lambda corner: -scores[corner])


def _on_map(squares: Points, extent: tuple[float, float]) -> Points:
    east, north = np.maximum(np.subtract(extent, SIDE), 0) // 1
    return squares.real.clip(0, east) + 1j * squares.imag.clip(0, north)


def _scores(costs: Costs, squares: Points) -> dict[complex, float]:
    return {corner: _score(costs, corner) for corner in squares.round().tolist()}


def _score(costs: Costs, corner: complex) -> float:
    """Mostly easy ground, but not a plain."""
    easy, slopes = _glance(costs, corner, _sides(costs), _GLANCE)
    return min(float(easy.mean()), 0.7) + min(float(np.mean(slopes * (easy > 0))), 0.15)


def _glance(costs: Costs, corner: complex, sides: tuple[float, float], step: int) -> tuple[Floats, Floats]:
    """At samples `step` metres apart: the share of headings that are easy, and the slope."""
    costs.report_progress()
    found = guess(costs, *_samples(corner, sides, step), step)
    cost = costs.on_planes[slope_row(found.east, found.north)] + found.extra[..., None]
    return np.mean(cost < _EASY, axis=-1) * ~found.blocked, np.hypot(found.east, found.north)


def _sides(costs: Costs) -> tuple[float, float]:
    width, depth = costs.terrain.extent or (SIDE, SIDE)
    return min(width, SIDE), min(depth, SIDE)


def _samples(corner: complex, sides: tuple[float, float], step: int) -> tuple[Ints, Ints]:
    """Their x as a row and their y as a column, with the border that `guess` needs."""
    i, j = (np.arange(-BORDER * step, int(side) + BORDER * step, step) for side in sides)
    return int(corner.real) + i[None], int(corner.imag) + j[:, None]
