"""A stage at a glance: its outline, its profile and its figures."""

import numpy as np

from sim.app.ui.text_canvas import FAINT, GOLD, GREEN, MUTED, WHITE, TextCanvas, faded
from sim.app.ui.units import length_text
from sim.rally.stage import Stage
from sim.terrain.features.feature import rows_of

_POINTS = 90  # of a line
_LEAST_RELIEF = 25.0  # m, so that level ground looks level

Box = tuple[float, float, float, float]  # left, top, width and height, in pixels


def figures_of(stage: Stage) -> str:
    laps = stage.course.laps
    return "  ·  ".join(
        [length_text(stage.length), f"{stage.climb:.0f} m of climb", *[f"{laps} laps"] * (laps > 1)]
    )


def draw_outline(canvas: TextCanvas, stage: Stage, box: Box, opacity: float = 1.0) -> None:
    """Of one lap, with north up."""
    first, last = stage.gate_points[0], stage.gate_points[stage.course.gates_a_lap]
    line = stage.points[np.linspace(first, last, _POINTS).astype(int)]
    points = rows_of(line.conj())
    low, sides = points.min(axis=0), np.ptp(points, axis=0) + 1e-6
    pixels = (points - low - sides / 2) * (box[2:] / sides).min() + box[:2] + np.divide(box[2:], 2)
    canvas.path(pixels, 2.6 * canvas.unit, faded(GOLD, opacity))
    for (x, y), ink in zip(pixels[[-1, 0]].tolist(), (WHITE, GREEN), strict=True):
        canvas.dot((x, y), 4.5 * canvas.unit, faded(ink, opacity))


def draw_profile(canvas: TextCanvas, stage: Stage, box: Box, opacity: float = 1.0) -> None:
    (left, top, width, height), unit = box, canvas.unit
    heights = stage.profile[np.linspace(0, len(stage.profile) - 1, _POINTS).astype(int)]
    rises = (heights - heights.min()) / max(np.ptp(heights), _LEAST_RELIEF)
    tops = np.column_stack(
        [np.linspace(left, left + width - 44 * unit, _POINTS), top + height * (0.9 - 0.9 * rises)]
    )
    canvas.lines(tops, tops * (1, 0) + (0, top + height), unit, faded(FAINT, opacity))
    canvas.path(tops, 1.8 * unit, faded(WHITE, opacity))
    for y, metres in ((top + 4 * unit, heights.max()), (top + height - 4 * unit, heights.min())):
        canvas.text(f"{metres:z.0f} m", left + width, y, 11, faded(MUTED, opacity), 1.0)
