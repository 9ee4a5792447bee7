"""The pass that paints roads on the ground, and streams where they are too far off to be water."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.draw import WIREFRAME_INKS
from sim.render.ground.relief import HEIGHT, SLOPE_EAST, SUNLIGHT
from sim.render.props.drape import SPACING, Line, cells_under, square_distance, strip_along
from sim.render.quality import Quality
from sim.terrain.edits import EVERYWHERE
from sim.terrain.features.feature import CROSSING, HALF_WIDTH, JUNCTION, PAVINGS, ROADS, WATERS, Feature, Z
from sim.terrain.features.lines import distances
from sim.terrain.features.segments import style_of
from sim.terrain.scenery.biomes import PAVING_COLOURS
from sim.terrain.watch import GroundWatch

_SLACK, _LISTED_SLACK = 4.0, 80.0  # m that the vehicle may move before they are laid, and listed, again
_MARKED_WIDTH = 5.5  # m from which asphalt has lines
_RAGGED = 0.3  # m by which the shader may fray an edge
_ON_CELLS = 1e6  # in place of a strip's distance outside the square of exact cells
_STREAM = -1  # its style. Roads have theirs from `STYLES`, and a higher one lies on top
_STYLE, _PLAIN, _MARKED, _DECK = range(4)  # a sample's facts


class _Samples(NamedTuple):
    feature: Feature
    line: Line
    facts: Floats  # rows of its style; 0 in a junction, else 1; 1 if it has lines; the height of a causeway


class RoadPass:
    def __init__(self, quality: Quality) -> None:
        self._quality, self._mesh = quality, VertexArray((3, 4, 2, 3, 4))
        colours = {name.upper(): colour for name, colour in zip(PAVINGS, PAVING_COLOURS, strict=True)}
        constants: dict[str, float | tuple[float, ...]] = {
            **WIREFRAME_INKS,
            **colours,
            "ON_CELLS": _ON_CELLS,
            "SEEN_FROM": quality.features_reach,
        }
        self._program = cache(lambda *flags: Program("road", *flags, *["RICH"] * quality.rich, **constants))
        self._watch, self._listed_watch = GroundWatch(), GroundWatch()
        self._origin: Floats = np.zeros(3)
        self._listed_at, self._revision = 0j, -1
        self._sampled: dict[int, _Samples] = {}
        self._opaque = self._all = 0  # triangles

    def prepare(self, clipmap: Clipmap, view: View) -> None:
        terrain, here = clipmap.terrain, complex(*view.origin[:2])
        edited, revision = self._listed_watch.catch_up(terrain), terrain.edits.features.revision
        changed = edited == EVERYWHERE or revision != self._revision
        if changed or abs(here - self._listed_at) > _LISTED_SLACK:
            self._listed_at, self._revision = here, revision
            self._list(clipmap, here)
        stale = self._watch.catch_up(terrain, clipmap.daylight, self._listed_at, view.far_above)
        if stale or abs(view.origin - self._origin)[:2].max() > _SLACK:
            self._origin, self._opaque, self._all = view.origin, 0, 0
            if self._sampled:
                self._lay(clipmap, 0 if view.far_above else int(self._quality.blending[0] - _SLACK + 1))

    def draw_opaque(self, view: View, wireframe: bool) -> None:
        """The cells that are all road. Drawn before the ground, they spare it those pixels."""
        self._draw(view, wireframe, range(self._opaque), "OPAQUE")

    def draw_blended(self, view: View, wireframe: bool, whole: bool = False) -> None:
        """The edges, and the strips beyond the cells; or the `whole` of the roads."""
        if whole:
            self.draw_opaque(view, wireframe)
        self._draw(view, wireframe, range(self._opaque, self._all))

    def _draw(self, view: View, wireframe: bool, triangles: range, *flags: str) -> None:
        if triangles:
            least = 1.3 / 720 / view.projection[1, 1]  # as a ribbon's
            self._program(*flags, *["WIREFRAME"] * wireframe).use(
                shift=(*(self._origin - view.origin), least)
            )
            self._mesh.draw_span(triangles)

    def _list(self, clipmap: Clipmap, here: complex) -> None:
        reach = self._quality.features_reach + _LISTED_SLACK
        box = here.real - reach, here.imag - reach, here.real + reach, here.imag + reach
        found = [each for group in (WATERS, ROADS) for each in clipmap.terrain.layer.near(group, box)]
        known, self._sampled = self._sampled, {}
        for each in found:
            if len(each.line):  # the samples hold their feature, so its id stays its own
                self._sampled[id(each)] = known.get(id(each)) or _sampled(each)
        if parts := sorted(self._sampled.values(), key=lambda each: each.facts[0, _STYLE]):
            self._line = Line(*map(np.concatenate, zip(*(each.line for each in parts), strict=True)))
            self._facts = np.concatenate([each.facts for each in parts])
            self._streams = int((self._facts[:, _STYLE] == _STREAM).sum())  # their samples come first

    def _lay(self, clipmap: Clipmap, reach: int) -> None:
        """Exact cells within `reach` metres, and strips beyond."""
        (x, y, _), line = self._origin.tolist(), self._line
        centre, roads = complex(round(x), round(y)), Line._make([each[self._streams :] for each in line])
        cells = cells_under(roads, centre, reach, _RAGGED)
        strip = strip_along(line, centre, reach, self._quality.features_reach, finest=7.0)
        places, exact = np.append(cells.places, strip.places), len(cells.places)
        samples = np.append(cells.samples + self._streams, strip.samples)
        ground, facts = clipmap.drawn_fields(self._origin, places.real, places.imag), self._facts[samples]
        ground[:exact, HEIGHT] = clipmap.terrain.height(cells.places.real, cells.places.imag)
        ground[exact:, HEIGHT] = np.maximum(ground[exact:, HEIGHT], facts[exact:, _DECK])

        vertices: Floats = np.zeros((len(places), 16), np.float32)  # as road.glsl reads them
        vertices[:, :3] = np.column_stack([places.real, places.imag, ground[:, HEIGHT]]) - self._origin
        vertices[:, 3:6] = np.vstack([cells.coordinates, strip.coordinates])
        vertices[:exact, 6], vertices[exact:, 6] = _ON_CELLS, square_distance(strip.places - centre) - reach
        vertices[exact:, 6] += 0.5  # the two overlap, or the ground would show between them
        vertices[exact:, 7], vertices[exact:, 8] = strip.sideways.real, strip.sideways.imag
        vertices[:, 9:12] = ground[:, SLOPE_EAST : SUNLIGHT + 1]
        vertices[:, 12], vertices[:, 13:] = line.half_widths[samples], facts[:, :_DECK]

        inside = np.hypot(vertices[:, 3], np.minimum(vertices[:, 5], 0)) < vertices[:, 12] - _RAGGED
        opaque = inside[cells.triangles].all(axis=1)
        edges = cells.triangles[~opaque]
        edges = edges[facts[edges[:, 0], _STYLE].argsort(kind="stable")]
        self._mesh.fill(vertices, np.vstack([cells.triangles[opaque], strip.triangles + exact, edges]))
        self._opaque, self._all = int(opaque.sum()), len(cells.triangles) + len(strip.triangles)


def _sampled(feature: Feature) -> _Samples:
    nodes, known = feature.line, distances(feature.nodes)
    along = np.linspace(0.0, known[-1], int(known[-1] / SPACING) + 2)
    places, facts = np.interp(along, known, feature.nodes), np.zeros((len(along), 4))
    facts[:, _STYLE] = _STREAM if feature.kind == "stream" else style_of(feature)
    facts[:, _PLAIN] = smoothstep(0.8, 0.2, np.interp(along, known, nodes[:, JUNCTION]))
    facts[:, _MARKED] = feature.surface == "asphalt" and feature.width >= _MARKED_WIDTH
    facts[:, _DECK] = np.where(
        np.interp(along, known, nodes[:, CROSSING]) > 0, np.interp(along, known, nodes[:, Z]), -np.inf
    )
    directions, numbers = np.exp(1j * np.angle(np.gradient(places))), np.full(len(along), feature.number)
    line = Line(
        places, directions, along, along[::-1], numbers, np.interp(along, known, nodes[:, HALF_WIDTH])
    )
    return _Samples(feature, line, facts)
