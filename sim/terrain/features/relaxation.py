"""Making room for a road that is too steep between two junctions, by moving junctions up and down.

Each junction moves as a whole. The road from one to the next limits how far they may move apart, so the
shifts solve a system of difference constraints. As in `grading`, one solution only cuts and another only
fills, and their mean shares the work. Only the junctions that must move do so.
"""

from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.features.feature import JUNCTION, Bounds, Feature, Z, places_of, rows_of
from sim.terrain.features.grading import (
    LEAD,
    MAKING_UP,
    STEEPENING,
    TOO_STEEP,
    above,
    junction_slopes,
    shifted,
    too_steep,
    water_limits,
)
from sim.terrain.features.junctions import meetings
from sim.terrain.features.lines import distances

_GRADE = MAKING_UP - 0.004  # that it aims for, which leaves a little for rounding the changes of grade
_MARGINS = (250.0, 1000.0, 3000.0, 10_000.0)  # m round the new road in which it looks, in turn
_WHOLE = 30.0  # m from the edge of that box, within which a junction may have roads that it has not seen
_APART = 1e6  # m that stand between the end of one road and the start of the next in a list


def relaxed(roads: list[Feature], near: Callable[[Bounds], list[Feature]]) -> list[Feature]:
    """These, with the new road last, and before them all others that had to change. `near` gives roads."""
    if not too_steep(*roads):
        return roads
    given, bounds = {road.number: road for road in roads}, np.reshape(roads[-1].bounds, (2, 2))
    for margin in _MARGINS:
        (west, south), (east, north) = low, high = bounds + np.array([[-margin], [margin]])
        network = [*(road for road in near((west, south, east, north)) if road.number not in given), *roads]
        lines, counts = np.concatenate([road.line for road in network]), [len(road.line) for road in network]
        shifts = _shifts(lines, np.arange(len(network)).repeat(counts))
        moved = rows_of(places_of(lines[shifts != 0]))
        if ((moved > low + _WHOLE) & (moved < high - _WHOLE)).all():
            break
    parts = zip(network, np.split(shifts, np.cumsum(counts)[:-1]), strict=True)
    return [shifted(road, shift) for road, shift in parts if road.number in given or shift.any()]


def _shifts(lines: Floats, owners: Ints) -> Floats:
    """Metres up, for each node of a junction; 0 for the others."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    heights, along = lines[:, Z], distances(places_of(lines)) + _APART * owners
    (held,) = np.nonzero(lines[:, JUNCTION])
    first, last = held[:-1], held[1:]
    links = np.hstack([meetings(lines, owners), np.array([first, last])[:, np.diff(along[held]) < 5]])
    count, junctions = connected_components(coo_array((np.ones(links.shape[1]), links), (len(lines),) * 2))

    between = (owners[first] == owners[last]) & (junctions[first] != junctions[last])
    first, last = first[between], last[between]
    length, slopes = along[last] - along[first], junction_slopes(lines, heights, along)
    easing = np.minimum(length / 2, LEAD)  # m at each end in which it steepens, and loses its trend
    rise = heights[last] - heights[first] - (slopes[first] + slopes[last]) * easing * (1 - easing / LEAD / 2)
    room = STEEPENING * easing**2 + _GRADE * (length - 2 * easing)
    steep = np.append(0, (abs(np.diff(heights)) > TOO_STEEP * np.diff(along)).cumsum())
    room = np.where(steep[last] > steep[first], room, np.maximum(room, abs(rise)))
    starts, ends = junctions[np.append(first, last)], junctions[np.append(last, first)]
    slack = np.append(room - rise, room + rise)  # how much more each end may rise than its start

    lowest, highest = water_limits(lines, owners)
    floors, ceilings = np.full((2, count), [[-np.inf], [np.inf]])
    np.maximum.at(floors, junctions[held], (above(lowest, _GRADE * along) - heights)[held].clip(max=0.0))
    np.minimum.at(ceilings, junctions[held], (-above(-highest, _GRADE * along) - heights)[held].clip(0.0))
    cut, ceilings = (_lowered(each, starts, ends, slack) for each in (np.zeros(count), ceilings))
    fill, depths = (_lowered(each, ends, starts, slack) for each in (np.zeros(count), -floors))
    shifts = np.maximum(np.minimum((cut - fill) / 2, ceilings), -depths).clip(floors)[junctions]
    return np.where(abs(shifts) > 0.02, shifts, 0.0)


def _lowered(values: Floats, starts: Ints, ends: Ints, slack: Floats) -> Floats:
    """Bellman and Ford's method: as high as they can stay, with no end more than its slack over its start."""
    for _ in range(100):  # a knot of steep junctions may have no solution
        if not (over := values[ends] > values[starts] + slack + 1e-9).any():
            break
        np.minimum.at(values, ends[over], values[starts[over]] + slack[over])
    return values
