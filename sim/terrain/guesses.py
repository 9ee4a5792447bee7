"""Guessing which scenery suits a terrain, and whether a map has a sea."""

import math

import numpy as np

from sim.arrays import Floats
from sim.terrain.features.feature import AREAS, COVERS
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.scenery.biomes import tree_line_at

_SEA_PROBES = 200  # samples a side that a guess looks at
_SMALLEST_COAST = 250.0  # m; a smaller map with a floor at 0 m is more likely a test course
_SHELF_SLOPE, _SHELF_DEPTH = 0.15, 5.0  # of the bed that a flat sea is given: fall per metre, and metres

_BY_KIND = {"dunes": "desert", "mountains": "alpine"}
_SLOPE_PROBES = 96  # a side
_HIGH_MOUNTAINS = 2800.0  # m


def own_scenery(terrain: Terrain) -> str:
    """Desert for dunes and canyons, alpine for mountains, and forest for the rest."""
    if terrain.kind != "map" or terrain.extent is None or terrain.height_range is None:
        return _BY_KIND.get(terrain.kind, "forest")
    low, high = terrain.height_range
    if terrain.edits.features and (surveyed := _by_land_cover(terrain, terrain.extent)):
        return surveyed
    if high - max(low, 0.0) < 300:
        return "forest"
    x, y = (np.linspace(0, side, _SLOPE_PROBES) for side in terrain.extent)
    heights = terrain.survey(*np.meshgrid(x, y), x[1])
    slope = np.hypot(*np.gradient(heights, y, x))
    # Among mountains the level ground is at the bottom. Around a canyon it is at the top.
    level, upper = slope < 0.1, heights > (low + high) / 2
    if np.mean(level & upper) > max(0.15, np.mean(level & ~upper)) and np.mean(slope > 0.5) > 0.05:
        return "desert"
    return "alpine" if high > _HIGH_MOUNTAINS else "forest"


def _by_land_cover(terrain: Terrain, extent: tuple[float, float]) -> str | None:
    """Alpine has glaciers, or reaches the tree line. Desert has sand or, in the dry belts, nothing green."""
    if terrain.crs is None:
        return None
    x, y = np.meshgrid(*(np.linspace(0, side, _SLOPE_PROBES) for side in extent))
    step = max(extent) / _SLOPE_PROBES
    covers = terrain.layer.from_afar(
        AREAS, (x + 1j * y).ravel(), step, lambda area: COVERS.index(area.surface)
    )
    woods, _, field, _, sand, snow = (np.mean(covers == index) for index in range(len(COVERS)))
    latitude, (low, high) = abs(float(terrain.to_lonlat(0, 0)[1])), terrain.height_range or (0.0, 0.0)
    if snow > 0.01:
        return "alpine"
    if sand > max(woods + field, 0.2) or (terrain.credits and 15 < latitude < 35 and not woods + field):
        return "desert"
    if terrain.backdrop:  # its snow lies only where it would
        return "alpine" if high > tree_line_at(latitude) - 300 and high - low > 500 else "forest"
    return "forest" if woods + field > 0.01 else None


def add_sea(terrain: HeightMap) -> None:
    """Fill the map's sea, if it seems to have one and its water was never set, and say so in its notes."""
    if terrain.kind == "map" and not terrain.water_is_chosen and has_sea(terrain):
        terrain.water_level = 0.0
        terrain.notes += ("Guessed a sea with its water at 0 m (--water M or --water none overrides).",)
        add_sea_bed(terrain)


def add_sea_bed(terrain: HeightMap) -> None:
    """Many files give a sea's surface and not its depth. Left so, it could be driven across."""
    probes = _probes(terrain)
    if terrain.kind == "map" and np.sum(probes == 0) > np.sum(probes < 0) and has_sea(terrain):
        terrain.reshape(_with_sea_bed(terrain.heights, max(terrain.spacing)))
        terrain.notes += (f"The file has no depths, so the sea is given a bed {_SHELF_DEPTH:g} m down.",)


def has_sea(terrain: HeightMap) -> bool:
    """A sea lies at or below 0 m, reaches the map's edge, and has land beside it."""
    wet = _probes(terrain) <= 0
    edge = np.concatenate([wet[0], wet[-1], wet[:, 0], wet[:, -1]])
    large = max(terrain.extent) >= _SMALLEST_COAST or terrain.crs is not None
    return bool(large and terrain.height_range[1] > 2 and wet.mean() > 0.03 and edge.mean() > 0.1)


def _probes(terrain: HeightMap) -> Floats:
    rows, columns = (np.linspace(0, n - 1, min(n, _SEA_PROBES)).astype(int) for n in terrain.heights.shape)
    return terrain.heights[rows[:, None], columns]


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
