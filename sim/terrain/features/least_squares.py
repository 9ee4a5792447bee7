"""Heights for a whole network of roads or streams at once, as one sparse least-squares problem.

Each node is drawn towards the ground, and each line is stiff against bending. A limit, such as that on a
grade, is a spring that pulls only while it is broken. Newton's method finds which are, as the springs are
made stiffer. Lines are tied wherever they come close, so no junction needs to be marked in the data.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, which
from sim.terrain.features.feature import HALF_WIDTH, places_of, rows_of
from sim.terrain.features.lines import distances

_STIFFENING = np.append(np.geomspace(1e-4, 1.0, 8), np.ones(5))  # of the limits, at each of Newton's steps


class Limits(NamedTuple):
    """Weighted sums of a few nodes' heights, and the range in which each should lie."""

    nodes: Ints  # (terms, n)
    factors: Floats | Sequence[Sequence[float]]  # broadcast to the nodes, as the rest do to (n,)
    low: Floats | float
    high: Floats | float
    stiffness: Floats | float  # against 1 for the pull of the ground on a node


class Passes(NamedTuple):
    """Where another line, or another stretch of the same one, comes nearest to a node."""

    node: Ints
    other: Ints  # the node at which the other's nearest segment starts
    share: Floats  # of the way along that segment
    apart: Floats  # m between the two middles
    gap: Floats  # m between their edges

    def within(self, rise: Floats | float, stiffness: float) -> Limits:
        """The two differ in height by no more than this."""
        factors = np.array([np.ones_like(self.share), self.share - 1, -self.share])
        return Limits(np.array([self.node, self.other, self.other + 1]), factors, -rise, rise, stiffness)


class Network:
    """Lines of evenly spaced nodes, end to end in one array."""

    def __init__(self, lines: Sequence[Floats]) -> None:
        self.lines, counts = np.concatenate(lines), [len(each) for each in lines]
        self.places: Points = places_of(self.lines)
        self.owners, self.firsts = np.arange(len(lines)).repeat(counts), np.cumsum([0, *counts])
        self.along = distances(self.places)
        self.starts = which(self.owners[1:] == self.owners[:-1])
        """The node at which each segment starts."""
        self.lengths = np.diff(self.along)[self.starts]

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, self.firsts[1:-1])

    def rises(self, low: Floats | float, high: Floats | float, stiffness: Floats | float) -> Limits:
        """Of each segment, for each metre of it."""
        nodes = np.array([self.starts, self.starts + 1])
        return Limits(nodes, [[-1], [1]], low * self.lengths, high * self.lengths, stiffness)

    def bounds(self, low: Floats, high: Floats, stiffness: float) -> Limits:
        """Of each node's own height."""
        held = which(np.isfinite(low) | np.isfinite(high))
        return Limits(held[None], [[1]], low[held], high[held], stiffness)

    def passes(self, reach: float) -> Passes:
        """All with a gap of less than `reach`."""
        from scipy.spatial import KDTree

        places, half_widths = self.places, self.lines[:, HALF_WIDTH]
        furthest = 2 * half_widths.max() + reach + self.lengths.max() / 2
        a, b = KDTree(rows_of(places), balanced_tree=False).query_pairs(furthest, output_type="ndarray").T
        apart = abs(places[a] - places[b])
        kept = (self.owners[a] != self.owners[b]) | (abs(self.along[a] - self.along[b]) > 1.5 * apart + 4)
        kept &= apart < half_widths[a] + half_widths[b] + reach + self.lengths.max() / 2
        node, other = np.append(a[kept], b[kept]), np.append(b[kept], a[kept])
        order = np.lexsort((other, node))
        node, other = node[order], other[order]
        apart, nearest = abs(places[node] - places[other]), np.ones(len(node), bool)
        same_pass = (np.diff(node) == 0) & (np.diff(other) == 1) & (np.diff(self.owners[other]) == 0)
        nearest[1:] &= ~same_pass | (apart[1:] < apart[:-1])
        nearest[:-1] &= ~same_pass | (apart[:-1] <= apart[1:])
        node, other = node[nearest], other[nearest]

        first, last = self.firsts[self.owners[other]], self.firsts[self.owners[other] + 1] - 2
        choices = np.array([other - 1, other]).clip(first, last)
        steps = places[choices + 1] - places[choices]
        shares = ((places[node] - places[choices]) / steps).real.clip(0, 1)
        aparts = abs(places[choices] + shares * steps - places[node])
        best = aparts.argmin(axis=0), np.arange(len(node))
        gap = aparts[best] - half_widths[node] - half_widths[other]
        return Passes._make(
            each[gap < reach] for each in (node, choices[best], shares[best], aparts[best], gap)
        )

    def near(self, chosen: Bools) -> Floats:
        """Metres along its own line from each node to the nearest chosen one."""
        along = self.along + 1e6 * self.owners
        before = np.maximum.accumulate(np.where(chosen, along, -np.inf))
        after = np.minimum.accumulate(np.where(chosen, along, np.inf)[::-1])[::-1]
        return np.minimum(along - before, after - along)

    def fitted(
        self,
        ground: Floats,
        weights: Floats,
        smoothing: Floats | float,
        limits: list[Limits],
        report: Callable[[], None],
    ) -> Floats:
        """The heights. `smoothing` is the length in metres over which the ground is evened out."""
        from scipy.sparse import diags, vstack
        from scipy.sparse.linalg import splu

        inner = which(np.diff(self.starts) == 1)
        middle, before, after = self.starts[inner] + 1, self.lengths[inner], self.lengths[inner + 1]
        # Short steps are counted as 2 m, or their stiffness would swamp the rest in rounding.
        smoothing = np.broadcast_to(smoothing, ground.shape)[middle]
        scale = (smoothing / np.maximum((before + after) / 2, 2.0)) ** 2 * (before + after) / 2
        factors = scale * np.array([1 / before, -1 / before - 1 / after, 1 / after])
        bends = self._matrix(middle + np.array([[-1], [0], [1]]), factors)
        fixed = diags(weights) + bends.T @ bends
        sums = vstack([self._matrix(each.nodes, each.factors) for each in limits], "csr")
        low, high, stiffness = np.hstack(
            [np.broadcast_arrays(*each[2:], each.nodes[0])[:3] for each in limits], dtype=float
        )
        heights, pulling = ground, np.zeros(len(low), bool)
        for step, share in enumerate(_STIFFENING):
            report()
            values = sums @ heights
            nearest = values.clip(low, high)
            if step and share == _STIFFENING[step - 1] and np.array_equal(pulling, nearest != values):
                break
            pulling = nearest != values
            rows, springs = sums[pulling], share * stiffness[pulling]
            system = (fixed + rows.T @ diags(springs) @ rows).tocsc()
            solver = splu(system, "COLAMD", 0.0, relax=1, panel_size=1)  # it is positive definite, and thin
            heights = solver.solve(weights * ground + rows.T @ (springs * nearest[pulling]))
        return heights

    def _matrix(self, nodes: Ints, factors: Any) -> Any:
        from scipy.sparse import csr_matrix

        count = nodes.shape[1]
        rows, columns, values = map(np.ravel, np.broadcast_arrays(np.arange(count), nodes, factors))
        return csr_matrix((values.astype(float), (rows, columns)), (count, len(self.places)))
