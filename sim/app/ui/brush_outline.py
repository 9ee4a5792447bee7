"""The sculpting brush, drawn on the ground."""

import numpy as np

from sim.app.drive.sculptor import Sculptor
from sim.app.ui.text_canvas import GOLD, PANEL, WHITE, TextCanvas, faded
from sim.render.camera.view import View
from sim.terrain.ground import Terrain

_ANGLES = np.linspace(0, 2 * np.pi, 65)


def draw_brush_outline(canvas: TextCanvas, view: View, terrain: Terrain, sculptor: Sculptor) -> None:
    if sculptor.spot is None:
        return
    radii = sculptor.radius * np.array([[1.0], [0.5], [0.0]])
    x, y = sculptor.spot[0] + radii * np.cos(_ANGLES), sculptor.spot[1] + radii * np.sin(_ANGLES)
    points = np.stack([x, y, terrain.height(x, y)], axis=-1)
    if view.cut is not None:
        points[(points - view.origin) @ view.cut[:3] + view.cut[3] < -0.1] = np.nan
    rim, half, centre = view.to_pixels(points)
    ink = GOLD if sculptor.painting else WHITE
    canvas.path(rim, 4.5 * canvas.unit, faded(PANEL, 0.5))
    canvas.path(rim, 2.2 * canvas.unit, ink)
    canvas.lines(half[:-1:2], half[1::2], 1.2 * canvas.unit, faded(ink, 0.7))
    canvas.lines(centre[0], centre[0], 5 * canvas.unit, ink)
