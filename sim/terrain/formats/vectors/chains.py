"""From the many short, cornered lines of a map to long, flowing ones."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.terrain.features.feature import rows_of
from sim.terrain.features.grading import NODE_SPACING
from sim.terrain.features.lines import blurred, distances

_TOUCHING = 1.6  # m between two ends. Vector tiles round each point, and then cut lines at their borders
_SHARPEST = 1.1  # rad that a line may turn where others meet it
_TIGHT, _WIDE = 1.8, 9.0  # m over which every corner is evened out, and those that have the room


def chains(lines: Sequence[Points], widths: Floats) -> list[tuple[Points, Ints]]:
    """Lines joined end to end, each to the likest and straightest. With the line that each point is of."""
    from scipy.spatial import KDTree

    # End 2n is line n's first point, and 2n + 1 its last.
    ends, inner = (np.array([line[[each, -1 - each]] for line in lines]).ravel() for each in (0, 1))
    a, b = KDTree(rows_of(ends)).query_pairs(_TOUCHING, output_type="ndarray").T
    turns = abs(np.angle((ends[a] - inner[a]) * (inner[b] - ends[b]).conj()))
    others = np.bincount(np.append(a, b), None, len(ends))
    fit = (a // 2 != b // 2) & (turns < np.where(others[a] + others[b] == 2, 2.2, _SHARPEST))
    costs = turns + 0.4 * abs(widths[a // 2] - widths[b // 2]) + abs(ends[a] - ends[b])
    partner: dict[int, int] = {}
    for first, second in np.column_stack([a, b])[fit][costs[fit].argsort(kind="stable")].tolist():
        if first not in partner and second not in partner:
            partner[first], partner[second] = second, first

    found, used = [], set()
    for first in sorted(range(len(ends)), key=partner.__contains__):  # free ends, and then the rings
        pieces, owners, end = [], [], first
        while end >= 0 and end // 2 not in used:
            used.add(end // 2)
            pieces.append(lines[end // 2][:: -1 if end % 2 else 1])
            owners.append(end // 2)
            end = partner.get(end ^ 1, -1)
        if pieces:
            found.append((np.concatenate(pieces), np.repeat(owners, [len(each) for each in pieces])))
    return found


def nodes_along(points: Points, owners: Ints, leeway: float) -> tuple[Points, Ints]:
    """Evenly spaced on a curve that keeps within about `leeway` metres of the line. With their owners."""
    from scipy.ndimage import maximum_filter1d

    along = distances(points)
    metres = np.linspace(0, along[-1], int(along[-1]) + 2)
    even = np.interp(metres, along, points)
    tight, wide = blurred(even, _TIGHT), blurred(even, _WIDE)
    away = blurred(maximum_filter1d(abs(wide - even), 25), 5.0)
    curve = tight + (wide - tight) * leeway / np.maximum(away, leeway)
    curved = distances(curve)
    steps = np.linspace(0, curved[-1], int(curved[-1] / NODE_SPACING) + 2)
    sources = along.searchsorted(np.interp(steps, curved, metres), "right") - 1
    return np.interp(steps, curved, curve), owners[sources.clip(0, len(points) - 2)]
