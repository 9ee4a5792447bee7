"""A line for a vehicle to follow, and the curves that such lines are made of.

A path is that of the vehicle's pivot, the point that never moves sideways: a car's rear axle. The body's
origin, which a `Route` gives, lies a fixed distance ahead of it.
"""

from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats, Ints, Points, wrapped
from sim.terrain.features.lines import resampled

SPACING = 0.4  # m between a path's points. In a bend the origin moves further, and must stay within 0.5 m


@dataclass(frozen=True, eq=False)
class Path:
    points: Points
    yaw: Floats
    gear: Ints  # on the way to each point: 1 is forward, -1 reverse, and 0 a turn on the spot

    @staticmethod
    def through(points: Points) -> "Path":
        """Forward along a line, at even steps."""
        even = resampled(points, SPACING)
        return Path(even, yaw_of(np.gradient(even)), np.ones(len(even), np.int64))

    @staticmethod
    def joined(*parts: "Path") -> "Path":
        return Path(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.yaw for part in parts]),
            np.concatenate([part.gear for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: slice) -> "Path":
        return Path(self.points[chosen], self.yaw[chosen], self.gear[chosen])

    @property
    def curvature(self) -> Floats:
        """Radians turned left for each metre on the way to each point; 0 in a turn on the spot."""
        turn = wrapped(np.diff(self.yaw)) * abs(self.gear[1:])
        return np.append(0.0, turn / np.maximum(abs(np.diff(self.points)), 1e-9))


def heading(yaw: Floats | float) -> Points:
    """The unit vector that a yaw faces."""
    return 1j * np.exp(1j * np.asarray(yaw))


def yaw_of(direction: Points | complex) -> Floats:
    return np.angle(-1j * np.asarray(direction))


def hermite(start: Points, leaving: Points, end: Points, arriving: Points, steps: int) -> tuple[Points, ...]:
    """Cubic curves between points, with unit directions at both ends; near to arcs where arcs fit.

    Gives their points, and the first and second derivatives there, each of shape (curves, steps + 1).
    """
    chord = (end - start)[:, None]
    pull = abs(chord) / np.cos(np.angle(arriving / leaving)[:, None] / 4) ** 2
    first, last = pull * leaving[:, None], pull * arriving[:, None]
    square, cube = 3 * chord - 2 * first - last, first + last - 2 * chord
    t = np.linspace(0, 1, steps + 1)
    return (
        start[:, None] + t * (first + t * (square + t * cube)),
        first + t * (2 * square + 3 * t * cube),
        2 * square + 6 * t * cube,
    )


def measure_curves(start: Points, leaving: Points, end: Points, arriving: Points) -> tuple[Floats, ...]:
    """For each `hermite` curve: its length, its greatest curvature, and its mean squared curvature."""
    _, first, second = hermite(start, leaving, end, arriving, 12)
    rate = np.maximum(abs(first), 1e-9)
    curvature = (first.conj() * second).imag / rate**3
    return rate.mean(axis=1), abs(curvature).max(axis=1), (curvature**2).mean(axis=1)


def curve(start: complex, start_yaw: float, end: complex, end_yaw: float, gear: int) -> Path:
    """From one pose to another in one gear, without the first pose itself."""
    if gear == 0:
        turn = float(wrapped(np.array(end_yaw - start_yaw)))
        yaw = start_yaw + np.linspace(0, turn, int(abs(turn) / 0.1) + 2)[1:]
        return Path(np.full(len(yaw), end), yaw, np.zeros(len(yaw), np.int64))
    ends = [np.array([each]) for each in (start, gear * heading(start_yaw), end, gear * heading(end_yaw))]
    steps = int(abs(hermite(ends[0], ends[1], ends[2], ends[3], 4)[1]).max() / SPACING) + 1
    points, first, _ = hermite(ends[0], ends[1], ends[2], ends[3], steps)
    return Path(points[0, 1:], yaw_of(gear * first[0, 1:]), np.full(steps, gear))
