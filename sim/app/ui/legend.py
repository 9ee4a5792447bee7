"""The wireframe's legend: one cell, with the names of its parts."""

import numpy as np

from sim.app.ui.text_canvas import MUTED, PANEL, WHITE, TextCanvas
from sim.render.ground.draw import WIREFRAME_INKS

WIDTH, HEIGHT = 186, 110  # units
_HALF = 27  # units from the cell's centre to its border
_GROUND = (0.36, 0.48, 0.24, 1.0)
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_NAMES = (  # from the cell's top to its foot, each with how far right of the centre it points
    ("corner", 1.0),
    ("diagonal", 0.5),
    ("centre: the mean", 0.0),
    ("of the 4 corners", None),
    ("cell border", 0.5),
)


def draw_legend(canvas: TextCanvas, right: float, top: float) -> None:
    unit = canvas.unit
    left, half, inks = (
        right - WIDTH * unit,
        _HALF * unit,
        {name: (*ink, 1.0) for name, ink in WIREFRAME_INKS.items()},
    )
    size = WIDTH / 2 * unit, HEIGHT / 2 * unit
    canvas.box((left + size[0], top + size[1]), size, 10 * unit, (*PANEL[:3], 0.85))  # it lies over the lines
    canvas.text("One cell, four triangles", left + 11 * unit, top + 15 * unit, 13, WHITE)
    x, y = left + 13 * unit + half, top + 67 * unit
    corners = (x, y) + half * _CORNERS
    canvas.box((x, y), (half + 4 * unit,) * 2, 3 * unit, _GROUND)
    canvas.lines(corners[:2], corners[2:4], 2.6 * unit, inks["DIAGONAL_INK"])
    canvas.path(corners, 2 * unit, inks["CELL_INK"])
    canvas.lines(corners, corners, 6 * unit, inks["CORNER_INK"])
    for row, (name, place) in enumerate(_NAMES, -2):
        start = x + half + 14 * unit, y + row * half / 2
        canvas.text(name, *start, 11, WHITE)
        if place is not None:
            canvas.line((x + half * place, start[1]), (start[0] - 3 * unit, start[1]), unit, MUTED)
    canvas.dot((x, y), 4.5 * unit, inks["CENTRE_INK"])
