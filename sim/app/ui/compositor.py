"""One whole picture: the scene, the overlays on it, and the HUD."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.app.drive.sculptor import Sculptor
from sim.app.ui import hud
from sim.app.ui.explain.draw import draw_explanation
from sim.app.ui.map.minimap import mark_overview
from sim.app.ui.map.panel import Map
from sim.app.ui.menu.draw import draw_menu
from sim.app.ui.menu.menu import Menu
from sim.app.ui.race.props import CourseProps, gates_of
from sim.app.ui.shot import Shot
from sim.app.ui.text_canvas import ALARM, GOLD, PANEL, WHITE, TextCanvas, faded
from sim.jobs import Job, Jobs
from sim.render.camera.view import View
from sim.render.quality import Quality
from sim.render.scene import Renderer, Scene
from sim.terrain.ground import Terrain

if TYPE_CHECKING:
    from sim.app.ui.lesson.draw import LessonRenderer
    from sim.app.ui.map.draw import MapRenderer
_AROUND_BRUSH = np.linspace(0, 2 * np.pi, 65)


class Compositor:
    def __init__(self, quality: Quality, offscreen: bool, jobs: Jobs | None = None) -> None:
        self.renderer = Renderer(quality, offscreen, jobs)
        self._canvas, self._props = TextCanvas(), CourseProps()
        self.hud = hud.Hud(self._canvas, self.renderer.tiles)
        self.view: View | None = None  # of the last frame
        self.overlays = True  # False leaves the bare scene

    def draw(self, shot: Shot, when_prepared: Callable[[], None] = lambda: None) -> None:
        """`when_prepared` is as in `Renderer.draw`."""
        scene, self.view = _scene_of(shot, self._props), shot.view
        if isinstance(panel := shot.panel and (shot.panel.behind or shot.panel), Map):
            when_prepared()
            self._draw_map(shot, panel, scene)
            return
        if shot.panel and shot.panel.hides_drive:
            self._draw_lesson(shot, when_prepared)
            return

        def before_drawing() -> None:
            # New text rewrites a texture. After the scene, a software rasteriser would first finish it all.
            if self.overlays:
                self._lay_out_overlays(shot, scene)
            when_prepared()

        self.renderer.draw(scene, before_drawing)
        self._canvas.flush()

    def draw_loading(self, loading: Job[Any], size: tuple[int, int]) -> None:
        self.renderer.clear(size)
        self._canvas.begin(size)
        self.hud.draw_progress(loading)
        self._canvas.flush()

    def _draw_map(self, shot: Shot, panel: Map, scene: Scene) -> None:
        """It fills the window, so the scene behind it is not drawn."""
        self.renderer.follow(scene.terrain)
        self.renderer.clear(scene.view.size)
        self._canvas.begin(scene.view.size)
        self._map.draw(
            panel, scene, shot.playback.breadcrumbs, shot.navigator, shot.bindings, self.hud.gamepad
        )
        if isinstance(shot.panel, Menu):
            draw_menu(self._canvas, shot.panel, self.hud.gamepad)
        self.hud.draw_credits(scene.terrain.credits)
        self._finish_panel(shot)

    @cached_property
    def _map(self) -> "MapRenderer":
        from sim.app.ui.map.draw import MapRenderer

        return MapRenderer(self._canvas, self.renderer.tiles)

    def _draw_lesson(self, shot: Shot, when_prepared: Callable[[], None]) -> None:
        from sim.app.ui.lesson.panel import Lesson  # here and below, to keep the start quick

        assert isinstance(shot.panel, Lesson)
        self._canvas.begin(shot.panel.size)
        self._lesson.draw(shot.panel, shot.bindings, self.hud.gamepad, when_prepared)
        self._finish_panel(shot)

    @cached_property
    def _lesson(self) -> "LessonRenderer":
        from sim.app.ui.lesson.draw import LessonRenderer

        return LessonRenderer(self._canvas, self.renderer.target)

    def _finish_panel(self, shot: Shot) -> None:
        """One that fills the window has no HUD, but the program must still be heard."""
        if loading := shot.loading:
            self.hud.draw_progress(loading)
        self.hud.draw_notices(shot.notices)
        self._canvas.flush()

    def draw_recording_mark(self, text: str, size: tuple[int, int]) -> None:
        """Over a frame that a clip has already taken, so that only the window shows it."""
        self._canvas.begin(size)
        self._canvas.banner([text], size[0] / 2, size[1] - 76 * self._canvas.unit, ALARM)
        self._canvas.flush()

    def _lay_out_overlays(self, shot: Shot, scene: Scene) -> None:
        canvas, frame, view, terrain = self._canvas, scene.frame, scene.view, scene.terrain
        canvas.begin(view.size)
        taken = (
            draw_explanation(
                canvas, scene, shot.options, shot.bindings, shot.playback.mode.driven, bool(shot.panel)
            )
            if shot.options.explain
            else 0.0
        )
        if shot.sculptor.active:
            _draw_brush_outline(canvas, view, terrain, shot.sculptor)
        mark_overview(canvas, view, frame.pose, shot.playback.breadcrumbs)
        if isinstance(shot.panel, Menu):
            draw_menu(canvas, shot.panel, self.hud.gamepad)
        elif shot.options.hud or shot.options.all_keys or (shot.panel and shot.panel.pauses):
            self.hud.draw(shot, scene, taken)
        self.hud.draw_credits(terrain.credits)
        self.hud.draw_notices(
            shot.notices, problems_only=isinstance(shot.panel, Menu) or not shot.options.hud
        )


def _scene_of(shot: Shot, props: CourseProps) -> Scene:
    mode, leg = shot.playback.mode, shot.navigator.leg
    ribbons, (gates, next_gate) = props.ribbons(mode), gates_of(mode)
    return Scene(
        mode.terrain,
        shot.frame,
        shot.playback.trail,
        shot.view,
        wireframe=shot.options.wireframe,
        see_through=shot.options.explain,
        time_of_day=shot.settings.time,
        rivals=shot.rivals,
        ghosts=mode.ghosts_at(shot.frame.time),
        ribbons=[*ribbons, leg.ribbon] if leg else ribbons,
        gates=gates,
        next_gate=next_gate,
    )


def _draw_brush_outline(canvas: TextCanvas, view: View, terrain: Terrain, sculptor: Sculptor) -> None:
    if sculptor.spot is None:
        return
    radii = sculptor.radius * np.array([[1.0], [0.5], [0.0]])
    x, y = sculptor.spot[0] + radii * np.cos(_AROUND_BRUSH), sculptor.spot[1] + radii * np.sin(_AROUND_BRUSH)
    points = np.stack([x, y, terrain.height(x, y)], axis=-1)
    if view.cut is not None:
        points[(points - view.origin) @ view.cut[:3] + view.cut[3] < -0.1] = np.nan
    rim, half, centre = view.to_pixels(points)
    ink = GOLD if sculptor.painting else WHITE
    if len(line := sculptor.preview):
        pixels = view.to_pixels(np.column_stack([line.real, line.imag, terrain.height(line.real, line.imag)]))
        canvas.path(pixels, 4.5 * canvas.unit, faded(PANEL, 0.5))
        canvas.path(pixels, 2.2 * canvas.unit, ALARM if sculptor.tool == "erase" else GOLD)
    canvas.path(rim, 4.5 * canvas.unit, faded(PANEL, 0.5))
    canvas.path(rim, 2.2 * canvas.unit, ink)
    canvas.lines(half[:-1:2], half[1::2], 1.2 * canvas.unit, faded(ink, 0.7))
    canvas.lines(centre[0], centre[0], 5 * canvas.unit, ink)
