"""Heights from a picture's pixels: grey levels, or numbers packed into red, green and blue."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, bands
from sim.errors import InputError
from sim.terrain.formats.grid import ON_EARTH, Grid
from sim.terrain.formats.options import Options

Pixels = NDArray[Any]
"""Shape (rows, columns, channels), with one channel or three."""

# Height is the channels times these weights, plus the offset.
_FORMULAS = {
    "grey": ((0.299, 0.587, 0.114), 0.0),
    "terrarium": ((256.0, 1.0, 1 / 256), -32_768.0),
    "mapbox": ((6_553.6, 25.6, 0.1), -10_000.0),
    "gsi": ((65_536.0, 256.0, 1.0), 0.0),  # centimetres, in two's complement
    "red-green": ((256.0, 1.0, 0.0), 0.0),  # levels
}
_GUESSES = {
    "terrarium": "a Terrarium tile, with metres in its colours",
    "mapbox": "a Mapbox tile, with metres in its colours",
    "gsi": "a tile from Japan's GSI, with centimetres in its colours",
    "red-green": "16-bit levels, as 256 times red plus green",
}
_GSI_VOID = 1 << 23
_GSI_PATH = re.compile(r"(?i)(?<![a-z])gsi(?![a-z])|dem\w*_png")
_TINT = 12  # of 255: channels this close together are grey that lossy compression has stained


def decode(
    pixels: Pixels,
    samples: Floats,
    target: Floats,
    options: Options,
    lossy: bool = False,
    path: Path | None = None,
) -> Grid:
    """A Grid of `samples`, filled through `target`, a view of them whose rows run as the pixels' do."""
    eight_bit, coloured = pixels.dtype == np.uint8, pixels.shape[2] == 3
    probe = pixels[:: max(1, len(pixels) // 256)].astype(np.float32)
    tint = np.ptp(probe, axis=2) / (1 if eight_bit else 257)
    may_be_tile = eight_bit and coloured and not lossy and tint.any()
    encoding = options.encoding or (_packed_encoding(probe, path) if may_be_tile else "grey")
    if encoding != "grey" and not (eight_bit and coloured):
        raise InputError(
            f"the {encoding} encoding needs 8 bits each of red, green and blue, and this picture has not"
        )

    for band in bands(pixels.shape):
        target[band] = _heights(pixels[band], encoding) if coloured else pixels[band, :, 0]
    if encoding != "grey":
        grid = Grid(samples, unit=None if encoding == "red-green" else 1.0, encoding=encoding)
        if not options.encoding:
            grid.notes.append(f"Guessed {_GUESSES[encoding]} (--encoding overrides).")
            if encoding == "mapbox" and np.nanmin(_heights(probe[probe.any(axis=2)], encoding)) < -500:
                grid.notes.append(
                    "Warning: that gives deep sea. For a tile from Japan's GSI, give --encoding gsi."
                )
        if (
            encoding in ("terrarium", "mapbox")
            and options.nodata is None
            and not (painted := pixels.any(axis=2)).all()
        ):
            target[~painted] = np.nan
            grid.notes.append("Guessed that black pixels are voids (--nodata overrides).")
        return grid
    grid = Grid(samples, unit=None, eight_bit=eight_bit)
    if not options.encoding and (tint > _TINT).mean() > 0.01:
        grid.notes.append(
            "Warning: this looks like a colour photograph, not a height map. "
            "Its brightness is taken as height (--encoding overrides)."
        )
    return grid


def _heights(pixels: Pixels, encoding: str) -> Floats:
    (red, green, blue), offset = _FORMULAS[encoding]
    heights = pixels[..., 0] * red + pixels[..., 1] * green + pixels[..., 2] * blue + offset
    if encoding == "gsi":
        signed = np.where(heights > _GSI_VOID, heights - 2 * _GSI_VOID, heights)
        return np.where(heights == _GSI_VOID, np.nan, signed / 100)
    return np.rint(heights) if encoding == "grey" else heights


def _packed_encoding(probe: Pixels, path: Path | None) -> str:
    """The formula that gives heights found on Earth, if there is one; the others give absurd ones."""
    as_gsi = _heights(probe, "gsi")
    sea = np.isnan(as_gsi)
    may_be_gsi = _on_earth(as_gsi[~sea])
    if may_be_gsi and sea.any() and as_gsi[~sea].any():  # its mark for the sea, beside its land
        return "gsi"
    # Where numbers are packed, red changes when green overflows. In a photograph they change together.
    steps = np.abs(np.diff(probe, axis=1))
    green_at_carry = steps[..., 1][steps[..., 0] > 0]
    if green_at_carry.size and np.median(green_at_carry) < 32:
        return "grey"
    painted = probe[probe.any(axis=2)]  # black is how tiles say that they have no data
    as_mapbox = _heights(painted, "mapbox")
    if _on_earth(_heights(painted, "terrarium")):
        return "terrarium"
    if not probe[..., 2].any():
        return "red-green"
    if may_be_gsi and (_is_no_mapbox(as_mapbox) or (path and _GSI_PATH.search("/".join(path.parts[-4:])))):
        return "gsi"
    return "mapbox" if _on_earth(as_mapbox) else "grey"


def _on_earth(heights: Floats) -> bool:
    return bool(heights.size and ((heights > ON_EARTH[0]) & (heights < ON_EARTH[1])).mean() > 0.99)


def _is_no_mapbox(heights: Floats) -> bool:
    """Read as Mapbox, a GSI tile is ten times too tall, and all below 1,000 m lies under the sea."""
    low, high = heights.min(), heights.max()
    return bool(not _on_earth(heights) or high < -3400 or (low < -500 and high - low > 3000))
