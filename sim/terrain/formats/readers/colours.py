"""Heights from a picture's pixels: grey levels, or metres packed into red, green and blue."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.grid import Grid, bands
from sim.terrain.formats.options import Options

Pixels = NDArray[Any]
"""Shape (rows, columns, channels), with one channel or three."""

# Height is the channels times these weights, plus the offset.
_FORMULAS = {
    "grey": ((0.299, 0.587, 0.114), 0.0),
    "terrarium": ((256.0, 1.0, 1 / 256), -32_768.0),
    "mapbox": ((6_553.6, 25.6, 0.1), -10_000.0),
}
_ON_EARTH = (-11_500, 9_000)  # m
_TINT = 12  # of 255: channels this close together are grey that lossy compression has stained


def decode(pixels: Pixels, samples: Floats, target: Floats, options: Options, lossy: bool = False) -> Grid:
    """A Grid of `samples`, filled through `target`, a view of them whose rows run as the pixels' do."""
    eight_bit, coloured = pixels.dtype == np.uint8, pixels.shape[2] == 3
    probe = pixels[:: max(1, len(pixels) // 256)].astype(np.float32)
    tint = np.ptp(probe, axis=2) / (1 if eight_bit else 257)
    may_be_tile = eight_bit and coloured and not lossy and tint.any()
    encoding = options.encoding or (_tile_encoding(probe) if may_be_tile else "grey")
    if encoding != "grey" and not (eight_bit and coloured):
        raise InputError(
            f"a {encoding} tile has 8 bits each of red, green and blue, and this picture has not"
        )

    for band in bands(pixels.shape):
        target[band] = _heights(pixels[band], encoding) if coloured else pixels[band, :, 0]
    if encoding != "grey":
        guess = f"Guessed a {encoding.title()} tile, with metres in its colours (--encoding overrides)."
        return Grid(samples, notes=[] if options.encoding else [guess])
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
    return np.rint(heights) if encoding == "grey" else heights


def _tile_encoding(probe: Pixels) -> str:
    """The formula that gives heights found on Earth, if there is one; the other gives absurd ones."""
    # In a tile, red changes when green overflows. In a photograph they mostly change together.
    steps = np.abs(np.diff(probe, axis=1))
    green_at_carry = steps[..., 1][steps[..., 0] > 0]
    if green_at_carry.size and np.median(green_at_carry) < 32:
        return "grey"
    painted = probe[probe.any(axis=2)]  # black is how tiles say that they have no data
    for encoding in "terrarium", "mapbox":
        heights = _heights(painted, encoding)
        if ((heights > _ON_EARTH[0]) & (heights < _ON_EARTH[1])).mean() > 0.99:
            return encoding
    return "grey"
