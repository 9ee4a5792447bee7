"""Driving times between one place and all the ground round it, by one search of square cells and roads.

It guesses from the planner's survey, and stands no vehicle anywhere but at that place.
"""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, which
from sim.navigation.path import heading, yaw_of
from sim.navigation.planning.costs import DIRECTIONS, Costs, by_slope_row, slope_row, tried_on_planes
from sim.navigation.planning.grid_search import nearest_heading
from sim.navigation.planning.speeds import CORNERING_USED, LIGHTEST, cruising_speed
from sim.navigation.planning.survey import BORDER, guess
from sim.terrain.features.feature import ROADS, Bounds, Z
from sim.terrain.features.junctions import meetings
from sim.terrain.features.least_squares import Network
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.dynamics.motion import GRAVITY
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import room_on_map

_SAMPLES = 4  # of the ground along a cell's side, but no closer than 1 m
_BLOCK = 64  # cells a side that are surveyed at once
_NEVER = 1e9  # s a metre. Unlike infinity, it can be interpolated
_LEAVING = 2.0  # s to get on or off a road
# These are fitted to the durations of planned routes, on each landscape and on real maps.
_CRESTS, _WOODS, _SOFT, _BENDS = 0.52, 0.22, 0.35, 1.25
# Like the planner, it prefers roads: by a factor on all other times, and by seconds for leaving one.
_OFF_ROAD, _RELUCTANCE = 2.3, 4.0


class Cells(NamedTuple):
    """Cell [j, i] has its south-west corner at `corner` + `side` * (i + 1j * j)."""

    corner: complex
    side: float
    shape: tuple[int, int]

    @staticmethod
    def over(box: Bounds, side: float, extent: tuple[float, float] | None) -> "Cells":
        """Their edges lie at multiples of `side`. They end where a map does."""
        low, high = np.reshape(box, (2, 2)).clip(*((0, extent) if extent else (-np.inf, np.inf)))
        first = np.floor(low / side)
        columns, rows = np.maximum(np.ceil(high / side) - first, 1).astype(int).tolist()
        return Cells(complex(*first * side), side, (rows, columns))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def box(self) -> Bounds:
        far = self.corner + self.side * complex(*self.shape[::-1])
        return self.corner.real, self.corner.imag, far.real, far.imag

    def numbers(self, points: Points) -> Ints:
        """Row by row, of the points' cells; -1 outside them all. The far edges belong to the last cells."""
        at, (rows, columns) = (points - self.corner) / self.side, self.shape
        i, j = np.clip(at.real, 0, columns - 1).astype(int), np.clip(at.imag, 0, rows - 1).astype(int)
        inside = (abs(at.real - i - 0.5) <= 0.5) & (abs(at.imag - j - 0.5) <= 0.5)
        return np.where(inside, j * columns + i, -1)

    def middles(self, numbers: Ints) -> Points:
        j, i = np.divmod(numbers, self.shape[1])
        return self.corner + self.side * (i + 0.5 + 1j * (j + 0.5))


class TravelTimes:
    """Pace is seconds a metre. The graph's nodes are the cells, then the roads' nodes, then the place."""

    def __init__(self, costs: Costs, cells: Cells) -> None:
        self._costs, self.cells = costs, cells
        self._on_planes = _paces_on_planes(costs.vehicle, costs.tip_margin)
        self._slopes = np.empty(cells.shape, np.int32)
        self._slowing, self._least = np.empty((2, *cells.shape), np.float32)
        for row, column in product(*(range(0, count, _BLOCK) for count in cells.shape)):
            costs.report_progress()
            self._survey(slice(row, row + _BLOCK), slice(column, column + _BLOCK))

    def pace(self, numbers: Ints, headings: Ints | int) -> Floats:
        """Of cells, at some of the 16 headings. It is infinite where they are closed."""
        pace = self._on_planes[self._slopes.take(numbers), headings] * self._slowing.take(numbers)
        pace = np.hypot(pace, self._least.take(numbers))
        return np.where((numbers < 0) | (pace > 1e-6 * _NEVER), np.inf, pace)

    def seconds(self, place: complex, towards: bool = False) -> Floats:
        """At speed, from the place to the middle of each cell, or else from there `towards` it."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        roads, *others = self._roads()
        count, (weights, targets) = self.cells.size + len(roads) + 1, self._steps()
        starts = np.minimum(np.arange(count + 1, dtype=np.int32), self.cells.size) * len(DIRECTIONS)
        np.multiply(weights, _OFF_ROAD if len(roads) else 1.0, out=weights)
        graph = csr_array((weights.ravel(), targets.ravel(), starts), shape=(count, count))
        near, times = self._ways_out(place, roads)
        ends = np.full(len(near), count - 1)
        edges = zip(others, (near, ends, times), (ends, near, times), strict=True)
        a, b, seconds = map(np.concatenate, edges)
        graph += csr_array((seconds + 1e-6, (a.astype(np.int32), b.astype(np.int32))), shape=graph.shape)
        self._costs.report_progress()
        graph = graph.T if towards else graph
        totals, previous = dijkstra(graph, indices=count - 1, return_predecessors=True)
        if len(roads):
            totals = self._true_times(totals, previous)
        # A street may be too narrow for any whole cell.
        under = self.cells.numbers(roads)
        np.minimum.at(totals, under[under >= 0], totals[self.cells.size : -1][under >= 0])
        return np.asarray(totals[: self.cells.size].reshape(self.cells.shape))

    def _true_times(self, totals: Floats, previous: Ints) -> Floats:
        """Along the ways that were found, without the penalties that kept them to the roads."""
        reached = which((previous >= 0) & np.isfinite(totals))  # SciPy 1.11 follows infinite edges too
        steps, before = np.zeros(len(totals)), np.where(previous < 0, np.arange(len(totals)), previous)
        steps[reached] = totals[reached] - totals[before[reached]]
        off_road = np.arange(len(totals)) < self.cells.size
        on_road = ~off_road
        on_road[-1] = False
        steps[off_road & off_road[before]] /= _OFF_ROAD
        steps[(off_road & on_road[before]) | (on_road & off_road[before])] -= _RELUCTANCE
        for _ in range(len(totals).bit_length()):  # each round doubles the steps that are summed
            steps, before = steps + steps[before], before[before]
        return np.where(np.isinf(totals), np.inf, steps)

    def _survey(self, rows: slice, columns: slice) -> None:
        """A cell is closed if any sample in it is, so that no thin wall is missed. The edge closes none."""
        cells, handling = self.cells, self._costs.vehicle.handling
        step = max(int(cells.side / _SAMPLES), 1)

        def edges(first: float, count: int, part: slice) -> Ints:
            """The number of each cell's first sample, and of the one after the last."""
            metres = first + cells.side * np.arange(part.start, min(part.stop, count) + 1)
            return np.ceil(metres / step).astype(np.int64)

        north_edges = edges(cells.corner.imag, cells.shape[0], rows)
        east_edges = edges(cells.corner.real, cells.shape[1], columns)
        j, i = (step * np.arange(each[0] - BORDER, each[-1] + BORDER) for each in (north_edges, east_edges))
        found = guess(self._costs, i[None], j[:, None], step)
        samples = np.diff(north_edges)[:, None] * np.diff(east_edges)

        def mean(values: Floats | Bools) -> Floats:
            sums = np.add.reduceat(values, north_edges[:-1] - north_edges[0], axis=0, dtype=np.float32)
            return np.add.reduceat(sums, east_edges[:-1] - east_edges[0], axis=1) / samples

        # Crests and hollows limit the speed, whatever the engine could do.
        changes = (
            np.diff(rise, axis=axis, append=rise.take([-1], axis)) for rise in found[:2] for axis in (0, 1)
        )
        curvature = np.sqrt(mean(np.square(list(changes)).sum(axis=0))) / step
        least = np.hypot(
            _CRESTS * np.sqrt(curvature / (LIGHTEST * GRAVITY)),
            _WOODS * np.sqrt(mean(found.woods) / handling.cornering),
        )
        self._slopes[rows, columns] = slope_row(mean(found.east), mean(found.north))
        self._slowing[rows, columns] = np.sqrt(1 + _SOFT * mean(found.extra))
        x, y = 1.0 * i[BORDER:-BORDER], 1.0 * j[BORDER:-BORDER, None]
        edge = room_on_map(self._costs.terrain, self._costs.vehicle, x, y) < -step
        closed = (mean(found.blocked & ~edge) > 0) | (mean(edge) == 1)
        self._least[rows, columns] = np.where(closed, _NEVER, least)

    def _steps(self) -> tuple[Floats, Ints]:
        """From each cell in each direction: the seconds, and the cell that it reaches."""
        cells, (rows, columns) = self.cells, self.cells.shape
        numbers = np.pad(np.arange(cells.size, dtype=np.int32).reshape(cells.shape), 2, constant_values=-1)

        def shifted(values: Floats, step: complex) -> Floats:
            i, j = 2 + int(step.real), 2 + int(step.imag)
            return values[j : j + rows, i : i + columns]

        weights = np.empty((rows, columns, len(DIRECTIONS)))
        targets = np.empty(weights.shape, np.int32)
        for direction, step in enumerate(DIRECTIONS):
            self._costs.report_progress()
            pace, half = self.pace(numbers, direction), complex(int(step.real / 2), int(step.imag / 2))
            between = (half, step - half) if half else (step.real, 1j * step.imag)
            passed = sum(shifted(pace, each) for each in (0j, *between, step))
            weights[..., direction] = passed * (abs(step) * cells.side / 4)
            targets[..., direction] = np.maximum(shifted(numbers, step), 0)  # type: ignore[arg-type]
        return weights, targets

    def _roads(self) -> tuple[Points, Ints, Ints, Floats]:
        """Their nodes' places; and the edges along them and off them, as from, to and seconds."""
        from scipy.ndimage import gaussian_filter1d

        terrain, handling, cells = self._costs.terrain, self._costs.vehicle.handling, self.cells
        near = terrain.layer.near(ROADS, cells.box) if terrain.has_features else []
        if not (lines := [each.line for each in near if each.kind == "road"]):
            return np.zeros(0, complex), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
        network = Network(lines)
        places, first, lengths = network.places, network.starts, network.lengths
        under, steps = cells.numbers(places), np.diff(places)[first]
        x, y = places.real[under >= 0], places.imag[under >= 0]
        is_open = under >= 0
        is_open[under >= 0] = np.isinf(terrain.land.roofs(x, y)) & (
            terrain.land.water_levels(x, y) - network.lines[under >= 0, Z] <= WADING_DEPTH
        )
        bends = np.append(0.0, abs(np.angle(steps[1:] * steps[:-1].conj())) * (np.diff(first) == 1)) / lengths
        least = _BENDS * np.sqrt(gaussian_filter1d(bends, 4) / (CORNERING_USED * handling.cornering))
        grades = np.diff(network.lines[:, Z])[first] / lengths
        up, down = (
            np.hypot(self._on_planes[slope_row(0 * grades, way * grades), 0], least) * lengths
            for way in (1, -1)
        )
        a, b = meetings(network.lines, network.owners)
        a, b = a[abs(a - b) > 1], b[abs(a - b) > 1]
        turning = abs(places[a] - places[b]) / handling.top_speed + _LEAVING / 2
        a, b, times = map(
            np.concatenate, ([first, first + 1, a, b], [first + 1, first, b, a], [up, down, turning, turning])
        )
        kept = is_open[a] & is_open[b] & (times < 1e-6 * _NEVER)

        exits = which(is_open & (self._least.take(under) < _NEVER / 2))
        leaving = np.full(len(exits), _RELUCTANCE + _LEAVING + cells.side / 2 / handling.top_speed)
        return (
            places,
            np.concatenate([a[kept] + cells.size, exits + cells.size, under[exits]]),
            np.concatenate([b[kept] + cells.size, under[exits], exits + cells.size]),
            np.concatenate([times[kept], leaving, leaving]),
        )

    def _ways_out(self, place: complex, roads: Points) -> tuple[Ints, Floats]:
        """The nodes round the place that a straight line leads to, and the seconds to each.

        Its own cell may be closed, as beside a wall, though the vehicle can stand there.
        """
        costs, cells = self._costs, self.cells
        steps = np.arange(-2, 3) * cells.side
        near = np.unique(cells.numbers(place + (steps + 1j * steps[:, None]).ravel()))
        near, on_road = near[near >= 0], which(abs(roads - place) < 8)
        ways = np.append(cells.middles(near), roads[on_road]) - place
        lengths = np.minimum(abs(ways), 12.0)[:, None] * np.linspace(0, 1, 8)[1:]
        yaws = yaw_of(ways)[:, None] + 0 * lengths
        risks = costs.risk_at((place + (lengths + costs.pivot) * heading(yaws)).ravel(), yaws.ravel())
        clear = np.isfinite(risks).reshape(yaws.shape).all(axis=1) | (abs(ways) < 0.71 * cells.side)
        paces = np.append(
            self.pace(near, nearest_heading(ways[: len(near)])),
            np.full(len(on_road), 1 / costs.vehicle.top_speed),
        )
        clear &= np.isfinite(paces)
        return np.append(near, on_road + cells.size)[clear], abs(ways[clear]) * paces[clear]


@lru_cache(maxsize=8)
def _paces_on_planes(vehicle: Vehicle, tip_margin: float) -> Floats:
    """By `slope_row` and by direction."""
    found = tried_on_planes(vehicle, tip_margin)
    return by_slope_row(np.where(found.hazards, _NEVER, 1 / cruising_speed(vehicle, found)))
