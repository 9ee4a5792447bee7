"""Features as a few plain arrays, for saves, runs and pickles. docs/save-format.md specifies them."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.features import feature as limits
from sim.terrain.features.feature import COVERS, ERASED, HALF_WIDTH, PAVINGS, Feature, Z, places_of

# Files hold the order of these two.
_KINDS = (ERASED, "road", "ramp", "stream", "lake", "building", "signpost", "area", "path")
_SURFACES = ("", *PAVINGS, *COVERS)
_SURFACES_OF = {"road": PAVINGS, "ramp": PAVINGS, "path": PAVINGS, "area": COVERS}
_LINES = ("road", "ramp", "path", "stream")
_BREAK = np.full((1, 2), np.nan)  # the point before each hole
COLUMNS = {"table": 9, "points": 2, "lines": limits.NO_LINE.shape[1], "backfill": 3}


class Packed(NamedTuple):
    table: Floats  # number, kind, surface, width, height, level, and the rows that it has in the next three
    points: Floats
    lines: Floats
    backfill: Floats
    names: list[str]


def packed(features: Collection[Feature]) -> Packed:
    outlines = [
        np.vstack([each.points, *(part for hole in each.holes for part in (_BREAK, hole))])
        if each.holes
        else each.points
        for each in features
    ]
    table = [
        (
            *(each.number, _KINDS.index(each.kind), _SURFACES.index(each.surface)),
            *(each.width, each.height, each.level, len(points), len(each.line), len(each.backfill)),
        )
        for each, points in zip(features, outlines, strict=True)
    ]
    return Packed(
        np.array(table, "<f8").reshape(-1, COLUMNS["table"]),
        np.concatenate([np.zeros((0, 2)), *outlines], dtype="<f8"),
        np.concatenate([limits.NO_LINE, *(each.line for each in features)], dtype="<f8"),
        np.concatenate([limits.NO_BACKFILL, *(each.backfill for each in features)], dtype="<f8"),
        [each.name for each in features],
    )


def unpacked(arrays: Packed) -> list[Feature]:
    """They may come from a damaged file."""
    table, points, lines, backfill, names = arrays
    whole, parts = table[:, [0, 1, 2, 6, 7, 8]], (points, lines, backfill)
    breaks = np.isnan(points).all(axis=1)
    sound = (
        (abs(whole) < 2**53).all()
        and (whole == np.rint(whole)).all()
        and (whole[:, 1:] >= 0).all()
        and (whole[:, 1:3] < (len(_KINDS), len(_SURFACES))).all()
        and whole[:, 3:].sum(axis=0).tolist() == [len(each) for each in parts]
        and all((abs(each) <= 2 * limits.REACH).all() for each in (points[~breaks], lines, backfill))
        and (abs(lines[:, Z:]) <= [2e6, limits.WIDTHS[1], 10, 1, 1]).all()
        and (lines[:, HALF_WIDTH] >= limits.WIDTHS[0] / 2).all()
        and len(names) == len(table)
        and all(isinstance(name, str) and len(name) < 1000 for name in names)
    )
    if not sound:
        raise InputError("its features are damaged")
    ends = np.vstack([np.zeros(3), whole[:, 3:].cumsum(axis=0)]).astype(np.int64).tolist()
    features: list[Feature] = []
    holed = set(np.searchsorted(whole[:, 3].cumsum(), np.flatnonzero(breaks), "right").tolist())
    for row, name, first, last in zip(table.tolist(), names, ends, ends[1:], strict=False):
        own_points, line, dug = (part[a:b] for part, a, b in zip(parts, first, last, strict=True))
        kind, surface, (width, height, level) = _KINDS[int(row[1])], _SURFACES[int(row[2])], row[3:6]
        holes: tuple[Floats, ...] = ()
        if len(features) in holed:
            own_points, *rest = np.split(own_points, np.flatnonzero(np.isnan(own_points[:, 0])))
            holes = tuple(each[1:] for each in rest)
        features.append(
            Feature(kind, own_points, int(row[0]), surface, width, height, level, name, line, dug, 0j, holes)
        )
        if not _is_sound(features[-1]):
            raise InputError(f"its features are damaged: a {kind} has an impossible shape or size")
    return features


def _is_sound(feature: Feature) -> bool:
    """Within the limits that bound the work of drawing and indexing it."""
    kind, points = feature.kind, feature.points
    if not (
        2 <= len(points) <= limits.MOST_POINTS
        and feature.surface in _SURFACES_OF.get(kind, ("",))
        and 0 <= feature.width <= limits.WIDTHS[1]
        and 0 <= feature.height <= limits.HEIGHTS[1]
        and (abs(feature.level) <= 2e6 or (math.isnan(feature.level) and kind != "lake"))
        and (len(feature.line) > 1 if kind in _LINES else not len(feature.line))
        and (kind in ("lake", "area") or not feature.holes)
    ):
        return False
    if kind in _LINES:
        steps = abs(np.diff(feature.nodes))
        even = steps.min() > 0 and steps.max() < 10 and steps.sum() < 1.01 * limits.LONGEST
        return bool(even) and not limits.is_tangled(feature.nodes)
    if kind == ERASED:
        return True
    west, south, east, north = feature.bounds
    size, rings = max(east - west, north - south), (points, *feature.holes)
    inside = all(((hole >= (west, south)) & (hole <= (east, north))).all() for hole in feature.holes)
    short = (
        size * feature.size < limits.LONGEST
        or sum(abs(np.diff(places_of(ring))).sum() for ring in rings) <= limits.LONGEST
    )
    fits = 0 < size <= limits.WIDEST[kind] + 2 * feature.width
    return min(map(len, rings)) > 2 and fits and inside and short
