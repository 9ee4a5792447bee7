"""Which scenery suits a terrain."""

import numpy as np

from sim.terrain.ground import Terrain

_BY_KIND = {"dunes": "desert", "mountains": "alpine"}
_PROBES = 96  # a side
_HIGH_MOUNTAINS = 2800.0  # m


def own_scenery(terrain: Terrain) -> str:
    """Desert for dunes and canyons, alpine for mountains, and forest for the rest."""
    if terrain.kind != "map" or terrain.extent is None or terrain.height_range is None:
        return _BY_KIND.get(terrain.kind, "forest")
    low, high = terrain.height_range
    if high - max(low, 0.0) < 300:
        return "forest"
    x, y = (np.linspace(0, side, _PROBES) for side in terrain.extent)
    heights = terrain.survey(*np.meshgrid(x, y), x[1])
    slope = np.hypot(*np.gradient(heights, y, x))
    # Among mountains the level ground is at the bottom. Around a canyon it is at the top.
    level, upper = slope < 0.1, heights > (low + high) / 2
    if np.mean(level & upper) > max(0.15, np.mean(level & ~upper)) and np.mean(slope > 0.5) > 0.05:
        return "desert"
    return "alpine" if high > _HIGH_MOUNTAINS else "forest"
