"""CSV and other text tables: a grid of heights, perhaps with labels around it, or x, y, z columns."""

import itertools
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.coordinates.web_tiles import place_by_name
from sim.terrain.formats.grid import MAX_SAMPLES, MAX_SIDE, Grid, Header, metres_in, south_first
from sim.terrain.formats.options import Options
from sim.terrain.formats.text import cells as text
from sim.terrain.formats.text import points, size
from sim.terrain.formats.text.cells import Row
from sim.terrain.formats.text.columns import named_columns, names_x_and_y

_INDEX_NAMES = {"", "id", "index", "row", "unnamed: 0", "y", "y/x", "y\\x"}
_LONGEST_STRIP = 30  # rows; a longer table of three columns is surely meant as points


def header(path: Path, options: Options) -> Header:
    return size.estimate(path)


def has_numbers(path: Path) -> bool:
    """Whether most of the first lines are mostly numbers, as those of a readme or a licence are not."""
    lines = []
    with suppress(InputError):
        for _, line in itertools.islice(text.read_lines(path), 20):
            lines.append(re.split(r'[\s,;|"]+', line[:200])[:20])
    numeric = [sum(bool(cell) and not text.is_word(cell) for cell in cells) for cells in lines]
    rows = sum(count >= max(2, len(cells) / 3) for count, cells in zip(numeric, lines, strict=True))
    return rows >= max(2, len(lines) / 2)


def read(path: Path, options: Options) -> Grid:
    size.estimate(path)
    notes: list[str] = []
    separator = text.find_separator(text.read_lines(path))
    header, first = _find_header(text.split_cells(text.read_lines(path), separator))
    names = [name.strip().lower() for name in header]
    names = [""] * (len(names) + 1 == len(first.cells)) + names  # R leaves out the name of its index
    named = None if options.layout == "grid" else named_columns(names[: len(first.cells)])
    ignored = set(range(len(first.cells))).difference(named.numbers) if named else set()

    def body(lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
        rows = text.split_cells(itertools.dropwhile(lambda each: each[0] < first.line, lines), separator)
        return (_blanked(row, ignored) for row in rows) if ignored else rows

    small_unit = named is not None and (metres_in(named.z.unit) or 1) <= 0.01
    mark = text.find_decimal_mark(body(text.read_lines(path)), separator, options.decimal, notes, small_unit)
    table = _read_table(body(text.read_lines(path, options.report_reading)), mark)
    if named:
        listed = table[:, named.numbers][~np.isnan(table).all(axis=1)]
        grid = points.to_grid(listed, path, options, sure=True, columns=named)
    elif found := _as_unnamed_points(table, path, options):
        grid = found
    else:
        table = _trimmed(table, notes)
        if options.layout != "grid":
            table = _without_labels(table, names, notes)
        grid = Grid(south_first(table, options.first_row or "north"))
        if table.shape[0] == table.shape[1] and table.shape[0].bit_count() == 1:  # as web tiles are
            place_by_name(grid, path)
    grid.notes[:0] = notes
    return grid


def _find_header(rows: Iterator[Row]) -> tuple[list[str], Row]:
    """The last row of words above the numbers, if any, and the first row of numbers."""
    header: list[str] = []
    for row in itertools.islice(rows, 1000):
        filled = [cell for cell in row.cells if cell.strip()]
        words = sum(map(text.is_word, filled))
        numbers = len(filled) - words
        if _gives_units(row.cells) and len(row.cells) == len(header) and names_x_and_y(header):
            header = [f"{name} {unit}" for name, unit in zip(header, row.cells, strict=True)]
            continue
        if (numbers and not words) or (numbers >= 3 and names_x_and_y(header)):
            return header, row
        # One word among numbers is a row's name or a slip, unless this is a title over wider rows.
        if words == 1 and numbers >= 2:
            following = next(rows, row)
            if len(following.cells) == len(row.cells):
                return header, row
            return _find_header(itertools.chain([following], rows))
        header = row.cells if filled else header
    raise InputError("it holds no rows of numbers")


def _gives_units(cells: list[str]) -> bool:
    return not re.search(r"\d", "".join(cells)) and any(metres_in(cell.strip(" ()[]")) for cell in cells)


def _blanked(row: Row, columns: set[int]) -> Row:
    return Row(row.line, ["" if k in columns else cell for k, cell in enumerate(row.cells)])


def _read_table(rows: Iterator[Row], mark: str) -> Floats:
    """Empty cells are NaN. So is the first column, if it holds the rows' names."""
    values = array("d")
    first = next(rows)
    width = len(first.cells)
    open_ended = not first.cells[-1].strip()  # perhaps every line ends with a separator
    named = text.is_word(first.cells[0])
    for count, (line, cells) in enumerate(itertools.chain([first], rows)):
        if len(cells) != width:
            if not "".join(cells).strip():
                continue
            if "".join(cells[width:]).strip() or len(cells) < width - open_ended:
                raise InputError(
                    f"the grid is ragged or truncated: line {line} has {len(cells)} cells, "
                    f"and line {first.line} has {width}"
                )
            cells = [*cells, ""][:width]
        if named and count == 1 and not text.is_word(cells[0]):
            named = False  # the word was only the corner of a row of labels
        numbers = text.parse_numbers(Row(line, ["", *cells[1:]] if named else cells), mark)
        values.frombytes(numbers.tobytes())
        if len(values) > MAX_SAMPLES + 2 * MAX_SIDE + 1:
            raise InputError(f"it is too large: the limit is {MAX_SIDE:,} x {MAX_SIDE:,} samples")
    table = np.frombuffer(values).reshape(-1, width)
    if text.is_word(first.cells[0]) and not named and not _is_labelled(table):
        text.parse_number(first.cells[0], mark, first.line)
    return table


def _as_unnamed_points(table: Floats, path: Path, options: Options) -> Grid | None:
    if options.layout == "grid":
        return None
    filled = ~np.isnan(table)
    columns = np.flatnonzero(filled.any(axis=0)).tolist()
    meant = options.layout == "xyz" or path.suffix.lower() == ".xyz"
    if (
        len(columns) > 3
        and (meant or (len(columns) == 4 and len(table) > _LONGEST_STRIP))
        and _counts(table[:, columns[0]])
    ):
        columns = columns[1:]  # the points are numbered
    if len(columns) != 3 and not (meant and len(columns) > 3):
        if options.layout == "xyz":
            raise InputError(f"points need columns of x, y and z, but it has only {len(columns)}")
        return None
    sure = meant or len(table) > _LONGEST_STRIP
    try:
        grid = points.to_grid(table[filled.any(axis=1)][:, columns[:3]], path, options, sure=sure)
    except InputError:
        if sure:
            raise
        return None
    if not options.layout:
        grid.notes.insert(0, "Guessed that the columns are x, y and z (--layout overrides).")
    return grid


def _trimmed(table: Floats, notes: list[str]) -> Floats:
    """Without the empty rows and columns that spreadsheets leave around a table."""
    filled = ~np.isnan(table)
    if not filled.any():
        return table
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    trimmed = table[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if trimmed.shape != table.shape:
        notes.append("Left out the empty rows or columns around the table.")
    return trimmed


def _without_labels(table: Floats, names: list[str], notes: list[str]) -> Floats:
    """Without a numbered header or an index column."""
    if min(table.shape) < 2:
        return table
    if _is_labelled(table):
        what, table = "the first row and column are labels", table[1:, 1:]
    elif not names and _counts(table[0]) and not _is_even(table[1]):
        what, table = "the first row numbers the columns", table[1:]
    elif len(names) >= table.shape[1] and _is_index(table, names):
        what, table = "the first column labels the rows", table[:, 1:]
    else:
        return table
    notes.append(f"Guessed that {what} (--layout grid overrides).")
    return table


def _is_labelled(table: Floats) -> bool:
    """An empty corner, with labels running away from it: in even steps both ways, or plainly counting."""
    if min(table.shape) < 2 or not np.isnan(table[0, 0]):
        return False
    across, down = table[0, 1:], table[1:, 0]
    return (_is_even(across) and _is_even(down)) or (_counts(across) and not _is_even(table[1, 1:]))


def _is_index(table: Floats, names: list[str]) -> bool:
    if len(names) > table.shape[1] and not names[0]:  # the unnamed column was empty, and is gone already
        return _counts(table[:, 0]) and not _is_even(table[:, 1])
    return names[0] in _INDEX_NAMES or (_counts(table[:, 0]) and not _is_even(table[:, 1]))


def _is_even(values: Floats) -> bool:
    """In equal steps, give or take rounding and gaps, and not all the same."""
    known = np.flatnonzero(np.isfinite(values))
    steps = np.diff(values[known]) / np.diff(known)
    return bool(steps.size and steps[0] and (np.abs(steps - steps[0]) <= 0.02 * abs(steps[0])).all())


def _counts(values: Floats) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
