"""The instruments and the notices."""

import math
import textwrap

from sim.app.session.destinations import Loading
from sim.app.session.notices import Notices
from sim.app.session.playback import SLOW_MOTION, Playback
from sim.app.session.session import Session
from sim.app.settings.settings import UNITS
from sim.app.ui.key_help import draw_key_help
from sim.app.ui.minimap import SIDE, Minimap
from sim.app.ui.text_canvas import ALARM, FADE, FAINT, GOLD, MARGIN, MUTED, ROW, WHITE, TextCanvas, faded
from sim.render.gpu.canvas import Ink
from sim.render.ground.clipmap import Clipmap
from sim.render.vehicle.interpolation import Snapshot

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_COMPASS_REACH = 62  # degrees each way
_DASHBOARD, _NOTICE = 272, 640  # units wide


class Hud:
    def __init__(self, canvas: TextCanvas) -> None:
        self._canvas, self._minimap = canvas, Minimap(canvas)
        self.gamepad = False

    def draw(self, session: Session, snapshot: Snapshot, clipmap: Clipmap | None) -> None:
        canvas = self._canvas
        (width, height), margin = canvas.size, MARGIN * canvas.unit
        self._draw_dashboard(session, snapshot, margin, height - margin)
        if not session.view.all_keys:  # they need its room
            self._draw_compass(-math.degrees(snapshot.pose.yaw), width / 2, margin)
        if clipmap:
            busy = session.sculptor.painting
            self._minimap.draw(
                clipmap, snapshot.pose, session.playback.breadcrumbs, width - margin, height - margin, busy
            )
        draw_key_help(canvas, session.bindings, session.view, session.sculptor, self.gamepad)
        self._draw_time_state(session.playback, width / 2, margin + 48 * canvas.unit)
        if session.document.loading:
            self.draw_progress(session.document.loading)

    def draw_progress(self, loading: Loading) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        x, y = canvas.size[0] / 2, canvas.size[1] / 2
        canvas.panel(x - 190 * unit, y - 46 * unit, 380 * unit, 92 * unit)
        canvas.text(_shortened(loading.name, 36), x, y - 22 * unit, 17, WHITE, 0.5)
        canvas.text(loading.label, x, y + 2 * unit, 13, MUTED, 0.5)
        start = x - 160 * unit, y + 25 * unit
        canvas.line(start, (x + 160 * unit, start[1]), 6 * unit, FAINT)
        canvas.line(start, (start[0] + 320 * unit * loading.fraction, start[1]), 6 * unit, GOLD)

    def _draw_dashboard(self, session: Session, snapshot: Snapshot, left: float, bottom: float) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        top, units = bottom - 92 * unit, session.settings.units
        canvas.panel(left, top, _DASHBOARD * unit, 92 * unit)
        canvas.text(
            f"{abs(snapshot.speed) * UNITS[units]:.0f}", left + 80 * unit, top + 30 * unit, 38, WHITE, align=1
        )
        canvas.text(units, left + 86 * unit, top + 38 * unit, 12, MUTED)
        if snapshot.speed < -0.1:
            canvas.text("R", left + 86 * unit, top + 21 * unit, 13, GOLD)
        pace = min(abs(snapshot.speed) / snapshot.vehicle.top_speed, 1.0)
        start = left + 16 * unit, top + 55 * unit
        canvas.line(start, (start[0] + 98 * unit, start[1]), 3 * unit, FAINT)
        canvas.line(start, (start[0] + 98 * unit * pace, start[1]), 3 * unit, GOLD)

        x, y = left + 14 * unit, top + 76 * unit
        x += canvas.text(_shortened(snapshot.vehicle.name, 12).upper(), x, y, 12, GOLD) + 9 * unit
        canvas.text(f"{session.view.camera.name} · {session.world.contact}", x, y, 12, MUTED)
        self._draw_tilt(
            float(snapshot.pose.pitch), float(snapshot.pose.roll), left + 158 * unit, top + 36 * unit
        )

    def _draw_tilt(self, pitch: float, roll: float, x: float, y: float) -> None:
        """A bar that leans as the vehicle does, seen from behind, and rises as its nose does."""
        canvas, unit = self._canvas, self._canvas.unit
        radius = 26 * unit
        canvas.dot((x, y), radius, FAINT, outline=1.5 * unit)
        canvas.line((x - radius + 2 * unit, y), (x + radius - 2 * unit, y), unit, FAINT)
        bar_y = y - 0.75 * radius * math.sin(pitch)
        dx, dy = 0.62 * radius * math.cos(roll), 0.62 * radius * math.sin(roll)
        canvas.line((x - dx, bar_y - dy), (x + dx, bar_y + dy), 3 * unit, GOLD)
        canvas.line((x, bar_y), (x + 0.4 * dy, bar_y - 0.4 * dx), 3 * unit, GOLD)
        for name, angle, row in (("pitch", pitch, y - 10 * unit), ("roll", roll, y + 10 * unit)):
            canvas.text(name, x + 35 * unit, row, 12, MUTED)
            canvas.text(f"{round(math.degrees(angle))}°", x + 102 * unit, row, 14, WHITE, align=1)

    def _draw_compass(self, bearing: float, x: float, top: float) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        canvas.panel(x - 118 * unit, top, 236 * unit, 26 * unit)
        first = math.ceil((bearing - _COMPASS_REACH) / 15)
        for mark in range(first, math.floor((bearing + _COMPASS_REACH) / 15) + 1):
            offset = mark * 15 - bearing
            at, opacity = x + offset * 1.75 * unit, (_COMPASS_REACH - abs(offset)) / 14
            if mark % 3:
                canvas.line(
                    (at, top + 10 * unit), (at, top + 16 * unit), 1.2 * unit, faded(MUTED, min(opacity, 0.6))
                )
            else:
                point = _POINTS[mark // 3 % 8]
                ink = faded(GOLD if point == "N" else WHITE, opacity)
                canvas.text(point, at, top + 13 * unit, 14 if len(point) == 1 else 11, ink, 0.5)
        canvas.line((x, top + 23 * unit), (x, top + 29 * unit), 2.5 * unit, GOLD)

    def _draw_time_state(self, playback: Playback, x: float, y: float) -> None:
        states = []
        if playback.rewinding:
            states.append(f"Rewinding: {playback.timeline.seconds_left:.0f} s")
        elif playback.paused:
            states.append("Paused")
        if playback.slow:
            states.append(f"1/{SLOW_MOTION} speed")
        if states:
            self._draw_banner([" · ".join(states)], x, y - 13 * self._canvas.unit, GOLD)

    def draw_notices(self, notices: Notices, problems_only: bool = False) -> None:
        """Between the dashboard and the minimap, and in the middle of the window if there is room."""
        canvas = self._canvas
        left, right = (
            (2 * MARGIN + _DASHBOARD) * canvas.unit,
            canvas.size[0] - (2 * MARGIN + SIDE) * canvas.unit,
        )
        x = max(canvas.size[0] / 2, min(left + _NOTICE / 2 * canvas.unit, (left + right) / 2))
        letters = int(max(min(2 * (x - left) / canvas.unit, _NOTICE) / 7.8, 20))
        bottom = canvas.size[1] - MARGIN * canvas.unit
        for notice in reversed(notices.showing):
            if problems_only and notice.kind != "problem":
                continue
            lines = textwrap.wrap(notice.text, letters, max_lines=6) or [""]
            bottom -= (len(lines) * ROW + 14) * canvas.unit
            ink = ALARM if notice.kind == "problem" else WHITE
            self._draw_banner(lines, x, bottom + 6 * canvas.unit, ink, notice.seconds_left / FADE)

    def _draw_banner(self, lines: list[str], x: float, top: float, ink: Ink, opacity: float = 1.0) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        width = max(canvas.width_of(line, 14) for line in lines) + 26 * unit
        canvas.panel(x - width / 2, top, width, (len(lines) * ROW + 8) * unit, opacity)
        for number, line in enumerate(lines):
            canvas.text(line, x, top + (4 + (number + 0.5) * ROW) * unit, 14, faded(ink, opacity), 0.5)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
