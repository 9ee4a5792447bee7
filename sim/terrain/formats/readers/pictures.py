"""PNG, JPEG and BMP, through Pillow."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sim.arrays import Bools, bands
from sim.errors import InputError
from sim.terrain.formats.coordinates.layout import Layout
from sim.terrain.formats.coordinates.prj import read_prj
from sim.terrain.formats.coordinates.web_tiles import place_by_name, tile_place
from sim.terrain.formats.grid import Grid, Header, blank_samples, check_size, decoding
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.voids import mark_voids
from sim.terrain.formats.readers import colours
from sim.terrain.formats.readers.colours import Pixels
from sim.terrain.formats.sidecars import world_file
from sim.terrain.heightmap import checked_spacing

SCALE_KEY = "hilldrive-scale"
"""The PNG text chunk in which an export records its spacing and the heights of black and white."""

_TURNED = 0x0112  # EXIF's orientation tag


def header(path: Path, options: Options) -> Header:
    with decoding("a PNG, JPEG or BMP picture"), _open(path) as image:
        check_size(image.height, image.width)
        layout = Layout.of((image.height, image.width), world_file(path), [])
    return Header(*layout.shape, layout.place or tile_place(path, *layout.shape))


def read(path: Path, options: Options) -> Grid:
    with decoding("a PNG, JPEG or BMP picture"):
        with _open(path) as image:
            check_size(image.height, image.width)
            image.verify()  # loading alone would pass over a PNG's checksums
        with _open(path) as image:
            lossy, scale = image.format == "JPEG", image.info.get(SCALE_KEY)
            pixels, transparent = _pixels(image, path)
    options.report_reading(0.7)

    notes: list[str] = []
    layout = Layout.of((pixels.shape[0], pixels.shape[1]), world_file(path), notes)
    samples = blank_samples(*layout.shape, np.float32)
    target = layout.in_file_order(samples, options.first_row)
    grid = colours.decode(pixels, samples, target, options, lossy, path)
    grid.notes += notes
    if options.nodata is None and transparent is not None and transparent.any():
        target[transparent] = np.nan
        grid.notes.append("Guessed that transparent pixels are voids (--nodata overrides).")
    if layout.place:
        grid.place = layout.place
        read_prj(path, grid)
    elif grid.unit:
        place_by_name(grid, path)
    if scale and pixels.dtype == np.uint16:
        _set_recorded_scale(grid, scale, options)
    return grid


def _open(path: Path) -> Any:
    """By its contents, and not through Image.open, whose size limit is lower than ours."""
    from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin

    decoders: dict[bytes, Any] = {
        b"\x89P": PngImagePlugin.PngImageFile,
        b"\xff\xd8": JpegImagePlugin.JpegImageFile,
        b"BM": BmpImagePlugin.BmpImageFile,
    }
    with path.open("rb") as file:
        signature = file.read(2)
    if signature not in decoders:
        raise InputError("it is not a PNG, JPEG or BMP picture, whatever its name says")
    return decoders[signature](str(path))


def _pixels(image: Any, path: Path) -> tuple[Pixels, Bools | None]:
    """One or three channels at the file's full depth, and where the picture is wholly transparent."""
    from PIL import ImageOps

    channels: Pixels
    packing = image.tile[0].args if image.format == "PNG" else None
    if packing == "LA;16B":
        channels = _unpacked_as(path, "RGBA").view(">u2").astype(np.uint16)
    elif packing in ("RGB;16B", "RGBA;16B"):
        # Pillow keeps only the high byte of 16-bit colour; told that it is little-endian, the low one.
        channels = _unpacked_as(path, packing).astype(np.uint16) << 8
        channels |= _unpacked_as(path, packing.replace("16B", "16L"))
    elif image.mode == "I;16":
        channels = _as_array(image, image.mode)
        if "transparency" in image.info:
            return channels, channels[..., 0] == image.info["transparency"]
    else:
        if image.format == "JPEG" and image.getexif().get(_TURNED, 1) != 1:
            image = ImageOps.exif_transpose(image)
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        channels = _as_array(image, mode + "A" * image.has_transparency_data)
    if channels.shape[2] in (2, 4):
        return channels[..., :-1], channels[..., -1] == 0
    return channels, None


def _unpacked_as(path: Path, packing: str) -> Pixels:
    with _open(path) as image:
        image.tile = [tile._replace(args=packing) for tile in image.tile]
        return _as_array(image, image.mode)


def _as_array(image: Any, mode: str) -> Pixels:
    """A band at a time, since converting a whole picture makes several copies of it."""
    from PIL import Image

    shape = image.height, image.width, Image.getmodebands(mode)
    pixels = np.empty(shape, np.uint16 if mode == "I;16" else np.uint8)
    for band in bands(shape):
        part = image.crop((0, band.start, image.width, band.stop))
        pixels[band] = np.atleast_3d(np.asarray(part if part.mode == mode else part.convert(mode)))
    return pixels


def _set_recorded_scale(grid: Grid, text: str, options: Options) -> None:
    with decoding("a picture with a readable scale"):
        scale = json.loads(text)
        black, white = float(scale["black_m"]), float(scale["white_m"])
        grid.spacing, grid.unit = checked_spacing(scale["spacing_m"]), 1.0
    if options.nodata is not None:
        mark_voids(grid.samples, options.nodata)
    grid.samples *= (white - black) / 65_535
    grid.samples += black
