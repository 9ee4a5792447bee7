"""Easing a path's bends wherever the ground allows it."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Bools, Floats, Points
from sim.navigation.path import SPACING, Path
from sim.navigation.planning.costs import Costs
from sim.terrain.features.lines import resampled

PINNED = 1e4  # a hold that keeps a point in place
_TOLERANCE = 0.6  # risk that a smoother line may add
_ROUNDS = 6


def eased(points: Points, hold: Floats) -> Points:
    """The nearby line that bends least: a smoothing spline.

    It minimises the sum of hold * move² + (second difference)². A hold of 1 / n⁴ evens out about n points.
    """
    from scipy.linalg import solveh_banded

    if len(points) < 5:
        return points
    inner, stencil = np.ones(len(points) - 2), [1.0, -2.0, 1.0]
    bands = np.zeros((3, len(points)))
    bands[0] = np.convolve(inner, [1.0, 4.0, 1.0]) + hold
    bands[1, :-1], bands[2, :-2] = np.convolve(inner, [-2.0, -2.0]), inner
    pull = -np.convolve(np.diff(points, 2), stencil)
    east, north = solveh_banded(bands, np.column_stack([pull.real, pull.imag]), lower=True).T
    return points + np.where(hold >= PINNED, 0.0, east + 1j * north)


def rounded(costs: Costs, line: Points) -> Points:
    """With each corner eased until the vehicle can take it."""
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d

    points = resampled(line, 1.0)
    span = np.full(len(points), np.log(1.5))  # the logarithm of the metres evened out
    for _ in range(6):
        hold = np.exp(-4 * span)
        hold[[0, -1]] = PINNED
        line = eased(points, hold)
        steps = np.diff(line)
        turns = abs(np.angle(steps[1:] * steps[:-1].conj()))
        tight: Bools = turns > min(0.75 * costs.tightest, 0.2) * abs(steps[1:])
        if not tight.any():
            break
        span += 0.22 * gaussian_filter1d(maximum_filter1d(np.pad(tight, 1).astype(float), 21), 3)
    return line


def smoothed(costs: Costs, path: Path, risk: Floats, over: Floats | float, pins: Sequence[int] = ()) -> Path:
    """With bends evened out `over` so many metres, and less where that would add to the path's `risk`.

    The points `pins` stay. The result is tried only at some of its points, and `kept_safe` tries the others.
    """
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d

    allowed = maximum_filter1d(risk, 9) + _TOLERANCE
    fixed = _fixed(path)
    fixed[list(pins)] = True
    span = np.full(len(path), np.log(over / SPACING))  # the logarithm of the points evened out
    for _ in range(_ROUNDS):
        result = _moved(path, eased(path.points, np.where(fixed, PINNED, np.exp(-4 * span))) - path.points)
        worse = costs.risk_along(result, every=3) > allowed
        if not worse.any():
            break
        # The hold tightens where the line got worse, and a little way round there.
        span -= 0.75 * gaussian_filter1d(maximum_filter1d(worse.astype(float), 25), 5)
    return result


def kept_safe(costs: Costs, path: Path, risk: Floats, wanted: Path) -> Path:
    """`wanted`, drawn back to `path` round each point at which it is not passable or is much riskier."""
    from scipy.ndimage import distance_transform_edt, maximum_filter1d

    allowed = maximum_filter1d(risk, 9) + 4 * _TOLERANCE
    result, drawn_back = wanted, np.zeros(len(path), bool)
    changed, last_share = ~drawn_back, np.ones(len(path))
    for attempt in range(12):
        worse = costs.too_tight(result) | _too_far_apart(costs, result)
        worse[changed] |= costs.risk_at(result.points[changed], result.yaw[changed]) > allowed[changed]
        if not worse.any():
            return result
        drawn_back |= maximum_filter1d(worse, 5 + 8 * attempt)
        ramp = np.minimum(distance_transform_edt(~drawn_back) / (20 + 5 * attempt), 1.0)
        share = ramp * ramp * (3 - 2 * ramp)
        changed, last_share = maximum_filter1d(share != last_share, 3), share
        result = _moved(path, share * (wanted.points - path.points))
    return path


def _fixed(path: Path) -> Bools:
    """The ends, and all but forward travel, each with the points beside it that set its heading."""
    from scipy.ndimage import maximum_filter1d

    return maximum_filter1d(path.gear != 1, 5, mode="constant", cval=True)


def _moved(path: Path, moves: Points) -> Path:
    """Each point turns as the line through its neighbours does, so one that stays put keeps its yaw."""
    before, change = np.gradient(path.points), np.gradient(moves)
    turn = np.angle(1 + change / np.where(before == 0, 1, before))
    return Path(path.points + moves, path.yaw + turn, path.gear)


def _too_far_apart(costs: Costs, path: Path) -> Bools:
    origins = costs.origins(path.points, path.yaw)
    return abs(np.diff(origins, prepend=origins[0])) > 0.5
