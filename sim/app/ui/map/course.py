"""Drawing the course that is being built: its legs and gates on the map, and its figures beside it."""

import textwrap

import numpy as np

from sim.app.rally.editor import CourseEditor
from sim.app.ui.map.panel import Map
from sim.app.ui.race.preview import draw_profile, figures_of
from sim.app.ui.text_canvas import (
    ALARM,
    GOLD,
    GREEN,
    MUTED,
    PANEL,
    ROW,
    WHITE,
    TextCanvas,
    shortened,
)
from sim.arrays import Points
from sim.rally.ways import OVER_A_RAMP
from sim.render.gpu.canvas import Ink
from sim.terrain.features.feature import ROADS, places_of, rows_of
from sim.terrain.features.lines import resampled
from sim.terrain.ground import Terrain

_WIDTH = 270  # units
_DARK: Ink = (*PANEL[:3], 1.0)
_JUMP: Ink = (1.0, 0.3, 0.25, 1.0)
_MOST_FAULTS = 4


def draw_course(canvas: TextCanvas, panel: Map, terrain: Terrain) -> None:
    editor, unit, viewport = panel.editor, canvas.unit, panel.viewport
    assert editor.plan
    gates, faults = list(editor.plan.gates), editor.laid.faults if editor.laid else []
    _draw_ramps(canvas, panel, terrain)

    def draw_line(line: Points, ink: Ink, dashed: bool) -> None:
        step = max(7 * unit * viewport.scale, abs(np.diff(line)).sum() / 400)
        pixels = viewport.to_pixels(rows_of(resampled(line, step if dashed else step / 2)))
        every = 2 if dashed else 1
        for width, colour in ((5.5, PANEL), (3.2, ink)):
            canvas.lines(pixels[:-1:every], pixels[1::every], width * unit, colour)

    for number, line in enumerate(panel.leg_lines()):
        way = editor.ways.get(editor.plan.legs[number])
        broken = any(each.leg == number for each in faults) or bool(way and way.problem)
        draw_line(line, _JUMP if broken else GOLD if way else WHITE, dashed=broken or not way)
    if panel.carried is not None:
        gates[panel.carried] = complex(*panel.aim)
    for fault in (each for each in faults if each.text != OVER_A_RAMP):
        _draw_badge(canvas, viewport.to_pixels(rows_of(np.array(fault.place))).tolist(), "!", _JUMP, 7)
    for number, at in reversed(
        list(enumerate(viewport.to_pixels(rows_of(np.array(gates, complex))).tolist()))
    ):
        is_finish = number and number == len(gates) - 1 and not editor.plan.laps
        text, ink = ("F", WHITE) if is_finish else (str(number), GOLD) if number else ("S", GREEN)
        if 0 < at[0] < canvas.size[0] and 0 < at[1] < canvas.size[1]:
            _draw_badge(canvas, at, text, ink, 12 if number == panel.gate_aimed_at else 9.5)


def draw_figures(canvas: TextCanvas, editor: CourseEditor, right: float, top: float) -> None:
    assert editor.plan
    unit, laid, left = canvas.unit, editor.laid, right - _WIDTH * canvas.unit
    rows = [
        (shortened(editor.plan.name, 26), 17, GOLD),
        *((text, 12, ink) for text, ink in status_of(editor)),
    ]
    height = (len(rows) * ROW + 18 + 54 * bool(laid)) * unit
    canvas.box(
        (left + _WIDTH / 2 * unit, top + height / 2),
        (_WIDTH / 2 * unit, height / 2),
        10 * unit,
        (*PANEL[:3], 0.8),
    )
    for number, (text, size, ink) in enumerate(rows):
        canvas.text(text, left + 14 * unit, top + (9 + (number + 0.5) * ROW) * unit, size, ink)
    if laid:
        draw_profile(
            canvas, laid.stage, (left + 14 * unit, top + height - 52 * unit, (_WIDTH - 28) * unit, 40 * unit)
        )


def status_of(editor: CourseEditor) -> list[tuple[str, Ink]]:
    """Line by line."""
    assert editor.plan
    if len(editor.plan.gates) < 2:
        return [("Click the next gate" if editor.plan.gates else "Click where it starts", WHITE)]
    if not (laid := editor.laid):
        return _wrapped(editor.problem, ALARM) or [(f"{editor.job.label if editor.job else ''}…", MUTED)]
    rows = [(figures_of(laid.stage), WHITE)]
    for fault in laid.faults[:_MOST_FAULTS]:
        rows += _wrapped(f"Leg {fault.leg + 1}: {fault.text}", ALARM)
    if (more := len(laid.faults) - _MOST_FAULTS) > 0:
        rows.append((f"And {more} more", ALARM))
    return rows + [("Your own finish will set the medals", MUTED)] * (laid.stage.course.gold_time is None)


def _wrapped(text: str, ink: Ink) -> list[tuple[str, Ink]]:
    return [(line, ink) for line in textwrap.wrap(text[:1].upper() + text[1:], 42)]


def _draw_badge(canvas: TextCanvas, at: list[float], text: str, ink: Ink, radius: float) -> None:
    canvas.dot((at[0], at[1]), (radius + 1.5) * canvas.unit, _DARK)
    canvas.dot((at[0], at[1]), radius * canvas.unit, ink)
    canvas.text(text, at[0], at[1], 12 if len(text) < 3 else 9, _DARK, 0.5)


def _draw_ramps(canvas: TextCanvas, panel: Map, terrain: Terrain) -> None:
    """They are too small for the map to show, and a jump's gates go before and after one."""
    viewport, unit = panel.viewport, canvas.unit
    (west, south), (east, north) = viewport.to_ground([(0, canvas.size[1]), (canvas.size[0], 0)]).tolist()
    for ramp in (
        f for f in terrain.edits.features.near(ROADS, (west, south, east, north)) if f.kind == "ramp"
    ):
        foot, lip = places_of(viewport.to_pixels(ramp.points))
        wedge = rows_of(
            (foot + lip) / 2
            + (lip - foot) / abs(lip - foot) * unit * np.array([-8 + 7j, 9, -8 - 7j, -8 + 7j])
        )
        canvas.triangles(wedge[None, :3], WHITE)
        canvas.path(wedge, 1.6 * unit, _DARK)
