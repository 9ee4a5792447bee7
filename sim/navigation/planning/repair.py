"""Local repair: checking a rough path, and putting a lattice's way in place of what is not passable."""

import numpy as np

from sim.arrays import Bools, Floats, Points, sunflower
from sim.navigation.path import SPACING, Path, heading
from sim.navigation.planning.costs import YAWS, Costs
from sim.navigation.planning.lattice import Goal, Lattice
from sim.navigation.planning.smoothing import kept_safe, smoothed

TOO_RISKY = 5.0
_LONGEST = 120.0  # m of path that one search repairs, if there is a good place to end it
_EASING = 6.0  # m over which a patch's bends are evened out
_TRIES = ((8.0, 1.0, False), (20.0, 1.0, True))  # m each side, the lattice's step, and whether it may reverse


class LocalRepair:
    def __init__(self, costs: Costs, goal: complex, place: complex, within: float, rolling: bool) -> None:
        """`place` is the point at or near the `goal` where the vehicle can stand.

        One that is `rolling` at the start reverses there only as a last resort.
        """
        self._costs, self._place, self._rolling = costs, place, rolling
        self._near_enough = min(within, 0.05) + 1e-6
        self._goal = Goal(
            place + costs.pivot * heading(YAWS), YAWS, goal, within, 100 if place == goal else 5
        )
        self._scale = _scale(costs)
        self.closed: Points = np.zeros(0, complex)
        """After a failure, the points that it found closed."""
        self.trapped = False
        """Whether the vehicle cannot get away from the start at all."""

    def repaired(self, path: Path) -> tuple[Path, Floats] | None:
        """A passable path, with the risk at each point; None if some stretch has no way past."""
        risk = self._costs.risk_along(path)
        if abs(self._costs.origins(path.points[-1:], path.yaw[-1:])[0] - self._place) > self._near_enough:
            risk[-1] = np.inf
        done = 0  # points up to this one are final, unless a later search needs more room
        while (troubled := risk[done + 1 :] > TOO_RISKY).any():
            first = done + 1 + int(troubled.argmax())
            for width, step, reversing in _TRIES:
                margin = int((width + 2) * self._scale / SPACING)
                start, end = _stretch(risk, first, margin)
                goal = Goal(path.points[end : end + 1], path.yaw[end : end + 1])
                line = path.points[start : end + 1]
                reversing = (reversing or (start == 0 and not self._rolling)) and not self._costs.racing
                lattice = Lattice(self._costs, line, width * self._scale, step * self._scale, reversing)
                found = lattice.search(line[0], path.yaw[start], self._goal if end == len(path) - 1 else goal)
                self.trapped = (
                    start == 0
                    and (reversing or not self._rolling)
                    and lattice.stays_within(line[0], 0.6 * width * self._scale)
                )
                if found or self.trapped or self._costs.spent or np.isfinite(risk[start : end + 1]).all():
                    break
            if found and found[1].sum() < risk[start + 1 : end + 1].sum():
                path = Path.joined(path[: start + 1], found[0], path[end + 1 :])
                risk = np.concatenate([risk[: start + 1], found[1], risk[end + 1 :]])
                done = start + len(found[0])
            elif np.isfinite(risk[start : end + 1]).all():
                done = end
            else:
                self.closed = _closed(lattice, line, np.isinf(risk[start : end + 1]))
                return None
        return path, risk


def patched(costs: Costs, path: Path, risk: Floats) -> tuple[Path, Floats]:
    """As `LocalRepair`, for a line that must be kept to: a stretch with no way past stays as it is.

    So do both ends, and all whose `risk` is given as negative. It never reverses.
    """
    done, scale = 0, _scale(costs)
    while (troubled := risk[done + 1 : -1] > TOO_RISKY).any() and not costs.spent:
        first, found = done + 1 + int(troubled.argmax()), None
        for width, step, _ in _TRIES:
            start, end = _stretch(risk, first, int((width + 2) * scale / SPACING))
            kept = np.flatnonzero(risk < 0)
            start, end = kept[kept < first].max(initial=start), kept[kept > first].min(initial=end)
            stretch, too_long = path[start : end + 1], (end - start) * SPACING > 3 * _LONGEST
            if not too_long:
                lattice = Lattice(costs, stretch.points, width * scale, step * scale, False)
                found = lattice.search(
                    stretch.points[0], stretch.yaw[0], Goal(stretch.points[-1:], stretch.yaw[-1:])
                )
            if found or too_long or np.isfinite(risk[start : end + 1]).all():
                break
        done = end
        if found and found[1].sum() < risk[start + 1 : end + 1].sum():
            way, its_risk = Path.joined(stretch[:1], found[0]), np.append(0.0, found[1])
            way = kept_safe(costs, way, its_risk, smoothed(costs, way, its_risk, _EASING))
            path, done = Path.joined(path[:start], way, path[end + 1 :]), start + len(way) - 1
            risk = np.concatenate([risk[: start + 1], found[1], risk[end + 1 :]])
    return path, risk


def _scale(costs: Costs) -> float:
    """A long lorry needs a coarser lattice."""
    return max(1.0, round(0.25 / costs.tightest))


def _stretch(risk: Floats, first: int, margin: int) -> tuple[int, int]:
    """From a safe point before the `first` in trouble, to one after it that has a safe run up to it."""
    from scipy.ndimage import maximum_filter1d

    start = max(first - margin, 0)
    ahead = risk[first:]
    # The worst risk over the margin before each point, and over a shorter way after it.
    around = maximum_filter1d(ahead, margin + margin // 2, origin=margin // 4 - 1, mode="nearest")
    near = maximum_filter1d(ahead, margin // 2, mode="nearest")
    long_enough = np.arange(len(ahead)) > _LONGEST / SPACING
    ends = np.flatnonzero((around <= TOO_RISKY) | (long_enough & (near < np.inf)))
    end = first + int(ends[0]) if len(ends) else len(risk) - 1
    return start, len(risk) - 1 if end > len(risk) - margin // 2 else end


def _closed(lattice: Lattice, line: Points, broken: Bools) -> Points:
    """The edge of what a failed search reached or, if that does not cut the line, the line's bad points."""
    edge = lattice.dead_end()
    cuts = len(edge) and abs(line[:, None] - edge).min() < 0.8
    return edge if cuts else (line[broken][:, None] + 2.5 * sunflower(16)).ravel()
