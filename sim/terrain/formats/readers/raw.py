"""Bare samples with no header, as Unity (.raw) and Unreal (.r16) keep them."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import bands
from sim.errors import InputError
from sim.terrain.formats.grid import Grid, blank_samples, check_size, in_file_order
from sim.terrain.formats.options import BYTE_ORDERS, Options

FIRST_ROW = {".raw": "south", ".r16": "north", ".r32": "north"}
_TYPES = {".raw": ("uint16", "int16", "uint8", "float32"), ".r16": ("uint16", "int16"), ".r32": ("float32",)}
_PROBE = 1 << 18  # samples that judge a layout
_NOISE = 0.7  # roughness; random numbers have 1.1, and real ground under 0.2


class _Layout(NamedTuple):
    columns: int
    rows: int
    type: str
    byte_order: str

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.type).newbyteorder("<" if self.byte_order == "little" else ">")


def read(path: Path, options: Options) -> Grid:
    layouts = _possible_layouts(path, options)
    roughness = [_roughness(path, layout) for layout in layouts]
    # The usual layouts come first, and give way only to one that is clearly smoother.
    layout = next(each for each, r in zip(layouts, roughness, strict=True) if 0.8 * r <= min(roughness))
    first_row = options.first_row or FIRST_ROW[path.suffix.lower()]

    samples = blank_samples(layout.rows, layout.columns, layout.dtype)
    target = in_file_order(samples, first_row)
    with path.open("rb") as file:
        for band in bands(samples.shape):
            target[band] = np.fromfile(file, layout.dtype, target[band].size).reshape(-1, layout.columns)
            options.report_reading(band.stop / layout.rows)

    # Floats from 0 to 1 are shares of a relief that the file does not give.
    in_metres = layout.type == "float32" and bool(((samples < 0) | (samples > 1)).any())
    guesses = [
        (options.raw_size, f"{layout.columns}x{layout.rows} samples (--raw-size"),
        (options.raw_type, f"samples of type {layout.type} (--raw-type"),
        (options.byte_order or layout.type == "uint8", f"{layout.byte_order}-endian bytes (--byte-order"),
        (options.first_row, f"that the first row is {first_row} (--first-row"),
        (options.relief or options.height_unit or not in_metres, "heights in metres (--relief"),
    ]
    notes = [f"Guessed {guess} overrides)." for known, guess in guesses if not known]
    if min(roughness) > _NOISE:
        notes.append(
            "Warning: this looks like noise. The file may be truncated, or not of that size or type."
        )
    return Grid(samples, unit=1.0 if in_metres else None, eight_bit=layout.type == "uint8", notes=notes)


def _possible_layouts(path: Path, options: Options) -> list[_Layout]:
    """Those that account for the file's length exactly."""
    length = path.stat().st_size
    if options.raw_size:
        check_size(*options.raw_size[::-1])
    types = (options.raw_type,) if options.raw_type else _TYPES[path.suffix.lower()]
    layouts = []
    for byte_order in (options.byte_order,) if options.byte_order else BYTE_ORDERS:
        for name in types:
            width = np.dtype(name).itemsize
            columns, rows = options.raw_size or (math.isqrt(length // width),) * 2
            if columns * rows * width == length:
                layouts.append(_Layout(columns, rows, name, byte_order))
    if not layouts:
        shape = "{}x{} samples".format(*options.raw_size) if options.raw_size else "a square grid"
        raise InputError(
            f"{length:,} bytes do not make {shape} of {' or '.join(types)}. "
            "It is truncated, or needs its --raw-size WxH and --raw-type"
        )
    smallest = min(layouts)
    check_size(smallest.rows, smallest.columns)
    return layouts


def _roughness(path: Path, layout: _Layout) -> float:
    """The mean step between neighbours over the spread of the heights, in rows from all over the file."""
    row_bytes = layout.columns * layout.dtype.itemsize
    pairs = max(1, min(layout.rows - 1, _PROBE // (2 * layout.columns)))
    with path.open("rb") as file:
        rows = []
        for row in np.linspace(0, layout.rows - 2, pairs).astype(np.int64).tolist():
            file.seek(row * row_bytes)
            rows.append(np.fromfile(file, layout.dtype, 2 * layout.columns).reshape(2, -1))
    probe = np.array(rows, np.float64)
    # Other data read as floats gives absurdly large and small numbers.
    sane = (probe == 0) | ((np.abs(probe) > 1e-12) & (np.abs(probe) < 1e6))
    void = np.isnan(probe) | (np.abs(probe) > 1e38)
    if (~sane & ~void).mean() > 0.05 or not sane.any():
        return math.inf
    probe[~sane] = probe[sane].mean()
    steps = np.abs(np.diff(probe, axis=1)).mean() + np.abs(np.diff(probe, axis=2)).mean()
    return float(steps / 2 / probe.std()) if steps else 0.0
