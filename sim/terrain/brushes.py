"""What each sculpting tool does to a block of corners."""

from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, finite_number, smoothstep
from sim.errors import InputError
from sim.terrain.edits import EDIT_REACH
from sim.terrain.field import HeightField

TOOLS = ("raise", "lower", "smooth", "flatten")
RADIUS_RANGE = (0.5, 512.0)  # m
MAX_AMOUNT = 10_000.0  # m


def apply_brush(
    ground: HeightField, tool: str, x: float, y: float, radius: float, amount: float, level: float | None
) -> None:
    """See `Terrain.sculpt`."""
    if tool not in TOOLS:
        raise InputError(f"unknown tool {tool!r}: choose from {', '.join(TOOLS)}")
    x = finite_number("x", x, -EDIT_REACH, EDIT_REACH)
    y = finite_number("y", y, -EDIT_REACH, EDIT_REACH)
    radius = finite_number("radius", radius, *RADIUS_RANGE)
    amount = finite_number("amount", amount, 0.0, MAX_AMOUNT)
    level = float(ground.height(x, y)) if level is None else finite_number("level", level, -1e6, 1e6)

    i, j = ground.nearest_corners(
        np.arange(np.ceil(x - radius), np.floor(x + radius) + 1, dtype=np.int64),
        np.arange(np.ceil(y - radius), np.floor(y + radius) + 1, dtype=np.int64),
    )
    i, j = np.unique(i), np.unique(j)[:, None]
    weight = smoothstep(1.0, 0.0, np.hypot(i - x, j - y) / radius)  # 1 at the centre, easing to 0 at the rim
    change = _change(tool, weight, amount, level, lambda: ground.corners(i, j))
    if change.any():
        ground.edits.add(int(i[0]), int(j[0, 0]), change)


def _change(tool: str, weight: Floats, amount: float, level: float, heights: Callable[[], Floats]) -> Floats:
    """Metres to add to each corner. `heights` is called only by the tools that need them."""
    if tool == "raise":
        return weight * amount
    if tool == "lower":
        return weight * -amount
    now = heights()
    goal = level if tool == "flatten" else _blur(_blur(now).T).T
    plateau = np.minimum(2 * weight, 1.0)  # the inner half of the brush takes the full effect
    return (goal - now) * plateau * min(amount, 1.0)


def _blur(heights: Floats) -> Floats:
    """A triangular filter down the first axis, wider for a larger brush. Planes pass unchanged."""
    reach = max(1, len(heights) // 12)
    for _ in range(2):
        padded = np.pad(heights, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
        sums = np.cumsum(np.pad(padded, ((1, 0), (0, 0))), axis=0)
        heights = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return heights
