"""The short curves between the poses of a lattice: whole-numbered points, at the 16 headings."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.navigation.path import hermite, measure_curves, yaw_of
from sim.navigation.planning.costs import DIRECTIONS, YAWS
from sim.vehicles.dynamics.motion import wrapped

_BENDING = 25.0  # m²; times the squared curvature, this adds to a metre's cost
_REVERSING = 3.0  # times the cost forward
_STOPPING = 5.0  # added to each move that is not forward, for the time lost in changing gear
_UNITS = DIRECTIONS / abs(DIRECTIONS)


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
