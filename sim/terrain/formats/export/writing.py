"""Ground for other programs: a 16-bit height map, an array or a mesh."""

import json
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from sim.arrays import bands
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.formats.export import engines, geotiff, obj
from sim.terrain.formats.export.patch import Patch, choose_patch
from sim.terrain.formats.grid import in_file_order
from sim.terrain.formats.readers import raw
from sim.terrain.formats.readers.pictures import SCALE_KEY
from sim.terrain.ground import Terrain

_SUFFIXES = (".png", ".r16", ".raw", ".npy", ".obj", ".tif", ".tiff")
_MAP_SIZE = 1024  # m of endless ground by default: 1025 samples, a size that Unity takes
_UNREAL_SIZE = 1008  # m, likewise
_MESH_SIZE = 256  # m by default: a quarter of a million triangles


def export_terrain(
    terrain: Terrain,
    path: PathLike,
    *,
    centre: tuple[float, float] = (0.0, 0.0),
    size: float | None = None,
    engine: str | None = None,
) -> list[str]:
    """Write the ground, edits included, as the extension says: .png, .r16, .raw, .npy, .obj or .tif.

    `size` is the side in metres of a square around `centre`, sampled every metre and moved to lie
    within a map. Without it a map is written whole. `engine`, "unity" or "unreal", resamples it to a
    square size that the engine accepts. Returns lines that tell the user the file's scale.
    """
    path = as_path(path)
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"cannot write {path}: the name must end in one of {' '.join(_SUFFIXES)}")
    if engine is not None and engine not in engines.ENGINES:
        raise InputError(f"engine must be one of {', '.join(engines.ENGINES)}, not {engine!r:.60}")
    if engine and suffix not in engines.SUFFIXES[engine]:
        raise InputError(
            f"cannot write {path}: {engine.title()} takes {' or '.join(engines.SUFFIXES[engine])}"
        )
    usual_size = _MESH_SIZE if suffix == ".obj" else _UNREAL_SIZE if engine == "unreal" else _MAP_SIZE
    credit = "; ".join(terrain.credits)
    with atomic_write(path) as file:
        patch = choose_patch(terrain, centre, size, suffix == ".obj", usual_size)
        coarse = max(patch.spacing) > 1
        patch = engines.squared(patch, engine) if engine else patch
        if suffix == ".obj":
            advice = obj.write(file, patch, terrain.georeference, credit)
        elif suffix in (".tif", ".tiff"):
            advice = geotiff.write(file, patch, terrain.georeference, credit)
        elif suffix == ".npy":
            np.save(file, patch.heights[::-1])
            advice = f"Heights are metres and the first row is north. Open it with {_spacing_flag(patch)}"
        elif suffix == ".png":
            advice = _write_png(file, patch, credit)
        else:
            advice = _write_raw(file, patch, raw.FIRST_ROW[suffix])

    (rows, columns), (width, depth) = patch.heights.shape, patch.size
    lines = [
        f"Wrote {path}: {columns} x {rows} samples over {width:.7g} x {depth:.7g} m, "
        f"with the south-west one at {patch.west}, {patch.south}.",
        advice,
    ]
    if engine:
        lines.append(engines.instructions(patch, engine))
    elif suffix in (".raw", ".r16"):
        lines.append("For a size that Unity or Unreal accepts, and what to type there, add --export-for.")
    if coarse and (terrain.edits or suffix == ".obj"):
        lines.append("The map is too large to write every metre of: --export-size writes a square in full.")
    return lines + [f"Wherever you show it, give its credit: {credit}"] * bool(credit)


def _levels(patch: Patch, first_row: str) -> tuple[NDArray[np.uint16], float, float]:
    """The heights spread over all 16 bits, and the heights of the lowest and highest level."""
    heights = in_file_order(patch.heights, first_row)
    low, high = patch.height_range
    levels = np.zeros(heights.shape, "<u2")
    for band in bands(heights.shape) if high > low else ():
        levels[band] = np.rint((heights[band].astype(np.float64) - low) / (high - low) * engines.WHITE)
    return levels, low, high


def _write_png(file: BinaryIO, patch: Patch, credit: str) -> str:
    from PIL import Image, PngImagePlugin

    levels, low, high = _levels(patch, "north")
    text = PngImagePlugin.PngInfo()
    text.add_text(SCALE_KEY, json.dumps({"spacing_m": patch.spacing, "black_m": low, "white_m": high}))
    if credit:
        text.add_text("Copyright", credit)
    Image.fromarray(levels).save(file, "PNG", pnginfo=text, compress_level=3)
    return (
        f"North is up, black is {low:.7g} m and white is {high:.7g} m. Hilldrive reads that from the file; "
        f"in other programs enter a relief of {high - low:.7g} m."
    )


def _write_raw(file: BinaryIO, patch: Patch, first_row: str) -> str:
    levels, low, high = _levels(patch, first_row)
    file.write(levels.data)
    rows, columns = levels.shape
    relief = f" --relief {high - low:.7g}" if high - low >= 1e-6 else ""
    return (
        f"It is 16-bit and little-endian, the first row is {first_row}, and level 0 is {low:.7g} m. "
        f"Open it with {_spacing_flag(patch)}{relief} --raw-size {columns}x{rows} "
        f"--raw-type uint16 --byte-order little --first-row {first_row}"
    )


def _spacing_flag(patch: Patch) -> str:
    dx, dy = patch.spacing
    return f"--spacing {dx:.7g}" if dx == dy else f"--spacing {dx:.7g},{dy:.7g}"
