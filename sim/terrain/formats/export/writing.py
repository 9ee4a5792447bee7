"""Ground for other programs: a 16-bit height map, an array or a mesh."""

import json
import math
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, finite_arrays, finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.formats.export import obj
from sim.terrain.formats.grid import MAX_SIDE, bands, blank_samples, in_file_order
from sim.terrain.formats.readers import raw
from sim.terrain.formats.readers.pictures import SCALE_KEY
from sim.terrain.ground import WORLD_EDGE, Terrain
from sim.terrain.heightmap import HeightMap

_SUFFIXES = (".png", ".r16", ".raw", ".npy", ".obj")
_MAP_SIZE = 1024  # m of endless ground by default: 1025 samples, a size that game engines take
_MESH_SIZE = 256  # m by default: a quarter of a million triangles
_MAX_REFINED = 2049**2  # corners; a whole map with more is written at its own spacing instead
_WHITE = 65_535


class _Patch(NamedTuple):
    heights: Floats  # row 0 is south
    spacing: tuple[float, float]
    west: int = 0
    south: int = 0


def export_terrain(
    terrain: Terrain, path: PathLike, *, centre: tuple[float, float] = (0.0, 0.0), size: float | None = None
) -> list[str]:
    """Write the ground, edits included, as the extension says: .png, .r16, .raw, .npy or .obj.

    `size` is the side in metres of a square around `centre`, sampled every metre and moved to lie
    within a map. Without it a map is written whole. Returns lines that tell the user the file's scale.
    """
    path = as_path(path)
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"cannot write {path}: the name must end in one of {' '.join(_SUFFIXES)}")
    with atomic_write(path) as file:
        patch = _choose_patch(terrain, centre, size, suffix == ".obj")
        if suffix == ".obj":
            obj.write(file, patch.heights, patch.spacing)
            advice = "It is in metres from its south-west corner, with Y up, as Blender imports by default."
        elif suffix == ".npy":
            np.save(file, patch.heights[::-1])
            advice = f"Heights are metres and the first row is north. Open it with {_spacing_flag(patch)}"
        elif suffix == ".png":
            advice = _write_png(file, patch)
        else:
            advice = _write_raw(file, patch, raw.FIRST_ROW[suffix])

    (rows, columns), (dx, dy) = patch.heights.shape, patch.spacing
    lines = [
        f"Wrote {path}: {columns} x {rows} samples over {(columns - 1) * dx:.7g} x {(rows - 1) * dy:.7g} m, "
        f"with the south-west one at {patch.west}, {patch.south}.",
        advice,
    ]
    if max(dx, dy) > 1 and (terrain.edits or suffix == ".obj"):
        lines.append("The map is too large to write every metre of: --export-size writes a square in full.")
    return lines


def _choose_patch(terrain: Terrain, centre: tuple[float, float], size: float | None, mesh: bool) -> _Patch:
    (middle,) = finite_arrays(centre=centre)
    if middle.shape != (2,) or np.abs(middle).max() > WORLD_EDGE:
        raise InputError(f"centre must be an x and a y within ±{WORLD_EDGE:.1e} m, not {centre}")
    if size is None and isinstance(terrain, HeightMap):
        return _whole_map(terrain, mesh)
    if size is None:
        size = _MESH_SIZE if mesh else _MAP_SIZE
    cells = round(finite_number("the export size", size, 1, (obj.MAX_SIDE if mesh else MAX_SIDE) - 1))
    spans = []
    for axis in 0, 1:
        first, count = math.floor(middle[axis] - cells / 2 + 0.5), cells
        if terrain.extent:
            last = math.ceil(terrain.extent[axis])
            count = min(cells, last)
            first = min(max(first, 0), last - count)
        spans.append(range(first, first + count + 1))
    return _corners(terrain, *spans)


def _whole_map(terrain: HeightMap, mesh: bool) -> _Patch:
    """Its own samples, unless edits or a mesh call for the 1 m corners and there are not too many."""
    east, north = (range(math.ceil(side) + 1) for side in terrain.extent)
    if (mesh or terrain.edits) and len(east) * len(north) <= _MAX_REFINED:
        return _corners(terrain, east, north)
    heights, (dx, dy) = terrain.heights, terrain.spacing
    if terrain.edits:
        heights = heights.copy()
        i = np.rint(np.arange(heights.shape[1]) * dx).astype(np.int64)
        j = np.rint(np.arange(heights.shape[0]) * dy).astype(np.int64)
        for band in bands(heights.shape):
            heights[band] += terrain.edited_by(i, j[band, None])
    stride = math.ceil(max(heights.shape) / obj.MAX_SIDE) if mesh else 1
    stride = min(stride, min(heights.shape) - 1)
    return _Patch(heights[::stride, ::stride], (dx * stride, dy * stride))


def _corners(terrain: Terrain, east: range, north: range) -> _Patch:
    heights = blank_samples(len(north), len(east), np.float64)
    i, j = np.array(east), np.array(north)[:, None]
    for band in bands(heights.shape):
        heights[band] = terrain.corners(i, j[band])
    return _Patch(heights, (1.0, 1.0), east[0], north[0])


def _levels(patch: _Patch, first_row: str) -> tuple[NDArray[np.uint16], float, float]:
    """The heights spread over all 16 bits, and the heights of the lowest and highest level."""
    heights = in_file_order(patch.heights, first_row)
    low, high = float(heights.min()), float(heights.max())
    levels = np.empty(heights.shape, "<u2")
    for band in bands(heights.shape):
        levels[band] = np.rint((heights[band].astype(np.float64) - low) / (high - low or 1.0) * _WHITE)
    return levels, low, high


def _write_png(file: BinaryIO, patch: _Patch) -> str:
    from PIL import Image, PngImagePlugin

    levels, low, high = _levels(patch, "north")
    text = PngImagePlugin.PngInfo()
    text.add_text(SCALE_KEY, json.dumps({"spacing_m": patch.spacing, "black_m": low, "white_m": high}))
    Image.fromarray(levels).save(file, "PNG", pnginfo=text, compress_level=3)
    return (
        f"North is up, black is {low:.7g} m and white is {high:.7g} m. Hilldrive reads that from the file; "
        f"in other programs enter a relief of {high - low:.7g} m."
    )


def _write_raw(file: BinaryIO, patch: _Patch, first_row: str) -> str:
    levels, low, high = _levels(patch, first_row)
    file.write(levels.data)
    rows, columns = levels.shape
    relief = f" --relief {high - low:.7g}" if high - low >= 1e-6 else ""
    return (
        f"It is 16-bit and little-endian, the first row is {first_row}, and level 0 is {low:.7g} m. "
        f"Open it with {_spacing_flag(patch)}{relief} --raw-size {columns}x{rows} "
        "--raw-type uint16 --byte-order little"
    )


def _spacing_flag(patch: _Patch) -> str:
    dx, dy = patch.spacing
    return f"--spacing {dx:.7g}" if dx == dy else f"--spacing {dx:.7g},{dy:.7g}"
