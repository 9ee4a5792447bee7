"""The inset: one cell from above with north up, and how its height at one point is worked out."""

import numpy as np

from sim.app.ui.explain.figures import cell_around, metres
from sim.app.ui.explain.sketch import CELL, CONTACT, DARK, ORANGE, RAY, TRIANGLE, draw_arrowheads, draw_label
from sim.app.ui.text_canvas import FAINT, MUTED, WHITE, TextCanvas, faded
from sim.arrays import Floats
from sim.terrain.cell import POINTS, TRIANGLES, Cell, triangle_at
from sim.terrain.ground import Terrain

WIDTH, HEIGHT = 244, 280  # units
_SIDE = 112  # units for the cell's metre
_PAD = 14
_TRIANGLE_NAMES = ("south", "east", "north", "west")  # in the order of `TRIANGLES`
_TURNED_AXES = (("v + u", np.array([1, 1]), RAY), ("v - u", np.array([-1, 1]), ORANGE))


def draw_inset(
    canvas: TextCanvas, terrain: Terrain, point: Floats, left: float, top: float, title: str
) -> None:
    unit, cell = canvas.unit, cell_around(terrain, point[None])[0][0]
    place = point[:2] - cell[4, :2]  # u and v
    canvas.box(
        (left + WIDTH / 2 * unit, top + HEIGHT / 2 * unit),
        (WIDTH / 2 * unit, HEIGHT / 2 * unit),
        10 * unit,
        DARK,
    )
    canvas.text(title, left + _PAD * unit, top + 18 * unit, 14)
    _draw_cell(canvas, cell[:, 2], place, np.array([left + WIDTH / 2 * unit, top + 114 * unit]))

    left, right, y = left + _PAD * unit, left + (WIDTH - _PAD) * unit, top + 192 * unit
    u, v = place
    canvas.dot((left + 4 * unit, y), 4 * unit, CONTACT)
    canvas.text(f"u = {u:+z.2f} east,  v = {v:+z.2f} north", left + 14 * unit, y, 13)
    for (name, axis, ink), x, align in zip(_TURNED_AXES, (left, right), (0, 1), strict=True):
        canvas.text(f"{name} = {axis @ place:+.2f}", x, y + 18 * unit, 13, ink, align)
    signs = " and ".join("plus" if axis @ place >= 0 else "minus" for _, axis, _ in _TURNED_AXES)
    canvas.text(f"{signs}: {_TRIANGLE_NAMES[triangle_at(u, v)]} triangle", left, y + 36 * unit, 13, TRIANGLE)

    south_west, south_east, north_east, north_west, centre = cell[:, 2]
    east, north = Cell.from_corners(south_west, south_east, north_west, north_east).slopes(u, v)
    canvas.text(f"height = {centre:z.2f} {_term(east)} u {_term(north)} v", left, y + 54 * unit, 13, MUTED)
    canvas.text(f"= {metres(point[2])}", left + canvas.width_of("height ", 13), y + 72 * unit, 15, WHITE)


def _term(factor: float | Floats) -> str:
    text = f"{factor:+z.2f}"
    return f"{text[0]} {text[1:]}"


def _draw_cell(canvas: TextCanvas, heights: Floats, place: Floats, middle: Floats) -> None:
    unit = canvas.unit
    scale = np.array([_SIDE, -_SIDE]) * unit
    points, triangle = middle + POINTS * scale, TRIANGLES[triangle_at(*place)]
    canvas.triangles(points[TRIANGLES], faded(FAINT, 0.25))
    canvas.triangles(points[None, triangle], faded(TRIANGLE, 0.5))
    canvas.path(points[[0, 1, 2, 3, 0]], 1.5 * unit, CELL)
    for name, axis, ink in _TURNED_AXES:
        start, end = middle - 0.5 * axis * scale, middle + 0.62 * axis * scale
        canvas.lines(start, end, 1.8 * unit, ink)
        draw_arrowheads(canvas, start, end, 1.8 * unit, ink)
        canvas.text(name, end[0] + 6 * unit * axis[0], end[1], 13, ink, float(axis[0] < 0))
    canvas.lines(points, points, 6 * unit, WHITE)
    for (x, y), (east, north), height in zip(points[:4], np.sign(POINTS[:4]), heights[:4], strict=True):
        canvas.text(
            f"{height:z.2f}", x + 8 * unit * east, y + 6 * unit * (north > 0), 13, WHITE, float(east < 0)
        )
    away = 16 * unit * (1 if place[1] >= 0 else -1)  # from the point, so that it is never covered
    draw_label(canvas, f"{heights[4]:z.2f}", middle[0], middle[1] + away, WHITE)
    x, y = middle + place * scale
    canvas.dot((x, y), 6.5 * unit, DARK)
    canvas.dot((x, y), 5 * unit, CONTACT)
