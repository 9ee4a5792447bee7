"""What each sculpting tool does to a block of corners."""

from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, smoothstep

TOOLS = ("raise", "lower", "smooth", "flatten")
RADIUS_RANGE = (0.5, 512.0)  # m
MAX_AMOUNT = 10_000.0  # m


def falloff(distance: Floats) -> Floats:
    """The brush's weight at a distance in radii: 1 at the centre, easing to 0 at the rim."""
    return smoothstep(1.0, 0.0, distance)


def change(tool: str, weight: Floats, amount: float, level: float, heights: Callable[[], Floats]) -> Floats:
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
