"""Where rays first meet the ground, exactly.

A ray is cut into slabs by the grid lines that it crosses most often, and its height over the ground is found
at each line. It can meet the ground only in a slab where it comes lower than the ground can bulge. There it
is cut again at every edge of a triangle. Between two such cuts both the ray and the ground are straight, so
their meeting point is a simple proportion.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, finite_arrays
from sim.errors import InputError
from sim.terrain.cell import EDGE_FAMILIES
from sim.terrain.features.feature import DEEPEST, HEIGHTS
from sim.terrain.field import FURTHEST, HeightField

HORIZON = 8000.0  # m, measured on the level, at which a ray over endless ground is given up
_LONGEST = 1e13  # m; stands in for an endless ray
_TALLEST = DEEPEST + HEIGHTS[1]  # m over the natural ground, of anything that stands on it
_ROUNDING = 1e-3  # m; more than a height can be wrong by, even far from the origin
_SLABS_AT_ONCE = 16_384
_FEWEST_SLABS, _MOST_SLABS = 16, 1024  # of each ray in a round
_CROWD = 16  # rays, from which it pays to leap through empty air
_WORTH_A_LEAP = 100.0  # m that such rays must still have to go
_ROWS = np.arange(-1, 3).reshape(4, 1, 1)  # of the corners on a grid line that border the slabs beside it


class Rays(NamedTuple):
    """Rays run along the last axis."""

    origins: Floats  # (3, rays)
    directions: Floats  # (3, rays), of unit length
    near: Floats  # m along each ray up to which it is known to be clear
    far: Floats  # m at which it ends

    def some(self, chosen: Ints) -> "Rays":
        return Rays(*(each.take(chosen, axis=-1) for each in self))


def cast_rays(
    terrain: HeightField,
    origins: ArrayLike,
    directions: ArrayLike,
    max_distance: ArrayLike | None,
    to_solids: Callable[[Rays], Floats] | None = None,
) -> Floats:
    """See `Terrain.raycast`."""
    for name, vectors in (("origins", origins), ("directions", directions)):
        if (shape := finite_arrays(**{name: vectors})[0].shape)[-1:] != (3,):
            raise InputError(f"{name} must have shape (..., 3), not {shape}")
    unlimited = max_distance is None or (isinstance(max_distance, float) and max_distance == math.inf)
    (longest,) = finite_arrays(max_distance=1e300 if unlimited or max_distance is None else max_distance)
    origins, directions, longest = finite_arrays(
        origins=origins, directions=directions, max_distance=longest[..., None]
    )
    sizes = abs(directions).max(axis=-1, keepdims=True)
    if not sizes.all():
        raise InputError("directions must not hold (0, 0, 0)")
    if (longest < 0).any():
        raise InputError("max_distance must not be negative")
    if (abs(origins) > FURTHEST).any():
        raise InputError(f"origins must be within ±{FURTHEST:g} m")
    units = (directions / sizes).reshape(-1, 3).T.copy()
    units /= np.linalg.norm(units, axis=0)
    starts, longest = origins.reshape(-1, 3).T.copy(), longest[..., 0].ravel()
    distances = _distances(terrain, starts, units, longest)
    if to_solids:
        spans = _span(terrain, starts, units, np.minimum(longest, distances), _TALLEST + most_raised(terrain))
        distances = np.minimum(distances, to_solids(Rays(starts, units, *spans)))
    return distances.reshape(origins.shape[:-1])[()]


def most_raised(terrain: HeightField) -> float:
    """Metres, by sculpting."""
    return max((float(tile.max(initial=0.0)) for tile in terrain.edits.tiles.values()), default=0.0)


def _distances(terrain: HeightField, origins: Floats, directions: Floats, longest: Floats) -> Floats:
    """For origins and unit directions of shape (3, rays); infinity for a miss."""
    raised = most_raised(terrain) + terrain.highest_fill
    rays = Rays(origins, directions, *_span(terrain, origins, directions, longest, raised))
    distances, slabs = (
        np.full(len(longest), np.inf),
        _FEWEST_SLABS if len(longest) >= _CROWD else _MOST_SLABS // 8,
    )
    main_axes = abs(directions[:2]).argmax(axis=0)
    flying = np.flatnonzero(rays.near <= rays.far)
    while flying.size:
        marching = flying
        long = np.count_nonzero(rays.far[flying] - rays.near[flying] > _WORTH_A_LEAP)
        if long >= _CROWD and slabs > 2 * _FEWEST_SLABS and terrain.slope_bound < np.inf:
            leaps = _safe_leaps(terrain, rays.some(flying), raised)
            rays.near[flying] += leaps
            marching = flying[leaps < 4.0]
        count = max(min(slabs, _SLABS_AT_ONCE // max(marching.size, 1)), _FEWEST_SLABS)
        for axis in (0, 1):
            alike = marching[main_axes[marching] == axis]
            for first in range(0, alike.size, _SLABS_AT_ONCE // count):
                part = alike[first : first + _SLABS_AT_ONCE // count]
                distances[part], rays.near[part] = _march(terrain, rays.some(part), axis, count)
        flying = flying[np.isinf(distances[flying]) & (rays.near[flying] <= rays.far[flying])]
        slabs = min(2 * slabs, _MOST_SLABS)
    return distances


def _span(
    terrain: HeightField, origins: Floats, directions: Floats, longest: Floats, raised: float
) -> tuple[Floats, Floats]:
    """The part of each ray that is over the map and not above all of it, or else short of the horizon."""
    longest = np.minimum(longest, _LONGEST)
    if terrain.extent is None or terrain.height_range is None:
        return np.zeros_like(longest), np.minimum(longest, HORIZON / (np.hypot(*directions[:2]) + 1e-30))
    low, high = terrain.height_range
    top = high + 0.6 * (high - low) + raised + 1.0  # the curve through a coarse map's samples overshoots them
    box = np.array([(0.0, 0.0, -_LONGEST), (*terrain.extent, top)])[..., None] - origins
    box += np.array([-1e-9, 1e-9])[:, None, None]  # so that a ray along the map's edge is inside it
    crossings = box / np.where(abs(directions) < 1e-30, 1e-30, directions)
    near, far = crossings.min(axis=0).max(axis=0), crossings.max(axis=0).min(axis=0)
    return np.maximum(near, 0.0), np.minimum(far, longest)


def _safe_leaps(terrain: HeightField, rays: Rays, raised: float) -> Floats:
    """How far each ray can go before even the steepest ground could rise to meet it."""
    x, y, z = rays.origins + rays.directions * rays.near
    gap = z - terrain.survey(x, y, 1.0) - raised - 2 * terrain.slope_bound  # a triangle's corners are near by
    closing = terrain.slope_bound * np.hypot(*rays.directions[:2]) - rays.directions[2]
    return np.maximum(gap, 0.0) / np.maximum(closing, 1e-9)


def _march(terrain: HeightField, rays: Rays, axis: int, slabs: int) -> tuple[Floats, Floats]:
    """Search each ray's next slabs. Returns the distances of the hits, and how far the search went."""
    # `axis` is whichever of x and y changes faster along the rays. `main` is along it, and `side` across.
    start = rays.origins + rays.directions * rays.near
    (main, side), (main_rate, side_rate) = start[[axis, 1 - axis]], rays.directions[[axis, 1 - axis]]
    sign = np.where(main_rate < 0, -1.0, 1.0)
    lines = sign * (np.floor(sign * main) + np.arange(slabs + 1)[:, None])
    to_lines = (lines - main) / (sign * np.maximum(abs(main_rate), 1e-30))

    along_lines = side + side_rate * to_lines
    below = np.floor(along_lines)
    rows, columns = below.astype(np.int64) + _ROWS, lines.astype(np.int64)
    corners = terrain.corners(rows, columns) if axis else terrain.corners(columns, rows)
    rises = corners[1:] - corners[:-1]
    gaps = start[2] + rays.directions[2] * to_lines - corners[1] - rises[1] * (along_lines - below)

    # If the rises along a slab's two lines differ by r at most, the slope under the ray varies by 3 r at
    # most. The ground then bulges above a straight line by no more than a quarter of that.
    most, least = rises.max(axis=0), rises.min(axis=0)
    bulge = 0.75 * (np.maximum(most[:-1], most[1:]) - np.minimum(least[:-1], least[1:]))
    possible = np.minimum(gaps[:-1], gaps[1:]) <= bulge + _ROUNDING
    cuts = np.minimum(rays.near + np.maximum(to_lines, 0.0), rays.far)
    possible[1:] &= (cuts[1:-1] < rays.far) & ~np.logical_or.accumulate(gaps[1:-1] < -_ROUNDING)
    if not possible.any():
        return np.full(len(main), np.inf), rays.near + to_lines[-1]
    slab, ray = np.nonzero(possible)
    hits = np.full(possible.shape, np.inf)
    hits[slab, ray] = _hits_in_slabs(
        terrain, rays.some(ray)._replace(near=cuts[slab, ray], far=cuts[slab + 1, ray])
    )
    return hits.min(axis=0), rays.near + to_lines[-1]


def _hits_in_slabs(terrain: HeightField, rays: Rays) -> Floats:
    """For rays that cross at most two edges of each family from `near` to `far`."""
    start, rates = (
        EDGE_FAMILIES @ (rays.origins + rays.directions * rays.near)[:2],
        EDGE_FAMILIES @ rays.directions[:2],
    )
    to_next = np.where(rates > 0, np.ceil(start) - start, start - np.floor(start))
    to_edges = np.vstack([to_next, to_next[2:] + 1]) / np.maximum(abs(rates[[0, 1, 2, 3, 2, 3]]), 1e-30)
    cuts = np.vstack([rays.near, np.minimum(rays.near + np.sort(to_edges, axis=0), rays.far), rays.far])

    x, y, z = rays.origins[:, None] + rays.directions[:, None] * cuts
    gaps = z - terrain.height(x, y)
    each, after = np.arange(len(rays.near)), (gaps <= 0).argmax(axis=0)
    before = np.maximum(after - 1, 0)
    above, below = gaps[before, each], gaps[after, each]
    share = above / np.where(after > 0, above - below, 1.0)
    return np.where(below <= 0, cuts[before, each] + share * (cuts[after, each] - cuts[before, each]), np.inf)
