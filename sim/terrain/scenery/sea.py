"""Guessing that a map has a sea."""

import math

import numpy as np

from sim.arrays import Floats
from sim.terrain.heightmap import HeightMap

_PROBES = 200  # samples a side that a guess looks at
_SMALLEST_COAST = 250.0  # m; a smaller map with a floor at 0 m is more likely a test course
_SHELF_SLOPE, _SHELF_DEPTH = 0.15, 5.0  # of the bed that a flat sea is given: fall per metre, and metres


def add_sea(terrain: HeightMap) -> bool:
    """Fill the map's sea, if it seems to have one, and say so in its notes. False if it has none."""
    if terrain.water_level is not None or not has_sea(terrain):
        return False
    terrain.water_level = 0.0
    note = "guessed a sea, with its water at 0 m: much of the map's edge is at or below that height"
    if _is_flat_at_zero(_probes(terrain)):
        terrain.reshape(_with_sea_bed(terrain.heights, max(terrain.spacing)))
        note += f". The file has no depths, so the sea was given a bed {_SHELF_DEPTH:g} m down"
    terrain.notes += (note + " (override: --water M, or --water none)",)
    return True


def has_sea(terrain: HeightMap) -> bool:
    """A sea lies at or below 0 m, reaches the map's edge, and has land beside it."""
    wet = _probes(terrain) <= 0
    edge = np.concatenate([wet[0], wet[-1], wet[:, 0], wet[:, -1]])
    large = max(terrain.extent) >= _SMALLEST_COAST or terrain.crs is not None
    return bool(large and terrain.height_range[1] > 2 and wet.mean() > 0.03 and edge.mean() > 0.1)


def _probes(terrain: HeightMap) -> Floats:
    rows, columns = (np.linspace(0, n - 1, min(n, _PROBES)).astype(int) for n in terrain.heights.shape)
    return terrain.heights[rows[:, None], columns]


def _is_flat_at_zero(heights: Floats) -> bool:
    return bool(np.sum(heights == 0) > np.sum(heights < 0))


def _with_sea_bed(heights: Floats, spacing: float) -> Floats:
    """The heights, with those at exactly 0 m falling away from the shore."""
    steps = min(math.ceil(_SHELF_DEPTH / _SHELF_SLOPE / spacing), 40)
    sea = np.pad(heights <= 0, 1, constant_values=True)
    from_shore = np.zeros(heights.shape, np.uint8)
    for _ in range(steps):
        from_shore += sea[1:-1, 1:-1]
        sea[1:-1, 1:-1] &= sea[:-2, 1:-1] & sea[2:, 1:-1] & sea[1:-1, :-2] & sea[1:-1, 2:]
    bed: Floats = heights - (from_shore * (heights == 0)).astype(heights.dtype) * (_SHELF_DEPTH / steps)
    return bed
