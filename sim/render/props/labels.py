"""The one texture that holds the lettering of all signs and banners."""

import numpy as np
from numpy.typing import NDArray

from sim.terrain.proving_ground import ProvingGround

LABELS = ("start", "finish", *(lane.label for lane in ProvingGround.LANES))
SIZE = (512, 2048)  # texels; each label has a row, and the rest is blank
_ROW = 128  # texels
ASPECT = SIZE[0] / _ROW  # of a label
BLANK = (0.5, 0.97)  # texture coordinates at which there is no lettering


def label_span(label: str) -> tuple[float, float]:
    """The texture coordinate v of a label's top and bottom."""
    row = LABELS.index(label)
    return row * _ROW / SIZE[1], (row + 1) * _ROW / SIZE[1]


def label_texels() -> NDArray[np.uint8]:
    """RGBA rows from the top: white capitals on black, as large as fits."""
    from PIL import Image, ImageDraw, ImageFont

    sheet = Image.new("L", SIZE)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(100)
    for row, label in enumerate(LABELS):
        width = int(pen.textlength(label.upper(), font)) + 50
        strip = Image.new("L", (max(width, SIZE[0]), _ROW))
        middle = strip.width / 2, _ROW / 2
        ImageDraw.Draw(strip).text(middle, label.upper(), 255, font, anchor="mm", stroke_width=2)
        sheet.paste(strip.resize((SIZE[0], _ROW)), (0, row * _ROW))  # a long word is made narrower
    return np.asarray(sheet.convert("RGBA"))
