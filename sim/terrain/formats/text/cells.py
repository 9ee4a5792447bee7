"""Lines, cells and numbers from text, as people, spreadsheets and other programs write them."""

import codecs
import csv
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as typed in Japan and China
_MAX_LINE = 1 << 24  # characters
# A spreadsheet's error, such as #N/A or #DIV/0! in any language, is a cell and not a comment.
_SHEET_ERROR = r"#(?:N/[AD]|NV|[A-Z/]+0?[!?])(?![^\s,;|\"])"
_NO_VALUE = re.compile(rf"(?i:n/?a|[-+]?nan|null|none|nodata|e)|--?|[?*]?|{_SHEET_ERROR}")
_COMMENT = re.compile(rf"(?:^|\s)(?!{_SHEET_ERROR})#|^\s*(?://|```)")
_NUMBER_LIKE = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?|(?i:[-+]?inf(inity)?)")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'\u2019\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'\u2019\s]\d{3})+(,\d*)?"),
}
_EITHER_WAY = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
# In order of precedence. A tab or a comma is not the separator where spaces alone part two numbers.
_SEPARATORS = {
    ";": re.compile(";"),
    "|": re.compile(r"\|"),
    "\t": re.compile(r"^(?!.*(\d +[-+]?\d+(?!\d{2})|,\s)).*\t"),
    ",": re.compile(r'^(?!.*\d"?[ \t]+"?[-+]?\d).*,|","'),
}


class NotTextError(InputError):
    """The file holds binary data."""


class Row(NamedTuple):
    line: int  # counted from 1, as in an editor
    cells: list[str]


def read_lines(
    path: Path, report: Callable[[float], None] = lambda fraction: None
) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and without its comment."""
    size, done, reported = path.stat().st_size, 0, 0
    with path.open(encoding=_encoding(path), errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), start=1):
            if "\0" in line:
                raise NotTextError(f"it is not a text file: line {number} holds binary data")
            if len(line) == _MAX_LINE:
                raise InputError(f"line {number} is too long: the limit is {_MAX_LINE:,} characters")
            done += len(line)
            if done - reported > 1 << 18:
                reported = done
                report(done / size)
            text = line.strip("\n\ufeff\x1a")
            text = text if text.isascii() else text.translate(_FULL_WIDTH)
            if ("#" in text or "/" in text or "`" in text) and (comment := _COMMENT.search(text)):
                text = text[: comment.start()]
            if text.strip():
                yield number, text


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(1 << 16)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in head[:2]:
        return "utf-16-be" if head[0] in (0, 0xFE) else "utf-16-le"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def find_separator(lines: Iterable[tuple[int, str]]) -> str | None:
    """The one that most of the first lines of numbers use; None for runs of white space."""
    texts = [text[:2000] for _, text in itertools.islice(lines, 40)]
    numeric = [text for text in texts if not re.search(r"[^\W\d_]{4}", text)]
    votes = Counter(
        next((mark for mark, pattern in _SEPARATORS.items() if pattern.search(text)), None)
        for text in reversed(numeric or texts)
    )
    return votes.most_common(1)[0][0] if votes else None


def split_cells(lines: Iterable[tuple[int, str]], separator: str | None) -> Iterator[Row]:
    for number, text in lines:
        if '"' not in text:
            yield Row(number, text.split(separator))
            continue
        try:
            quoted = text if separator else " ".join(text.split())
            yield Row(number, next(csv.reader([quoted], delimiter=separator or " ", skipinitialspace=True)))
        except csv.Error as error:
            raise InputError(f"line {number} cannot be split into cells ({error})") from None


def is_word(cell: str) -> bool:
    """Neither a number nor a way of writing that there is none."""
    cell = cell.strip()
    return not (_NUMBER_LIKE.fullmatch(cell) or _NO_VALUE.fullmatch(cell))


def find_decimal_mark(
    rows: Iterable[Row], separator: str | None, chosen: str | None, notes: list[str], small_unit: bool = False
) -> str:
    """A point or a comma. A number such as 1,234 can be read either way, so look for one that cannot.

    `small_unit` says that heights are in centimetres or less, where nobody needs three decimals.
    """
    if chosen:
        return "." if chosen == "point" else ","
    doubtful: list[tuple[int, str]] = []
    in_hundreds = False  # whole numbers such as 987 among the 1,004s suggest thousands
    for line, cells in rows:
        joined = "".join(cells)
        if "." not in joined and "," not in joined and not doubtful:
            continue
        for cell in map(str.strip, cells):
            marks = [character for character in cell if character in ".,"]
            if not marks:
                in_hundreds |= len(cells) > 4 and len(cell) == 3 and cell.isdigit() and cell >= "500"
            elif _EITHER_WAY.fullmatch(cell):
                doubtful.append((line, cell))
            elif not is_word(cell):
                repeated = marks.count(marks[-1]) > 1  # as in 1,234,567
                return {".": ",", ",": "."}[marks[-1]] if repeated else marks[-1]
        if len(doubtful) > 10_000:
            break
    if not doubtful:
        return "."

    line, cell = doubtful[0]
    mark = cell[-4]
    if small_unit and (mark == ".") == (separator == ";"):  # and the separator goes with the other mark
        notes.append(f"Guessed that the mark in {cell} parts thousands (--decimal overrides).")
        return "," if mark == "." else "."
    may_be_thousands = all(len(each.lstrip("+-\u2212")) == 5 for _, each in doubtful)
    if may_be_thousands and (in_hundreds or (mark == "," and separator != ";")):
        raise InputError(
            f"line {line}: {cell} may be a fraction or thousands. "
            "Say which the decimal mark is, with --decimal point or --decimal comma"
        )
    if mark == "," or (may_be_thousands and separator == ";"):
        notes.append(f"Guessed that the mark in {cell} is a decimal one (--decimal overrides).")
    return mark


def parse_numbers(row: Row, mark: str) -> Floats:
    """NaN or infinity for a cell with no value."""
    joined = "\n".join(row.cells)
    if "_" not in joined and (mark == "." or "." not in joined):
        try:
            return np.array(row.cells if mark == "." else joined.replace(",", ".").split("\n"), np.float64)
        except ValueError:
            pass  # something is spelled unusually, so go cell by cell
    return np.array([parse_number(cell, mark, row.line) for cell in row.cells])


def parse_number(cell: str, mark: str, line: int) -> float:
    text = cell.strip().replace("\u2212", "-")
    if text in ("e", "E"):  # the sea in Japan's GSI tiles: a void, but not an empty cell to trim away
        return math.inf
    if _NO_VALUE.fullmatch(text):
        return math.nan
    if _GROUPED[mark].fullmatch(text):
        text = "".join(character for character in text if character.isdigit() or character in "-" + mark)
    try:
        if "_" not in text and (mark == "." or "." not in text):
            return float(text.replace(mark, "."))
    except ValueError:
        pass
    marked = not is_word(text) and ("." in text or "," in text)
    hint = f" with {mark!r} as the decimal mark (--decimal overrides)" if marked else ""
    raise InputError(f"line {line}: {cell.strip()[:40]!r} is not a number{hint}")
