"""One whole frame: the scene, the overlays on it, and the HUD."""

from sim.app import hud
from sim.app.explain import draw_explanation
from sim.app.minimap import mark_overview
from sim.app.pen import Pen
from sim.app.places import Loading
from sim.app.ring import draw_brush_ring
from sim.app.session import Session
from sim.render.quality import Quality
from sim.render.scene import Renderer, Scene
from sim.render.view import View


class Painter:
    def __init__(self, quality: Quality, offscreen: bool) -> None:
        self.renderer = Renderer(quality, offscreen)
        self._pen = Pen()
        self.hud = hud.Hud(self._pen)
        self.view: View | None = None  # of the last frame
        self.overlays = True  # False leaves the bare scene

    def paint(self, session: Session, share: float, seconds: float, size: tuple[int, int]) -> None:
        """Time has run `share` of the way into the present beat, and `seconds` since the last frame."""
        terrain, stance = session.world.terrain, session.stance(share)
        session.move_camera(stance, seconds)
        view = self.view = session.camera.view(terrain, stance.vehicle, stance.pose, size)
        session.sculptor.aim(view)
        self.renderer.draw(Scene(terrain, stance, session.trail, view, session.wireframe, session.explain))

        if self.overlays:
            self._pen.begin(size)
            if session.explain:
                draw_explanation(self._pen, view, terrain, stance, session.world.contact, self.hud.labels)
            if session.sculptor.active:
                draw_brush_ring(self._pen, view, terrain, session.sculptor)
            mark_overview(self._pen, view, stance.pose, session.route)
            self.hud.draw(session, stance, self.renderer.levels)
            self._pen.flush()

    def paint_loading(self, loading: Loading, size: tuple[int, int]) -> None:
        self.renderer.clear(size)
        self._pen.begin(size)
        self.hud.draw_progress(loading)
        self._pen.flush()
