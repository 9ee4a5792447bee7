"""A table's size, estimated from a few lines and the file's length, so that a huge one is refused at once."""

import re
from pathlib import Path

from sim.terrain.formats.grid import MAX_SAMPLES, MAX_SIDE, Header, TooLargeError

_PROBES = 16
_LONGEST_LINE = 1 << 20  # bytes
_POINT_COLUMNS = 30  # a narrower table may list points, which give one sample a line


def estimate(path: Path) -> Header:
    """Roughly the rows and columns of samples. A table that is clearly past the limit is refused."""
    size, lines = path.stat().st_size, []
    with path.open("rb") as file:
        for probe in range(_PROBES):
            file.seek(size * probe // _PROBES)
            file.readline(_LONGEST_LINE)  # a part of a line, or the header
            if (line := file.readline(_LONGEST_LINE)).endswith(b"\n") and re.search(rb"\d", line):
                lines.append(line)
    if not lines:
        return Header(0, 0)
    rows = round(size * sum(1 / len(line) for line in lines) / len(lines))
    columns = min(map(_cells, lines))
    # An estimate cannot tell 16,385 rows from 16,400, but the columns are counted exactly.
    too_wide = columns > MAX_SIDE + 2 and rows * columns > 0.75 * MAX_SAMPLES
    if too_wide or rows * columns > 1.25 * MAX_SAMPLES:
        raise TooLargeError(
            f"about {rows:,} rows of {columns:,} cells is too large: "
            f"the limit is {MAX_SIDE:,} x {MAX_SIDE:,}. Crop the map or lower its resolution"
        )
    return Header(rows, columns if columns > _POINT_COLUMNS else 1)


def _cells(line: bytes) -> int:
    line = line.replace(b"\0", b"").strip()  # UTF-16
    for separator in b";", b"|", b"\t":
        if separator in line:
            return line.count(separator) + 1
    return len(line.split()) if re.search(rb"\d +[-\d]", line) else line.count(b",") + 1
