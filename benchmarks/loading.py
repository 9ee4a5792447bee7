"""Time and peak memory of opening large height maps: python -m benchmarks.loading [CASE ...]

Each file is made in a temporary folder and opened in a fresh process. The time runs from that
process's launch until the ground at the start is known, so it includes Python and the imports.
The memory is the whole process's peak. Needs rasterio, Linux and 2 GB of free memory.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
OPEN = """
import sys, sim
try:
    terrain = sim.load_terrain(sys.argv[1])
    terrain.height(*terrain.start()[:2])
except sim.InputError as error:
    print("refused" if "too large" in str(error) else error)
"""


def ground(side: int, voids: float | None = None) -> np.ndarray:
    """Rough hills. Given a value for voids, a corner and scattered lakes hold it."""
    steps = np.arange(side, dtype=np.float32)
    heights = np.random.default_rng(0).random((side, side), np.float32) / 10
    heights += 500 + 90 * np.sin(steps / 310) * np.cos(steps[:, None] / 270)
    if voids is not None:
        heights[np.sin(steps / 83) * np.sin(steps[:, None] / 97) > 0.9] = voids
        heights[steps + steps[:, None] < side / 2] = voids
    return heights


def write_hgt(path: Path, voids: float | None = None) -> None:
    ground(3601, voids).astype(">i2").tofile(path)


def write_tiff(
    path: Path,
    side: int,
    heights: np.ndarray | None = None,
    spacing: float = 1.0,
    corner: tuple[int, int] = (0, 0),
) -> None:
    """Tiled and compressed, as survey agencies publish LiDAR. Without heights it is only a header."""
    west, north = 500_000 + corner[0], 5_000_000 - corner[1]
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(spacing, 0, west, 0, -spacing, north)}
    packing = {"tiled": True, "compress": "deflate", "zlevel": 1, "predictor": 3, "sparse_ok": True}
    with rasterio.open(
        path, "w", "GTiff", side, side, 1, dtype="float32", nodata=-9999, **place, **packing
    ) as file:
        if heights is not None:
            file.write(heights, 1)


def write_asc(path: Path) -> None:
    header = "ncols 2000\nnrows 2000\nxllcorner 500000\nyllcorner 5000000\ncellsize 1"
    np.savetxt(path, ground(2000), "%.2f", header=header, comments="")


def write_xyz(path: Path) -> None:
    y, x = np.mgrid[:1000, :1000].reshape(2, -1)
    np.savetxt(path, np.column_stack([x + 500_000, y + 5_000_000, ground(1000).ravel()]), "%.2f")


def write_scattered(path: Path) -> None:
    x, y = np.random.default_rng(0).uniform(0, 500, (2, 250_000))
    np.savetxt(path, np.column_stack([x + 500_000, y + 5_000_000, 500 + 9 * np.sin(x / 31)]), "%.2f")


def write_tiles(path: Path) -> None:
    """A ZIP of 25 GeoTIFFs."""
    heights, tile = ground(5000), path.with_suffix(".tif")
    with zipfile.ZipFile(path, "w") as archive:
        for row, column in 1000 * np.array(list(np.ndindex(5, 5))):
            write_tiff(tile, 1000, heights[row : row + 1000, column : column + 1000], corner=(column, row))
            archive.write(tile, f"{row}-{column}.tif")


def write_huge_csv(path: Path) -> None:
    with path.open("w") as file:
        file.writelines(["0," * 16_399 + "0\n"] * 16_400)


def write_png(path: Path) -> None:
    Image.fromarray((ground(4097) - 400).astype(np.uint8)).save(path)


# Each file's name, its samples a side and its maker.
CASES = {
    "N46E007.hgt": (3601, write_hgt),
    "N46E007-voids.hgt": (3601, lambda path: write_hgt(path, voids=-32_768)),
    "lidar.tif": (10_000, lambda path: write_tiff(path, 10_000, ground(10_000))),
    "lidar-voids.tif": (10_000, lambda path: write_tiff(path, 10_000, ground(10_000, voids=-9999))),
    "lidar-voids-50cm.tif": (10_000, lambda path: write_tiff(path, 10_000, ground(10_000, -9999), 0.5)),
    "too-large.tif": (16_386, lambda path: write_tiff(path, 16_386)),
    "8-bit.png": (4097, write_png),
    "grid.asc": (2000, write_asc),
    "points.xyz": (1000, write_xyz),
    "scattered.xyz": (500, write_scattered),
    "tiles.zip": (5000, write_tiles),
    "too-large.csv": (16_400, write_huge_csv),
}


def measure(path: Path) -> tuple[float, float, str]:
    """Seconds, peak bytes, and what the process said."""
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", OPEN, path], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as child:
        said = child.stdout.read().strip()
        _, status, usage = os.wait4(child.pid, 0)
    return time.perf_counter() - began, usage.ru_maxrss * 1024, "crashed" if status else said


def main() -> None:
    print(f"{'file':22}{'samples':>9}{'seconds':>9}{'peak MB':>9}{'x float32':>11}")
    for name in sys.argv[1:] or CASES:
        side, write = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            # Made in another process, because a child's peak starts from its parent's.
            maker = multiprocessing.get_context("fork").Process(target=write, args=[path])
            maker.start()
            maker.join()
            seconds, peak, said = measure(path)
        print(
            f"{name:22}{side:8}²{seconds:9.2f}{peak / 1e6:9.0f}{peak / (4 * side**2):11.2f}  {said}",
            flush=True,
        )


if __name__ == "__main__":
    main()
