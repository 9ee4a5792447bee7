"""Saying so where a map comes out as ground that cannot be."""

import numpy as np

from sim.terrain.formats.grid import ON_EARTH
from sim.terrain.formats.prepare.scale import probe_slopes
from sim.terrain.heightmap import HeightMap

_WALL = 2.5  # rise over run, 68 degrees; no real map is steeper over half of its area
_JUMP = 500  # m from one sample to the next


def impossible_ground(terrain: HeightMap) -> list[str]:
    low, high = terrain.height_range
    if low < ON_EARTH[0] or high > ON_EARTH[1]:
        return [
            f"Warning: heights run from {low:,.0f} to {high:,.0f} m, which no ground on Earth does. "
            "Check --height-unit, --encoding and --nodata, or give --relief."
        ]
    slopes = np.nan_to_num(probe_slopes(terrain.heights, terrain.spacing))
    if (usual := float(np.median(slopes))) > _WALL:
        return [
            f"Warning: half of the ground is steeper than {np.degrees(np.arctan(usual)):.0f} degrees, "
            "which real ground is not. Check --spacing, --height-unit and --encoding."
        ]
    for extreme in (np.argmin, np.argmax) if high - low > _JUMP else ():
        j, i = divmod(int(extreme(terrain.heights)), terrain.heights.shape[1])
        jump = float(np.ptp(terrain.heights[max(j - 1, 0) : j + 2, max(i - 1, 0) : i + 2]))
        if jump > max(_JUMP, 10 * max(terrain.spacing), 0.7 * (high - low)):
            value = terrain.heights[j, i]
            return [
                f"Warning: the ground jumps {jump:,.0f} m to a sample of {value:g}. "
                "If that marks a void, give --nodata."
            ]
    return []
