"""All the features of one terrain, its own and its landscape's, and what they mean at any point."""

import math
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points, clamp, gather, which
from sim.terrain.features import earthworks
from sim.terrain.features.afar import topmost
from sim.terrain.features.catalogue import Catalogue
from sim.terrain.features.earthworks import LAKE_DEPTH, PLOT_REACH, ROAD_REACH, SHORE, WATER_REACH
from sim.terrain.features.feature import (
    AREAS,
    DEEPEST,
    REACH,
    ROADS,
    SOLIDS,
    WATERS,
    Bounds,
    Feature,
    parapets,
    rows_of,
)
from sim.terrain.features.lines import least_in_runs
from sim.terrain.features.segments import PAVING_OF, Heights, SegmentIndex

Maker = Callable[[str, Bounds], Iterable[Feature]]
"""Gives a landscape's features of one group: at least those that touch a box."""

BANKS = ROAD_REACH + 6.0  # m round a feature's bounds, beyond which nothing depends on it
COARSEST = {ROADS: 8.0, SOLIDS: 8.0, WATERS: 32.0, AREAS: 64.0}  # m between samples that still show a group
_BLOCK = 128.0  # m a side of the squares whose features are indexed when a point falls in them
_MOST_ENTRIES = 600_000  # in an index, after which it starts again
_BATCH = 8192  # points at a time, which bounds the temporaries


class Walls(NamedTuple):
    """Upright faces of buildings and parapets. The solid side is on the left."""

    start: Points
    end: Points
    top: Floats

    def distances(self, places: Points) -> Floats:
        """From each wall to its own place."""
        local = (places - self.start) / (self.end - self.start)
        return abs((local - clamp(local.real, 0.0, 1.0)) * (self.end - self.start))


class _Group:
    """An index that grows as points ask for more of the ground."""

    def __init__(self, name: str) -> None:
        reach = {ROADS: ROAD_REACH, SOLIDS: PLOT_REACH, WATERS: WATER_REACH, AREAS: 23.0}[name]
        self.index = SegmentIndex(reach, 32.0 if name == AREAS else 16.0)
        self.blocks: set[tuple[int, int]] = set()
        self.numbers: set[int] = set()
        self.limit = _MOST_ENTRIES


class FeatureLayer:
    """A cache, made anew when the catalogue changes. It is given `natural`, as it holds no terrain."""

    def __init__(self, catalogue: Catalogue, maker: Maker | None) -> None:
        self.catalogue, self.revision, self.maker = catalogue, catalogue.revision, maker
        self._groups: dict[str, _Group] = {}

    def near(self, group: str, box: Bounds) -> list[Feature]:
        """The features of a group whose bounds may touch the box."""
        made = self.maker(group, box) if self.maker else ()
        return [
            *(each for each in made if each.number not in self.catalogue),
            *self.catalogue.near(group, box),
        ]

    def solids_near(self, box: Bounds) -> list[Feature]:
        """With the roads' parapets."""
        return [*self.near(SOLIDS, box), *(wall for road in self.near(ROADS, box) for wall in parapets(road))]

    def index(self, name: str, places: Points, natural: Heights) -> SegmentIndex:
        """That of one group, complete round these places."""
        group = self._groups.get(name) or self._groups.setdefault(name, _Group(name))
        if not (missing := _blocks_of(places, group.blocks) - group.blocks):
            return group.index
        if len(group.index) > group.limit:
            group = self._groups[name] = _Group(name)
            missing = _blocks_of(places, set())
        new: list[Feature] = []
        for box in _boxes_round(missing):
            found = self.near(name, box) + (self.near(ROADS, box) if name == SOLIDS else [])
            for feature in found:
                if feature.number not in group.numbers:
                    group.numbers.add(feature.number)
                    new += parapets(feature) if name == SOLIDS and len(feature.line) else [feature]
        if new:
            group.index.add(new, natural)
        if not group.blocks:  # one large feature, or one wide question, must not empty it again and again
            group.limit += 2 * len(group.index)
        group.blocks |= missing
        return group.index

    def shaped(self, places: Points, heights: Floats, natural: Heights, step: float = 1.0) -> Floats:
        """`heights` with the features cut and filled into them, as far as samples `step` apart can show."""
        if not len(places):
            return heights
        if step > COARSEST[WATERS]:
            levels = self.lakes_from_afar(places, step)
            return np.where(np.isfinite(levels), levels - LAKE_DEPTH, heights)
        waters = self.index(WATERS, places, natural)
        pads = [self.index(name, places, natural) for name in (ROADS, SOLIDS) if step <= COARSEST[name]]
        shaped = np.empty(len(places))
        for first in range(0, len(places), _BATCH):
            part = slice(first, first + _BATCH)
            shaped[part] = earthworks.with_beds(waters, places[part], heights[part])
            if pads:
                shaped[part] = earthworks.with_pads(pads[0], pads[1], places[part], shaped[part])
        return clamp(shaped, heights - DEEPEST, heights + DEEPEST)

    def from_afar(
        self, group: str, places: Points, step: float, value: Callable[[Feature], float | None]
    ) -> Floats:
        """The `value` of the topmost feature that has one, or else -inf, on a grid too coarse for the index.

        A landscape's own features are left out, since they would take too long to make.
        """
        if not (self.catalogue and len(places)):
            return np.full(len(places), -np.inf)
        (west, south), (east, north) = rows_of(places).min(axis=0), rows_of(places).max(axis=0)
        near = self.catalogue.near(group, (west - step, south - step, east + step, north + step), step)
        shown = sorted((each for each in near if value(each) is not None), key=lambda each: each.number)
        return np.array([*map(value, shown), -np.inf], float)[topmost(shown, places, step)]

    def lakes_from_afar(self, places: Points, step: float) -> Floats:
        """Their levels, and elsewhere -inf."""
        return self.from_afar(WATERS, places, step, lambda each: each.level if each.kind == "lake" else None)

    def water_levels(self, places: Points, natural: Heights) -> Floats:
        """Of the lake or stream at each place, whose ground may still be above it. Elsewhere -inf."""
        pairs, level = earthworks.water_near(self.index(WATERS, places, natural), places)
        levels, close = np.full(len(places), -np.inf), pairs.gap < SHORE
        levels[pairs.point[close]] = level[close]
        return levels

    def pavings(self, places: Points, natural: Heights) -> tuple[Ints, Ints]:
        """The places that are on a road, and the index in `PAVINGS` of each."""
        roads = self.index(ROADS, places, natural)
        pairs = roads.pairs(places)
        points, styles = pairs.point[pairs.gap <= 0], roads.segments.style[pairs.segment[pairs.gap <= 0]]
        top = least_in_runs(-1.0 * styles, points)
        return points[top], PAVING_OF[styles[top]]

    def roofs(self, places: Points, natural: Heights, margin: float = 0.0) -> Floats:
        """The top of the building or parapet at each place, or within `margin` of it. Elsewhere -inf."""
        solids, tops = self.index(SOLIDS, places, natural), np.full(len(places), -np.inf)
        pairs = solids.inside_or_near(places)
        rows = pairs.segment[pairs.gap <= margin]
        np.maximum.at(
            tops, pairs.point[pairs.gap <= margin], solids.segments.z[rows] + solids.segments.size[rows]
        )
        return tops

    def walls_near(self, places: Points, reach: float, natural: Heights) -> tuple[Ints, Walls]:
        """Each pair of a place and a wall within `reach` metres of it. The places' indices are in order."""
        # Beyond the index's own reach, a grid of points round each place asks for it.
        steps = np.arange(-(count := math.ceil(reach / PLOT_REACH) - 1), count + 1) * PLOT_REACH
        probes = (places[:, None] + (steps + 1j * steps[:, None]).ravel()).ravel()
        solids = self.index(SOLIDS, probes, natural)
        (points, rows), segments = solids.listed(probes), solids.segments
        if count and len(rows):
            points, rows = np.unique([points // len(steps) ** 2, rows], axis=1)
        points, rows = points[segments.length[rows] > 0], rows[segments.length[rows] > 0]
        start, step = segments.start[rows], segments.direction[rows] * segments.length[rows]
        walls = Walls(start, start + step, segments.z[rows] + segments.size[rows])
        near = which(walls.distances(places[points]) <= reach)
        return points[near], gather(walls, near)


def _blocks_of(places: Points, known: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those that the places fall in. It may leave out those that are `known`."""
    if len(places) <= 16:
        return {(int(p.real // _BLOCK), int(p.imag // _BLOCK)) for p in places.tolist() if abs(p) < 2 * REACH}
    a, b = (clamp(each, -2 * REACH, 2 * REACH) // _BLOCK for each in (places.real, places.imag))
    columns, rows = (range(int(each.min()), int(each.max()) + 1) for each in (a, b))
    if len(columns) * len(rows) <= len(known) and known.issuperset(product(columns, rows)):
        return set()
    keys = np.unique((a.astype(np.int64) - columns.start) * len(rows) + (b.astype(np.int64) - rows.start))
    a, b = np.divmod(keys, len(rows))
    return set(zip((a + columns.start).tolist(), (b + rows.start).tolist(), strict=True))


def _boxes_round(blocks: set[tuple[int, int]]) -> list[Bounds]:
    """A few boxes that hold them all, with room for the banks of what lies outside."""
    clusters: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for a, b in sorted(blocks):
        clusters.setdefault((a // 4, b // 4), []).append((a, b))
    corners = (list(zip(*cluster, strict=True)) for cluster in clusters.values())
    return [
        (
            min(a) * _BLOCK - BANKS,
            min(b) * _BLOCK - BANKS,
            (max(a) + 1) * _BLOCK + BANKS,
            (max(b) + 1) * _BLOCK + BANKS,
        )
        for a, b in corners
    ]
