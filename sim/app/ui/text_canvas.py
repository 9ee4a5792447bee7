"""A canvas that also writes, and that knows how large things should be on this screen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from sim.app.ui.fonts import Fonts
from sim.app.ui.units import unit_for
from sim.render.gpu.canvas import Canvas, Ink, Sprite

WHITE: Ink = (1.0, 1.0, 1.0, 0.96)
MUTED: Ink = (0.86, 0.89, 0.92, 0.85)
FAINT: Ink = (1.0, 1.0, 1.0, 0.3)
GOLD: Ink = (1.0, 0.8, 0.36, 1.0)
ALARM: Ink = (1.0, 0.56, 0.48, 1.0)
PANEL: Ink = (0.07, 0.09, 0.13, 0.62)
GREEN: Ink = (0.55, 0.95, 0.6, 1.0)
MEDAL_INKS: dict[str, Ink] = {
    "gold": GOLD,
    "silver": (0.82, 0.86, 0.92, 1.0),
    "bronze": (0.87, 0.56, 0.33, 1.0),
}

MARGIN = 14  # units between the HUD and the window's edge
ROW = 19  # units between lines of text
FADE = 0.4  # s in which a panel fades away


def faded(ink: Ink, share: float) -> Ink:
    return *ink[:3], ink[3] * min(max(share, 0.0), 1.0)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


class TextCanvas(Canvas):
    """Text sizes are in units, each `unit` pixels: one at 1280x720. Places are in pixels."""

    def __init__(self) -> None:
        super().__init__()
        self._fonts = Fonts()

    def begin(self, size: tuple[int, int]) -> None:
        super().begin(size)
        self.unit = unit_for(size)

    @contextmanager
    def scaled(self, unit: float) -> Iterator[None]:
        """Draw with a unit of this many pixels."""
        usual, self.unit = self.unit, unit
        try:
            yield
        finally:
            self.unit = usual

    def text(self, text: str, x: float, y: float, size: float, ink: Ink = WHITE, align: float = 0.0) -> float:
        """Centred on y, with `align` of its width left of x. Returns the width."""
        sprite = self._lettered(text, size)
        self.sprite(sprite, x - align * sprite.width, y - sprite.height * 0.47, ink)
        return sprite.width

    def width_of(self, text: str, size: float) -> float:
        return self._lettered(text, size).width

    def panel(self, left: float, top: float, width: float, height: float, opacity: float = 1.0) -> None:
        half = width / 2, height / 2
        self.box((left + half[0], top + half[1]), half, min(10 * self.unit, *half), faded(PANEL, opacity))

    def banner(self, lines: Sequence[str], x: float, top: float, ink: Ink, opacity: float = 1.0) -> None:
        """A panel of lines, centred on x."""
        unit = self.unit
        width = max(self.width_of(line, 14) for line in lines) + 26 * unit
        self.panel(x - width / 2, top, width, (len(lines) * ROW + 8) * unit, opacity)
        for number, line in enumerate(lines):
            self.text(line, x, top + (4 + (number + 0.5) * ROW) * unit, 14, faded(ink, opacity), 0.5)

    def table(self, rows: Sequence[tuple[str, str]], left: float, top: float, opacity: float = 1.0) -> float:
        """A panel of keys and what they do; a row with no keys is a heading. Returns its width."""
        unit = self.unit
        first, second = (
            max(self.width_of(cell, 13) for cell in column) for column in zip(*rows, strict=True)
        )
        width = first + second + 38 * unit
        self.panel(left, top, width, (len(rows) * ROW + 16) * unit, opacity)
        for number, (key, meaning) in enumerate(rows):
            y = top + (8 + (number + 0.5) * ROW) * unit
            if key:
                self.text(key, left + 13 * unit, y, 13, faded(GOLD, opacity))
                self.text(meaning, left + 25 * unit + first, y, 13, faded(WHITE, opacity))
            else:
                self.text(meaning.upper(), left + 13 * unit, y + 2 * unit, 10, faded(MUTED, opacity))
        return width

    def _lettered(self, text: str, size: float) -> Sprite:
        pixels = max(round(size * self.unit * 1.45), 6)  # pygame draws its own font at 0.69 of the size asked
        if (sprite := self.sprites.get((text, pixels))) is None:
            printable = "".join(each if each.isprintable() and ord(each) <= 0xFFFF else "?" for each in text)
            # Small letters are drawn large and averaged down, since SDL spaces them in whole pixels.
            fine = 3 if pixels < 48 else 1
            alpha = self._fonts.coverage(printable[:200] or " ", pixels * fine)
            alpha = np.pad(alpha, [(0, -side % fine) for side in alpha.shape]).astype(np.uint16)
            rows = sum(alpha[start::fine] for start in range(fine))
            rgba = np.full((len(alpha) // fine, alpha.shape[1] // fine, 4), 255, np.uint8)
            rgba[..., 3] = sum(np.asarray(rows)[:, start::fine] for start in range(fine)) // fine**2
            sprite = self.add_sprite((text, pixels), rgba)
        return sprite
