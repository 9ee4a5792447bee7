"""Gridding points that lie anywhere: on the triangles between them or, for very many, by averaging."""

import math
from dataclasses import replace

import numpy as np

from sim.arrays import Floats, Ints
from sim.errors import InputError
from sim.terrain.formats.grid import Grid, blank_samples
from sim.terrain.formats.options import Options
from sim.terrain.georeference import LONLAT, Affine, degrees_to_metres
from sim.terrain.heightmap import checked_spacing

_MOST_TRIANGULATED = 300_000  # points; their triangles take about 3 s
_FEWEST_STEPS = 64  # along the longer side, so that a few points still give their flat faces
_BATCH = 1 << 16  # samples at a time, which bounds the temporaries
_STRAY = 20  # times the spread of the other points


def to_grid(points: Floats, like: Grid, options: Options) -> Grid:
    """`points` has rows of x, y and z. The grid takes its units and notes from `like`."""
    points = points[np.abs(points[:, 2]) < 1e30]  # without NaN, or the marks at the ends of float32's range
    marks = [options.nodata] if options.nodata is not None else [-9999, -32_768, -99_999]
    points = points[~np.isin(points[:, 2], marks)]
    check_spread(points[:, :2])
    steps = _steps(points[:, :2], like, options)
    origin = np.rint(points[:, :2].min(axis=0) / steps) * steps
    positions = (points[:, :2] - origin) / steps
    if not np.isfinite(positions).all():
        raise InputError("its coordinates are too large or too small to make a grid of")
    columns, rows = (int(each) + 1 for each in np.rint(positions.max(axis=0)))
    samples = blank_samples(rows, columns, np.float64)
    fill = _triangulate if len(points) <= _MOST_TRIANGULATED else _average
    fill(positions, points[:, 2], samples)
    note = (
        f"Gridded {len(points):,} scattered points to {columns:,} x {rows:,} samples (--spacing overrides)."
    )
    notes = [*(each for each in like.notes if each is not like.points_note), note]
    place = Affine().regridded(*origin.tolist(), *steps.tolist())
    return replace(like, samples=samples, place=place, points=points, points_note=note, notes=notes)


def check_spread(places: Floats) -> None:
    if len(places) < 3:
        raise InputError(f"a map needs at least 3 points with heights, but this has {len(places)}")
    low, high = np.percentile(places, [10, 90], axis=0, method="nearest")
    distance = np.abs(places - (low + high) / 2).max(axis=1)
    if 0 < _STRAY * (high - low).max() < distance.max():
        x, y = places[distance.argmax()]
        raise InputError(f"the point at {x:.10g}, {y:.10g} lies far from the others: mend or remove its row")
    if not 0 < np.ptp(places, axis=0).prod() < math.inf:
        raise InputError("its points lie on one line, so they make no surface")


def _steps(places: Floats, like: Grid, options: Options) -> Floats:
    """East and north, in the points' own unit: a round number near half of the usual gap between them."""
    if options.spacing is not None:
        latitude = float(places[:, 1].mean())
        tiny_and_on_globe = np.ptp(places, axis=0).max() < 1 and (np.abs(places) <= (360, 90)).all()
        in_degrees = like.crs == LONLAT or (tiny_and_on_globe and not like.length_unit)
        metres = degrees_to_metres(1, 1, latitude) if in_degrees else (like.length_unit or 1.0,) * 2
        return np.divide(checked_spacing(options.spacing), metres)
    spans = np.ptp(places, axis=0)
    gap = math.sqrt(spans.prod() / len(places))
    wanted = min(
        gap / 2 if len(places) <= _MOST_TRIANGULATED else gap, spans.max() / _FEWEST_STEPS, spans.min()
    )
    power = 10.0 ** math.floor(math.log10(max(wanted, 1e-300)))
    return np.full(2, power * max(each for each in (1, 2, 5) if each == 1 or each * power <= wanted))


def _triangulate(positions: Floats, heights: Floats, samples: Floats) -> None:
    """Linear on each Delaunay triangle. Outside them all, the samples are voids."""
    from scipy.spatial import Delaunay, QhullError

    try:
        triangles = Delaunay(positions).simplices
    except QhullError:
        raise InputError("its points lie on one line, so they make no surface") from None
    # SciPy's own interpolator calls LAPACK once a triangle, which takes minutes on a busy machine.
    corners = np.column_stack([positions, heights])[triangles]
    corners = np.take_along_axis(corners, corners[..., 1].argsort(axis=1)[..., None], axis=1)
    samples.fill(np.nan)
    for batch in np.array_split(corners, 1 + samples.size // _BATCH):
        _fill_triangles(batch, samples)


def _fill_triangles(corners: Floats, samples: Floats) -> None:
    """Row by row, as a rasteriser does. `corners` is (triangles, 3, xyz), each from south to north."""
    triangle, j = _whole_numbers_between(corners[:, 0, 1], corners[:, 2, 1], len(samples))
    south, middle, north = np.moveaxis(corners[triangle], 1, 0)

    def crossing(start: Floats, end: Floats) -> Floats:
        share = np.nan_to_num((j - start[:, 1]) / (end[:, 1] - start[:, 1]))
        return start + (end - start) * np.clip(share, 0, 1)[:, None]

    # Each row crosses the triangle's long side, and one of the other two.
    long = crossing(south, north)
    short = crossing(middle, np.where((j < middle[:, 1])[:, None], south, north))
    width = short[:, 0] - long[:, 0]
    west, east = np.sort([long[:, 0], short[:, 0]], axis=0)
    row, i = _whole_numbers_between(west, east, samples.shape[1])
    share = np.clip(np.nan_to_num((i - long[row, 0]) / width[row]), 0, 1)
    samples[j[row], i] = long[row, 2] + (short[row, 2] - long[row, 2]) * share


def _whole_numbers_between(low: Floats, high: Floats, limit: int) -> tuple[Ints, Ints]:
    """Every whole number below `limit` in each range, with the index of its range."""
    first = np.maximum(np.ceil(low - 1e-9), 0).astype(np.int64)
    counts = np.maximum(np.minimum(np.floor(high + 1e-9), limit - 1).astype(np.int64) + 1 - first, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, first[owner] + np.arange(len(owner)) - (counts.cumsum() - counts)[owner]


def _average(positions: Floats, heights: Floats, samples: Floats) -> None:
    """The mean of the points nearest to each sample. One that has none is a void."""
    i, j = np.maximum(np.rint(positions), 0).astype(np.int64).T
    nearest = j * samples.shape[1] + i
    sums, counts = (np.bincount(nearest, weights, samples.size) for weights in (heights, None))
    samples[:] = (sums / counts).reshape(samples.shape)
