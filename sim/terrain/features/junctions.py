"""Where a new road meets others, or itself. Both must lie in one plane there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim.arrays import Floats, Ints, Points, which
from sim.terrain.features.feature import (
    CAMBER,
    HALF_WIDTH,
    JUNCTION,
    SHOULDER,
    Feature,
    Z,
    places_of,
    rows_of,
)
from sim.terrain.features.grading import GENTLE, NODE_SPACING, Profile, shifted
from sim.terrain.features.lines import directions, least_in_runs, run_starts

_TILTED = GENTLE + 0.01  # the slope from which a junction is flattened
_SQUARE = 0.35  # the sine of the angle from which two roads cross, and do not merely run on or merge
_CORNER = 0.55  # rad that a road turns within its own width
_SHORT_LOOP = 80.0  # m
_MOST_SOLVES = 200  # for a road that crosses itself
_FEW_PAIRS = 20_000  # of points, up to which measuring them all is quicker than a tree


def join(profile: Profile, roads: Sequence[Feature]) -> list[Feature]:
    """Fix a new road to the old ones that it touches. Returns those, with the junctions eased."""
    if not roads:
        return []
    nodes, half_width = profile.nodes, profile.line[0, HALF_WIDTH]
    lines = np.concatenate([road.line for road in roads])
    firsts = np.cumsum([0, *(len(road.line) for road in roads)])
    places, reach = places_of(lines), lines[:, HALF_WIDTH] + half_width + NODE_SPACING
    new, old = _close_pairs(nodes, places, reach.max())

    # Measure each new node against the old road's segment that starts, or else ends, at the old node.
    owner = firsts.searchsorted(old, "right") - 1
    start = np.minimum(old, firsts[owner + 1] - 2)
    step = places[start + 1] - places[start]
    local = (nodes[new] - places[start]) / step
    gap = abs(local - local.real.clip(0, 1)) * abs(step) - lines[old, HALF_WIDTH]
    turn = step / abs(step) * directions(nodes)[new].conj()  # from the new way to the old
    square = abs(turn.imag) > _SQUARE
    touching = gap < np.where(square, SHOULDER + 1.0, half_width)

    if not touching.any():
        return []
    new, old, owner, start, step, local, gap, square = (
        each[touching] for each in (new, old, owner, start, step, local, gap, square)
    )
    rise, camber = lines[start + 1, Z] - lines[start, Z], lines[start, CAMBER]
    heights = lines[start, Z] + rise * local.real + camber * local.imag * abs(step)
    uphill = (rise / abs(step) + 1j * camber) * step / abs(step)

    # Where roads cross, one's grade is the other's cross slope. So each such junction is flattened about its
    # middle, as far as it must be.
    nearest, junction = least_in_runs(gap, new), np.append(0, (np.diff(new) > 1).cumsum())
    pivots = np.bincount(junction[nearest], heights[nearest]) / np.bincount(junction[nearest])
    slopes = np.maximum.reduceat(abs(uphill) * square, run_starts(junction))
    flattening = np.where(slopes > _TILTED, 1 - GENTLE / slopes.clip(GENTLE), 0.0)
    pivots, flattening = pivots[junction], flattening[junction]
    heights, uphill = heights + (pivots - heights) * flattening, uphill * (1 - flattening)
    shifts = np.zeros(len(lines))
    shifts[old], lines[old, JUNCTION] = (pivots - lines[old, Z]) * flattening, 1.0
    lines[old, CAMBER] *= 1 - flattening

    new, uphill = new[nearest], uphill[nearest]
    profile.fix(new, heights[nearest])
    profile.tilt(new, uphill)
    profile.lead_in(new, (uphill * directions(nodes)[new].conj()).real)
    profile.line[new, JUNCTION] = 1.0
    parts = {number: slice(firsts[number], firsts[number + 1]) for number in owner.tolist()}
    return [shifted(replace(roads[n], line=lines[part].copy()), shifts[part]) for n, part in parts.items()]


def meetings(lines: Floats, owners: Ints) -> Ints:
    """The pairs of nodes at which roads meet, shape (2, n). `owners` numbers the road of each node."""
    if not len(held := np.flatnonzero(lines[:, JUNCTION])):
        return np.zeros((2, 0), np.int64)
    places, half_widths = places_of(lines), lines[:, HALF_WIDTH]
    pairs = _close_pairs(places[held], places[held], half_widths.max() + NODE_SPACING)
    a, b = held[pairs[0]], held[pairs[1]]
    touching = abs(places[a] - places[b]) < np.maximum(half_widths[a], half_widths[b]) + 3.5
    return np.array([a, b])[:, touching & (b > a + 3 * (owners[a] == owners[b]))]


def meet_itself(profile: Profile) -> None:
    """Ease the grade at sharp corners, and fix the heights where the road crosses or touches itself."""
    nodes, along, width = profile.nodes, profile.along, 2 * profile.line[0, HALF_WIDTH]
    before, after = (np.interp(along + way * width / 2, along, nodes) for way in (-1, 1))
    turns = abs(np.angle((after - nodes) * (nodes - before).conj()))
    turns_back = ((after - before) * (nodes[-1] - nodes[0]).conj()).real.min() <= 0
    if turns.max() <= _CORNER and not turns_back:
        return
    corners = profile.near(turns > _CORNER) <= width / 2 + SHOULDER
    first, second = _close_pairs(nodes, nodes, max(width + SHOULDER, 0.75 * NODE_SPACING))
    apart = along[second] - along[first]
    folded = apart > 1.5 * abs(nodes[second] - nodes[first]) + NODE_SPACING
    first, second, short = first[folded], second[folded], apart[folded] < _SHORT_LOOP
    profile.grades[corners] = GENTLE
    for level in (first, second):  # so both ways agree across their whole width
        profile.grades[level] = 0.015
    between = np.bincount(first[short], None, len(nodes)) - np.bincount(second[short], None, len(nodes))
    profile.grades[between.cumsum() > 0] = 0.015
    profile.line[corners, JUNCTION] = profile.line[first, JUNCTION] = profile.line[second, JUNCTION] = 1.0
    if not short.all():
        _fix_crossings(profile, first[~short], second[~short])


def _fix_crossings(profile: Profile, first: Ints, second: Ints) -> None:
    """One after another, each at a height that those before it still allow."""
    crossing = np.cumsum(np.diff(first, prepend=first[0]) > 1, dtype=np.int64)
    each_solve = crossing[-1] // _MOST_SOLVES + 1
    for number, chosen in enumerate(np.split(np.arange(len(first)), run_starts(crossing)[1:])):
        if number % each_solve == 0:
            heights = profile.solve()[:, Z]
        here = np.append(first[chosen], second[chosen])
        fixed = here[np.isfinite(profile.highest[here])]
        profile.fix(here, float((profile.highest[fixed] if len(fixed) else heights[here]).mean()))


def _close_pairs(some: Points, others: Points, reach: float) -> tuple[Ints, Ints]:
    """The indices of each two that are within reach of each other, in order."""
    x, y = some.real, some.imag
    offsets = others - complex(x.min() + x.max(), y.min() + y.max()) / 2
    near = which((abs(offsets.real) < np.ptp(x) / 2 + reach) & (abs(offsets.imag) < np.ptp(y) / 2 + reach))
    if len(some) * len(near) <= _FEW_PAIRS:
        offsets = some[:, None] - others[near]
        first, second = (offsets.real**2 + offsets.imag**2 <= reach * reach).nonzero()
        return first, near[second]
    from scipy.spatial import KDTree

    ours, theirs = (KDTree(rows_of(each), balanced_tree=False) for each in (some, others[near]))
    found = ours.sparse_distance_matrix(theirs, reach, output_type="ndarray")
    order = np.lexsort((found["j"], found["i"]))
    return found["i"][order], near[found["j"][order]]
