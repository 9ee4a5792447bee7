"""Rows of x, y and z, in any order, that lie on a regular grid."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sim.arrays import Floats, Ints
from sim.errors import InputError
from sim.terrain.formats.coordinates.projections import set_scale
from sim.terrain.formats.grid import FOOT, Grid, blank_samples
from sim.terrain.formats.options import Options
from sim.terrain.georeference import Affine

_NAMES = (
    re.compile(r"(x|east(ing)?|lon(g|gitude)?|lng)([\W_].*)?"),
    re.compile(r"(y|north(ing)?|lat(itude)?)([\W_].*)?"),
    re.compile(r"(z|h|height|elev(ation)?|ele|alt(itude)?|value)([\W_].*)?"),
)
_IN_FEET = re.compile(r".*[\W_](ft|foot|feet)\W*")
_OFF_GRID = 0.1  # of a step, which leaves room for rounded coordinates
_NOT_A_GRID = (
    "its x, y, z points do not lie on a regular grid: {}. "
    "Resample them first, or give --layout grid if every number is a height"
)


def named_columns(names: list[str]) -> list[int] | None:
    """Where a header puts x, y and z; None unless it names x and y just once each."""
    if not names_x_and_y(names):
        return None
    x, y, z = _matches(names)
    z = z or [k for k, name in enumerate(names) if name and k not in x + y]
    if len(z) != 1:
        raise InputError(f"its header names x and y, and {len(z)} columns that could be heights: call one z")
    return x + y + z


def names_x_and_y(names: list[str]) -> bool:
    x, y, _ = _matches(names)
    return len(x) == len(y) == 1


def _matches(names: list[str]) -> list[list[int]]:
    return [[k for k, name in enumerate(names) if axis.fullmatch(name.strip().lower())] for axis in _NAMES]


def to_grid(
    table: Floats, path: Path, options: Options, sparse: bool, names: Sequence[str] = ("x", "y", "z")
) -> Grid:
    """Missing points are voids. Most may be missing if `sparse`; otherwise that shows it is no such list."""
    x, y, z = table.T
    placed = np.isfinite(table[:, :2]).all(axis=1)
    if not placed.all() or not placed.size:
        point = placed.argmin() + 1 if placed.size else 1
        raise InputError(f"point {point:,} has no x or no y: mend or remove its row")
    (i, dx), (j, dy) = _grid_lines(x, "x"), _grid_lines(y, "y")
    rows, columns = int(j.max()) + 1, int(i.max()) + 1
    if len(z) < rows * columns * (0.1 if sparse or len(z) > 100 else 0.8):
        raise InputError(_NOT_A_GRID.format(f"{len(z):,} points are too few for {columns:,} x {rows:,}"))

    samples = blank_samples(rows, columns, np.float64)
    samples.fill(np.nan)
    samples[j, i] = z
    clash = (samples[j, i] != z.astype(samples.dtype)) & ~np.isnan(z)
    if clash.any():
        k = np.argmax(clash)
        raise InputError(_NOT_A_GRID.format(f"there are two heights at {x[k]:.10g}, {y[k]:.10g}"))
    x_in_feet, _, z_in_feet = (_IN_FEET.fullmatch(name) for name in names)
    grid = Grid(samples, spacing=(dx * FOOT, dy * FOOT) if x_in_feet else None)
    place = Affine(dx, 0, float(x.min()), 0, dy, float(y.min()))
    set_scale(
        grid,
        place,
        path,
        options,
        height_unit="ft" if z_in_feet else None,
        length_unit=FOOT if x_in_feet else 1.0,
    )
    return grid


def _grid_lines(coordinates: Floats, axis: str) -> tuple[Ints, float]:
    """Each point's line of the grid, and the step between lines."""
    distinct = np.unique(coordinates)
    span = distinct[-1] - distinct[0]
    if not 0 < span < np.inf:
        raise InputError(_NOT_A_GRID.format(f"they make a single row, with one {axis}"))
    gaps = np.diff(distinct)
    gaps = gaps[gaps >= 1e-4 * gaps.max()]  # smaller ones are one line, rounded two ways
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    step = float(span / np.rint(gaps / usual).sum())
    position = (coordinates - distinct[0]) / step
    lines = np.rint(position)
    if not np.abs(position - lines).max() <= _OFF_GRID:
        raise InputError(_NOT_A_GRID.format(f"their steps in {axis} are uneven"))
    return lines.astype(np.int64), float(f"{step:.9g}")
