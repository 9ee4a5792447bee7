"""Where the lesson's card and panes lie. Lengths are in the lesson's own units."""

import numpy as np

from sim.app.ui.lesson.cells import CellExhibit
from sim.app.ui.lesson.vehicles import VehicleExhibit
from sim.render.camera.view import View, looking, orthographic

MARGIN, CARD_HEIGHT = 10, 136
_LEAST_ROOM = 900, 600
_CLEAR = 22  # around each model, for its labels
_CAPTIONS = 34  # kept free over panes that are side by side
_INSET = 250  # kept free on the right
_DEPTH = 40.0  # m from the eye to the back of the picture; the model is halfway


def unit_of(size: tuple[int, int]) -> float:
    """Pixels a unit. It is larger than the HUD's, since the lesson is there to be read."""
    return min(side / room for side, room in zip(size, _LEAST_ROOM, strict=True))


def views(
    exhibit: CellExhibit | VehicleExhibit, yaw: float, pitch: float, size: tuple[int, int]
) -> list[View]:
    """One for each pane, side by side under the card, as near as shows the whole model."""
    (width, height), unit, axes = size, unit_of(size), looking(yaw, pitch)
    top = (MARGIN + CARD_HEIGHT + _CAPTIONS * (exhibit.panes > 1)) * unit
    pane = (width - _INSET * unit * exhibit.inset) / exhibit.panes
    seen = exhibit.outline @ axes.T
    room = np.array([pane, height - top]) - 2 * _CLEAR * unit
    scale = float((room / np.ptp(seen[:, :2], axis=0)).min())  # pixels a metre
    projection = orthographic(height / 2 / scale, width / height, _DEPTH)
    shifts = [(width / 2 - (number + 0.5) * pane, top / 2) for number in range(exhibit.panes)]  # pixels
    eyes = [np.array([right / scale, up / scale, _DEPTH / 2]) @ axes for right, up in shifts]
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2 @ axes
    return [View(middle, eye, axes, projection, size) for eye in eyes]
