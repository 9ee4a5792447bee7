"""From a rough line to a track: rounded, checked and patched, with room for a grid and for stopping."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.navigation.path import SPACING, Path, heading, yaw_of
from sim.navigation.planning.costs import DOUBTFUL, Costs
from sim.navigation.planning.repair import patched
from sim.navigation.planning.smoothing import rounded
from sim.terrain.features.lines import distances, resampled

_OVERLAP = 60.0  # m of a loop that are repeated at each end, so that its seam is rounded too
_BENDS = np.array([0, 1, -1, 2.5, -2.5, 5, -5, 9, -9]) / 100  # rad/m that an extension may turn by
_ARC, _TRIED_EVERY = 12.0, 4  # m, and points


class Track(NamedTuple):
    path: Path
    risk: Floats  # at each point: infinite where it cannot be driven, and negative where it is jumped


def track_along(costs: Costs, line: Points, closed: bool, jumped: Bools | None = None) -> Track:
    """A `closed` line ends where it begins, but its track stops a step short. `jumped` marks its points."""
    path = Path.through(_rounded_loop(costs, line) if closed else rounded(costs, line))
    risk = costs.risk_along(path)
    if jumped is not None:
        for first, last in np.flatnonzero(np.diff(jumped, prepend=False, append=False)).reshape(-1, 2):
            ends = points_at(path.points, line, np.array([first, last - 1]))
            risk[ends[0] : ends[1] + 1] = -1.0
    path, risk = patched(costs, path, risk)
    return Track(path[:-1], risk[:-1]) if closed else Track(path, risk)


def points_at(track: Points, line: Points, marks: Ints) -> Ints:
    """The track's point for each of these on the line that it was made from, even where it crosses itself."""
    along, given = distances(track), distances(line)
    found, offset = [], 0.0
    for mark in marks.tolist():
        astray = abs(along - given[mark] - offset)
        found.append(int((abs(track - line[mark]) + 0.05 * astray).argmin()))
        offset = along[found[-1]] - given[mark]
    return np.array(found, np.int64)


def round_and_round(track: Track, first: int, count: int) -> Track:
    """So many points of a closed track, from one that may be negative."""
    at, path = np.arange(first, first + count) % len(track.risk), track.path
    return Track(Path(path.points[at], path.yaw[at], path.gear[at]), track.risk[at])


def extended(costs: Costs, track: Track, before: float, after: float) -> tuple[Track, int]:
    """By up to so many metres of easy ground at each end. Also gives the number of points put before it."""
    path = track.path
    back = _onward(costs, path.points[0], -heading(path.yaw[0]), before, np.pi)
    on = _onward(costs, path.points[-1], heading(path.yaw[-1]), after, 0.0)
    risk = np.pad(track.risk, (len(back), len(on)))
    return Track(Path.joined(back[::-1], path, on), risk), len(back)


def _rounded_loop(costs: Costs, line: Points) -> Points:
    even = resampled(np.append(line, line[0]), 1.0)
    more = min(int(_OVERLAP), len(even) // 2)
    padded = rounded(costs, np.concatenate([even[-more - 1 : -1], even, even[1 : more + 1]]))
    seam = round(len(padded) * more / (len(even) + 2 * more))  # rounding spaces the points anew
    return np.append(padded[seam : -seam - 1], padded[seam])


def _onward(costs: Costs, point: complex, way: Points, length: float, facing: float) -> Path:
    """Arc by arc, each the first of the best two, until the ground ends it. It has one arc at least."""
    bends, steps = _BENDS[abs(_BENDS) < 0.7 * costs.tightest], round(_ARC / SPACING)
    turns = np.stack(np.meshgrid(bends, bends), axis=-1).reshape(-1, 2).repeat(steps, axis=1) * SPACING
    parts: list[Path] = []
    while len(parts) * _ARC < length:
        ways = way * np.exp(1j * turns.cumsum(axis=1))
        points, yaw = point + SPACING * ways.cumsum(axis=1), yaw_of(ways) + facing
        cost = costs.at(points[:, ::_TRIED_EVERY].ravel(), yaw[:, ::_TRIED_EVERY].ravel()).reshape(
            len(yaw), -1
        )
        nearer = np.linspace(1.0, 0.3, cost.shape[1])
        best = int((np.minimum(cost, DOUBTFUL) @ nearer + 3 * abs(turns).sum(axis=1)).argmin())
        if parts and np.isinf(cost[best, : steps // _TRIED_EVERY + 1]).any():
            break
        parts.append(Path(points[best, :steps], yaw[best, :steps], np.ones(steps, np.int64)))
        point, way = points[best, steps - 1], ways[best, steps - 1]
    return Path.joined(*parts)
