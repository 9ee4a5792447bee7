"""Grading: the heights of a road or a stream along its line.

A road follows the smoothed ground as far as its limits let it. Measured in the rise that is allowed, and not
in metres, every limit on the grade is a slope of 1. The highest profile within that slope that nowhere
exceeds the ground is all cut, and the lowest that is nowhere under it is all fill. The road takes their mean.

The countryside's roads are graded here too, so a change to these results changes its ground.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sim.arrays import Floats, Ints, Points, smoothstep
from sim.terrain.features.earthworks import SHORE, water_near
from sim.terrain.features.feature import (
    CAMBER,
    CROSSING,
    HALF_WIDTH,
    JUNCTION,
    NO_LINE,
    SHOULDER,
    Feature,
    X,
    Y,
    Z,
    places_of,
)
from sim.terrain.features.lines import blurred, directions, distances, run_starts
from sim.terrain.features.segments import SegmentIndex

NODE_SPACING = 4.0  # m at most
STEEPEST = 0.155  # rise per metre
MAKING_UP = 0.172  # the same where an old road must regain the height that a junction has cost it
TOO_STEEP = 0.175  # from which another way is sought
GENTLE = 0.06  # the steepest in a junction or a corner, where it is the other way's cross slope
_FREEBOARD = 0.7  # m from the water up to a causeway
_FORD_DEPTH = 0.16  # m
_STEEPEST_FORD = 0.07  # the fall of a stream a metre, which is the road's cross slope there
_LONGEST_FORD = 40.0  # m of road beside the water
_UNTWISTING = 14.0  # m over which a road comes level across again
STEEPENING = 0.008  # of the grade, a metre from a junction
LEAD = 20.0  # m from a junction over which its own slope dies away
_SMOOTHING, _ROUNDING = 11.0, 6.0  # m over which the ground is evened out, and then the changes of grade
_INCISION = 0.3  # m from the ground down to a stream's water
_LEAST_FALL = 0.002  # of a stream, a metre


class Profile:
    """What is asked of a road's heights. Narrow the limits, and then `solve`."""

    def __init__(self, nodes: Points, ground: Floats, half_width: Floats | float) -> None:
        self.nodes, self.along, self.ground = nodes, distances(nodes), ground
        self.line = new_line(nodes, ground, half_width)
        self.grades = np.full(len(nodes), STEEPEST)
        """How far the slope at each node may differ from the `trend`, which is 0 but beside a junction."""
        self.trend = np.zeros(len(nodes))
        self.lowest, self.highest = np.full(len(nodes), -np.inf), np.full(len(nodes), np.inf)

    def fix(self, chosen: np.ndarray, heights: Floats | float) -> None:
        self.lowest[chosen] = self.highest[chosen] = heights

    def near(self, chosen: np.ndarray) -> Floats:
        """Metres along the road from each node to the nearest chosen one."""
        marks = np.full(len(self.nodes), -np.inf)
        marks[chosen] = 0.0
        return -above(marks, self.along)

    def cross(self, waters: SegmentIndex, sea: float | None, fords: bool) -> None:
        """Rise over the water that lies in the way. If it `fords`, it dips into streams instead."""
        if sea is None and not len(waters):
            return
        level, wet = np.full(len(self.nodes), -np.inf), np.zeros(len(self.nodes), bool)
        pairs, levels = water_near(waters, self.nodes)
        half_width = self.line[pairs.point, HALF_WIDTH]
        fall = abs(waters.segments.grade[pairs.segment])
        close = pairs.gap < half_width + SHOULDER + SHORE
        # A crossing is a ford only if all of it can be: a road that follows the water stays above it.
        unfit = (waters.segments.half_width[pairs.segment] == 0) | (fall > _STEEPEST_FORD)
        crossing = np.cumsum(~close | (np.diff(pairs.point, prepend=0) > 1))
        lengths = np.bincount(crossing, close * np.gradient(self.along)[pairs.point])
        forded = ((np.bincount(crossing, close & unfit) == 0) & (lengths < _LONGEST_FORD))[crossing] & fords
        level[pairs.point[close & ~forded]] = (levels + fall * (half_width + SHOULDER))[close & ~forded]
        wet[pairs.point] = ~forded & (pairs.gap < half_width + SHOULDER)
        if sea is not None:
            wet |= self.ground < sea
            level = np.where(self.ground < sea + _FREEBOARD, np.maximum(level, sea), level)
        self.lowest = np.maximum(self.lowest, self._arched(level) + _FREEBOARD)
        self.line[self.near(wet) <= 0.6 * NODE_SPACING, CROSSING] = 1.0

        # The road must be out of the water again where the shore ends.
        ford = forded & close & np.isinf(level[pairs.point])
        surface = levels - _FORD_DEPTH * np.clip(1 - (pairs.gap - 0.5) / (0.6 * SHORE), -0.6, 1.0)
        self.lowest[pairs.point[ford]] = surface[ford]
        bed = ford & (pairs.gap < 1)
        self.highest[pairs.point[bed]], self.line[pairs.point[bed], CROSSING] = surface[bed], -1.0
        self.tilt(pairs.point[bed], (waters.segments.grade * waters.segments.direction)[pairs.segment[bed]])

    def tilt(self, chosen: Ints, uphill: Points) -> None:
        """Lean the chosen nodes as a plane that rises `uphill`, and come level across again beyond them."""
        if len(chosen):
            across = (uphill * directions(self.nodes)[chosen].conj()).imag
            share = smoothstep(_UNTWISTING, 0.0, self.near(chosen))
            camber = self.line[:, CAMBER]
            camber += (np.interp(self.along, self.along[chosen], across) - camber) * share

    def lead_in(self, chosen: Ints, slopes: Floats | None = None) -> None:
        """Leave the chosen nodes level, or at those slopes along the road, and change grade gradually."""
        away = self.near(chosen)
        if slopes is not None:
            self.trend = np.interp(self.along, self.along[chosen], slopes) * np.maximum(1 - away / LEAD, 0.0)
        self.grades = np.minimum(self.grades - abs(self.trend), STEEPENING * (away + NODE_SPACING)).clip(0.01)

    def solve(self, start: Floats | None = None) -> Floats:
        """The line with its heights. Given heights to `start` from, it changes them only where it must."""
        along, trend = self.along, self._summed((self.trend[1:] + self.trend[:-1]) / 2)
        room = self._room(trend)
        highest = -above(trend - self.highest, room)
        if (too_high := self.lowest - trend > highest + 1e-9).any():  # a causeway too close to a junction
            self.fix(too_high, self.lowest[too_high])
            highest = -above(trend - self.highest, room := self._room(trend))
        lowest, even = above(self.lowest - trend, room), np.arange(int(along[-1] / 2) + 2.0)
        even *= along[-1] / even[-1]

        def limited(heights: Floats) -> Floats:
            heights = (above(heights - trend, room) - above(trend - heights, room)) / 2
            return np.maximum(np.minimum(heights, highest), lowest) + trend

        def evened(values: Floats, metres: float) -> Floats:
            return np.interp(along, even, blurred(np.interp(even, along, values), metres / even[1]))

        base = 0.0 if start is None else start
        heights = limited(evened(self.ground, _SMOOTHING) if start is None else start)
        for _ in range(2 if start is None else 1):
            heights = limited(base + evened(heights - base, _ROUNDING))
        self.line[:, Z] = heights
        return self.line

    def _arched(self, levels: Floats) -> Floats:
        """With a round shoulder beside each, so that a bridge has no sharp crest."""
        arched = levels.copy()
        for apart in range(1, min(7, len(levels)) if levels.max() > -np.inf else 0):
            drop = STEEPENING / 2 * (self.along[apart:] - self.along[:-apart]) ** 2
            arched[apart:] = np.maximum(arched[apart:], levels[:-apart] - drop)
            arched[:-apart] = np.maximum(arched[:-apart], levels[apart:] - drop)
        return arched

    def _room(self, trend: Floats) -> Floats:
        """The rise that is allowed up to each node. Two fixed heights get at least what they need."""
        room = self._summed(np.minimum(self.grades[1:], self.grades[:-1]))
        fixed = np.flatnonzero(self.highest < np.inf)
        heights, allowed = (self.highest - trend)[fixed], room[fixed]
        short = np.maximum(abs(heights[1:] - heights[:-1]) - (allowed[1:] - allowed[:-1]), 0.0)
        if short.any():
            room += np.interp(self.along, self.along[fixed], np.append(0.0, short.cumsum()))
        return room

    def _summed(self, slopes: Floats) -> Floats:
        """The rise up to each node, from the slope of each step."""
        rise = np.zeros(len(self.along))
        rise[1:] = ((self.along[1:] - self.along[:-1]) * slopes).cumsum()
        return rise


def too_steep(*roads: Feature) -> bool:
    steps = np.concatenate([road.line[1:] - road.line[:-1] for road in roads])
    return bool((abs(steps[:, Z]) > TOO_STEEP * abs(places_of(steps))).any())


def forded_if_fit(surface: str, graded: Callable[[bool], list[Feature]]) -> list[Feature]:
    """A road that is not asphalt dips into streams, unless that makes it too steep.

    `graded(fords)` gives the others that the road changes, and then the road.
    """
    roads = graded(surface != "asphalt")
    return graded(False) if roads[-1].line[:, CROSSING].min() < 0 and too_steep(roads[-1]) else roads


def reopened(road: Feature, shifts: Floats | float = 0.0) -> Profile:
    """An old road's profile. Its junctions are held, but for their `shifts`, and so are its crossings."""
    line = road.line
    profile = Profile(road.nodes, line[:, Z], 0.0)
    profile.line, profile.grades[:] = line.copy(), MAKING_UP
    if line[:, CROSSING].any():
        profile.lowest, profile.highest = water_limits(line, np.zeros(len(line), np.int64))
    if len(held := np.flatnonzero(line[:, JUNCTION])):
        heights = line[:, Z] + shifts
        profile.fix(held, heights[held])
        profile.lead_in(held, junction_slopes(line, heights, profile.along)[held])
    return profile


def shifted(road: Feature, shifts: Floats) -> Feature:
    """With the nodes of its junctions raised by so many metres, and the rest following as it must."""
    return replace(road, line=reopened(road, shifts).solve(road.line[:, Z])) if shifts.any() else road


def junction_slopes(lines: Floats, heights: Floats, along: Floats) -> Floats:
    """At each node of a junction, the slope of the step from it, or else to it, that lies in the junction."""
    inside = lines[1:, JUNCTION] * lines[:-1, JUNCTION] * (along[1:] - along[:-1] <= NODE_SPACING + 1)
    steps = np.zeros(len(lines) + 1)
    steps[1:-1] = inside * (heights[1:] - heights[:-1]) / (along[1:] - along[:-1])
    return np.where(steps[1:] != 0, steps[1:], steps[:-1])


def water_limits(lines: Floats, owners: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest for each node. A causeway may sink to its lowest point, and a ford must stay."""
    crossing, heights = lines[:, CROSSING], lines[:, Z]
    starts = run_starts(crossing.astype(np.int64) + 3 * owners)
    lowest = np.minimum.reduceat(heights, starts).repeat(np.diff(starts, append=len(lines)))
    lowest = np.where(crossing < 0, heights, np.where(crossing > 0, lowest, -np.inf))
    return lowest, np.where(crossing < 0, heights, np.inf)


def stream_line(nodes: Points, ground: Floats, width: float, floor: Floats | float) -> Floats:
    """From its source down. It cuts through whatever rises in its way, but never lies below `floor`."""
    fall = _LEAST_FALL * distances(nodes)
    water = np.minimum.accumulate(np.maximum(ground - _INCISION, floor) + fall) - fall
    # Nothing upstream of other water may be lower than it, unless the source itself is.
    floor = np.minimum(np.maximum.accumulate(np.broadcast_to(floor, water.shape)[::-1])[::-1], water[0])
    water = np.maximum(np.minimum(water, blurred(water, 1.5)), floor)
    return new_line(nodes, np.minimum.accumulate(water), width / 2)


def new_line(nodes: Points, heights: Floats, half_width: Floats | float) -> Floats:
    line = np.zeros((len(nodes), NO_LINE.shape[1]))
    line[:, X], line[:, Y], line[:, Z], line[:, HALF_WIDTH] = nodes.real, nodes.imag, heights, half_width
    return line


def above(values: Floats, along: Floats) -> Floats:
    """The lowest profile that is nowhere under the values, and changes no faster than `along`."""
    onward = np.maximum.accumulate(values + along) - along
    return np.maximum(onward, np.maximum.accumulate((values - along)[::-1])[::-1] + along)
