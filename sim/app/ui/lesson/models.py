"""The pass that draws the lesson's models, in place of the drive's scene."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from sim.app.ui.lesson.solids import LAYOUT, Solid
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, enabled
from sim.render.gpu.program import Program
from sim.render.gpu.target import Target
from sim.render.vehicle.draw import blend_nearest_surface

_BACKDROP = (0.33, 0.43, 0.54)


class Pane(NamedTuple):
    view: View
    solids: Sequence[Solid]  # any that can be seen through come last
    shadow: tuple[float, float, float, float]  # on the ground: its middle and its half sides, in x and y


class ModelPass:
    def __init__(self, target: Target) -> None:
        self._target, self._program, self._mesh = target, Program("lesson"), Mesh(LAYOUT)

    def draw(self, panes: Sequence[Pane], line_width: float) -> None:
        self._target.begin(panes[0].view.size)
        GL.glClearColor(*_BACKDROP, 1.0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        with enabled(GL.GL_DEPTH_TEST), enabled(GL.GL_CULL_FACE):
            for view, solids, shadow in panes:
                to_clip = view.matrix.astype(np.float32)
                to_clip[:, 3] -= view.matrix[:, :3] @ view.origin  # the models are given in the world
                for vertices, triangles, opacity in solids:
                    self._program.use(toClip=to_clip, shadow=shadow, look=(opacity, line_width / 2, 0, 0))
                    self._mesh.fill(vertices, triangles)
                    if opacity < 1:
                        blend_nearest_surface(self._mesh.draw)
                    else:
                        self._mesh.draw()
        self._target.resolve()
