"""Rows of x, y and z, in any order. Those on a regular grid are kept exactly, and others are gridded."""

from pathlib import Path

import numpy as np

from sim.arrays import Floats, Ints
from sim.errors import InputError
from sim.terrain.formats.coordinates.prj import read_prj
from sim.terrain.formats.grid import OFF_GRID, Grid, blank_samples, metres_in
from sim.terrain.formats.options import Options
from sim.terrain.formats.text import scattered
from sim.terrain.formats.text.columns import AxisColumns
from sim.terrain.georeference import LONLAT, Affine


def to_grid(
    table: Floats, path: Path, options: Options, sure: bool, columns: AxisColumns | None = None
) -> Grid:
    """Missing points are voids. Unless we are `sure` that these are points, they must nearly fill a grid."""
    placed = np.isfinite(table[:, :2]).all(axis=1)
    if not placed.all() or not placed.size:
        point = placed.argmin() + 1 if placed.size else 1
        raise InputError(f"point {point:,} has no x or no y: mend or remove its row")
    grid = Grid(np.empty((0, 0)), place=Affine())
    read_prj(path, grid)
    assert grid.place
    table[:, 0], table[:, 1] = grid.place.apply(table[:, 0], table[:, 1])  # from seconds of arc, perhaps
    if columns:
        _take_units(columns, table, grid)
    if regular := _on_a_grid(table, sure):
        grid.samples, grid.place = regular
        return grid
    if not sure:
        raise InputError("its x, y, z points do not lie on a regular grid")
    return scattered.to_grid(table, grid, options)


def _take_units(columns: AxisColumns, table: Floats, grid: Grid) -> None:
    grid.height_unit, grid.depths = columns.z.unit or grid.height_unit, columns.depths
    if columns.depths and np.nanmedian(table[:, 2]) < 0:  # they are below zero already
        grid.depths = False
    if grid.crs:
        return
    if columns.in_degrees and (np.abs(table[:, :2]) <= (360, 90)).all():
        grid.crs = LONLAT
        return
    east, north = (metres_in(column.unit) for column in (columns.x, columns.y))
    if east and north and east != north:
        table[:, 1] *= north / east
    grid.length_unit = east or north or grid.length_unit
    if not grid.length_unit and (unknown := columns.x.unit or columns.y.unit):
        grid.notes.append(f"Warning: {unknown!r:.30} in its header is not a unit that is known.")


def _on_a_grid(table: Floats, sure: bool) -> tuple[Floats, Affine] | None:
    x, y, z = table.T
    if not (across := _grid_lines(x)) or not (along := _grid_lines(y)):
        return None
    (i, dx), (j, dy) = across, along
    rows, columns = int(j.max()) + 1, int(i.max()) + 1
    filled = len(z) / (rows * columns)
    # Scattered points with rounded coordinates lie on a fine grid too, but few have a neighbour there.
    if filled < 0.8 and not (
        sure and filled > 0.01 and (np.diff(np.unique(j * columns + i)) == 1).mean() > 0.7
    ):
        return None
    samples = blank_samples(rows, columns, np.float64)
    samples.fill(np.nan)
    samples[j, i] = z
    clash = (samples[j, i] != z.astype(samples.dtype)) & ~np.isnan(z)
    if clash.any():
        scattered.check_spread(table[:, :2])  # beside a stray point, the others seem to share one place
        k = np.argmax(clash)
        raise InputError(
            f"there are two heights at {x[k]:.10g}, {y[k]:.10g}. "
            "Remove one, or give --layout grid if every number is a height"
        )
    return samples, Affine(dx, 0, float(x.min()), 0, dy, float(y.min()))


def _grid_lines(coordinates: Floats) -> tuple[Ints, float] | None:
    """Each point's line of the grid, and the step between lines; None if the steps are uneven."""
    distinct = np.unique(coordinates)
    span = distinct[-1] - distinct[0]
    if not 0 < span < np.inf:
        return None
    gaps = np.diff(distinct)
    gaps = gaps[gaps >= 1e-4 * gaps.max()]  # smaller ones are one line, rounded two ways
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    step = float(span / np.rint(gaps / usual).sum())
    position = (coordinates - distinct[0]) / step
    lines = np.rint(position)
    if not np.abs(position - lines).max() <= OFF_GRID:
        return None
    return lines.astype(np.int64), float(f"{step:.9g}")
