"""The square sizes that Unity and Unreal accept, and the numbers to type into each."""

import numpy as np

from sim.arrays import bands
from sim.terrain.formats.export.patch import Patch
from sim.terrain.formats.grid import blank_samples
from sim.terrain.resample import interpolate

SIDES = {
    "unity": (33, 65, 129, 257, 513, 1025, 2049, 4097),  # TerrainData.heightmapResolution
    "unreal": (127, 253, 505, 1009, 2017, 4033, 8129),  # the Landscape Technical Guide's recommended sizes
}
ENGINES = tuple(SIDES)
# Unity's dialog lists only .raw, and Unreal 5 takes a .raw only with a JSON file beside it.
SUFFIXES = {"unity": (".raw",), "unreal": (".r16", ".png")}
WHITE = 65_535  # the highest level of 16 bits
_UNREAL_RANGE = 512  # m from level 0 to level 65,536, at a Z scale of 100


def squared(patch: Patch, engine: str) -> Patch:
    """The same ground in the least size that holds all its samples. An oblong map gets oblong cells."""
    rows, columns = patch.heights.shape
    side = next((each for each in SIDES[engine] if each >= max(rows, columns)), SIDES[engine][-1])
    heights = blank_samples(side, side, np.float64)
    i, j = np.linspace(0, columns - 1, side), np.linspace(0, rows - 1, side)[:, None]
    for band in bands(heights.shape):
        heights[band] = interpolate(patch.heights, i, j[band])
    width, depth = patch.size
    return patch._replace(heights=heights, spacing=(width / (side - 1), depth / (side - 1)))


def instructions(patch: Patch, engine: str) -> str:
    low, high = patch.height_range
    side, relief = len(patch.heights), high - low or 1.0
    if engine == "unity":
        return (
            f"In Unity's Import Raw, set Depth to 16 bits, Resolution to {side}, Byte Order to Windows, "
            f"Flip Vertically off, and Terrain Size to X {patch.size[0]:.7g}, Y {relief:.7g}, "
            f"Z {patch.size[1]:.7g}. Set the terrain's Position Y to {low:.7g}. North is +Z."
        )
    level = relief / WHITE  # m; Unreal puts level 32,768 at the landscape's own height, and counts in cm
    return (
        f"In Unreal's Landscape mode, import it at {side} x {side}, "
        f"with Scale X {100 * patch.spacing[0]:.7g}, Y {100 * patch.spacing[1]:.7g}, "
        f"Z {100 * level * 65_536 / _UNREAL_RANGE:.7g}, "
        f"and Location Z {100 * (low + 32_768 * level):.7g}. North is -Y."
    )
