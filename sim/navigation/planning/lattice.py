"""The fine search: a way past a difficult place, over a lattice of poses joined by curves.

Trying every pose would be slow. So the search runs on guesses, the way that it finds is tried with the one
rule, and where that fails the poses nearby are tried too. This repeats until a way holds, or none is left.
"""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, wrapped
from sim.navigation.path import Path, curve
from sim.navigation.planning.costs import DOUBTFUL, YAWS, Costs, slope_row, solid_risk
from sim.navigation.planning.moves import Link, links, moves_for
from sim.navigation.planning.survey import BORDER, guess
from sim.vehicles.traversability import gap_to_solids

_ROUNDS = 14
_SURPRISE = 3.0  # risk on a way that is worth a closer look for a better one, once or twice


class Goal(NamedTuple):
    """Where a search may end: at one of some poses or, failing that, with its origin near a point."""

    points: Points
    yaw: Floats
    near: complex = 0j
    within: float = 0.0
    miss_cost: float = 0.0  # for each metre from that point, and twice over for missing it at all


class Lattice:
    """The poses within `width` metres of a line. Node 16 k + h is point k at heading h."""

    def __init__(self, costs: Costs, line: Points, width: float, step: float, reversing: bool) -> None:
        from scipy.ndimage import distance_transform_edt

        self._costs, self._step, self._reversing = costs, step, reversing
        self._moves = moves = moves_for(costs.tightest, step, reversing, costs.turns_on_the_spot)
        margin = int(width / step + abs(moves.offsets).max()) + 2
        i, j = (np.rint(each / step).astype(np.int64) for each in (line.real, line.imag))
        west, south = i.min() - margin, j.min() - margin
        away = np.ones((np.ptp(j) + 2 * margin + 1, np.ptp(i) + 2 * margin + 1), bool)
        away[j - south, i - west] = False
        rows, columns = np.nonzero(distance_transform_edt(away) <= width / step)
        self.points = (columns + west + 1j * (rows + south)) * step

        # The nodes along each move from each node. Outside the lattice there is one node of infinite cost.
        count = len(rows)
        numbers = np.full(away.size, 16 * count, np.int32)
        places = rows * away.shape[1] + columns
        numbers[places] = 16 * np.arange(count)
        shifts = (moves.offsets.imag * away.shape[1] + moves.offsets.real).astype(np.int64)
        self._passed = numbers[places + shifts[:, None]] + moves.headings[:, None]  # (poses, points)
        self._distinct = np.unique(shifts, return_index=True)[1]  # one of those poses at each point
        self._targets = np.minimum(self._passed[moves.ends].T, 16 * count - 1).reshape(16 * count, -1)

        self._cost = np.append(self._guessed().ravel(), np.full(16, np.inf)).astype(np.float32)
        self._tried = np.isinf(self._cost)
        self._weights = np.empty((count, 16, len(moves.gear)))
        self._closed = np.zeros(self._weights.shape, bool)  # moves that failed between two good nodes
        self._reached = np.zeros(count, bool)
        self._weigh(np.arange(count))
        costs.work += 2500 + 2 * count

    def search(self, start: complex, yaw: float, goal: Goal) -> tuple[Path, Floats] | None:
        """A passable way, without the start itself, and the risk at each of its points."""
        entries = self._links(np.array([start]), np.array([yaw]), leaving=True)
        exits = self._links(goal.points, goal.yaw, leaving=False)
        ends = np.full(len(self._cost) - 16, np.inf)
        if goal.within:
            misses = abs(self._costs.origins(self.points[:, None], YAWS) - goal.near).ravel()
            ends = np.where(misses <= goal.within, goal.miss_cost * (2 + misses), np.inf)
        ends[list(exits)] = [link.cost for link in exits.values()]

        best, least = None, np.inf
        for attempt in range(_ROUNDS):
            nodes = self._cheapest(entries, ends)
            if not nodes or (self._costs.spent and attempt):
                break
            chosen = self._moves_between(nodes)
            parts = [self._curve(*each) for each in zip(nodes, nodes[1:], chosen, strict=False)]
            last = [exits[nodes[-1]].path] if nodes[-1] in exits else []
            path = Path.joined(entries[nodes[0]].path, *parts, *last)
            risk = self._costs.risk_along(path)
            if risk.sum() < least:
                best, least = (path, risk), risk.sum()
            if risk.max() < _SURPRISE or (best and attempt >= 2):
                break
            owners = np.repeat(np.arange(-1, len(parts)), [len(entries[nodes[0]].path), *map(len, parts)])
            for failed in set(owners[np.isinf(risk[: len(owners)])].tolist()) - {-1}:
                self._closed[(*divmod(nodes[failed], 16), chosen[failed])] = True
            if not self._try_near(path, risk >= _SURPRISE, 2.0 + 0.7 * attempt) and best:
                break
            # A sharp crest can fail between two good nodes, and then the moves beside it usually fail too.
            suspects = self._near(path, np.flatnonzero(np.isinf(risk)), 1.2 + 0.3 * attempt)
            self._cost[suspects] += 1.5 * attempt
            self._weigh_around(np.append(suspects, nodes))
        return best

    def stays_within(self, point: complex, metres: float) -> bool:
        """After a search that failed: whether all that it could reach is so near to a point."""
        return bool((abs(self.points[self._reached] - point) < metres).all())

    def dead_end(self) -> Points:
        """After a search that failed: the points just beyond those that it could reach."""
        from scipy.spatial import KDTree

        if not self._reached.any():
            return self.points[:0]
        plane = np.column_stack([self.points.real, self.points.imag])
        apart, _ = KDTree(plane[self._reached]).query(plane[~self._reached], distance_upper_bound=3.5)
        return self.points[~self._reached][(apart > 1.2) & np.isfinite(apart)]

    def _guessed(self) -> Floats:
        """The likely cost of each node, shape (points, 16)."""
        costs, x, y = self._costs, self.points.real, self.points.imag
        i, j = np.rint(x).astype(np.int64), np.rint(y).astype(np.int64)
        west, south = i.min(), j.min()
        across, up = (np.arange(each.min() - BORDER, each.max() + BORDER + 1) for each in (i, j))
        found = guess(costs, across[None], up[:, None], 1)
        east, north, extra, blocked = (each[j - south, i - west] for each in found[:4])
        likely = costs.on_planes[slope_row(east, north)] + np.minimum(extra, DOUBTFUL / 4)[:, None]
        gap = gap_to_solids(costs.terrain, costs.vehicle, x, y, np.tile(YAWS, (len(x), 1)), -costs.pivot)
        return np.where(blocked[:, None], np.inf, likely + solid_risk(gap))

    def _weigh(self, points: Ints) -> None:
        """Price the moves from these points, by the nodes along them."""
        moves = self._moves
        for batch in np.array_split(points, len(points) // 1024 + 1):
            self._costs.report_progress()
            weights = (moves.weights @ self._cost.take(self._passed[:, batch])).T + moves.extra
            weights = weights.reshape(len(batch), *self._weights.shape[1:])
            self._weights[batch] = np.where(self._closed[batch], np.inf, weights)
        self._costs.work += len(points) // 2

    def _cheapest(self, entries: dict[int, Link], ends: Floats) -> list[int]:
        """The nodes of the cheapest way. One more node, the last, stands for the start."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        count = len(ends)
        weights = np.append(self._weights, [link.cost for link in entries.values()])
        targets = np.append(self._targets, np.array(list(entries), np.int32))
        starts = np.append(np.arange(count + 1) * self._weights.shape[-1], len(weights)).astype(np.int32)
        graph = csr_array((weights, targets, starts), shape=(count + 1, count + 1))
        self._costs.report_progress()
        totals, previous = dijkstra(graph, indices=count, return_predecessors=True)
        self._costs.work += 500 + count // 25
        self._reached = np.isfinite(totals[:count]).reshape(-1, 16).any(axis=1)
        totals = totals[:count] + ends
        nodes = [int(totals.argmin())]
        if np.isinf(totals[nodes[0]]):
            return []
        while previous[nodes[-1]] != count:
            nodes.append(int(previous[nodes[-1]]))
        return nodes[::-1]

    def _moves_between(self, nodes: list[int]) -> list[int]:
        weights = self._weights.reshape(self._targets.shape)[nodes[:-1]]
        leads_on = self._targets[nodes[:-1]] == np.array(nodes[1:])[:, None]
        return list(np.where(leads_on, weights, np.inf).argmin(axis=1))

    def _curve(self, node: int, target: int, move: int) -> Path:
        return curve(*self._pose(node), *self._pose(target), self._moves.gear[move])

    def _pose(self, node: int) -> tuple[complex, float]:
        return complex(self.points[node // 16]), float(YAWS[node % 16])

    def _try_near(self, path: Path, doubted: Bools, radius: float) -> bool:
        """Put the true cost in place of the guess, near some of a path's poses. False if it is there."""
        nodes = self._near(path, np.flatnonzero(doubted)[::2], radius)
        nodes = nodes[~self._tried[nodes]]
        if not len(nodes):
            return False
        self._cost[nodes] = self._costs.of_nodes(self.points[nodes // 16], nodes % 16)
        self._tried[nodes] = True
        self._weigh_around(nodes)
        return True

    def _near(self, path: Path, chosen: Ints, radius: float) -> Ints:
        """The nodes within `radius` steps of some of a path's poses, at headings like theirs."""
        near = abs(self.points[:, None] - path.points[chosen]) <= radius * self._step
        alike = abs(wrapped(path.yaw[chosen, None] - YAWS)) <= 0.3 * radius
        return np.flatnonzero(near.astype(np.float32) @ alike.astype(np.float32))

    def _weigh_around(self, nodes: Ints) -> None:
        changed = np.zeros(len(self.points) + 1, bool)
        changed[nodes // 16] = True
        self._weigh(np.flatnonzero(changed.repeat(16).take(self._passed[self._distinct]).any(axis=0)))

    def _links(self, points: Points, yaw: Floats, leaving: bool) -> dict[int, Link]:
        """By node, the passable curves from these poses to the lattice, or else from it to them."""
        costs = self._costs
        reach = 3 * self._step + 1.2 / costs.tightest + abs(costs.pivot)
        close = abs(self.points - points.mean()) <= reach
        nodes = np.flatnonzero(close.repeat(16) & np.isfinite(self._cost[:-16]))
        found = links(
            costs, (points, yaw), (self.points[nodes // 16], YAWS[nodes % 16]), leaving, self._reversing
        )
        return {int(nodes[index]): link for index, link in found.items()}
