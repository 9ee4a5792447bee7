"""Animated GIF. Pillow compresses each frame, but its own writer would keep them all in memory.

A GIF frame has 256 colours, and it flickers if they change or if its dithering does. So the palette is
kept while it fits, the dithering is a fixed pattern, and pixels that have not changed are left as they are.
"""

import struct
from typing import IO, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from sim.app.clips.encoder import RATE, Encoder

_KEEP = 255  # the transparent colour, through which the last frame shows
_RARE_COLOURS = 63  # of the palette, for small bright things such as lamps and lines
_UNSEEN = 2  # levels of change in a pixel that are not worth writing
_WORSE = 1.25  # times the palette's first error, at which it is made again
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.int16)
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


class GifEncoder(Encoder):
    def __init__(self, spool: IO[bytes], size: tuple[int, int]) -> None:
        super().__init__(spool, size)
        width, height = size
        self._dither = (_BAYER[np.ix_(np.arange(height) % 4, np.arange(width) % 4)] * 2 // 3 - 5)[..., None]
        self._written = np.full((height, width, 3), -256, np.int16)  # each pixel's true colour at that time
        self._palette: Image.Image | None = None
        self._first_error = 0.0

    def add(self, frame: Image.Image) -> None:
        sample = frame.resize([-(-side // 3) for side in frame.size], Image.Resampling.NEAREST)  # type: ignore[arg-type]
        if self._palette is None or _error(sample, self._palette) > _WORSE * self._first_error + 0.5:
            self._palette = _palette_for(sample)
            self._first_error = _error(sample, self._palette)
        colours = np.asarray(frame, np.int16)
        picture = _quantized(
            Image.fromarray((colours + self._dither).clip(0, 255).astype(np.uint8)), self._palette
        )

        red, green, blue = np.moveaxis(abs(colours - self._written) > _UNSEEN, 2, 0)
        changed = red | green | blue
        np.copyto(self._written, colours, where=changed[..., None])
        picture.putpalette([*(self._palette.getpalette() or ()), *[0] * 768][:768])
        picture.paste(_KEEP, mask=Image.fromarray(~changed))
        options = {
            "duration": 1000 // RATE,
            "transparency": _KEEP,
            "disposal": 1,
            "include_color_table": True,
        }
        pieces = GifImagePlugin.getdata(picture, (0, 0), **options)
        self._spool.writelines(pieces)
        pieces.clear()  # Pillow holds this list in a cycle, which only the garbage collector would free

    def write(self, file: BinaryIO) -> None:
        file.write(b"GIF89a" + struct.pack("<HHBBB", *self._size, 0x70, 0, 0) + _LOOP_FOR_EVER)
        self._copy_spool(file)
        file.write(b";")


def _palette_for(picture: Image.Image) -> Image.Image:
    """Median cut serves the large areas, and the greatest coverage serves the colours that it misses."""
    common = picture.quantize(_KEEP - _RARE_COLOURS, Image.Quantize.MEDIANCUT)
    rare = picture.quantize(_RARE_COLOURS, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    palette.putpalette(_used_colours(common) + _used_colours(rare))
    return palette


def _used_colours(picture: Image.Image) -> list[int]:
    return (picture.getpalette() or [])[: 3 * (int(np.asarray(picture).max()) + 1)]


def _quantized(picture: Image.Image, palette: Image.Image) -> Image.Image:
    return picture.quantize(palette=palette, dither=Image.Dither.NONE)


def _error(picture: Image.Image, palette: Image.Image) -> float:
    """A mean in levels, of fourth powers, so that a small patch of a missing colour counts."""
    errors = np.asarray(_quantized(picture, palette).convert("RGB"), np.float32) - np.asarray(picture)
    return float(np.square(np.square(errors)).mean() ** 0.25)
