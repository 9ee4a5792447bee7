"""The side camera's cut: its face through the ground and the water, and the ground in front of it."""

from dataclasses import replace

import numpy as np

from sim.arrays import Floats
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import VertexArray, enabled, translucent
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.relief import HEIGHT, MARGINS

_FACE = 0.034  # its height, as a share of its distance from the eye
_FOLD = 0.7  # m by which the foreground is lowered, for each metre in front of the cut
_SHADOW = 1.6  # heights of the face, down to which it shades the foreground


def creases(start: Floats, direction: Floats, reach: float) -> Floats:
    """Distances either way along a level line at which it crosses a cell's border or diagonal, in order."""
    found = [np.array([-reach, reach])]
    for normal in ((1, 0), (0, 1), (1, 1), (1, -1)):
        offset, rate = float(start % 1 @ normal), float(direction @ normal)
        if abs(rate) > 1e-9:
            span = abs(rate) * reach
            found.append((np.arange(np.ceil(offset - span), offset + span) - offset) / rate)
    return np.sort(np.concatenate(found))


def foreground(view: View, cut: Floats) -> View:
    """The view of the ground in front of the cut, which is folded down so that it hides nothing."""
    fold = np.eye(4)
    fold[2] += _FOLD * cut - (0, 0, 0, _FACE * _distance(view, cut))
    projection = view.projection @ view.to_eye @ fold @ np.linalg.inv(view.to_eye)
    return replace(view, projection=projection, cut=-cut)


def _distance(view: View, cut: Floats) -> float:
    return -float(cut[:3] @ view.eye + cut[3])


class CrossSectionPass:
    def __init__(self) -> None:
        self._programs = Program("cut", SHADOW=_SHADOW), Program("cut", "WATER")
        self._earth, self._water = VertexArray((4, 2)), VertexArray((4, 2))

    def prepare(self, clipmap: Clipmap, view: View, cut: Floats) -> None:
        distance, along = _distance(view, cut), view.axes[0, :2]
        nearest, self._face = view.eye[:2] + distance * cut[:2], _FACE * distance
        reach = 1.6 * distance / view.projection[0, 0]  # the picture is widest at its foot
        flat = nearest + creases(view.origin[:2] + nearest, along, reach)[:, None] * along
        ground = clipmap.drawn_fields(view.origin, *(view.origin[:2] + flat).T)
        surface = ground[:, HEIGHT] - view.origin[2]
        rows = np.empty((3, len(flat), 6))  # as cut.glsl reads them
        rows[..., :2], rows[..., 4] = flat, ground[:, MARGINS + 2]
        rows[..., 5] = flat @ along + view.origin[:2] @ along % 512
        floor = np.minimum(surface, view.eye[2]) - 4 * distance
        pixel = 2 * view.half_height / view.size[1] * distance  # the ground may be simplified by nearly this
        rows[..., 2] = floor, surface - _SHADOW * self._face, surface + 1.2 * pixel
        rows[..., 3] = surface - rows[..., 2]
        self._earth.fill(rows.reshape(-1, 6), grid_triangles(3, len(flat)))
        self._band = 2 * (len(flat) - 1)  # triangles between two rows
        levels = clipmap.terrain.land.water_levels(*(view.origin[:2] + flat).T)
        self._wet = bool((ground[:, HEIGHT] < levels).any())
        if self._wet:
            level = np.where(np.isfinite(levels), levels, ground[:, HEIGHT] - 0.1)
            # Where the ground is above the water, the water's face is turned over and so is not drawn.
            rows[1, :, 2] = rows[2, :, 2]
            rows[2, :, 2] = level - view.origin[2]
            rows[..., 3] = level - view.origin[2] - rows[..., 2]
            self._water.fill(rows[1:].reshape(-1, 6), grid_triangles(2, len(flat)))

    def draw_earth(self) -> None:
        """Over the foreground. Below its strip the face is clear, but still hides what lies behind it."""
        self._programs[0].use(face=(self._face, 0, 0, 0))
        GL.glColorMask(False, False, False, False)
        self._earth.draw_span(range(self._band))
        GL.glColorMask(True, True, True, True)
        with enabled(GL.GL_BLEND):
            self._earth.draw_span(range(self._band, 2 * self._band))

    def draw_water(self, see_through: tuple[float, float, float]) -> None:
        """After all that stands in it. `see_through` is as in water_colour.glsl."""
        if self._wet:
            self._programs[1].use(seeThrough=(*see_through, 0))
            with translucent(), enabled(GL.GL_CULL_FACE):
                self._water.draw()
