"""A stage's rough line, found by beam search.

Hundreds of lines grow from random starts, an arc at a time. After each arc the cheapest are kept, but only
one in each patch of ground, so that they spread out and do not all end in the same corner.
"""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.navigation.planning.costs import DOUBTFUL, Costs
from sim.navigation.planning.grid_search import nearest_heading
from sim.rally.area import Area

_ARC = 10.0  # m
_SAMPLES = 8  # along an arc
_HEADINGS = 96
_TURNS = np.array([0, 1, -1, 3, -3, 6, -6, 11, -11, 19, -19])  # headings that an arc may turn through
_KEPT = 400  # lines
_PATCH = 9.0  # m
_APART = 22.0  # m between two parts of one line
_RECENT = 4  # arcs at a line's tip, which are always as near as that
_GRID = 3  # arcs at the start that must be easy, and straight
_CLOSED = 45.0  # m from its start at which a line is a loop


class Beam(NamedTuple):
    """Each array has a row for each line."""

    points: Points  # (lines, arcs + 1)
    headings: Ints  # likewise
    cost: Floats

    def chosen(self, rows: Ints | Bools) -> "Beam":
        return Beam(self.points[rows], self.headings[rows], self.cost[rows])


def grow_line(costs: Costs, area: Area, random: np.random.Generator, length: float, loop: bool) -> Points:
    """Up to `length` metres long, and for a `loop` round the area's middle if it can be."""
    turns = _TURNS[abs(_TURNS) * math.tau / _HEADINGS / _ARC < 0.7 * costs.tightest]
    arcs = _arcs(np.arange(_HEADINGS)[:, None], turns)
    shifts, facing = area.shifts(arcs), nearest_heading(np.diff(arcs, prepend=0))
    middle, way = area.corner + area.size / 2, random.choice([-1j, 1j])

    beam = best = _starts(area, random)
    best_score = -np.inf
    for number, bend in enumerate(_bends(random, math.ceil(length / _ARC))):
        costs.report_progress()
        tips, headings = beam.points[:, -1], beam.headings[:, -1]
        start = area.cells(tips)
        cells = start[:, None, None] + shifts[headings]
        planes = 16 * area.slope_rows.take(cells, mode="clip") + facing[headings]
        ground = costs.on_planes.take(planes) + area.extra.take(cells, mode="clip")
        ends = tips[:, None] + arcs[headings, :, -1]

        # Easy ground comes first. Then it is good to rise and fall, and to bend as this stage should.
        rise = area.heights.take(cells[..., -1], mode="clip") - area.heights.take(start)[:, None]
        cost = ground.mean(axis=2) - 7 * np.minimum(abs(rise) / _ARC, 0.2)
        cost += 0.12 * abs(turns - bend) + 0.002 * turns**2
        if number < _GRID:
            cost += np.where(turns == 0, 3 * ground.mean(axis=2), np.inf)
        if loop:
            cost += _off_the_ring(beam.points[:, :1] - middle, tips[:, None] - middle, ends - middle, way)
        cost = np.where(ground.max(axis=2) < 2 * DOUBTFUL, beam.cost[:, None] + cost, np.inf)

        rows, turn = np.divmod(_best_in_each_patch(ends.ravel(), cost.ravel()), len(turns))
        grown = Beam(
            np.column_stack([beam.points[rows], ends[rows, turn]]),
            np.column_stack([beam.headings[rows], (headings[rows] + turns[turn]) % _HEADINGS]),
            cost[rows, turn],
        )
        nearest = abs(grown.points[:, :-_RECENT:2] - grown.points[:, -1:]).min(axis=1, initial=np.inf)
        if not (nearest > _APART).any():
            break
        beam = grown.chosen(np.flatnonzero(nearest > _APART)[:_KEPT])
        if loop and number > 4 * _RECENT and len((loops := beam.chosen(is_loop(beam.points))).cost):
            score = _score(area, loops) + 4 * math.log(number)
            if score.max() > best_score:
                best, best_score = loops.chosen(np.argsort(-score)[:1]), score.max()

    if best_score == -np.inf:
        if beam.points.shape[1] <= 2 * _RECENT:
            return np.zeros(2, complex)
        best = beam.chosen(np.argsort(-_score(area, beam))[:1])
    points, headings = best.points[0], best.headings[0]
    turned = (np.diff(headings) + _HEADINGS // 2) % _HEADINGS - _HEADINGS // 2
    return np.append(points[0], points[:-1, None] + _arcs(headings[:-1], turned))


def _arcs(headings: Ints, turns: Ints) -> Points:
    """The samples along arcs from the origin, on a new last axis. Heading 0 is east."""
    angles = headings[..., None] + turns[..., None] * (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    return np.cumsum(_ARC / _SAMPLES * np.exp(1j * math.tau / _HEADINGS * angles), axis=-1)


def _starts(area: Area, random: np.random.Generator) -> Beam:
    east, north = random.random((2, 8 * _KEPT, 1))
    points = area.corner + east * (area.size.real - 1) + 1j * north * (area.size.imag - 1)
    beam = Beam(points, random.integers(_HEADINGS, size=points.shape), 10 * random.random(len(points)))
    return beam.chosen(np.isfinite(area.extra.take(area.cells(points[:, 0]))))


def _bends(random: np.random.Generator, count: int) -> Ints:
    """The turn that each arc would take on open ground: straights, sweepers and hairpins by turns."""
    sharpness = random.choice([1, 3, 3, 6, 6, 11], count)
    arcs = np.ceil(random.uniform(10, 34, count) / (sharpness + 1))
    sides = np.cumprod(random.choice([-1, 1], count, p=[0.75, 0.25]))
    runs = np.column_stack([random.integers(1, 8, count), arcs]).astype(np.int64)
    return np.column_stack([0 * sides, sides * sharpness]).ravel().repeat(runs.ravel())[:count]


def _off_the_ring(starts: Points, tips: Points, ends: Points, way: complex) -> Floats:
    """The cost of not going round the origin, and later of not returning to the start's radius."""
    askew = np.maximum(abs(np.angle((ends - tips) / (way * tips))) - 0.6, 0)
    turned = way.imag * np.angle(ends / starts) % math.tau
    return 3 * askew + (turned > 1.4 * math.pi) * abs(abs(ends) - abs(starts)) / 15 - abs(ends) / 100


def _best_in_each_patch(points: Points, cost: Floats) -> Ints:
    """The cheapest first."""
    order = np.argsort(cost)[: np.count_nonzero(cost < np.inf)]
    patches = (points.real[order] // _PATCH * 1024 + points.imag[order] // _PATCH).astype(np.int64)
    return order[np.sort(np.unique(patches, return_index=True)[1])[: 3 * _KEPT // 2]]


def is_loop(points: Points) -> Bools:
    """For lines along the last axis: whether each ends near its start, after being much further away."""
    away = abs(points - points[..., :1])
    return np.asarray(away[..., -1] < np.minimum(_CLOSED, away.max(axis=-1) / 2))


def _score(area: Area, beam: Beam) -> Floats:
    """Cheap ground, with bends, climbs, a crest and a view. Each of those four is worth at most 1."""
    heights, arcs = area.heights.take(area.cells(beam.points)), np.diff(beam.points)
    bends = abs(np.angle(arcs[:, 1:] / arcs[:, :-1])).mean(axis=1) / 0.2
    climbs = np.maximum(np.diff(heights), 0).mean(axis=1) / (0.05 * _ARC)
    crest = (heights[:, 4:-4] - (heights[:, :-8] + heights[:, 8:]) / 2).max(axis=1) / 3
    low, high = np.percentile(area.heights[::8, ::8], [5, 90])
    view = (heights.max(axis=1) - low) / max(high - low, 1)
    return np.minimum([bends, climbs, crest, view], 1).sum(axis=0) - 4 * beam.cost / arcs.shape[1]
