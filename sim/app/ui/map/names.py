"""The names of towns, peaks and lakes on the map."""

from collections.abc import Sequence

import numpy as np

from sim.app.ui.map.viewport import Viewport
from sim.app.ui.text_canvas import WHITE, TextCanvas, shortened
from sim.render.gpu.canvas import Ink
from sim.terrain.labels import Label

_HALO: Ink = (0.05, 0.07, 0.1, 0.55)
_WATER: Ink = (0.75, 0.92, 1.0, 1.0)
_ROCK: Ink = (1.0, 0.93, 0.78, 1.0)
# By kind: the size of its letters, their ink, and the metres a pixel up to which it is shown.
_STYLES = {
    "city": (18, WHITE, np.inf),
    "town": (15, WHITE, np.inf),
    "village": (13, WHITE, 60.0),
    "lake": (12, _WATER, 60.0),
    "peak": (12, _ROCK, 60.0),
    "hamlet": (12, WHITE, 25.0),
}
_MOST_SHOWN, _MOST_TRIED = 50, 400


def draw_names(canvas: TextCanvas, labels: Sequence[Label], viewport: Viewport) -> None:
    """In their order, leaving out each that would cover an earlier one."""
    pixels, unit = viewport.to_pixels([each[2:] for each in labels]), canvas.unit
    taken: list[tuple[str, float, float, float]] = []
    for index in np.flatnonzero(((pixels > 0) & (pixels < canvas.size)).all(axis=1))[:_MOST_TRIED].tolist():
        (name, kind, *_), (x, y) = labels[index], pixels[index].tolist()
        name, (size, ink, coarsest) = shortened(name, 30), _STYLES[kind]
        half = (0.3 * size * len(name) + 5) * unit  # near enough, and no text need be set to know it
        covers = any(
            abs(x - left) < (half + other) * (3 if name == word else 1)
            and abs(y - top) < (90 if name == word else 22) * unit
            for word, left, top, other in taken
        )
        if viewport.scale > coarsest or covers or len(taken) == _MOST_SHOWN:
            continue
        taken.append((name, x, y, half))
        if kind == "peak":
            canvas.path(np.add((x, y), unit * np.array([(-4, 3), (0, -4), (4, 3), (-4, 3)])), 2 * unit, ink)
            y += 14 * unit
        canvas.box((x, y), (canvas.width_of(name, size) / 2 + 4 * unit, 0.68 * size * unit), 4 * unit, _HALO)
        canvas.text(name, x, y, size, ink, 0.5)
