"""The coarse search: the cheapest way over a grid's cells, by Dijkstra's method."""

from typing import Any

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.navigation.path import yaw_of
from sim.navigation.planning.cost_map import BLOCKED, CostMap
from sim.navigation.planning.costs import DOUBTFUL, Costs
from sim.terrain.features.lines import resampled

_TURNING = 2.0  # m driven in turning from one of the 16 headings to the next
_MOST_WITH_HEADINGS = 24_000  # cells; such a search has 16 nodes for each


def cheapest(
    costs: Costs, grid: CostMap, start: complex, facing: int, goal: complex
) -> tuple[Points, Floats]:
    """From one of the 16 headings: the middles of the cells on the way, and a metre's cost on to each."""
    weights, neighbours = grid.edges()
    first, last = grid.cells_at(np.array([start, goal]))
    graph = _graph(weights, neighbours)
    totals, previous = _dijkstra(costs, graph, first)
    cells = _way_to(last, previous)
    spent = totals[cells]
    if spent[-1] < BLOCKED / 8 and _turns_badly(grid, cells, facing):
        # On a slope some headings are closed, and so are the turns through them. Search again with headings.
        through = totals + _dijkstra(costs, graph.T, last)[0]
        kept = np.union1d(np.argsort(through, kind="stable")[:_MOST_WITH_HEADINGS], cells)
        cells, spent = _with_headings(costs, grid, weights, neighbours, kept, (first, facing), last)
    points = grid.middles(cells)
    return points, np.append(0.0, np.diff(spent) / abs(np.diff(points)))


def straightened(grid: CostMap, line: Points) -> Points:
    """With chords in place of the stretches that cost more. A grid has only 16 directions, and so detours."""
    line = resampled(line, 0.7 * grid.size)
    stride = len(line) - 1
    while stride >= 8:
        for first in (0, (len(line) - 1) % stride or stride // 2):
            rows = np.arange(first, len(line) - stride, stride)[:, None] + np.arange(stride + 1)
            old = line[rows]
            chords = old[:, :1] + (old[:, -1:] - old[:, :1]) * np.linspace(0, 1, stride + 1)
            better = _cost_of(grid, chords) < _cost_of(grid, old)
            line[rows[better]] = chords[better]
        stride = stride * 2 // 5
    return line


def _cost_of(grid: CostMap, lines: Points) -> Floats:
    """Of each row of points."""
    steps = np.diff(lines)
    cells = grid.cells_at(lines[:, 1:])
    ground = grid.cost(cells, nearest_heading(steps))
    return np.where(cells < 0, np.inf, ground * abs(steps)).sum(axis=1)


def nearest_heading(steps: Points) -> Ints:
    """Which of the 16 headings each direction is nearest to."""
    return np.rint(yaw_of(steps) * (8 / np.pi)).astype(np.int64) % 16


def _turns_badly(grid: CostMap, cells: Ints, facing: int) -> bool:
    """Whether a line turns through a heading that is doubtful just there."""
    headings = np.append(facing, nearest_heading(np.diff(grid.middles(cells))))
    turns = ((np.diff(headings) + 8) % 16 - 8)[:, None]
    passed = headings[:-1, None] + np.clip(np.arange(9) * np.sign(turns), -abs(turns), abs(turns))
    planes = grid.on_planes(cells[:-1, None], passed % 16)
    return bool((planes.max(axis=1, initial=0.0) > 2 * planes[:, 0] + DOUBTFUL / 2).any())


def _with_headings(
    costs: Costs,
    grid: CostMap,
    weights: Floats,
    neighbours: Ints,
    kept: Ints,
    first: tuple[int, int],
    last: int,
) -> tuple[Ints, Floats]:
    """The cells of the way over those `kept`, and the cost so far at each. Node 16 k + h faces heading h."""
    numbers, headings = np.full(len(weights), -1, np.int32), np.arange(16, dtype=np.int32)
    numbers[kept] = np.arange(len(kept))
    ahead, here = numbers[neighbours[kept]], numbers[kept, None]
    left, right = (headings + 1) % 16, (headings - 1) % 16
    turning = _TURNING * grid.on_planes(kept[:, None], headings)
    graph = _graph(
        np.stack([np.where(ahead < 0, np.inf, weights[kept]), turning[:, left], turning[:, right]], -1),
        np.stack([16 * np.maximum(ahead, 0) + headings, 16 * here + left, 16 * here + right], -1),
    )
    totals, previous = _dijkstra(costs, graph, 16 * numbers[first[0]] + first[1])
    nodes = _way_to(16 * numbers[last] + totals.reshape(-1, 16)[numbers[last]].argmin(), previous)
    nodes = nodes[np.diff(nodes // 16, prepend=-1) != 0]
    return kept[nodes // 16], totals[nodes]


def _graph(weights: Floats, targets: Ints) -> Any:
    """A sparse matrix, from arrays whose last axis runs over each node's edges."""
    from scipy.sparse import csr_array

    starts = np.arange(0, weights.size + 1, weights.shape[-1], dtype=np.int32)
    return csr_array((weights.ravel(), targets.ravel(), starts), shape=(len(starts) - 1,) * 2)


def _dijkstra(costs: Costs, graph: Any, source: int) -> tuple[Floats, Ints]:
    from scipy.sparse.csgraph import dijkstra

    costs.report_progress()
    costs.work += 300 + graph.shape[0] // 50 + graph.nnz // 300
    totals, previous = dijkstra(graph, indices=source, return_predecessors=True)
    return totals, previous


def _way_to(last: int, previous: Ints) -> Ints:
    nodes = [last]
    while previous[nodes[-1]] >= 0:
        nodes.append(previous[nodes[-1]])
    return np.array(nodes[::-1], np.int64)
