"""Saying so where a map comes out as ground that cannot be, or loses detail on the 1 m grid."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.formats.grid import ON_EARTH, bands
from sim.terrain.formats.prepare.scale import probe_slopes
from sim.terrain.heightmap import HeightMap

_WALL = 2.5  # rise over run, 68 degrees; no real map is steeper over half of its area
_JUMP = 500  # m from one sample to the next
_WORTH_SAYING = 0.1  # m lost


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


def lost_detail(terrain: HeightMap) -> list[str]:
    """How far the samples of a map finer than 1 m are from the ground that is driven on."""
    (dx, dy), (rows, columns) = terrain.spacing, terrain.heights.shape
    if min(dx, dy) >= 1:
        return []
    x = np.arange(columns) * dx
    east, west_corner, east_share = _corners_around(x)
    most, where = 0.0, (0.0, 0.0)
    for band in bands((rows, columns)):
        y = np.arange(band.start, band.stop) * dy
        north, south_corner, north_share = _corners_around(y)
        corners = terrain.corners(east, north[:, None]).astype(np.float32)
        ground = corners[:, west_corner] + np.diff(corners, axis=1)[:, west_corner] * east_share
        ground = ground[south_corner] + np.diff(ground, axis=0)[south_corner] * north_share[:, None]
        lost = np.abs(terrain.heights[band] - ground)
        j, i = divmod(int(lost.argmax()), columns)
        most, where = max((most, where), (float(lost[j, i]), (float(x[i]), float(y[j]))))
    if most < _WORTH_SAYING:
        return []
    return [
        f"The map has samples {min(dx, dy):.3g} m apart, and the ground a 1 m grid. Averaging them lost "
        f"up to {most:.2g} m of height, at {where[0]:.0f}, {where[1]:.0f}."
    ]


def _corners_around(positions: Floats) -> tuple[Ints, Ints, Floats]:
    """The corners in use on one axis, the one before each position, and how far it is past that."""
    before = np.floor(positions).astype(np.int64)
    corners = np.unique([before, before + 1])
    return corners, np.searchsorted(corners, before), (positions - before).astype(np.float32)
