"""The members of a save or a run that hold features."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING

from sim.errors import InputError
from sim.terrain.features.feature import MOST_FEATURES, MOST_NODES, Feature
from sim.terrain.features.packing import COLUMNS, Packed, packed, unpacked
from sim.terrain.formats.saves.contents import read_array

if TYPE_CHECKING:
    from zipfile import ZipFile

# Adding stops just past its limits, and a run also holds the features that were replaced.
_MOST_ROWS = {
    "table": 2 * MOST_FEATURES,
    "points": 2 * MOST_NODES,
    "lines": 2 * MOST_NODES,
    "backfill": 5 * MOST_NODES,
}
_MOST_NAMES = 64 << 20  # bytes


def write_features(archive: "ZipFile", prefix: str, features: Collection[Feature]) -> None:
    """No member is written for no features."""
    import zipfile

    if features:
        *arrays, names = packed(features)
        for name, rows in zip(COLUMNS, arrays, strict=True):
            _check_rows(name, len(rows))
            archive.writestr(f"{prefix}_{name}.bin", rows.tobytes(), zipfile.ZIP_DEFLATED, 1)
        archive.writestr(f"{prefix}_names.json", json.dumps(names), zipfile.ZIP_DEFLATED)


def read_features(archive: "ZipFile", prefix: str, count: int) -> list[Feature]:
    """`count` is what the manifest promises."""
    if not count:
        return []
    shapes = {
        name: (archive.getinfo(f"{prefix}_{name}.bin").file_size // (8 * n), n) for name, n in COLUMNS.items()
    }
    shapes["table"] = count, COLUMNS["table"]
    for name, (rows, _) in shapes.items():
        _check_rows(name, rows)
    table, points, lines, backfill = (
        read_array(archive, f"{prefix}_{name}.bin", shape, "<f8") for name, shape in shapes.items()
    )
    with archive.open(f"{prefix}_names.json") as member:
        names = json.loads(member.read(_MOST_NAMES))
    return unpacked(Packed(table, points, lines, backfill, names if isinstance(names, list) else []))


def _check_rows(name: str, rows: int) -> None:
    if not 0 <= rows <= _MOST_ROWS[name]:
        raise InputError(f"its features have {rows:,} rows of {name}, and the limit is {_MOST_ROWS[name]:,}")
