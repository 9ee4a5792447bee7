"""Grading: the heights of a road or a stream along its line.

A road follows the smoothed ground as far as its limits let it. Measured in the rise that is allowed, and not
in metres, every limit on the grade is a slope of 1. The highest profile within that slope that nowhere
exceeds the ground is all cut, and the lowest that is nowhere under it is all fill. The road takes their mean.

The countryside's roads are graded here too, so a change to these results changes its ground.
"""

import numpy as np

from sim.arrays import Floats, Ints, Points, smoothstep
from sim.terrain.features.earthworks import SHORE, water_near
from sim.terrain.features.feature import CAMBER, HALF_WIDTH, NO_LINE, SHOULDER, WALLED, X, Y, Z
from sim.terrain.features.lines import blurred, distances
from sim.terrain.features.segments import SegmentIndex

NODE_SPACING = 4.0  # m at most
STEEPEST = 0.155  # rise per metre
_FREEBOARD = 0.7  # m from the water up to a causeway
_FORD_DEPTH = 0.16  # m
_STEEPEST_FORD = 0.07  # the fall of a stream a metre, which is the road's cross slope there
_UNTWISTING = 14.0  # m over which a road comes level across again
_STEEPENING = 0.008  # of the grade, a metre from a junction
_SMOOTHING, _ROUNDING = 11.0, 5.0  # m over which the ground is evened out, and then the changes of grade
_INCISION = 0.3  # m from the ground down to a stream's water
_LEAST_FALL = 0.002  # of a stream, a metre


class Profile:
    """What is asked of a road's heights. Narrow the limits, and then `solve`."""

    def __init__(self, nodes: Points, ground: Floats, half_width: Floats | float) -> None:
        self.nodes, self.along, self.ground = nodes, distances(nodes), ground
        self.line = new_line(nodes, ground, half_width)
        self.grades = np.full(len(nodes), STEEPEST)
        """The steepest that the road may be at each node."""
        self.lowest, self.highest = np.full((2, len(nodes)), [[-np.inf], [np.inf]])

    def fix(self, chosen: np.ndarray, heights: Floats | float) -> None:
        self.lowest[chosen] = self.highest[chosen] = heights

    def near(self, chosen: np.ndarray) -> Floats:
        """Metres along the road from each node to the nearest chosen one."""
        marks = np.full(len(self.nodes), -np.inf)
        marks[chosen] = 0.0
        return -_above(marks, self.along)

    def cross(self, waters: SegmentIndex, sea: float | None, fords: bool) -> None:
        """Rise over the water that lies in the way. If it `fords`, it dips into streams instead."""
        level, wet = np.full(len(self.nodes), -np.inf), np.zeros(len(self.nodes), bool)
        pairs, levels = water_near(waters, self.nodes)
        half_width = self.line[pairs.point, HALF_WIDTH]
        fall = abs(waters.segments.grade[pairs.segment])
        forded = (waters.segments.half_width[pairs.segment] > 0) & (fall < _STEEPEST_FORD) & fords
        close = pairs.gap < half_width + SHOULDER + SHORE
        level[pairs.point[close & ~forded]] = (levels + fall * (half_width + SHOULDER))[close & ~forded]
        wet[pairs.point] = ~forded & (pairs.gap < half_width + SHOULDER)
        if sea is not None:
            wet |= self.ground < sea
            level = np.where(self.ground < sea + _FREEBOARD, np.maximum(level, sea), level)
        self.lowest = np.maximum(self.lowest, level + _FREEBOARD)
        self.line[:, WALLED] = np.maximum(self.line[:, WALLED], self.near(wet) <= 0.6 * NODE_SPACING)

        # The road must be out of the water again where the shore ends.
        ford = forded & close & np.isinf(level[pairs.point])
        surface = levels - _FORD_DEPTH * np.clip(1 - (pairs.gap - 0.5) / (0.6 * SHORE), -0.6, 1.0)
        self.lowest[pairs.point[ford]] = surface[ford]
        bed = ford & (pairs.gap < 1)
        self.highest[pairs.point[bed]] = surface[bed]
        self.tilt(pairs.point[bed], (waters.segments.grade * waters.segments.direction)[pairs.segment[bed]])

    def tilt(self, chosen: Ints, uphill: Points) -> None:
        """Lean the chosen nodes as a plane that rises `uphill`, and come level across again beyond them."""
        if len(chosen):
            across = (uphill * np.exp(-1j * np.angle(np.gradient(self.nodes)))[chosen]).imag
            share = smoothstep(_UNTWISTING, 0.0, self.near(chosen))
            camber = self.line[:, CAMBER]
            camber += (np.interp(self.along, self.along[chosen], across) - camber) * share

    def lead_in(self, chosen: np.ndarray, grade: Floats | float = 0.0) -> None:
        """Steepen only gradually from the chosen nodes, where the road has that grade."""
        self.grades = np.minimum(self.grades, grade + _STEEPENING * (self.near(chosen) + NODE_SPACING))

    def solve(self, start: Floats | None = None) -> Floats:
        """The line with its heights. Given heights to `start` from, it changes them only where it must."""
        base = np.zeros(len(self.nodes)) if start is None else start
        heights = self._limited(self._evened(self.ground, _SMOOTHING) if start is None else start)
        for _ in range(3):
            heights = self._limited(base + self._evened(heights - base, _ROUNDING))
        self.line[:, Z] = heights
        return self.line

    def _limited(self, heights: Floats) -> Floats:
        room = self._room()
        lowest, highest = _above(self.lowest, room), -_above(-self.highest, room)
        heights = (_above(heights, room) - _above(-heights, room)) / 2
        return np.maximum(np.minimum(heights, highest), lowest)

    def _room(self) -> Floats:
        """The rise that is allowed up to each node. Two fixed heights get at least what they need."""
        steps = np.diff(self.along) * np.minimum(self.grades[1:], self.grades[:-1])
        room, (fixed,) = np.append(0.0, steps.cumsum()), np.nonzero(np.isfinite(self.highest))
        if len(fixed) > 1:
            short = np.maximum(abs(np.diff(self.highest[fixed])) - np.diff(room[fixed]), 0.0)
            room += np.interp(self.along, self.along[fixed], np.append(0.0, short.cumsum()))
        return room

    def _evened(self, values: Floats, metres: float) -> Floats:
        even = np.linspace(0.0, self.along[-1], int(self.along[-1] / 2) + 2)
        return np.interp(self.along, even, blurred(np.interp(even, self.along, values), metres / even[1]))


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


def _above(values: Floats, along: Floats) -> Floats:
    """The lowest profile that is nowhere under the values, and changes no faster than `along`."""
    onward = np.maximum.accumulate(values + along) - along
    return np.maximum(onward, np.maximum.accumulate((values - along)[::-1])[::-1] + along)
