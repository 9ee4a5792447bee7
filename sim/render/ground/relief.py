"""What the shaders need to know of the ground besides its height: slope, sunlight, hollows and cover."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, smoothstep
from sim.render.daylight import Daylight
from sim.terrain.backdrop import backdrop_heights
from sim.terrain.features.earthworks import LAKE_DEPTH, SHORE, water_near
from sim.terrain.features.feature import WATERS
from sim.terrain.features.layer import COARSEST
from sim.terrain.ground import Terrain
from sim.terrain.scenery.land import Land

_PENUMBRA = np.radians([-2.5, 2.5])  # from the sun's middle to its lower and upper limb

HEIGHT, SLOPE_EAST, SLOPE_NORTH, SUNLIGHT, HOLLOW, DRYNESS, WOODS, MOTTLE, MARGINS = range(9)
FIELDS = MARGINS + 4  # the margins are those of dirt, beach, rock and snow
HALO = 2  # corners needed around a block to shade it
_SEA_DEPTH = 5.0  # m at least, beyond a map's edge
_SEAM = 200.0  # m beyond it, over which the map gives way to its backdrop


def open_sea(terrain: Terrain) -> bool:
    """Whether this is a map with water on it, which then runs on past its edges to the horizon."""
    level, heights = terrain.water_level, terrain.height_range
    return bool(terrain.extent and heights and level is not None and level >= heights[0])


def natural_heights(terrain: Terrain, x: Floats, y: Floats, step: float) -> Floats:
    """Unsculpted heights to draw. Past a map with no backdrop, its edges sink to a plain or under the sea."""
    heights = terrain.with_features(x, y, terrain.survey(x, y, step), step)
    if terrain.extent is None or terrain.height_range is None:
        return heights
    (width, depth), (low, high) = terrain.extent, terrain.height_range
    if terrain.backdrop:
        return _with_backdrop(terrain, x, y, heights)
    if terrain.water_level is not None and open_sea(terrain):
        low = min(low, terrain.water_level - _SEA_DEPTH)
    outside = np.hypot(x - np.clip(x, 0, width), y - np.clip(y, 0, depth))
    return heights + (low - heights) * smoothstep(30.0, 60.0 + 2.5 * (high - low), outside)


def _with_backdrop(terrain: Terrain, x: Floats, y: Floats, heights: Floats) -> Floats:
    """What the map's edge differs from the coarser heights by dies away beyond it."""
    assert terrain.extent
    edge_x, edge_y = np.clip(x, 0, terrain.extent[0]), np.clip(y, 0, terrain.extent[1])
    if (out := (x != edge_x) | (y != edge_y)).any():
        x, y, edge_x, edge_y, heights = x[out], y[out], edge_x[out], edge_y[out], heights.copy()
        beyond, edge = backdrop_heights(terrain.backdrop, np.array([x, edge_x]), np.array([y, edge_y]))
        if terrain.water_level is not None:  # tiles give a sea's surface
            beyond, edge = (
                np.where(each <= 0.05, np.minimum(each, -_SEA_DEPTH), each) for each in (beyond, edge)
            )
        heights[out] = beyond + (heights[out] - edge) * smoothstep(
            _SEAM, 0.0, np.hypot(x - edge_x, y - edge_y)
        )
    return heights


def limb_slopes(daylight: Daylight) -> Floats:
    """The rise per metre to the sun's lower and upper limb, shape (2, 1, 1)."""
    return np.tan(daylight.elevation + _PENUMBRA).astype(np.float32)[:, None, None]


def from_the_sun(grid: NDArray[Any], daylight: Daylight) -> NDArray[Any]:
    """A view of a grid (..., rows, columns) in which sunlight runs along the last axis."""
    east, north = daylight.bearing
    turned = grid if east else grid.swapaxes(-1, -2)
    return turned[..., :: -(east + north)]


def shadow_heights(heights: Floats, step: int, daylight: Daylight, at_sunny_edge: Floats | None) -> Floats:
    """Heights below which the sun's lower and upper limb are hidden, shape (2, rows, columns)."""
    shadows = np.empty((2, *heights.shape), np.float32)
    heights = from_the_sun(heights, daylight)
    fall = limb_slopes(daylight) * (np.arange(heights.shape[1], dtype=np.float32) * step)
    casters = np.empty((2, *heights.shape), np.float32)
    casters[..., 1:] = heights[:, :-1] + fall[..., :-1]
    casters[..., 0] = heights[:, 0] - step if at_sunny_edge is None else at_sunny_edge
    from_the_sun(shadows, daylight)[:] = np.maximum.accumulate(casters, axis=-1) - fall
    return shadows


def relief_fields(heights: Floats, shadows: Floats, step: int) -> Floats:
    """The fields up to HOLLOW, shape (fields, rows, columns). `heights` has the halo around them."""
    rows, columns = heights.shape

    def shifted(east: int, north: int) -> Floats:
        return heights[HALO + north : rows - HALO + north, HALO + east : columns - HALO + east]

    here = shifted(0, 0)
    fields = np.empty((DRYNESS, *here.shape), np.float32)
    fields[HEIGHT] = here
    fields[SLOPE_EAST] = (shifted(1, 0) - shifted(-1, 0)) / (2 * step)
    fields[SLOPE_NORTH] = (shifted(0, 1) - shifted(0, -1)) / (2 * step)
    # Widening the penumbra by part of a cell keeps the grid's steps out of a shadow's edge.
    blur = 0.25 * step
    fields[SUNLIGHT] = np.clip((here - shadows[1] + blur) / (shadows[0] - shadows[1] + 1.5 * blur), 0, 1)
    around = (shifted(2, 0) + shifted(-2, 0) + shifted(0, 2) + shifted(0, -2)) / 4
    fields[HOLLOW] = np.clip((around - here) * (2.5 / step), -1, 1)
    return fields


def inland_depths(terrain: Terrain, x: Floats, y: Floats, heights: Floats, step: int) -> Floats:
    """Of lakes and, on the 1 m cells, of streams. They are negative on land, so the shore lies between."""
    depths = np.full(len(x), -1.0 * step)
    if step <= COARSEST[WATERS]:
        waters = terrain.layer.index(WATERS, x + 1j * y, terrain.natural)
        pairs, levels = water_near(waters, x + 1j * y)
        shown = (pairs.gap < SHORE) & ((waters.segments.half_width[pairs.segment] == 0) | (step == 1))
        shown &= levels > (-np.inf if terrain.water_level is None else terrain.water_level)
        depths[pairs.point] = np.minimum(levels - heights[pairs.point], np.where(shown, np.inf, -0.2))
    else:
        levels = terrain.layer.lakes_from_afar(x + 1j * y, step)
        shown = levels > (-np.inf if terrain.water_level is None else terrain.water_level)
        depths = np.where(shown, levels - heights, -LAKE_DEPTH)
    return depths


def cover_fields(land: Land, x: Floats, y: Floats, relief: Floats, step: int) -> Floats:
    """The fields from DRYNESS on, shape (fields, ...), at points that have these fields of relief."""
    cover = land.cover(x, y, relief[HEIGHT], np.hypot(relief[SLOPE_EAST], relief[SLOPE_NORTH]), step)
    return np.array([cover.dryness, cover.woods, cover.mottle, *cover.margins], np.float32)
