"""A quick guess at what ground costs, from its heights alone. The searches use it to choose what to try."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.navigation.planning.costs import DOUBTFUL, Costs, slope_row, surface_effort, water_risk
from sim.terrain.features.feature import SOLIDS
from sim.terrain.features.layer import COARSEST
from sim.terrain.scenery.surfaces import WADING_DEPTH, WATER
from sim.vehicles.dynamics.barriers import WALL
from sim.vehicles.traversability import room_on_map

TILE = 16  # cells a side
FINEST = 2  # m a side of the cells that see every corner of the ground
BORDER = 2  # samples that `guess` needs all round
_SHORT = 1.8  # m of reach; a longer vehicle evens out the slopes of single cells
_WOODS = 0.7  # the cost that a thick wood adds, by its bends
_FILL = 4.0  # and that a filled void adds, where anything may be


class Guess(NamedTuple):
    """For each sample of a grid of heights."""

    east: Floats  # rise per metre
    north: Floats
    extra: Floats  # cost, beyond that of a plane of grass
    blocked: Bools  # surely impassable at every heading
    woods: Floats  # from 0 to 1
    wall: Bools  # one of the reasons to be blocked


class Cells(NamedTuple):
    """Arrays of shape (tiles, TILE, TILE), with rows from south to north."""

    slope_row: Ints
    extra: Floats
    blocked: Bools
    mixed: Bools  # (tiles,): whether the outline of blocked ground runs through the tile

    @staticmethod
    def none() -> "Cells":
        empty = np.zeros((0, TILE, TILE))
        return Cells(empty.astype(np.int32), empty, empty > 0, np.zeros(0, bool))


def survey_tiles(costs: Costs, a: Ints, b: Ints, size: int) -> Cells:
    """The tiles whose corners are at TILE * size * (a, b). Each cell sums up four samples."""
    step = size // 2
    offsets = step // 2 + step * np.arange(-BORDER - 1, 2 * TILE + BORDER + 1)
    i, j = TILE * size * a[:, None, None] + offsets, TILE * size * b[:, None, None] + offsets[:, None]
    found = guess(costs, i, j, step)
    mixed = np.asarray(found.blocked.any(axis=(1, 2)) & ~found.blocked.all(axis=(1, 2)))
    east, north, extra, _, woods, _ = (_pooled(each[:, 1:-1, 1:-1]) for each in found)
    # A vehicle's middle cannot be beside a wall either. Without that, a thin wall would close no whole cell.
    blocked = _pooled(found.blocked[:, 1:-1, 1:-1] | (_mean(found.wall.astype(np.float32)) > 0.3))
    rows = slope_row(east, north)
    # A short, steep bank is lost in a cell's mean slope, so it is counted as an extra.
    easiest = costs.easiest_on_planes * (size == FINEST)
    banks = np.maximum(_pooled(easiest[slope_row(found.east, found.north)][:, 1:-1, 1:-1]) - easiest[rows], 0)
    return Cells(rows, extra + banks + _WOODS * woods + 4 * DOUBTFUL * blocked, blocked == 1, mixed)


def guess(costs: Costs, i: Ints, j: Ints, step: int) -> Guess:
    """For the corners x = i, y = j of grids `step` metres apart, without a `BORDER` of them.

    i has shape (..., 1, columns) and j (..., rows, 1).
    """
    terrain, vehicle, land = costs.terrain, costs.vehicle, costs.terrain.land
    x, y = np.broadcast_arrays(i.astype(np.float64), j.astype(np.float64))
    if step == 1:
        heights = terrain.corners(i, j)
    else:
        heights = terrain.with_features(x, y, terrain.survey(x, y, step), step)
        heights = heights + (terrain.edited_by(i, j) if terrain.edits.tiles else 0.0)
    x, y, here = _inner(x, BORDER), _inner(y, BORDER), _inner(heights, BORDER)
    heights = (heights - heights[..., :1, :1]).astype(np.float32)

    blurred = _mean(heights) if step == 1 else _inner(heights, 1)
    felt = blurred if vehicle.reach > _SHORT else _inner(heights, 1)
    east = (felt[..., 1:-1, 2:] - felt[..., 1:-1, :-2]) / (2 * step)
    north = (felt[..., 2:, 1:-1] - felt[..., :-2, 1:-1]) / (2 * step)
    slope = np.hypot(east, north)
    extra, woods = np.zeros((2, *slope.shape), np.float32)
    blocked, wall = room_on_map(terrain, vehicle, x, y) < -step, np.zeros(slope.shape, bool)

    if not land.plain:
        cover = land.cover(x, y, here, slope, step)
        depth = np.maximum(land.water_levels(x, y) - here, 0.0)
        surfaces = np.where(depth > 0, WATER, cover.surface())
        extra = surface_effort(land.grip, land.drag)[surfaces] + water_risk(depth)
        woods = cover.woods * land.biome.thickness
        # The costs of planes are for grass. Less grip makes a slope as hard as a steeper one is there.
        slippery = 1 / np.minimum(land.grip, 1.0, dtype=np.float32)[surfaces]
        east, north, slope = east * slippery, north * slippery, slope * slippery
        blocked |= depth > WADING_DEPTH
    if step == 1:  # coarser samples may miss a road across a steep slope, so they block only water
        belly = vehicle.belly[:, 2].min()
        bumps = _mean(abs(_inner(heights, 1) - blurred)) / max(belly, 0.05)
        extra = extra + np.minimum(40 * bumps**2, DOUBTFUL)
        wall = _on_a_wall(_inner(heights, 1))
        if land.has_features:
            wall |= np.isfinite(land.roofs(x, y, margin=0.5))
        blocked |= (slope > costs.steepest) | wall
    elif land.has_features and step <= COARSEST[SOLIDS]:
        extra = extra + DOUBTFUL / 2 * np.isfinite(land.roofs(x, y))
    if costs.avoided:
        blocked |= costs.avoided.closes(x, y)
    if (filled := terrain.is_filled(x, y)).any():
        share = _mean(np.pad(filled, [(0, 0)] * (filled.ndim - 2) + [(1, 1)] * 2, "edge").astype(np.float32))
        extra = extra + _FILL * np.sqrt(share)
        blocked |= costs.shuns_fill & (share > 0.9)  # a few stray voids close nothing
    return Guess(east, north, extra, blocked, woods, wall)


def _on_a_wall(heights: Floats) -> Bools:
    """Whether a wall rises or falls from each inner corner to a neighbour."""
    across, up = (abs(np.diff(heights, axis=axis)) > 1.2 * WALL for axis in (-1, -2))
    return across[..., 1:-1, 1:] | across[..., 1:-1, :-1] | up[..., 1:, 1:-1] | up[..., :-1, 1:-1]


def _inner(values: Floats, border: int) -> Floats:
    return values[..., border:-border, border:-border]


def _mean(values: Floats) -> Floats:
    """Of the nine samples round each inner one."""
    rows = values[..., :-2] + values[..., 1:-1] + values[..., 2:]
    return (rows[..., :-2, :] + rows[..., 1:-1, :] + rows[..., 2:, :]) / 9


def _pooled(values: Floats | Bools) -> Floats:
    """The mean of each square of four."""
    rows = np.add(values[..., ::2], values[..., 1::2], dtype=np.float32)
    return (rows[..., ::2, :] + rows[..., 1::2, :]) / 4
