"""The HUD: where each instrument goes, and the compass, the status and the notices."""

import math
import textwrap
from typing import Any

from sim.app.rally.attempt import Attempt
from sim.app.runs.replay import Replay
from sim.app.session.job import Job
from sim.app.session.notices import Notices
from sim.app.session.playback import SLOW_MOTION
from sim.app.session.session import Session
from sim.app.session.waiting import Waiting
from sim.app.ui import dashboard, legend, race_hud
from sim.app.ui.explain import inset
from sim.app.ui.guidance_bar import draw_guidance
from sim.app.ui.key_help import draw_key_help
from sim.app.ui.minimap import SIDE, Minimap
from sim.app.ui.replay_bar import draw_replay_bar
from sim.app.ui.text_canvas import (
    ALARM,
    FADE,
    FAINT,
    GOLD,
    MARGIN,
    MUTED,
    ROW,
    WHITE,
    TextCanvas,
    faded,
    shortened,
)
from sim.render.ground.clipmap import Clipmap
from sim.render.scene import Scene

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_COMPASS_REACH = 62  # degrees each way
_NOTICE = 640  # units wide
_GUIDANCE = 86  # units that the route's bar takes at most
_LEAST_INSET_UNIT = 0.9  # pixels; the inset does not shrink with a small window


class Hud:
    def __init__(self, canvas: TextCanvas) -> None:
        self._canvas, self._minimap = canvas, Minimap(canvas)
        self._tip_gauge = dashboard.TipGauge()
        self.gamepad = False

    def draw(self, session: Session, scene: Scene, clipmap: Clipmap | None, taken: float = 0.0) -> None:
        """`taken` is the pixel row down to which the live numbers fill the left side."""
        canvas, snapshot = self._canvas, scene.snapshot
        (width, height), margin = canvas.size, MARGIN * canvas.unit
        world, status_top = session.world, margin + 35 * canvas.unit
        dashboard.draw_dashboard(canvas, session, snapshot, self._tip_gauge, margin, height - margin)
        if isinstance(world, Replay):
            draw_replay_bar(canvas, world, session.bindings)
            status_top += 24 * canvas.unit
        elif isinstance(world, Attempt) and not session.view.all_keys:
            race_hud.draw_race(canvas, world, scene.view, session.bindings)
            status_top += (race_hud.HEIGHT + 52) * canvas.unit
        elif not session.view.all_keys:  # they need its room
            self._draw_compass(-math.degrees(snapshot.pose.yaw), width / 2, margin)
        if clipmap:
            corner, busy = (width - margin, height - margin), session.sculptor.painting
            self._minimap.draw(clipmap, scene, session.playback.breadcrumbs, corner, busy)
        draw_guidance(
            canvas, session, width - margin, height - margin - (SIDE + 6) * canvas.unit, upwards=True
        )
        if scene.wireframe and not session.view.all_keys:
            self._draw_legend(session.view.explain)
        draw_key_help(canvas, session.bindings, session.view, session.sculptor, self.gamepad, taken)
        self._draw_status(session, width / 2, status_top)
        if job := session.panel.job if isinstance(session.panel, Waiting) else session.document.loading:
            self.draw_progress(job)

    def draw_progress(self, job: Job[Any]) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        x, y = canvas.size[0] / 2, canvas.size[1] / 2
        canvas.panel(x - 190 * unit, y - 46 * unit, 380 * unit, 92 * unit)
        canvas.text(shortened(job.name, 36), x, y - 22 * unit, 17, WHITE, 0.5)
        canvas.text(job.label, x, y + 2 * unit, 13, MUTED, 0.5)
        start = x - 160 * unit, y + 25 * unit
        canvas.line(start, (x + 160 * unit, start[1]), 6 * unit, FAINT)
        canvas.line(start, (start[0] + 320 * unit * job.fraction, start[1]), 6 * unit, GOLD)

    def _draw_legend(self, under_inset: bool) -> None:
        """At the top right, or under the cell's inset if the route's bar and the minimap leave it room."""
        canvas, unit, margin = self._canvas, self._canvas.unit, MARGIN * self._canvas.unit
        top = margin + under_inset * (inset.HEIGHT + 6) * max(unit, _LEAST_INSET_UNIT)
        if top + (legend.HEIGHT + _GUIDANCE + SIDE) * unit <= canvas.size[1] - margin:
            legend.draw_legend(canvas, canvas.size[0] - margin, top)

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

    def _draw_status(self, session: Session, x: float, top: float) -> None:
        """How time is running, or else the jump that has just been made."""
        playback, words = session.playback, []
        if playback.rewinding:
            words.append(f"Rewinding: {playback.timeline.seconds_left:.0f} s")
        elif playback.paused:
            words.append(f"Paused at tick {session.world.state.ticks}")
        if playback.slow:
            words.append(f"1/{SLOW_MOTION} speed")
        if jump := playback.jumps.recent(session.world.time):
            words.append(f"Jump: {jump.length:.1f} m in {jump.seconds:.1f} s")
        if words:
            self._canvas.banner([" · ".join(words)], x, top, GOLD)

    def draw_notices(self, notices: Notices, problems_only: bool = False) -> None:
        """Between the dashboard and the minimap, and in the middle of the window if there is room."""
        canvas = self._canvas
        left, right = (
            (2 * MARGIN + dashboard.WIDTH) * canvas.unit,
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
            canvas.banner(lines, x, bottom + 6 * canvas.unit, ink, notice.seconds_left / FADE)
