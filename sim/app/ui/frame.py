"""One whole frame: the scene, the overlays on it, and the HUD."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sim.app.rally.attempt import Attempt
from sim.app.rally.race import course_of
from sim.app.session.job import Job
from sim.app.session.session import Session, Shot
from sim.app.ui import hud
from sim.app.ui.brush_outline import draw_brush_outline
from sim.app.ui.explain.draw import draw_explanation
from sim.app.ui.map.draw import MapRenderer
from sim.app.ui.map.panel import Map
from sim.app.ui.menu.draw import draw_menu
from sim.app.ui.menu.menu import Menu
from sim.app.ui.minimap import mark_overview
from sim.app.ui.text_canvas import ALARM, TextCanvas
from sim.render.camera.view import View
from sim.render.quality import Quality
from sim.render.scene import Renderer, Scene

if TYPE_CHECKING:
    from sim.app.ui.lesson.draw import LessonRenderer


class FrameRenderer:
    def __init__(self, quality: Quality, offscreen: bool) -> None:
        self.renderer = Renderer(quality, offscreen)
        self._canvas = TextCanvas()
        self.hud = hud.Hud(self._canvas)
        self._map = MapRenderer(self._canvas, wait=offscreen)
        self.view: View | None = None  # of the last frame
        self.overlays = True  # False leaves the bare scene

    def draw(self, session: Session, shot: Shot, when_prepared: Callable[[], None] = lambda: None) -> None:
        """It only reads the session. `when_prepared` is as in `Renderer.draw`."""
        scene, self.view = _scene_of(session, shot), shot.view
        if isinstance(session.panel, Map):
            when_prepared()
            self._draw_map(session, session.panel, scene)
            return
        if session.hidden:
            self._draw_lesson(session, when_prepared)
            return

        def before_drawing() -> None:
            # New text rewrites a texture. After the scene, a software rasteriser would first finish it all.
            if self.overlays:
                self._lay_out_overlays(session, scene)
            when_prepared()

        self.renderer.draw(scene, before_drawing)
        self._canvas.flush()

    def draw_loading(self, loading: Job[Any], size: tuple[int, int]) -> None:
        self.renderer.clear(size)
        self._canvas.begin(size)
        self.hud.draw_progress(loading)
        self._canvas.flush()

    def _draw_map(self, session: Session, panel: Map, scene: Scene) -> None:
        """It fills the window, so the scene behind it is not drawn."""
        self.renderer.clear(scene.view.size)
        self._canvas.begin(scene.view.size)
        self._map.draw(session, panel, scene, self.hud.gamepad)
        self._finish_panel(session)

    def _draw_lesson(self, session: Session, when_prepared: Callable[[], None]) -> None:
        from sim.app.ui.lesson.panel import Lesson  # here and below, to keep the start quick

        assert isinstance(session.panel, Lesson)
        self._canvas.begin(session.panel.size)
        self._lesson.draw(session.panel, session.bindings, self.hud.gamepad, when_prepared)
        self._finish_panel(session)

    @cached_property
    def _lesson(self) -> "LessonRenderer":
        from sim.app.ui.lesson.draw import LessonRenderer

        return LessonRenderer(self._canvas, self.renderer.target)

    def _finish_panel(self, session: Session) -> None:
        """One that fills the window has no HUD, but the program must still be heard."""
        if loading := session.document.loading:
            self.hud.draw_progress(loading)
        self.hud.draw_notices(session.notices)
        self._canvas.flush()

    def draw_recording_mark(self, text: str, size: tuple[int, int]) -> None:
        """Over a frame that a clip has already taken, so that only the window shows it."""
        self._canvas.begin(size)
        self._canvas.banner([text], size[0] / 2, size[1] - 76 * self._canvas.unit, ALARM)
        self._canvas.flush()

    def _lay_out_overlays(self, session: Session, scene: Scene) -> None:
        canvas, snapshot, view, terrain = self._canvas, scene.snapshot, scene.view, scene.terrain
        canvas.begin(view.size)
        taken = draw_explanation(canvas, session, scene) if session.view.explain else 0.0
        if session.sculptor.active:
            draw_brush_outline(canvas, view, terrain, session.sculptor)
        mark_overview(canvas, view, snapshot.pose, session.playback.breadcrumbs)
        if isinstance(session.panel, Menu):
            draw_menu(canvas, session.panel, self.hud.gamepad)
        elif session.view.hud or session.view.all_keys or session.panel:
            self.hud.draw(session, scene, self.renderer.clipmap, taken)
        self.hud.draw_notices(
            session.notices, problems_only=isinstance(session.panel, Menu) or not session.view.hud
        )


def _scene_of(session: Session, shot: Shot) -> Scene:
    world, options = session.world, session.view
    course, race = course_of(world), world if isinstance(world, Attempt) else None
    return Scene(
        world.terrain,
        shot.snapshot,
        session.playback.trail,
        shot.view,
        wireframe=options.wireframe,
        see_through=options.explain,
        time_of_day=session.settings.time,
        rivals=shot.rivals,
        ghost=race.ghost_at(shot.snapshot.time) if race else None,
        ribbons=[each.ribbon for each in (course, session.navigator.leg) if each],
        gates=course.props if course else [],
        next_gate=int(race.standings.next_gate[0]) if race and race.clock > 0 else 0,
    )
