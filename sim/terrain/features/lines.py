"""Lines and outlines as arrays. Places are complex numbers here, east + i north."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints, Points
from sim.terrain.features.feature import Feature, places_of

_CROWDED = 0.5  # m


def distances(points: Points) -> Floats:
    """Metres along a line to each of its points."""
    along = np.zeros(max(len(points), 1))
    along[1:] = abs(points[1:] - points[:-1]).cumsum()
    return along


def directions(points: Points) -> Points:
    """Of a line at each of its points, with length 1."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    return np.exp(1j * np.angle(padded[2:] - padded[:-2]))


def resampled(points: Points, spacing: float) -> Points:
    """The same line with even steps of at most `spacing`."""
    along = distances(points)
    return np.interp(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, points)


def subdivided(points: Points, spacing: float) -> Points:
    """The same line through the same points, with more between them. Of a crowd of points, one is kept."""
    along = distances(points)
    kept = run_starts((along // _CROWDED).astype(np.int64))
    points = np.append(points[kept[(along[kept] < along[-1] - _CROWDED / 2) | (kept == 0)]], points[-1])
    steps = points[1:] - points[:-1]
    pieces = np.ceil(abs(steps) / spacing - 1e-6).astype(np.int64)
    step, piece = ranges(pieces)
    return np.append(points[step] + steps[step] * (piece / pieces[step]), points[-1])


def blurred(values: NDArray[Any], deviation: float) -> NDArray[Any]:
    """A Gaussian filter, `deviation` samples wide. Both ends stay, and so does a straight line."""
    reach = min(int(3 * deviation + 1), len(values) - 1)
    bell = np.exp(np.arange(-reach, reach + 1.0) ** 2 * (-0.5 / deviation**2))
    before, after = 2 * values[0] - values[reach:0:-1], 2 * values[-1] - values[-2 : -reach - 2 : -1]
    return np.convolve(np.concatenate([before, values, after]), bell / bell.sum(), "valid")


def ranges(counts: Ints) -> tuple[Ints, Ints]:
    """For `range(count)` of each count in turn: which count it is, and the numbers."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts).repeat(counts)


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1]))[: len(values)])


def least_in_runs(values: Floats, runs: Ints) -> Ints:
    """The index of the least value in each run of equal `runs`."""
    starts = run_starts(runs)
    if not len(starts):
        return starts
    least = np.minimum.reduceat(values, starts).repeat(np.append(starts[1:], len(values)) - starts)
    (found,) = np.nonzero(values == least)
    return found[run_starts(runs[found])]


def edges_of(outlines: Sequence[Feature]) -> tuple[Points, Points, Ints]:
    """The start and the end of each edge, with the inside on its left, and the outline that it belongs to."""
    rings = [ring for each in outlines for ring in (each.points, *each.holes)]
    owners, holes = ranges(np.array([1 + len(each.holes) for each in outlines]))
    counts = np.array([len(ring) for ring in rings])
    starts, (ring, numbers) = places_of(np.concatenate(rings)), ranges(counts)
    first = np.arange(len(ring)) - numbers
    ends = starts[first + (numbers + 1) % counts[ring]]
    clockwise = np.bincount(ring, ((starts - starts[first]).conj() * (ends - starts)).imag) < 0
    turned, backwards = (clockwise != (holes > 0))[ring], first + counts[ring] - 1 - numbers
    starts, ends = np.where(turned, ends[backwards], starts), np.where(turned, starts[backwards], ends)
    kept = starts != ends
    return starts[kept], ends[kept], owners[ring[kept]]
