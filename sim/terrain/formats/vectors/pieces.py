"""Cutting shapes into features of a handy size, so that no point has to index a whole forest or river."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from sim.arrays import Floats, Points
from sim.terrain.features.feature import JUNCTION, LONGEST, Feature, is_tangled, places_of
from sim.terrain.formats.vectors.reading import single_parts

_SIDE = 1000.0  # m
_OVERLAP = 24.0  # m; further than the edge of a lake or an area is felt, so that no seam shows
_MOST_NODES = 250


def lines_of(geometries: Any) -> list[Points]:
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    return np.split(places_of(points), np.flatnonzero(np.diff(owners)) + 1)


def polygons_in(geometry: Any) -> list[shapely.Polygon]:
    parts, _ = single_parts(np.array([geometry], object))
    return [each for each in parts if isinstance(each, shapely.Polygon)]


def squares_of(polygon: shapely.Polygon, side: float = _SIDE) -> Iterator[shapely.Polygon]:
    """It is halved, again and again, until no piece is much larger than `side`. The pieces overlap."""
    bounds = np.array(polygon.bounds)
    sizes = bounds[2:] - bounds[:2]
    if sizes.max() < 1.5 * side and (polygon.length < LONGEST / 2 or sizes.max() < 8 * _OVERLAP):
        yield polygon
        return
    axis = int(sizes.argmax())
    for moved, way in ((axis + 2, 1), (axis, -1)):
        half = bounds + np.array([-1, -1, 1, 1])
        half[moved] = bounds[axis] + sizes[axis] / 2 + way * _OVERLAP
        for piece in polygons_in(polygon.intersection(shapely.box(*half))):
            yield from squares_of(piece, side)


def outline_features(polygon: shapely.Polygon, kind: str, **facts: Any) -> Iterator[Feature]:
    """Of a lake or an area."""
    for piece in squares_of(polygon.simplify(0.5)):
        if piece.area > 4 and piece.length < LONGEST:
            outline, *holes = (shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(piece))
            yield Feature(kind, outline, holes=tuple(holes), **facts)


def line_features(line: Floats, kind: str, **facts: Any) -> Iterator[Feature]:
    """Of a road, a path or a stream. Where one piece ends, the next begins, at a junction."""
    cuts = np.linspace(0, len(line) - 1, -(-(len(line) - 1) // _MOST_NODES) + 1).round().astype(int)
    line[cuts[1:-1], JUNCTION] = kind == "road"
    for first, last in zip(cuts.tolist(), cuts[1:].tolist(), strict=False):
        part = line[first : last + 1].copy()
        points = shapely.get_coordinates(
            shapely.simplify(shapely.linestrings(part[:, :2]), 0.1, preserve_topology=False)
        )
        if len(points) > 1 and not is_tangled(places_of(part)):
            yield Feature(kind, points, line=part, **facts)
