"""Lakes at their own levels, and streams that run downhill into them."""

from collections.abc import Callable, Iterator

import numpy as np
import shapely

from sim.arrays import Floats
from sim.terrain.features.feature import HALF_WIDTH, Feature, Z, places_of
from sim.terrain.features.grading import new_line
from sim.terrain.features.least_squares import Network
from sim.terrain.features.lines import blurred
from sim.terrain.formats.vectors.chains import chains, nodes_along
from sim.terrain.formats.vectors.pieces import (
    line_features,
    lines_of,
    outline_features,
    polygons_in,
    squares_of,
)
from sim.terrain.formats.vectors.reading import Shape, single_parts
from sim.terrain.heightmap import HeightMap

_SMALLEST_LAKE = 50.0  # m²
_WIDE_RIVER = 30.0  # m. A narrower one is a stream along its middle, which can fall as steeply as it must
_RIVER_REACH = 400.0  # m of a wide river that lie at one level
_INCISION = 0.3  # m from the ground down to a stream's water
_LEAST_FALL = 0.0005  # a metre


def lakes(terrain: HeightMap, shapes: dict[str, list[Shape]]) -> Iterator[Feature]:
    """With the sea, and wide rivers as a stair of lakes."""
    middles = shapely.STRtree([each.geometry for each in shapes["stream"]])
    for kind in ("sea", "lake", "river"):
        # The data may cut one water into many parts, which must all have one level.
        for water in polygons_in(shapely.union_all([each.geometry for each in shapes[kind]], grid_size=0.02)):
            for reach in squares_of(water, _RIVER_REACH) if kind == "river" else [water]:
                narrow = kind == "river" and 2 * reach.area < 0.8 * _WIDE_RIVER * reach.length
                if reach.area > _SMALLEST_LAKE and not (narrow and len(middles.query(reach, "intersects"))):
                    level = 0.0 if kind == "sea" else _level(terrain, reach)
                    yield from outline_features(reach, "lake", level=level)


def streams(
    terrain: HeightMap, shapes: list[Shape], still: list[Feature], report: Callable[[], None]
) -> Iterator[Feature]:
    """They end in the `still` waters."""
    outlines = shapely.STRtree([shapely.Polygon(each.points, each.holes) for each in still])
    courses = np.array([each.geometry for each in shapes], object)
    for course, lake in outlines.query(courses, "intersects").T.tolist():
        courses[course] = courses[course].difference(outlines.geometries[lake])
    parts, owners = single_parts(courses)
    kept = shapely.length(parts) > 4
    if not kept.any():
        return
    widths, lines = np.array([each.meaning.width for each in shapes])[owners[kept]], []
    for chain in chains(lines_of(parts[kept]), widths):
        nodes, sources = nodes_along(*chain, leeway=2.0)
        line = new_line(nodes, terrain.natural(nodes.real, nodes.imag), blurred(widths[sources], 3.0) / 2)
        if abs(np.diff(nodes)).min() > 0.1:
            lines.append(line if line[0, Z] >= line[-1, Z] else line[::-1])
    if not lines:
        return
    network = Network(lines)
    mouths, level = (
        np.append(network.firsts[:-1], network.firsts[1:] - 1),
        np.full(len(network.places), np.inf),
    )
    ends, lake = outlines.query(shapely.points(network.lines[mouths, :2]), "dwithin", 3.0)
    level[mouths[ends]] = [still[each].level for each in lake.tolist()]
    # On coarse heights a stream seems to climb here and there. It is more often cut down than banked up.
    bed, sea = (
        network.lines[:, Z] - _INCISION,
        -np.inf if terrain.water_level is None else terrain.water_level,
    )
    limits = [
        network.rises(-np.inf, -_LEAST_FALL, 1e4),
        network.passes(0.0).within(0.0, 1e3),
        network.bounds(np.full(len(bed), -np.inf), bed, 15.0),
        network.bounds(np.where(np.isinf(level), sea, level), level, 1e4),
    ]
    water: Floats = network.fitted(bed, np.ones(len(bed)), 5.0, limits, report)
    for line, heights in zip(lines, network.split(np.maximum(water, sea)), strict=True):
        line[:, Z] = np.minimum.accumulate(heights)
        yield from line_features(line, "stream", width=2 * float(line[:, HALF_WIDTH].max()))


def _level(terrain: HeightMap, water: shapely.Polygon) -> float:
    """Most maps hold the surface of a lake. Some hold its bed, and coarse ones blur it into its shore."""
    west, south, east, north = water.bounds
    x, y = np.meshgrid(np.linspace(west, east, 12), np.linspace(south, north, 12))
    within, rim = shapely.contains_xy(water, x, y), places_of(shapely.get_coordinates(water.exterior))
    places = np.append(rim[:: len(rim) // 200 + 1], (x + 1j * y)[within])
    shore, inside = np.split(terrain.natural(places.real, places.imag), [len(places) - within.sum()])
    lowest, low = np.percentile(shore, [5, 30])
    level = float(np.clip(np.median(inside) if len(inside) else low, lowest, low)) - 0.05
    return level if terrain.water_level is None else max(level, terrain.water_level)
