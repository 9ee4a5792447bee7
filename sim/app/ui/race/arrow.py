"""The arrow that follows the track ahead, and the call of the next bend."""

import numpy as np

from sim.app.modes.race import Race
from sim.app.ui.text_canvas import ALARM, GOLD, GREEN, PANEL, WHITE, TextCanvas
from sim.arrays import Points
from sim.navigation.path import SPACING, heading
from sim.rally.bends import next_bend
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink
from sim.terrain.features.feature import rows_of
from sim.terrain.features.lines import blurred, distances
from sim.world.frame import Frame

_RADIUS = 31  # units
_SHOWN, _SHOWN_FOR = 30.0, 2.2  # m of track that the arrow shows at rest, and seconds more of it
_JOINING = 12.0  # m ahead at which it joins the track
_CALLED = 140.0  # m before a bend
_INKS: dict[str, Ink] = {"easy": GREEN, "medium": GOLD, "sharp": (1.0, 0.6, 0.25, 1.0), "hairpin": ALARM}


def way_ahead(race: Race, frame: Frame) -> tuple[Points, str, Ink]:
    """A line from the vehicle, the words for it, and their colour. It leads back to a missed gate."""
    stage, here, point = race.stage, complex(*frame.pose.position[:2]), int(race.field.along[0])
    x, y, yaw, _ = stage.course.gates[race.next_gate]
    beyond = ((here - complex(x, y)) / heading(yaw)).real > 2
    if beyond and stage.gate_points[race.next_gate] - point < 10:
        return np.linspace(here, complex(x, y), 12), "You missed the gate", ALARM
    ahead = np.linspace(_JOINING, _SHOWN + _SHOWN_FOR * abs(float(frame.speed)), 16) / SPACING
    line = np.append(here, stage.points[(point + ahead.astype(int)).clip(0, len(stage.points) - 1)])
    if (heading(stage.route.yaw[point]) / heading(frame.pose.yaw)).real < -0.5:
        return line, "Wrong way", ALARM
    bend = next_bend(stage, point)
    if bend is None or (metres := (bend.first - point) * SPACING) > _CALLED:
        return line, "", WHITE
    soon = f"  ·  {round(metres, -1):.0f} m" * (metres > 15)
    return line, f"{bend.grade.title()} {bend.side}{soon}", _INKS[bend.grade]


def on_screen(line: Points, view: View, frame: Frame) -> Points:
    """As right + i down from the vehicle. From above it lies as the ground does; otherwise ahead is up.

    The side camera sees no left and right, so there "ahead" is the vehicle's own.
    """
    right = complex(*view.axes[0, :2]) if view.cut is None else np.exp(1j * frame.pose.yaw)
    return ((line - line[0]) / right).conj()


def draw_arrow(canvas: TextCanvas, race: Race, frame: Frame, view: View, x: float, top: float) -> None:
    unit, (line, words, ink) = canvas.unit, way_ahead(race, frame)
    line = on_screen(line, view, frame)
    along = distances(line)
    line = blurred(np.interp(np.linspace(0, along[-1], 14), along, line), 0.8)
    line -= complex(line.real.min() + line.real.max(), line.imag.min() + line.imag.max()) / 2
    line = complex(x, top + _RADIUS * unit) + line * (_RADIUS - 10) * unit / max(abs(line).max(), 1e-6)
    back = np.exp(1j * np.angle(line[-3] - line[-1]))
    head = line[-1] + 10 * unit * back * np.array([np.exp(0.65j), 0, np.exp(-0.65j)])
    canvas.dot((x, top + _RADIUS * unit), _RADIUS * unit, PANEL)
    for stroke in (line, head):
        canvas.path(rows_of(stroke), 4.5 * unit, (*ink[:3], 1.0))
    canvas.dot((line[0].real, line[0].imag), 4.5 * unit, WHITE)
    if words:
        canvas.banner(
            [words], x + (_RADIUS + 19) * unit + canvas.width_of(words, 14) / 2, top + 17 * unit, ink
        )
