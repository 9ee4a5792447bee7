"""The short curves between the poses of a lattice: whole-numbered points, at the 16 headings.

Links join poses that are not on a lattice, such as the start and the goal, to other poses.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points, wrapped
from sim.navigation.path import Path, curve, heading, hermite, measure_curves, yaw_of
from sim.navigation.planning.costs import DIRECTIONS, YAWS, Costs

_BENDING = 25.0  # m²; times the squared curvature, this adds to a metre's cost
_REVERSING = 3.0  # times the cost forward
_STOPPING = 5.0  # added to each move that is not forward, for the time lost in changing gear
_UNITS = DIRECTIONS / abs(DIRECTIONS)

_TRIED = 8  # curves in each gear, shared among the poses


class Moves(NamedTuple):
    """All the moves from one point. Move m from heading h is number h * (moves from a heading) + m."""

    offsets: Points  # (poses,): the lattice's poses that any move passes, in steps from that point
    headings: Ints  # (poses,)
    weights: Any  # a sparse matrix (moves, poses): times the poses' costs, it gives those of the moves
    extra: Floats  # (moves,): added to those
    ends: Ints  # (moves,): which of the poses each move ends at
    gear: Ints  # (moves from a heading,)


def price(length: Floats, bending: Floats, gear: int) -> tuple[Floats, Floats]:
    """For curves of this length and mean squared curvature: a factor on the ground's cost, and an extra."""
    return length * (1 if gear == 1 else _REVERSING), _BENDING * length * bending + _STOPPING * (gear != 1)


@lru_cache(maxsize=32)
def moves_for(tightest: float, step: float, reversing: bool, on_the_spot: bool) -> Moves:
    """For a lattice of points `step` metres apart, and a greatest curvature per metre."""
    from scipy.sparse import csr_array

    kinds = [(1, turn, tightest) for turn in (0, -1, 1, -2, 2, -4, 4)]
    kinds += [(1, turn, min(0.4 * tightest, 0.08)) for turn in (-1, 1)]  # wide bends, for speed
    kinds += [(-1, turn, tightest) for turn in (0, -1, 1, -2, 2)] * reversing
    kinds += [(0, turn, tightest) for turn in (-1, 1)] * (on_the_spot and reversing)
    quarter = [_move(first, *kind, step) for first in range(4) for kind in kinds]

    poses: dict[tuple[complex, int], int] = {}
    entries = []
    ends: list[int] = []
    for turn, rotation in enumerate((1, 1j, -1, -1j)):
        for offsets, headings, weight, _ in quarter:
            passed = zip((offsets * rotation).tolist(), ((headings + 4 * turn) % 16).tolist(), strict=True)
            columns = [poses.setdefault(pose, len(poses)) for pose in passed]
            entries += [(weight / len(columns), len(ends), column) for column in columns]
            ends.append(columns[-1])
    values, *places = zip(*entries, strict=True)
    return Moves(
        np.array([offset for offset, _ in poses]),
        np.array([heading for _, heading in poses], np.int32),
        csr_array((np.array(values, np.float32), places)),
        np.array([move[3] for move in quarter] * 4),
        np.array(ends),
        np.array([kind[0] for kind in kinds]),
    )


def _move(first: int, gear: int, turn: int, tightest: float, step: float) -> tuple[Points, Ints, Any, Any]:
    """The shortest curve that turns by so many headings: the poses nearest to it, and its `price`."""
    last = (first + turn) % 16
    if gear == 0:
        return np.zeros(1, complex), np.array([last]), 2.0, 1.0
    reach = int(2 / (tightest * step)) + 6
    across = np.arange(-reach, reach + 1)
    ends = (across + 1j * across[:, None]).ravel()
    leaving, arriving = gear * _UNITS[first], gear * _UNITS[last]
    # A curve without an S-bend has its chord near the middle of its two headings.
    skew = abs(np.angle(ends / (leaving + arriving)))
    ends = ends[(ends != 0) & (skew <= abs(np.angle(arriving / leaving)) / 5 + 1e-9)]
    curves = 0 * ends, np.full(len(ends), leaving), step * ends, np.full(len(ends), arriving)
    length, sharpest, bending = measure_curves(*curves)
    best = np.argmin(length + 1e6 * (sharpest > tightest))
    points, directions, _ = (each[best, 1:] for each in hermite(*curves, int(length[best] / step + 0.9)))
    headings = abs(wrapped(yaw_of(gear * directions)[:, None] - YAWS)).argmin(axis=1)
    # Rounding halves outward keeps the moves the same on both sides of a heading.
    return np.round(points / step * (1 + 1e-6)), headings, *price(length[best], bending[best], gear)


class Link(NamedTuple):
    path: Path
    cost: float


def links(
    costs: Costs, poses: tuple[Points, Floats], nodes: tuple[Points, Floats], leaving: bool, reversing: bool
) -> dict[int, Link]:
    """By their index in `nodes`, the passable curves from any of `poses` to them, or else the other way."""
    there, facing, found = nodes[0], heading(nodes[1]), []
    most = max(_TRIED * (1 + leaving) // len(poses[0]), 2)
    for gear in (1, -1)[: 1 + reversing]:
        for point, yaw in zip(*poses, strict=True):
            chord, own = (there - point) * (gear if leaving else -gear), heading(yaw)
            skew = abs(np.angle(chord * np.conj(own + facing)))  # 0 for an arc
            fit = np.flatnonzero((skew < 0.2) & (abs(chord) > 0.6) & ((facing / own).real > 0.3))
            ends = [np.full(len(fit), point), np.full(len(fit), gear * own), there[fit], gear * facing[fit]]
            length, sharpest, bending = measure_curves(*(ends if leaving else ends[2:] + ends[:2]))
            weight, extra = price(length, bending, gear)
            best = np.lexsort((weight + extra / 4, sharpest > costs.tightest))[:most]
            for k in best[sharpest[best] <= costs.tightest]:
                pose, node = (point, yaw), (there[fit[k]], nodes[1][fit[k]])
                first, last = (pose, node) if leaving else (node, pose)
                found.append((int(fit[k]), curve(*first, *last, gear), weight[k], extra[k]))
    if not found:
        return {}
    whole = Path.joined(*(each[1] for each in found))
    prices, hopeful = np.full(len(whole), np.inf), ~costs.is_hopeless(whole.points, whole.yaw)
    prices[hopeful] = costs.at(whole.points[hopeful], whole.yaw[hopeful])
    ground = np.split(prices, np.cumsum([len(each[1]) for each in found]))
    priced = [
        (index, Link(path, weight * along.mean() + extra))
        for (index, path, weight, extra), along in zip(found, ground, strict=False)
    ]
    return dict(sorted((each for each in priced if each[1].cost < np.inf), key=lambda each: -each[1].cost))


def arc_to(costs: Costs, first: Path, place: complex) -> Path | None:
    """One arc from a pose until the body's origin is at `place`, if that is nearly ahead or behind."""
    start, facing = first.points[0], heading(first.yaw[0])
    offset = (place - costs.origins(start, first.yaw[0])) / facing
    if abs(offset.imag) > 0.3 * abs(offset.real):
        return None
    # The pivot circles a point level with it, which is as far from the place as from the body's origin.
    seen = (place - start) / facing
    curvature = 2 * seen.imag / (abs(seen) ** 2 - costs.pivot**2 + 1e-12)
    arriving = facing * np.exp(
        1j * np.angle((1 + 1j * curvature * seen) / (1 - 1j * curvature * costs.pivot))
    )
    end, gear = place + costs.pivot * arriving, int(np.sign(offset.real))
    arc = curve(start, first.yaw[0], end, float(yaw_of(arriving)), gear)
    return Path.joined(first, arc) if abs(curvature) < costs.tightest else None
