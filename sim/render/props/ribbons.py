"""The pass that draws ribbons on the ground."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Points
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.relief import SLOPE_EAST, SUNLIGHT
from sim.render.props.drape import cells_under, sample_line, square_distance, strip_along
from sim.render.props.items import Ribbon
from sim.render.quality import Quality
from sim.terrain.watch import GroundWatch

_SLACK = 4.0  # m that the vehicle may move before a ribbon is laid again
_ON_CELLS = 1e6  # in place of a strip's distance outside the square of exact cells


class _Style(NamedTuple):
    half_width: float  # m
    least_pixels: float  # its width on a screen 720 pixels high is never less
    seen_from: float  # m


_STYLES = {
    "route": _Style(0.42, 4.5, 5000.0),
    "track": _Style(2.6, 2.0, 1500.0),
    "guide": _Style(0.55, 2.0, 160.0),
    "paint": _Style(0.15, 1.8, 300.0),
}


class _Layer:
    """The mesh of one ribbon around the vehicle. A layer is used again for another ribbon of its style."""

    def __init__(self, style: str, quality: Quality) -> None:
        self.style, self._look, self._quality = style, _STYLES[style], quality
        self._mesh = VertexArray((3, 4, 2, 3))
        self._ribbon: Ribbon | None = None
        self._watch = GroundWatch()
        self._origin: Floats = np.zeros(3)

    @cached_property
    def _program(self) -> Program:
        flags = [self.style.upper(), *["RICH"] * self._quality.rich]
        return Program(
            "ribbon",
            *flags,
            HALF_WIDTH=self._look.half_width,
            SEEN_FROM=self._look.seen_from,
            ON_CELLS=_ON_CELLS,
        )

    def prepare(self, ribbon: Ribbon, clipmap: Clipmap, view: View) -> None:
        if ribbon is not self._ribbon:
            self.line, self._ribbon = sample_line(ribbon.points, self._look.half_width), ribbon
        as_map = view.far_above  # ribbons are then all strips, and widen
        changed = self._watch.catch_up(clipmap.terrain, clipmap.daylight, ribbon, as_map)
        if changed or abs(view.origin - self._origin)[:2].max() > _SLACK:
            self._origin = view.origin
            self._lay(clipmap, 0 if as_map else int(self._quality.blending[0] - _SLACK + 1))
        self._colour = clipmap.terrain.land.biome.dirt

    def draw(self, view: View) -> None:
        # Half of the least width: in metres, or in metres for each metre from the eye.
        least = self._look.least_pixels / 720 / view.projection[1, 1]
        self._program.use(shift=(*(self._origin - view.origin), least), dirt=(*self._colour, 0))
        self._mesh.draw()

    def _lay(self, clipmap: Clipmap, reach: int) -> None:
        """Exact cells within `reach` metres, and a strip beyond."""
        (x, y, _), seen_from = self._origin.tolist(), self._look.seen_from
        centre, furthest = complex(round(x), round(y)), min(seen_from, 0.9 * clipmap.view_distance)
        cells = cells_under(self.line, centre, reach)
        strip = strip_along(self.line, centre, reach, furthest)
        places, exact = np.append(cells.places, strip.places), len(cells.places)
        ground = clipmap.drawn_fields(self._origin, places.real, places.imag)
        ground[:exact, 0] = clipmap.terrain.height(cells.places.real, cells.places.imag)

        vertices: Floats = np.zeros((len(places), 12), np.float32)  # as ribbon.glsl reads them
        vertices[:, :3] = np.column_stack([places.real, places.imag, ground[:, 0]]) - self._origin
        vertices[:, 3:6] = np.vstack([cells.coordinates, strip.coordinates])
        vertices[exact:, 6] = square_distance(strip.places - centre) - reach
        vertices[exact:, 7], vertices[exact:, 8] = strip.sideways.real, strip.sideways.imag
        vertices[:, 9:] = ground[:, SLOPE_EAST : SUNLIGHT + 1]
        vertices[:exact, 6] = _ON_CELLS
        self._mesh.fill(vertices, np.vstack([strip.triangles + exact, cells.triangles]))


class RibbonPass:
    def __init__(self, quality: Quality) -> None:
        self._quality = quality
        self._layers: list[_Layer] = []
        self._shown: list[_Layer] = []

    def prepare(self, ribbons: Sequence[Ribbon], clipmap: Clipmap, view: View) -> None:
        self._shown = []
        for ribbon in ribbons:
            free = (each for each in self._layers if each.style == ribbon.style and each not in self._shown)
            if (layer := next(free, None)) is None:
                self._layers.append(layer := _Layer(ribbon.style, self._quality))
            layer.prepare(ribbon, clipmap, view)
            self._shown.append(layer)

    @property
    def worn(self) -> Points | None:
        """Along the track, if there is one. It is the same object for as long as the ribbon is."""
        return next((each.line.places for each in self._shown if each.style == "track"), None)

    def draw(self, view: View) -> None:
        for layer in self._shown:
            layer.draw(view)
