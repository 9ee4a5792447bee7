"""The HUD: where each instrument goes, and the compass, a replay's bar, the status and the notices."""

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from sim.app.drive.playback import SLOW_MOTION, Playback
from sim.app.modes.mode import Mode
from sim.app.modes.race import Race
from sim.app.modes.replay import BAR, Replay
from sim.app.notices import Notices
from sim.app.panels import ProgressPanel
from sim.app.ui import dashboard, legend
from sim.app.ui.explain import inset
from sim.app.ui.guidance_bar import draw_guidance
from sim.app.ui.key_help import draw_key_help
from sim.app.ui.map.minimap import SIDE, Minimap
from sim.app.ui.race import hud as race_hud
from sim.app.ui.shot import Shot
from sim.app.ui.text_canvas import (
    ALARM,
    FADE,
    FAINT,
    GOLD,
    MARGIN,
    MUTED,
    PANEL,
    ROW,
    WHITE,
    TextCanvas,
    faded,
    shortened,
)
from sim.app.ui.units import clock_text
from sim.jobs import Job
from sim.render.scene import Scene
from sim.render.tiles.store import TileStore
from sim.world import TICK

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_COMPASS_REACH = 62  # degrees each way
_NOTICE = 640  # units wide
_CREDITS = 11  # the size of their letters
_GUIDANCE = 86  # units that the route's bar takes at most
_LEAST_INSET_UNIT = 0.9  # pixels; the inset does not shrink with a small window


class Hud:
    def __init__(self, canvas: TextCanvas, tiles: TileStore) -> None:
        self._canvas, self._minimap = canvas, Minimap(canvas, tiles)
        self._tip_gauge = dashboard.TipGauge()
        self.gamepad = False

    def draw(self, shot: Shot, scene: Scene, taken: float = 0.0) -> None:
        """`taken` is the pixel row down to which the live numbers fill the left side."""
        canvas = self._canvas
        (width, height), margin = canvas.size, MARGIN * canvas.unit
        race_hud.draw_names(canvas, scene)
        dashboard.draw_dashboard(canvas, shot, self._tip_gauge, margin, height - margin)
        instrument = _INSTRUMENTS.get(type(shot.playback.mode)) or _draw_compass
        status_top = margin + 35 * canvas.unit
        if not shot.options.all_keys:  # they need its room
            status_top += instrument(canvas, shot.playback.mode, shot, scene) * canvas.unit
        corner = width - margin, height - margin
        self._minimap.draw(scene, shot.playback.breadcrumbs, corner, shot.sculptor.painting)
        above = height - margin - (SIDE + 6) * canvas.unit
        above -= race_hud.draw_clock(canvas, shot.playback.mode, width - margin, above)
        draw_guidance(canvas, shot.navigator, shot.bindings, width - margin, above, upwards=True)
        if scene.wireframe and not shot.options.all_keys:
            self._draw_legend(shot.options.explain)
        draw_key_help(canvas, shot.bindings, shot.options, shot.sculptor, self.gamepad, taken)
        self._draw_status(shot.playback, width / 2, status_top)
        if job := shot.panel.job if isinstance(shot.panel, ProgressPanel) else shot.loading:
            self.draw_progress(job)

    def draw_progress(self, job: Job[Any]) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        x, y = canvas.size[0] / 2, canvas.size[1] / 2
        canvas.panel(x - 190 * unit, y - 46 * unit, 380 * unit, 92 * unit)
        canvas.text(shortened(job.name, 36), x, y - 22 * unit, 17, WHITE, 0.5)
        canvas.text(
            f"{job.label}  ·  Esc cancels" if job.label else "Esc cancels", x, y + 2 * unit, 13, MUTED, 0.5
        )
        start = x - 160 * unit, y + 25 * unit
        canvas.line(start, (x + 160 * unit, start[1]), 6 * unit, FAINT)
        canvas.line(start, (start[0] + 320 * unit * job.fraction, start[1]), 6 * unit, GOLD)

    def draw_credits(self, credits: Sequence[str]) -> None:
        """Along the bottom edge. The data's licences ask for them even where the HUD is hidden."""
        if credits:
            canvas, text = self._canvas, "  ·  ".join(credits)
            size = _CREDITS * min((canvas.size[0] - 12 * canvas.unit) / canvas.width_of(text, _CREDITS), 1.0)
            (right, bottom), width = canvas.size, canvas.width_of(text, size) + 12 * canvas.unit
            canvas.box((right, bottom), (width, (MARGIN - 0.5) * canvas.unit), 4 * canvas.unit, PANEL)
            canvas.text(text, right - 5 * canvas.unit, bottom - 6.8 * canvas.unit, size, WHITE, 1.0)

    def _draw_legend(self, under_inset: bool) -> None:
        """At the top right, or under the cell's inset if the route's bar and the minimap leave it room."""
        canvas, unit, margin = self._canvas, self._canvas.unit, MARGIN * self._canvas.unit
        top = margin + under_inset * (inset.HEIGHT + 6) * max(unit, _LEAST_INSET_UNIT)
        if top + (legend.HEIGHT + _GUIDANCE + SIDE) * unit <= canvas.size[1] - margin:
            legend.draw_legend(canvas, canvas.size[0] - margin, top)

    def _draw_status(self, playback: Playback, x: float, top: float) -> None:
        """How time is running, or else the jump that has just been made."""
        words = []
        if playback.rewinding:
            words.append(f"Rewinding: {playback.mode.seconds_back:.0f} s")
        elif playback.paused:
            words.append(f"Paused at tick {playback.frame.ticks}")
        if playback.slow:
            words.append(f"1/{SLOW_MOTION} speed")
        if jump := playback.jumps.recent(playback.frame.time):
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


def _draw_compass(canvas: TextCanvas, mode: Mode, shot: Shot, scene: Scene) -> float:
    unit, bearing = canvas.unit, -math.degrees(scene.frame.pose.yaw)
    x, top = canvas.size[0] / 2, MARGIN * unit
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
    return 0.0


def _draw_replay_bar(canvas: TextCanvas, replay: Replay, shot: Shot, scene: Scene) -> float:
    unit, top = canvas.unit, MARGIN * canvas.unit
    left, right = (share * canvas.size[0] for share in BAR)
    canvas.panel(left - 52 * unit, top, right - left + 104 * unit, 50 * unit)
    y, here = top + 17 * unit, left + (right - left) * replay.number / max(replay.last, 1)
    canvas.line((left, y), (right, y), 4 * unit, FAINT)
    canvas.line((left, y), (here, y), 4 * unit, GOLD)
    canvas.dot((here, y), 6 * unit, GOLD)
    for frame, x, align in ((replay.number, left - 12 * unit, 1), (replay.last, right + 12 * unit, 0)):
        canvas.text(clock_text(frame * TICK)[:-3], x, y, 13, WHITE, align)
    back, on, pause, camera = map(shot.bindings.label, ("left", "right", "pause", "next camera"))
    keys = f"{back} {on}  seek  ·  {pause}  pause  ·  {camera}  camera  ·  Esc  leave"
    canvas.text(keys, (left + right) / 2, top + 37 * unit, 12, MUTED, 0.5)
    return 24.0


# What a mode shows in place of the compass. Each returns the units by which it is taller.
_INSTRUMENTS: dict[type, Callable[[TextCanvas, Any, Shot, Scene], float]] = {
    Race: race_hud.draw_race,
    Replay: _draw_replay_bar,
}
