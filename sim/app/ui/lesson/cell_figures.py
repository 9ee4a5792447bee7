"""What is drawn over the large cell on each of its pages. Each figure returns the numbers for the card."""

from collections.abc import Callable

import numpy as np

from sim.app.ui.explain.figures import Row, centimetres, metres
from sim.app.ui.explain.sketch import CONTACT, DARK, ORANGE, RAY, TRIANGLE, VIOLET, Sketch
from sim.app.ui.lesson import cells
from sim.app.ui.lesson.cells import CellModel
from sim.app.ui.text_canvas import ALARM, GOLD, WHITE, faded
from sim.arrays import Floats
from sim.terrain.cell import TRIANGLES, triangle_at

# The corners that each cut joins, and its ink.
_FOLDS = {cells.cut_sw_to_ne: ([0, 2], RAY), cells.cut_nw_to_se: ([3, 1], ORANGE)}


def draw_handles(sketch: Sketch, model: CellModel, handles: Floats, chosen: int) -> None:
    """The corners, each tied to the surface if that misses it."""
    sketch.lines(handles, model.points()[:4], 1.2, GOLD)
    sketch.dots(handles[chosen], 25, faded(WHITE, 0.9))
    sketch.dots(handles, 17, GOLD)
    for number, handle in enumerate(handles):
        sketch.label(metres(handle[2]), handle, GOLD, below=number < 2, gap=6)


def draw_track(sketch: Sketch, model: CellModel) -> None:
    """The wheel's way over the surface, dotted, and the point where it touches."""
    x = np.linspace(-cells.NEIGHBOUR, 1 + cells.NEIGHBOUR, 60)[1:-1]
    sketch.dots(np.column_stack([x, np.full_like(x, model.y), model.profile(x)]), 2.5, DARK)
    sketch.dots(model.wheel[1], 7, CONTACT)


def _steps(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    west, own, east = (model.points(column)[4, 2] for column in (-1, 0, 1))
    for x, beside in ((0, west), (1, east)):
        _draw_gap(sketch, "step", np.array([x, model.y, own]), beside)
    return [
        ("this cell: its corners' mean", metres(own), WHITE),
        ("step from the left cell", centimetres(abs(own - west)), ALARM),
        ("step to the right cell", centimetres(abs(east - own)), ALARM),
    ]


def _board(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    reached, wanted = model.points()[2], handles[2]
    sketch.fill(np.array([[handles[1], reached, wanted]]), faded(ALARM, 0.45))
    _draw_gap(sketch, "gap", reached, wanted[2])
    return [
        ("the fourth corner", metres(wanted[2]), GOLD),
        ("the board there", metres(reached[2]), WHITE),
        ("gap", centimetres(abs(wanted[2] - reached[2])), ALARM),
    ]


def _diagonal(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    rows = _draw_folds(sketch, model, handles)
    heights = [handles[ends, 2].mean() for ends, _ in _FOLDS.values()]
    return [*rows, ("they disagree by", centimetres(abs(heights[0] - heights[1])), ALARM)]


def _centre(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    rows, centre = _draw_folds(sketch, model, handles), model.points()[4]
    sketch.dots(centre, 13, VIOLET)
    sketch.label(f"centre {metres(centre[2])}", centre, VIOLET, gap=34)
    total = " + ".join(f"{height:.2f}" for height in model.corners)
    return [
        *rows,
        (total, metres(model.corners.sum()), GOLD),
        ("centre: a quarter of that", metres(centre[2]), VIOLET),
    ]


def _height(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    spot, points = model.wheel[1], model.points()
    triangle = points[TRIANGLES[triangle_at(*(spot[:2] - 0.5))]]
    sketch.fill(triangle[None], faded(TRIANGLE, 0.35))
    return [
        ("the centre", metres(points[4, 2]), WHITE),
        ("where the wheel touches", metres(spot[2]), CONTACT),
    ]


def _draw_gap(sketch: Sketch, name: str, point: Floats, height: float) -> None:
    low, high = (np.append(point[:2], z) for z in sorted((point[2], height)))
    sketch.lines(low, high, 4, ALARM)
    sketch.label(f"{name} {centimetres(high[2] - low[2])}", low, ALARM, below=True, gap=6)


def _draw_folds(sketch: Sketch, model: CellModel, handles: Floats) -> list[Row]:
    """Both diagonals, with the heights of their middles. One that is not the surface's fold is dashed."""
    rows, centre = [], handles[:, 2].mean()
    for surface, (ends, ink) in _FOLDS.items():
        (start, end), middle = handles[ends], handles[ends].mean(axis=0)
        name = "fold" if abs(middle[2] - centre) < 1e-9 else "ridge" if middle[2] > centre else "valley"
        if surface is model.surface:
            sketch.lines(start, end, 3.5, ink)
        else:
            marks = np.linspace(start, end, 32)
            sketch.lines(marks[::2], marks[1::2], 1.5, ink)
        sketch.dots(middle, 9, ink)
        if model.surface in _FOLDS:
            sketch.label(f"{name} {metres(middle[2])}", middle, ink, below=name == "valley")
        rows.append((f"middle of the {name}", metres(middle[2]), ink))
    return rows


FIGURES: dict[str, Callable[[Sketch, CellModel, Floats], list[Row]]] = {
    "steps": _steps,
    "board": _board,
    "diagonal": _diagonal,
    "centre": _centre,
    "height": _height,
}
