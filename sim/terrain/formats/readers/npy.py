"""NumPy's own .npy files. Only the header is parsed, so a pickle inside is never run."""

from pathlib import Path

import numpy as np

from sim.arrays import bands
from sim.errors import InputError
from sim.terrain.formats.grid import Grid, blank_samples, decoding, in_file_order
from sim.terrain.formats.options import Options


def read(path: Path, options: Options) -> Grid:
    with path.open("rb") as file:
        with decoding("a .npy file"):
            old = np.lib.format.read_magic(file) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            shape, by_columns, dtype = read_header(file)
        if dtype.hasobject:
            raise InputError("it holds pickled objects, which are unsafe to load: save an array of numbers")
        if dtype.kind not in "fiub":
            raise InputError(f"it holds {dtype}, not real numbers")
        sides = [side for side in shape if side != 1] if len(shape) > 2 else shape
        if len(sides) != 2:
            raise InputError(f"a map needs an array of rows and columns, but this has the shape {shape}")

        samples = blank_samples(sides[0], sides[1], dtype)
        if path.stat().st_size - file.tell() < samples.size * dtype.itemsize:
            raise InputError(f"it is truncated: too short for its {sides[0]} by {sides[1]} samples")
        target = in_file_order(samples, options.first_row or "north")
        target = target.T if by_columns else target
        for band in bands(target.shape):
            target[band] = np.fromfile(file, dtype, target[band].size).reshape(target[band].shape)
            options.report_reading(band.stop / len(target))
    return Grid(samples)
