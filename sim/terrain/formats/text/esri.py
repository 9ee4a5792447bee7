"""ESRI ASCII grids (.asc). Parsed here because GDAL reads a mistyped number as 0 without a word."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.coordinates.prj import read_prj
from sim.terrain.formats.grid import Grid, Header, blank_samples, check_size, in_file_order
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.formats.text import cells as text
from sim.terrain.formats.text.cells import NotTextError, Row
from sim.terrain.georeference import Affine

_ENTRY = re.compile(
    r'[\s"]*(ncols|nrows|[xy]ll(?:corner|center|centre)|cellsize|d[xy]|nodata(?:_value)?)\b[\s:=;,"]*(.*?)[\s;,"]*',
    re.IGNORECASE,
)
_HEADER_LINES = 20

_Keywords = dict[str, tuple[int, str]]  # each keyword's line and value


def has_header(path: Path) -> bool:
    with suppress(NotTextError):
        for _, content in itertools.islice(text.read_lines(path), _HEADER_LINES):
            if (entry := _ENTRY.fullmatch(content[:200])) and entry[1].lower() in ("ncols", "nrows"):
                return True
    return False


def header(path: Path, options: Options) -> Header:
    entries = _read_header(path)
    rows, columns = _count(entries, "nrows"), _count(entries, "ncols")
    check_size(rows, columns)
    return Header(rows, columns, _placement(entries))


def read(path: Path, options: Options) -> Grid:
    header = _read_header(path)
    last_header_line = max(line for line, _ in header.values())

    def body(report: bool = False) -> Iterator[tuple[int, str]]:
        lines = text.read_lines(path, options.report_reading) if report else text.read_lines(path)
        return itertools.dropwhile(lambda numbered: numbered[0] <= last_header_line, lines)

    samples = blank_samples(_count(header, "nrows"), _count(header, "ncols"), np.float64)
    if path.stat().st_size < samples.size:
        raise InputError(f"it is truncated: too short for the {samples.size:,} samples that its header gives")
    grid = Grid(samples)
    separator = text.find_separator(body())
    separator = None if separator == "\t" else separator
    mark = text.find_decimal_mark(text.split_cells(body(), separator), separator, options.decimal, grid.notes)
    rows = text.split_cells(body(report=True), separator)
    _read_samples(rows, mark, in_file_order(samples, options.first_row or "north"))

    if "nodata" in header and options.nodata is None:
        mark_voids(samples, _number(header, "nodata"))
    grid.place = _placement(header)
    read_prj(path, grid)
    return grid


def _read_header(path: Path) -> _Keywords:
    header: _Keywords = {}
    for line, content in itertools.islice(text.read_lines(path), _HEADER_LINES):
        if header and len(content) > 1000:  # the samples have begun
            break
        if entry := _ENTRY.fullmatch(content[:200]):
            keyword = entry[1].lower().removesuffix("_value").replace("centre", "center")
            if keyword in header:
                raise InputError(f"line {line} gives {entry[1]} a second time")
            header[keyword] = line, entry[2]
    return header


def _number(header: _Keywords, keyword: str) -> float:
    if keyword not in header:
        raise InputError(f"its header has no {keyword}")
    line, value = header[keyword]
    return text.parse_number(value, "," if value.rfind(",") > value.rfind(".") else ".", line)


def _count(header: _Keywords, keyword: str) -> int:
    value = _number(header, keyword)
    if not value.is_integer():
        raise InputError(f"line {header[keyword][0]}: {keyword} must be a whole number")
    return int(value)


def _placement(header: _Keywords) -> Affine:
    first, steps = [], []
    for axis in "xy":
        step = _number(header, f"d{axis}" if f"d{axis}" in header else "cellsize")
        if f"{axis}llcenter" in header:
            first.append(_number(header, f"{axis}llcenter"))
        else:
            first.append(_number(header, f"{axis}llcorner") + step / 2)
        if not (step > 0 and math.isfinite(first[-1] + step)):
            raise InputError("its header needs a positive cellsize and a finite corner")
        steps.append(step)
    return Affine().regridded(*first, *steps)


def _read_samples(rows: Iterator[Row], mark: str, target: Floats) -> None:
    """The format lets a row run over several lines, or several rows share one."""
    height, width = target.shape
    filled = 0
    lengths: dict[int, list[int]] = {}  # how many lines have each number of samples, and the first of them
    for line, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
        if not cells:
            continue
        values = text.parse_numbers(Row(line, cells), mark)
        lengths.setdefault(values.size, [0, line])[0] += 1
        while values.size and filled < target.size:
            row, column = divmod(filled, width)
            part, values = values[: width - column], values[width - column :]
            target[row, column : column + part.size] = part
            filled += part.size
        filled += values.size

    # Where lines are rows, one that is too long and another too short would shear the map between them.
    lines = sum(count for count, _ in lengths.values())
    odd = [(line, length) for length, (_, line) in lengths.items() if length != width]
    if odd and lines == height:
        line, length = odd[0]
        raise InputError(f"the grid is ragged or truncated: line {line} has {length} samples, not {width}")
    if lines == width and set(lengths) == {height} and odd:
        raise InputError(f"it has {width} rows of {height} samples: nrows and ncols look swapped")
    if filled != target.size:
        fault = "it is truncated" if filled < target.size else "it is too long"
        raise InputError(f"{fault}: it has {filled:,} samples, and its header gives {width} x {height}")
