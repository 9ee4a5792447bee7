"""One whole frame: the scene, the overlays on it, and the HUD."""

from sim.app.session.destinations import Loading
from sim.app.session.session import Session
from sim.app.ui import hud
from sim.app.ui.brush_outline import draw_brush_outline
from sim.app.ui.explain import draw_explanation
from sim.app.ui.minimap import mark_overview
from sim.app.ui.text_canvas import TextCanvas
from sim.render.camera.view import View
from sim.render.quality import Quality
from sim.render.scene import Renderer, Scene


class FrameRenderer:
    def __init__(self, quality: Quality, offscreen: bool) -> None:
        self.renderer = Renderer(quality, offscreen)
        self._canvas = TextCanvas()
        self.hud = hud.Hud(self._canvas)
        self.view: View | None = None  # of the last frame
        self.overlays = True  # False leaves the bare scene

    def draw(self, session: Session, share: float, seconds: float, size: tuple[int, int]) -> None:
        """Time has run `share` of the way into the present beat, and `seconds` since the last frame."""
        terrain, snapshot = session.world.terrain, session.snapshot(share)
        session.move_camera(snapshot, seconds)
        view = self.view = session.camera.view(terrain, snapshot.vehicle, snapshot.pose, size)
        session.sculptor.aim(view)
        self.renderer.draw(Scene(terrain, snapshot, session.trail, view, session.wireframe, session.explain))

        if self.overlays:
            self._canvas.begin(size)
            if session.explain:
                draw_explanation(
                    self._canvas, view, terrain, snapshot, session.world.contact, self.hud.labels
                )
            if session.sculptor.active:
                draw_brush_outline(self._canvas, view, terrain, session.sculptor)
            mark_overview(self._canvas, view, snapshot.pose, session.breadcrumbs)
            self.hud.draw(session, snapshot, self.renderer.clipmap)
            self._canvas.flush()

    def draw_loading(self, loading: Loading, size: tuple[int, int]) -> None:
        self.renderer.clear(size)
        self._canvas.begin(size)
        self.hud.draw_progress(loading)
        self._canvas.flush()
