"""A rough line that uses roads: a search of their network, with ways across country where those pay.

The network's nodes are the roads' own. A way across country first counts as flat meadow. Once the search
comes near it, it is priced along its straight line. Only those that are then chosen go to a `CoarsePlanner`.
"""

import numpy as np

from sim.arrays import Floats, Ints, Points, smoothstep, which
from sim.navigation.planning.coarse import CoarsePlanner
from sim.navigation.planning.costs import Costs, slope_row
from sim.navigation.planning.grid_search import nearest_heading
from sim.navigation.planning.smoothing import rounded
from sim.terrain.features.feature import HALF_WIDTH, ROADS, Feature, Z, rows_of
from sim.terrain.features.junctions import meetings
from sim.terrain.features.least_squares import Network
from sim.terrain.features.lines import blurred, distances, resampled, run_starts
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.dynamics.outline import outline_of

_PAVING_COSTS = {"asphalt": 1.0, "gravel": 1.15, "dirt": 1.25}  # a metre
_OFF_ROAD = 2.6  # times what `Costs` makes a metre across country
_WORST = 6.0  # the most that a straight metre counts for, since the way that is found will bend round it
_LEAVING, _TURNING_ROUND = 120.0, 60.0  # metres of road that each is worth
_EXIT_EVERY, _SHORT_CUT = 12, 260.0  # nodes between the places to leave a road; m to another of them
_STEEPEST_CUT = 0.22  # rise per metre from one road to the other; their banks are steeper still
_ENTRIES = 48  # of those that the start and the goal each may lead to
_BESIDE = 2.0  # m from a road's edge within which a vehicle counts as on it
_MARGINS = (400.0, 1600.0, 6000.0)  # m round the straight line: least, most for a landscape's own roads, most
_PROBES = (np.arange(10) + 0.5) / 10
_MOST_TRIES, _MOST_SEARCHES = 6, 14


def roads_round(terrain: Terrain, start: complex, goal: complex) -> list[Feature]:
    if not terrain.has_features:
        return []
    margin = min(max(abs(goal - start), _MARGINS[0]), _MARGINS[1 if terrain.maker else 2])
    boxes = (
        (each.real - margin, each.imag - margin, each.real + margin, each.imag + margin)
        for each in resampled(np.array([start, goal]), margin).tolist()
    )
    return list(
        {f.number: f for box in boxes for f in terrain.layer.near(ROADS, box) if f.kind == "road"}.values()
    )


class RoadPlanner:
    """It has `CoarsePlanner`'s interface. The last two nodes are the start and the goal."""

    def __init__(
        self, costs: Costs, roads: list[Feature], start: complex, facing: Points | None, goal: complex
    ) -> None:
        """Without `facing`, it may set off either way."""
        from scipy.spatial import KDTree

        network = Network([road.line for road in roads])
        self._costs, self._lines = costs, network.lines
        self._places = places = np.append(network.places, [start, goal])
        count, owners, first = len(network.lines), network.owners, network.starts
        half_widths = self._lines[:, HALF_WIDTH]
        self._across: dict[tuple[int, int], CoarsePlanner] = {}

        steps, rises = abs(np.diff(places))[first], np.diff(self._lines[:, Z])[first]
        paving = np.array([_PAVING_COSTS[road.surface] for road in roads])[owners[first]]
        on_roads = [(first, first + 1, steps * paving * (1 + 8 * (rises / steps) ** 2))]
        a, b = meetings(self._lines, owners)
        on_roads.append((a, b, 1 + 1.5 * abs(places[a] - places[b])))

        exits = np.union1d(np.arange(0, count, _EXIT_EVERY), run_starts(owners)[:, None] - (0, 1)) % count
        a, b = exits[KDTree(rows_of(places[exits])).query_pairs(_SHORT_CUT, output_type="ndarray").T]
        along = np.append(
            0.0, np.where(owners[1:] == owners[:-1], abs(np.diff(places[:count])), 1e6).cumsum()
        )
        shorter = abs(along[a] - along[b]) > _OFF_ROAD * abs(places[a] - places[b]) + _LEAVING
        shorter &= (
            abs(self._lines[a, Z] - self._lines[b, Z]) < _STEEPEST_CUT * abs(places[a] - places[b]) + 0.5
        )
        off_roads = [(a[shorter], b[shorter]), (np.array([count]), np.array([count + 1]))]
        for end, ahead in ((count, facing), (count + 1, None)):
            offsets = places[:count] - places[end]
            nearest = int((abs(offsets) - half_widths).argmin())
            if abs(offsets[nearest]) < np.hypot(half_widths[nearest] + _BESIDE, 2.0):
                # It joins a little way along, which leaves room to get into the lane.
                near = which((abs(abs(offsets) - 9) < 4) & (abs(along - along[nearest]) < 15))
                turning = 0 if ahead is None else _TURNING_ROUND * ((offsets[near] / ahead).real < 0)
                on_roads.append((near, np.full(len(near), end), abs(offsets[near]) + turning))
            entries = np.union1d(exits[abs(offsets[exits]).argsort()[:_ENTRIES]], nearest)
            off_roads.append((entries, np.full(len(entries), end)))

        a, b = map(np.concatenate, zip(*off_roads, strict=True))
        edges = [*on_roads, (a, b, _OFF_ROAD * abs(places[a] - places[b]) + _LEAVING * (a < count))]
        self._from, self._to, self._weights = map(np.concatenate, zip(*edges, strict=True))
        self._off_road = np.arange(len(self._weights)) >= len(self._weights) - len(a)
        self._unpriced = self._off_road.copy()
        if costs.avoided:
            closed = np.append(costs.avoided.closes(*network.lines[:, :2].T), [False, False])
            self._weights[closed[self._from] | closed[self._to]] = np.inf
        costs.work += count // 4

    def line(self, facing: Points) -> Points | None:
        """None if the goal is cut off."""
        for _ in range(_MOST_TRIES):
            nodes, edges = self._cheapest()
            if not len(edges):
                break
            leaving, pieces = self._off_road[edges], [self._places[nodes[:1]]]
            cuts = np.union1d(run_starts(leaving.astype(np.int64)), which(leaving)).tolist()
            for first, last in zip(cuts, [*cuts[1:], len(edges)], strict=True):
                way = pieces[-1][-1] - pieces[-1][-4:][0] if first else facing
                piece = (
                    self._across_country(int(nodes[first]), int(nodes[last]), way)
                    if leaving[first]
                    else self._in_lane(nodes[first : last + 1])
                )
                if piece is None:
                    self._weights[edges[first]] = np.inf
                    break
                pieces.append(piece)
            else:
                line = np.concatenate(pieces)
                return line if leaving.all() else rounded(self._costs, line)
            if self._costs.spent:
                break
        return None

    def avoid(self, points: Points) -> None:
        """Learn that ground is closed, which may be a road."""
        from scipy.spatial import KDTree

        for planner in self._across.values():
            planner.avoid(points)
        closed = KDTree(rows_of(points)).query(rows_of(self._places), distance_upper_bound=4.0)[0] < np.inf
        closed[-2:] = False
        self._weights[closed[self._from] | closed[self._to]] = np.inf

    def _cheapest(self) -> tuple[Ints, Ints]:
        """The nodes from the start to the goal, and the edges between them."""
        from scipy.spatial import KDTree

        for attempt in range(_MOST_SEARCHES):
            nodes, edges = self._searched()
            if not self._unpriced[edges].any():
                break
            # Those round about are priced too, further out each time, since each would be the next choice.
            places, near = self._places, np.ones(len(self._weights), bool)
            if attempt < _MOST_SEARCHES - 2:
                way = KDTree(rows_of(places[nodes[np.flatnonzero(self._unpriced[edges])]]))
                near = way.query(rows_of(places), distance_upper_bound=150.0 * 1.4**attempt)[0] < np.inf
                near = near[self._from] | near[self._to]
            chosen = which(self._unpriced & near)
            starts, ends = places[self._from[chosen]], places[self._to[chosen]]
            self._weights[chosen] += _price(self._costs, starts, ends) - _OFF_ROAD * abs(ends - starts)
            self._unpriced[chosen] = False
        return nodes, edges

    def _searched(self) -> tuple[Ints, Ints]:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        count = len(self._places)
        keys = np.minimum(self._from, self._to) * count + np.maximum(self._from, self._to)
        order = np.lexsort((self._weights, keys))
        best = order[run_starts(keys[order])]  # a sparse array would add up two edges between the same nodes
        ends = (each[best].astype(np.int32) for each in (self._from, self._to))
        graph = csr_array((self._weights[best] + 1e-6, tuple(ends)), shape=(count, count))
        totals, previous = dijkstra(graph, directed=False, indices=count - 1, return_predecessors=True)
        self._costs.report_progress()
        way = [count - 2]
        while np.isfinite(totals[count - 2]) and way[-1] != count - 1:
            way.append(int(previous[way[-1]]))
        nodes = np.array(way)
        wanted = np.minimum(nodes[:-1], nodes[1:]) * count + np.maximum(nodes[:-1], nodes[1:])
        return nodes, best[keys[best].searchsorted(wanted)]

    def _across_country(self, first: int, last: int, facing: Points) -> Points | None:
        start, goal = self._places[[first, last]].tolist()
        if abs(goal - start) < 1:
            return np.array([start, goal])
        if (first, last) not in self._across:
            self._across[first, last] = CoarsePlanner(self._costs, start, facing, goal)
        return self._across[first, last].line(facing)

    def _in_lane(self, nodes: Ints) -> Points:
        """The right-hand lane, or as far right as the vehicle's width allows."""
        own = nodes < len(self._lines)
        middle, half_width = self._places[nodes], self._lines[nodes * own, HALF_WIDTH]
        if own.sum() < 3 or self._costs.racing:
            return middle
        vehicle = float(outline_of(self._costs.vehicle).corners.real.max())
        onward = np.exp(1j * np.angle(np.gradient(blurred(middle[own], 0.7))))
        aside = np.minimum(half_width / 2, half_width - vehicle - 0.25).clip(0.0)[own]
        along = distances(middle[own]) + 1e-6 * np.arange(len(onward))
        # It swings wide for a sharp right turn. Where it leaves a road, it does so from the middle.
        aside *= smoothstep(-0.12, -0.04, blurred(np.gradient(np.unwrap(np.angle(onward)), along), 1.5))
        aside *= np.minimum(along / 12 + ~own[0], (along[-1] - along) / 12 + ~own[-1]).clip(0, 1)
        middle[own] -= 1j * onward * aside
        return middle


def _price(costs: Costs, starts: Points, ends: Points) -> Floats:
    """A guess at what it costs to drive across country, from the ground along the straight line."""
    terrain, offsets = costs.terrain, ends - starts
    probes = starts[:, None] + offsets[:, None] * _PROBES
    x, y = probes.real, probes.imag
    here, east, north = terrain.survey(np.array([x, x + 4, x]), np.array([y, y, y + 4]), 4.0)
    rates = costs.on_planes[
        slope_row((east - here) / 4, (north - here) / 4), nearest_heading(offsets)[:, None]
    ]
    cover = terrain.land.cover(x, y, here, np.hypot(east - here, north - here) / 4, 16.0)
    deep = terrain.land.water_levels(x, y) - terrain.with_features(x, y, here, 16.0) > WADING_DEPTH
    if costs.avoided:
        deep |= costs.avoided.closes(x, y)
    costs.report_progress()
    return (
        _OFF_ROAD
        * abs(offsets)
        * (np.minimum(rates, _WORST) + 0.7 * cover.woods + 4 * _WORST * deep).mean(axis=1)
    )
