"""Joining adjacent tiles into one grid. Missing tiles are voids."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.downloads.finding import MapFile, listed
from sim.terrain.formats.grid import (
    MAX_SAMPLES,
    MAX_SIDE,
    OFF_GRID,
    Grid,
    Header,
    TooLargeError,
    blank_samples,
    check_size,
    metres_in,
    naming,
)
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.formats.readers.identify import TABLE
from sim.terrain.formats.text import scattered
from sim.terrain.georeference import Affine, parse_crs

_SEAM = 5.0  # m by which the usual sample may differ where neighbours overlap
_SAME = 0.05  # m by which any may differ where one file mostly covers another


class _Mosaic(NamedTuple):
    whole: Header
    boxes: list[tuple[slice, slice]]
    """Each tile's rows and columns in the whole."""


def check_headers(tiles: list[MapFile]) -> None:
    """Refuse tiles that do not fit together or are too large together, as far as their headers tell."""
    if len(tiles) > 1 and all(tile.header.place for tile in tiles):
        _lay_out(tiles)
    elif len(tiles) > 1 and any(tile.reader is not TABLE and not tile.header.place for tile in tiles):
        raise _unrelated(tiles, "Only maps that know their place can be joined")
    elif sum(tile.header.rows * tile.header.columns for tile in tiles) > 1.25 * MAX_SAMPLES:  # an estimate
        raise TooLargeError(f"together they are too large: the limit is {MAX_SIDE:,} x {MAX_SIDE:,} samples")


def read_map(tiles: list[MapFile], options: Options) -> Grid:
    if len(tiles) == 1:
        return _read(tiles[0], options, 0, 1)
    check_headers(tiles)
    # A table's place is known only once it is read.
    tables = {
        tile.name: _read(tile, options, k, len(tiles))
        for k, tile in enumerate(tiles)
        if not tile.header.place
    }
    if any(grid.place is None for grid in tables.values()):
        raise _unrelated(tiles, "Only maps that know their place can be joined")
    clouds = [grid.points for grid in tables.values() if grid.points is not None]
    if len(clouds) == len(tiles):
        first = tables[tiles[0].name]
        for tile in tiles:
            _check_alike(tiles, tiles[0], first, tile, tables[tile.name])
        return scattered.to_grid(np.concatenate(clouds), first, options)
    for k, tile in enumerate(tiles):
        if grid := tables.get(tile.name):
            tiles[k] = tile._replace(header=Header(len(grid.samples), grid.samples.shape[1], grid.place))
    # The largest file comes first, since its colours tell the encoding best.
    return _join(sorted(tiles, key=lambda tile: -tile.path.stat().st_size), tables, options)


def _join(tiles: list[MapFile], already_read: dict[str, Grid], options: Options) -> Grid:
    (rows, columns, _), boxes = _lay_out(tiles)
    whole, before = None, len(already_read)
    for k, (tile, box) in enumerate(zip(tiles, boxes, strict=True)):
        grid = already_read.pop(tile.name, None) or _read(tile, options, max(k, before), len(tiles))
        if grid.place is None:
            raise _unrelated(tiles, "Only maps that know their place can be joined")
        if options.nodata is not None:
            mark_voids(grid.samples, options.nodata)
        if whole is None:
            whole = replace(grid, samples=blank_samples(rows, columns, grid.samples.dtype), notes=[])
            # A .prj may have changed the unit of the header's coordinates, so start from the grid's own.
            whole.place = grid.place.regridded(-box[1].start, -box[0].start, 1, 1)
            whole.samples.fill(np.nan)
            options = replace(options, encoding=options.encoding or grid.encoding)
        _check_alike(tiles, tiles[0], whole, tile, grid)
        whole.crs = whole.crs or grid.crs
        whole.notes += [note for note in grid.notes if note not in whole.notes]
        if not _paste(grid.samples, whole.samples[box]):
            other = max(range(k), key=lambda earlier: _shared(boxes[earlier], box))
            raise _misfit(tiles, tiles[other], tile, "they give different heights for the same ground")
    assert whole
    whole.notes.append(f"Joined {len(tiles):,} tiles.")
    return whole


def _read(tile: MapFile, options: Options, number: int, count: int) -> Grid:
    with naming(tile.name):
        return tile.reader.read(tile.path, options.for_part(number, count))


def _lay_out(tiles: list[MapFile]) -> _Mosaic:
    first, corners = tiles[0], []
    reference = first.header.place or Affine()
    for tile in tiles:
        rows, columns, place = tile.header
        assert place
        # Three corners of the tile, counted in the first tile's samples.
        i, j = reference.solve(*place.apply(np.array([0, columns - 1, 0]), np.array([0, 0, rows - 1])))
        if not np.abs([i - i[0] - (0, columns - 1, 0), j - j[0] - (0, 0, rows - 1)]).max() <= OFF_GRID:
            steps = ("{:.6g} by {:.6g}".format(*each.steps) for each in (reference, place))
            raise _misfit(tiles, first, tile, "their samples are {} and {} apart".format(*steps))
        corners.append((float(j[0]), float(i[0])))

    starts = np.rint(corners) - np.rint(corners).min(axis=0)
    sizes = np.array([tile.header[:2] for tile in tiles], float)
    whole = (starts + sizes).max(axis=0)
    # Even a diagonal chain of n tiles covers 1/n of the rectangle around it.
    if not sizes.prod(axis=1).sum() * 4 * len(tiles) >= whole.prod():
        furthest = tiles[int(np.abs(corners).max(axis=1).argmax())]
        raise _misfit(tiles, first, furthest, "they lie far apart, or in different coordinate systems")
    for tile, corner in zip(tiles, corners, strict=True):
        if max(abs(math.remainder(each, 1)) for each in corner) > OFF_GRID:
            raise _misfit(tiles, first, tile, "the samples of one lie between those of the other")
    check_size(int(whole[0]), int(whole[1]))
    boxes = [
        (slice(j, j + rows), slice(i, i + columns))
        for (j, i), (rows, columns) in zip(
            starts.astype(int).tolist(), sizes.astype(int).tolist(), strict=True
        )
    ]
    return _Mosaic(Header(int(whole[0]), int(whole[1])), boxes)


def _check_alike(tiles: list[MapFile], one: MapFile, first: Grid, other: MapFile, second: Grid) -> None:
    if first.crs and second.crs and first.crs != second.crs and parse_crs(first.crs) != parse_crs(second.crs):
        raise _misfit(tiles, one, other, f"their coordinate systems are {first.crs:.40} and {second.crs:.40}")
    if _units(first) != _units(second):
        raise _misfit(tiles, one, other, "their heights or coordinates are in different units")


def _units(grid: Grid) -> tuple[object, ...]:
    return metres_in(grid.height_unit) or grid.unit, grid.length_unit or 1, bool(grid.depths)


def _paste(tile: Floats, target: Floats) -> bool:
    """Fill the target's voids from the tile. False if the two disagree where both have ground."""
    empty = np.isnan(target)
    differences = np.abs(tile[~empty] - target[~empty])
    differences = differences[~np.isnan(differences)]
    np.copyto(target, tile, where=empty)
    if differences.size > np.count_nonzero(~np.isnan(tile)) / 2 and min(tile.shape) > 4:
        return bool(differences.max() <= _SAME)
    return not differences.size or bool(np.median(differences) <= _SEAM)


def _shared(one: tuple[slice, slice], other: tuple[slice, slice]) -> int:
    return math.prod(
        max(0, min(a.stop, b.stop) - max(a.start, b.start)) for a, b in zip(one, other, strict=True)
    )


def _misfit(tiles: list[MapFile], one: MapFile, other: MapFile, why: str) -> InputError:
    pair = listed([one, other], " and ")
    return _unrelated(tiles, f"{pair} do not fit together: {why}")


def _unrelated(tiles: list[MapFile], why: str) -> InputError:
    names = listed(sorted(tiles, key=lambda tile: tile.name))
    return InputError(
        f"there are several maps: {names}. {why}. "
        f'Choose with --pick and a name or a pattern, such as --pick "{tiles[0].path.name}"'
    )
