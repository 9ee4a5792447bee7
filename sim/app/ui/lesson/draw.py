"""A page on the screen: its models, the figures over them, and its card."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sim.app.input.bindings import Bindings
from sim.app.ui.explain import inset
from sim.app.ui.explain.figures import Row, Subject
from sim.app.ui.explain.sketch import Sketch
from sim.app.ui.lesson import cell_figures, layout, solids, vehicle_figures
from sim.app.ui.lesson.card import draw_card
from sim.app.ui.lesson.cells import RADIUS, CellExhibit
from sim.app.ui.lesson.panel import Lesson
from sim.app.ui.lesson.solids import LAYOUT, Solid
from sim.app.ui.lesson.vehicles import VehicleExhibit
from sim.app.ui.text_canvas import WHITE, TextCanvas
from sim.meshes.model import rigged
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import VertexArray, enabled
from sim.render.gpu.program import Program
from sim.render.gpu.target import Target
from sim.render.vehicle.draw import blend_nearest_surface
from sim.terrain.heightmap import HeightMap

_UNDER_CARD = layout.CARD_HEIGHT + 2 * layout.MARGIN  # units
_BACKDROP = (0.33, 0.43, 0.54)


class Pane(NamedTuple):
    view: View
    solids: Sequence[Solid]  # any that can be seen through come last
    shadow: tuple[float, float, float, float]  # on the ground: its middle and its half sides, in x and y


class ModelPass:
    """It takes the place of the drive's scene."""

    def __init__(self, target: Target) -> None:
        self._target, self._program, self._mesh = target, Program("lesson"), VertexArray(LAYOUT)

    def draw(self, panes: Sequence[Pane], line_width: float) -> None:
        self._target.begin(panes[0].view.size)
        GL.glClearColor(*_BACKDROP, 1.0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        with enabled(GL.GL_DEPTH_TEST), enabled(GL.GL_CULL_FACE):
            for view, models, shadow in panes:
                to_clip = view.matrix.astype(np.float32)
                to_clip[:, 3] -= view.matrix[:, :3] @ view.origin  # the models are given in the world
                for vertices, triangles, opacity in models:
                    self._program.use(toClip=to_clip, shadow=shadow, look=(opacity, line_width / 2, 0, 0))
                    self._mesh.fill(vertices, triangles)
                    if opacity < 1:
                        blend_nearest_surface(self._mesh.draw)
                    else:
                        self._mesh.draw()
        self._target.resolve()


class LessonRenderer:
    def __init__(self, canvas: TextCanvas, target: Target) -> None:
        self._canvas, self._models = canvas, ModelPass(target)

    def draw(
        self, lesson: Lesson, bindings: Bindings, gamepad: bool, when_prepared: Callable[[], None]
    ) -> None:
        """The canvas is left to be flushed. `when_prepared` is as in `Renderer.draw`."""
        canvas, exhibit = self._canvas, lesson.page.exhibit
        with canvas.scaled(layout.unit_of(lesson.size)):
            if isinstance(exhibit, CellExhibit):
                panes, rows = self._lay_out_cell(lesson, exhibit)
            else:
                panes, rows = self._lay_out_vehicles(lesson, exhibit)
            draw_card(canvas, lesson, rows, bindings, gamepad)
            when_prepared()
            self._models.draw(panes, line_width=1.5 * canvas.unit)

    def _lay_out_cell(self, lesson: Lesson, exhibit: CellExhibit) -> tuple[list[Pane], list[Row]]:
        canvas, (view,), model = self._canvas, lesson.views, exhibit.at(lesson.seconds, lesson.corners)
        sketch = Sketch(canvas, view)
        cell_figures.draw_track(sketch, model)
        cell_figures.draw_handles(sketch, model, lesson.handles, lesson.chosen)
        rows = cell_figures.FIGURES[lesson.page.name](sketch, model, lesson.handles)
        sketch.finish()
        if exhibit.inset:
            terrain, spot = HeightMap(lesson.corners[[0, 1, 3, 2]].reshape(2, 2)), model.wheel[1]
            left = canvas.size[0] - (layout.MARGIN + inset.WIDTH) * canvas.unit
            inset.draw_inset(canvas, terrain, spot, left, _UNDER_CARD * canvas.unit, "The cell from above")
        shadow = model.x, model.y, RADIUS, 0.3 * RADIUS
        return [Pane(view, [*solids.large_cell(model), *solids.wheel(model)], shadow)], rows

    def _lay_out_vehicles(self, lesson: Lesson, exhibit: VehicleExhibit) -> tuple[list[Pane], list[Row]]:
        canvas, terrain, page = self._canvas, exhibit.terrain, lesson.page
        ground, (half_width, half_length, _) = solids.ground(terrain), -rigged(exhibit.vehicle)[1].low
        panes, rows = [], []
        for view, frame, figure in zip(
            lesson.views, exhibit.at(lesson.seconds), vehicle_figures.FIGURES[page.name], strict=True
        ):
            sketch, (x, y, _) = Sketch(canvas, view), frame.pose.position
            rows += figure(sketch, Subject(terrain, frame.vehicle, frame.pose))
            sketch.finish()
            vehicle = solids.vehicle(frame, exhibit.opacity)
            panes.append(Pane(view, [*ground, *vehicle], (x, y, half_length, half_width)))
        for number, caption in enumerate(page.captions):
            x = (number + 0.5) * canvas.size[0] / exhibit.panes
            canvas.text(caption, x, (_UNDER_CARD + 16) * canvas.unit, 18, WHITE, 0.5)
        return panes, rows
