"""Where a new road meets others, or itself. Both must lie in one plane there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.terrain.features.feature import (
    CAMBER,
    HALF_WIDTH,
    JUNCTION,
    SHOULDER,
    WALLED,
    Feature,
    Z,
    places_of,
    rows_of,
)
from sim.terrain.features.grading import NODE_SPACING, Profile
from sim.terrain.features.lines import least_in_runs, run_starts

_GENTLE = 0.06  # the steepest grade in a junction or a corner, where it is the other way's cross slope
_MAKING_UP = 0.172  # and beside a new junction, where an old road regains the height that it lost there
_SQUARE = 0.35  # the sine of the angle from which two roads cross, and do not merely run on or merge
_CORNER = 0.55  # rad that a road turns within its own width
_SHORT_LOOP = 80.0  # m


def reopened(road: Feature) -> Profile:
    """An old road's profile, held at its junctions, and never lowered on its causeways."""
    heights = road.line[:, Z]
    profile = Profile(road.nodes, heights, 0.0)
    profile.line = road.line.copy()
    steps = abs(np.diff(heights)) / np.diff(profile.along)
    profile.grades = np.maximum(np.maximum(np.append(steps, 0), np.append(0, steps)), _MAKING_UP)
    profile.lowest = np.where(road.line[:, WALLED] > 0, heights, -np.inf)
    junctions = road.line[:, JUNCTION] > 0
    profile.fix(junctions, heights[junctions])
    return profile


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
    turn = step / abs(step) * np.exp(-1j * np.angle(np.gradient(nodes)))[new]  # from the new way to the old
    square = abs(turn.imag) > _SQUARE
    touching = gap < np.where(square, SHOULDER + 1.0, half_width)

    changed = []
    for number in np.unique(owner[touching]).tolist():
        road, first = roads[number], firsts[number]
        met, crossed = np.zeros((2, len(road.line)), bool)
        met[old[touching & (owner == number)] - first] = True
        crossed[old[touching & square & (owner == number)] - first] = True
        line = lines[first : firsts[number + 1]] = _eased(road, crossed)
        lines[first : firsts[number + 1], JUNCTION][met] = 1.0
        line[met, JUNCTION] = 1.0
        changed.append(replace(road, line=line))

    nearest = least_in_runs(np.where(touching, gap, np.inf), new)
    if len(nearest := nearest[touching[nearest]]):
        new, start, local, step = (each[nearest] for each in (new, start, local, step))
        rise, camber = lines[start + 1, Z] - lines[start, Z], lines[start, CAMBER]
        profile.fix(new, lines[start, Z] + rise * local.real + camber * local.imag * abs(step))
        uphill = (rise / abs(step) + 1j * camber) * step / abs(step)
        profile.tilt(new, uphill)
        profile.lead_in(new, np.interp(profile.along, profile.along[new], abs(uphill)))
        profile.line[:, JUNCTION] = profile.near(new) <= NODE_SPACING
    return changed


def meet_itself(profile: Profile) -> None:
    """Ease the grade at sharp corners, and fix the heights where the road crosses or touches itself."""
    nodes, along, width = profile.nodes, profile.along, 2 * profile.line[0, HALF_WIDTH]
    before, after = (np.interp(along + way * width / 2, along, nodes) for way in (-1, 1))
    turns = abs(np.angle((after - nodes) * (nodes - before).conj()))
    if turns.max() < 0.01:
        return
    corners = profile.near(turns > _CORNER) <= width / 2 + SHOULDER
    first, second = _close_pairs(nodes, nodes, max(width + SHOULDER, 0.75 * NODE_SPACING))
    apart = along[second] - along[first]
    folded = apart > 1.5 * abs(nodes[second] - nodes[first]) + NODE_SPACING
    first, second, short = first[folded], second[folded], apart[folded] < _SHORT_LOOP
    profile.grades[corners] = _GENTLE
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
    for chosen in np.split(np.arange(len(first)), run_starts(crossing)[1:]):
        heights, here = profile.solve()[:, Z], np.append(first[chosen], second[chosen])
        fixed = here[np.isfinite(profile.highest[here])]
        profile.fix(here, float(heights[fixed if len(fixed) else here].mean()))


def _eased(road: Feature, crossed: np.ndarray) -> Floats:
    steps = abs(np.diff(road.line[:, Z]) / np.diff(road.nodes))
    if steps[crossed[1:] | crossed[:-1]].max(initial=0.0) <= _GENTLE:
        return road.line.copy()
    profile = reopened(road)
    profile.grades[crossed] = _GENTLE
    return profile.solve(road.line[:, Z])


def _close_pairs(some: Points, others: Points, reach: float) -> tuple[Ints, Ints]:
    """The indices of each two that are within reach of each other, in order."""
    from scipy.spatial import KDTree

    low, high = rows_of(some).min(axis=0) - reach, rows_of(some).max(axis=0) + reach
    (near,) = np.nonzero(((rows_of(others) > low) & (rows_of(others) < high)).all(axis=1))
    trees = (KDTree(rows_of(each), balanced_tree=False) for each in (some, others[near]))
    found = next(trees).sparse_distance_matrix(next(trees), reach, output_type="ndarray")
    order = np.lexsort((found["j"], found["i"]))
    return found["i"][order], near[found["j"][order]]
