"""Ground for the file tests, and writers of each format that share no code with the readers."""

import struct
import warnings
import zipfile
import zlib

import numpy as np
import pytest

import sim


def hillside(rows=24, columns=31):
    """Metres to the centimetre, row 0 south. No mirror or turn of it looks the same."""
    y, x = np.mgrid[:rows, :columns]
    return np.round(812 + 0.21 * x + 0.13 * y + 1.7 * np.sin(x / 4.3) * np.cos(y / 5.9), 2)


def levels(heights, top):
    """The heights spread over whole levels from 0 to `top`."""
    return np.rint((heights - heights.min()) / np.ptp(heights) * top).astype(np.int64)


def as_levels(terrain, low, high):
    """A map that was given a relief, back in its file's levels."""
    heights = terrain.heights.astype(np.float64)
    return low + (heights - heights.min()) / np.ptp(heights) * (high - low)


def notes(terrain):
    return "\n".join(terrain.notes)


def refusal(path, **options):
    """The cause in the InputError that opening the file raises, which must also name the file."""
    with pytest.raises(sim.InputError) as raised:
        sim.load_terrain(path, **options)
    name, _, cause = str(raised.value).partition(": ")
    assert name == str(path)
    return cause


def table(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in np.asarray(rows, object).tolist())


def asc(heights, corner=(500_000, 4_100_000), cellsize=2.5, nodata=-9999):
    rows, columns = heights.shape
    header = {"ncols": columns, "nrows": rows, "xllcorner": corner[0], "yllcorner": corner[1]}
    header |= {"cellsize": cellsize, "NODATA_value": nodata}
    return table(list(header.items()), " ") + table(heights[::-1], " ")


def png16(pixels, claimed_size=None):
    """A 16-bit PNG of one to four channels, which Pillow cannot write."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows, columns, channels = pixels.shape
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBBBBB", *(claimed_size or (columns, rows)), 16, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def write_tiff(
    path,
    values,
    affine=(2, 0, 500_000, 0, -2, 5_000_000),
    crs="EPSG:32633",
    tags=None,
    driver="GTiff",
    **profile,
):
    """`values` are in the file's own order. `tags` sets properties such as units and scales."""
    rasterio = pytest.importorskip("rasterio")
    layers = values.reshape(-1, *values.shape[-2:])
    count, height, width = layers.shape
    if affine:
        profile |= {"transform": rasterio.Affine(*affine), "crs": crs}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(path, "w", driver, width, height, count, dtype=values.dtype, **profile) as file:
            file.write(layers)
            for name, value in (tags or {}).items():
                setattr(file, name, value)
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def metres_per_degree(latitude):
    """East and north on WGS 84, by the navigators' series."""
    angle = np.radians(latitude)
    east = 111_412.84 * np.cos(angle) - 93.5 * np.cos(3 * angle) + 0.118 * np.cos(5 * angle)
    return np.array([east, 111_132.92 - 559.82 * np.cos(2 * angle) + 1.175 * np.cos(4 * angle)])
