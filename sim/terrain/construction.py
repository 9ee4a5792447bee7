"""Adding features to the ground and taking them away. `Terrain` has the documentation of each call."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, pairwise, starmap

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Points, checked_box, finite_arrays, finite_number, smoothstep
from sim.errors import InputError
from sim.terrain.edits import EDIT_TILE, box_of
from sim.terrain.features import feature as limits
from sim.terrain.features import junctions
from sim.terrain.features.catalogue import Catalogue
from sim.terrain.features.earthworks import WATER_REACH, water_near, with_beds
from sim.terrain.features.feature import (
    COVERS,
    ERASED,
    PAVINGS,
    ROADS,
    SHOULDER,
    SOLIDS,
    WATERS,
    Bounds,
    Feature,
    Z,
    places_of,
    rows_of,
)
from sim.terrain.features.grading import NODE_SPACING, Profile, forded_if_fit, new_line, reopened, stream_line
from sim.terrain.features.layer import FeatureLayer
from sim.terrain.features.lines import subdivided
from sim.terrain.features.relaxation import relaxed
from sim.terrain.features.segments import SegmentIndex
from sim.terrain.field import FURTHEST, HeightField

RAMP_LENGTH, RAMP_WIDTH = 20.0, 7.0  # m
_TAKE_OFF = 0.25  # rise per metre at a ramp's lip, over that of the ground
_LARGEST_BOX = 400e6  # m² in which a landscape's features are listed, which takes about ten seconds
_FREEBOARD = 0.05  # m from a lake up to the lowest point of its shore


def add_road(
    ground: HeightField, points: ArrayLike, width: float, surface: str, sea: float | None
) -> Feature:
    given, width = _line("a road", points), finite_number("width", width, *limits.WIDTHS)
    road = Feature("road", given, _next_number(ground), _choice("surface", surface, PAVINGS), width)
    nodes = _nodes_of(given)
    heights, waters = _unbuilt(ground, nodes), _waters(ground, _touching(ground, WATERS, road))

    def graded(fords: bool) -> list[Feature]:
        profile = Profile(nodes, heights, width / 2)
        profile.cross(waters, sea, fords)
        met = junctions.join(profile, _roads_in(ground, _around(road)))
        junctions.meet_itself(profile)
        return [*met, replace(road, line=profile.solve())]

    *met, road = relaxed(forded_if_fit(road.surface, graded), partial(_roads_in, ground))
    _check_depth(road, heights)
    return _lay(ground, road, [*met, *_demolished(ground, road)])


def add_ramp(ground: HeightField, foot: complex, direction: complex) -> Feature:
    """A dirt ramp that curves up from the ground at its foot, and then runs straight to its lip."""
    along = np.linspace(0.0, RAMP_LENGTH, 21)
    nodes = foot + direction / abs(direction) * along
    given = _line("a ramp", rows_of(nodes[[0, -1]]))
    under = ground.height(nodes.real, nodes.imag)
    grade = np.polyfit(along, under, 1)[0]
    # Downhill it levels out first, or it would throw nothing into the air.
    slopes = grade + (_TAKE_OFF + 0.5 * max(-grade, 0.0)) * smoothstep(0.0, 0.75 * RAMP_LENGTH, along[1:])
    line = new_line(nodes, under[0] + np.append(0.0, slopes.cumsum()), RAMP_WIDTH / 2)
    return _lay(ground, Feature("ramp", given, _next_number(ground), "dirt", RAMP_WIDTH, line=line))


def add_building(ground: HeightField, outline: ArrayLike, height: float) -> Feature:
    points, height = checked_outline("building", outline), finite_number("height", height, *limits.HEIGHTS)
    building = Feature("building", points, _next_number(ground), height=height)
    if ground.edits.tiles and ground.edits.tiles_in(box_of(building)):
        building = replace(building, level=float(_unbuilt(ground, places_of(points)).mean()))
    return _lay(ground, building)


def add_area(ground: HeightField, outline: ArrayLike, cover: str) -> Feature:
    points, cover = checked_outline("area", outline), _choice("kind of area", cover, COVERS)
    return _lay(ground, Feature("area", points, _next_number(ground), cover))


def add_lake(ground: HeightField, outline: ArrayLike, level: float | None, sea: float | None) -> Feature:
    points = checked_outline("lake", outline)
    shore = _unbuilt(ground, subdivided(places_of(np.vstack([points, points[:1]])), 1.0))
    if level is None:
        level = max(float(shore.min()) - _FREEBOARD, -math.inf if sea is None else sea)
    else:
        level = finite_number("level", level, shore.max() - limits.DEEPEST, shore.min() + limits.DEEPEST)
    return _flood(ground, Feature("lake", points, _next_number(ground), level=level))


def add_stream(ground: HeightField, points: ArrayLike, width: float, sea: float | None) -> Feature:
    given, width = _line("a stream", points), finite_number("width", width, *limits.WIDTHS)
    stream = Feature("stream", given, _next_number(ground), width=width)
    nodes = _nodes_of(given)
    heights, floor = _unbuilt(ground, nodes), np.full(len(nodes), -np.inf if sea is None else sea)
    # It joins other water at that water's own level.
    others = _waters(ground, _touching(ground, WATERS, stream))
    heights, (pairs, levels) = with_beds(others, nodes, heights), water_near(others, nodes)
    floor[pairs.point[pairs.gap < width]] = levels[pairs.gap < width]
    if max(heights[0], floor[0]) < max(heights[-1], floor[-1]):
        nodes, heights, floor = nodes[::-1], heights[::-1], floor[::-1]
    stream = replace(stream, line=stream_line(nodes, heights, width, floor))
    _check_depth(stream, heights)
    return _flood(ground, stream)


def add_all(ground: HeightField, features: Sequence[Feature]) -> None:
    """Finished ones, which are given their numbers. They leave the sculpting as it is."""
    _check_room(ground, len(features), sum(each.size for each in features))
    with ground.edits.stroke():
        for number, each in enumerate(features, _next_number(ground)):
            ground.edits.put(number, replace(each, number=number))


def remove(ground: HeightField, feature: Feature) -> None:
    if not isinstance(feature, Feature):
        raise InputError(f"only a feature can be removed, not {feature!r:.60}")
    known = _touching(ground, limits.GROUP_OF[feature.kind], feature) if feature.kind != ERASED else []
    if feature not in known:
        raise InputError(f"{feature!r} is not on this terrain")
    feature = known[known.index(feature)]
    with ground.edits.stroke():
        ground.edits.put(feature.number, feature.erased() if feature.number < 0 else None)
        ground.edits.add_at(feature.backfill)


def onto_road(ground: HeightField, points: Points, within: float) -> tuple[Points, Points]:
    """Each point in the middle of a road whose edge is that near, and that road's direction; or else 0."""
    moved, ways = points.copy(), np.zeros(len(points), complex)
    if ground.has_features:
        roads = ground.layer.index(ROADS, points, ground.natural)
        pairs = roads.pairs(points).nearest()
        start, direction, length = (each[pairs.segment] for each in roads.segments[:3])
        owners = roads.segments.owner[pairs.segment].tolist()
        near = (pairs.gap < within) & np.array([roads.features[each].kind == "road" for each in owners], bool)
        moved[pairs.point[near]] = (start + direction * pairs.along.clip(0, length))[near]
        ways[pairs.point[near]] = direction[near]
    return moved, ways


def features_in(ground: HeightField, west: float, south: float, east: float, north: float) -> list[Feature]:
    box = checked_box(west, south, east, north, FURTHEST)
    if ground.maker and max(box[2] - box[0], 1e3) * max(box[3] - box[1], 1e3) > _LARGEST_BOX:
        raise InputError(f"the box is larger than {_LARGEST_BOX / 1e6:g} km²: ask for it in parts")
    if not ground.has_features:
        return []
    import shapely

    near = sorted(
        (f for group in limits.GROUPS for f in ground.layer.near(group, box)), key=lambda f: f.number
    )
    shapes = [
        shapely.LineString(f.points) if len(f.line) else shapely.Polygon(f.points, f.holes) for f in near
    ]
    corners = shapely.envelope(shapely.multipoints(np.reshape(box, (2, 2))))
    gaps = shapely.distance(np.array(shapes, object), shapely.make_valid(corners))
    return [f for f, gap in zip(near, gaps, strict=True) if gap <= f.width / 2 * bool(len(f.line))]


def _demolished(ground: HeightField, road: Feature) -> list[Feature]:
    """The landscape's own houses give way to a new road, as its trees do."""
    if not ground.maker:
        return []
    import shapely

    made = [each for each in _touching(ground, SOLIDS, road) if each.number < 0]
    outlines = np.array([shapely.polygons(each.points) for each in made], object)
    close = shapely.dwithin(outlines, shapely.linestrings(road.points), road.width / 2 + SHOULDER)
    return [each.erased() for each in compress(made, close)]


def _flood(ground: HeightField, water: Feature) -> Feature:
    """The roads that it meets are raised over it."""
    roads = _roads_in(ground, _around(water))
    index = _waters(ground, [water] if roads else [])

    def graded(road: Feature, fords: bool) -> list[Feature]:
        profile = reopened(road)
        profile.cross(index, None, fords)
        return [replace(road, line=profile.solve(road.line[:, Z]))]

    wet = (road for road in roads if (water_near(index, road.nodes)[0].gap < road.width).any())
    raised = [forded_if_fit(road.surface, partial(graded, road))[0] for road in wet]
    return _lay(ground, water, raised and relaxed(raised, partial(_roads_in, ground)))


def _lay(ground: HeightField, feature: Feature, changed: Sequence[Feature] = ()) -> Feature:
    """As one step of undo, with the other features that it has changed."""
    edits = ground.edits
    _check_room(ground, 1, 0)
    if edits.tiles and feature.kind != "area":
        feature = replace(feature, backfill=_backfill(ground, feature))
    with edits.stroke():
        for each in (*changed, feature):
            edits.put(each.number, each)
        if len(feature.backfill):
            edits.add_at(feature.backfill * (1, 1, -1))
    return feature


def _check_room(ground: HeightField, count: int, nodes: int) -> None:
    held = ground.edits.features
    if len(held) + count > limits.MOST_FEATURES or held.nodes + nodes > limits.MOST_NODES:
        limit = f"{limits.MOST_FEATURES:,} features, with {limits.MOST_NODES:,} points in all"
        raise InputError(f"the terrain is full: it holds at most {limit}")


def _backfill(ground: HeightField, feature: Feature) -> Floats:
    """Sculpting lies on top of features. So what is there already must be dug out of a new one's way."""
    if not (tiles := ground.edits.tiles_in(box_of(feature))):
        return limits.NO_BACKFILL
    north, east = np.divmod(np.arange(EDIT_TILE**2), EDIT_TILE)
    i, j = (
        (first[:, None] * EDIT_TILE + by).ravel()
        for first, by in zip(np.transpose(tiles), (east, north), strict=True)
    )
    offsets = ground.edits.at(i, j)
    i, j, offsets = i[offsets != 0], j[offsets != 0], offsets[offsets != 0]
    places, natural = i + 1j * j, ground.natural(i * 1.0, j * 1.0)
    others = {
        each.number: each for group in limits.GROUPS[:3] for each in _touching(ground, group, feature, 3.0)
    }
    kept = []
    for features in (others, others | {feature.number: feature}):
        layer = FeatureLayer(Catalogue(features), None)
        bare, sculpted = (layer.shaped(places, each, ground.natural) for each in (natural, natural + offsets))
        kept.append(sculpted - bare)
    dug = kept[0] - kept[1]
    return np.column_stack([i, j, dug])[abs(dug) > 1e-4]


def _unbuilt(ground: HeightField, places: Points) -> Floats:
    """The ground with its sculpting, but without features."""
    heights = ground.natural(places.real, places.imag)
    if ground.edits.tiles:
        heights = heights + ground.edited_by(*np.rint([places.real, places.imag]).astype(np.int64))
    return heights


def _around(feature: Feature, banks: float = 1.0) -> Bounds:
    (west, south, east, north), margin = feature.bounds, banks * WATER_REACH
    return west - margin, south - margin, east + margin, north + margin


def _touching(ground: HeightField, group: str, feature: Feature, banks: float = 1.0) -> list[Feature]:
    return ground.layer.near(group, _around(feature, banks))


def _roads_in(ground: HeightField, box: Bounds) -> list[Feature]:
    return [each for each in ground.layer.near(ROADS, box) if each.kind == "road"]


def _waters(ground: HeightField, waters: Sequence[Feature]) -> SegmentIndex:
    index = SegmentIndex(2 * WATER_REACH)  # it must reach the middle of the widest road
    if waters:
        index.add(waters, ground.natural)
    return index


def _next_number(ground: HeightField) -> int:
    return ground.edits.features.last_number + 1


def _check_depth(feature: Feature, heights: Floats) -> None:
    if (depth := abs(feature.line[:, Z] - heights).max()) > limits.DEEPEST:
        raise InputError(
            f"the {feature.kind} would lie {depth:.0f} m from the ground, "
            f"and the limit is {limits.DEEPEST:g} m: lead it round the slope"
        )


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {name} {value!r:.40}: choose from {', '.join(choices)}")
    return value


def _points(what: str, points: ArrayLike, fewest: int) -> Floats:
    """A copy of them."""
    (rows,) = finite_arrays(**{f"the points of {what}": points})
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise InputError(f"the points of {what} must be rows of x and y, not of shape {rows.shape}")
    if not fewest <= len(rows) <= limits.MOST_POINTS:
        raise InputError(f"{what} needs from {fewest} to {limits.MOST_POINTS:,} points, not {len(rows):,}")
    x, y = rows.T.tolist()  # for a house, NumPy's calls would take longer than the work
    if max(*x, *y, -min(x), -min(y)) > limits.REACH:
        raise InputError(f"{what} must lie within {limits.REACH:g} m of the origin")
    if (length := sum(starmap(math.dist, pairwise(zip(x, y, strict=True))))) > limits.LONGEST:
        raise InputError(
            f"{what} is {length / 1000:,.0f} km long, and the limit is {limits.LONGEST / 1000:g} km"
        )
    return rows.copy()


def _line(what: str, points: ArrayLike) -> Floats:
    rows = _points(what, points, 2)
    if (length := abs(places_of(rows - rows[0])).max()) < 1:
        raise InputError(f"{what} must be at least 1 m long, but reaches only {length:.2g} m from its start")
    return rows


def _nodes_of(line: Floats) -> Points:
    if limits.is_tangled(nodes := subdivided(places_of(line), NODE_SPACING)):
        raise InputError("the line runs over itself too often: give each stretch only once")
    return nodes


def checked_outline(kind: str, points: ArrayLike) -> Floats:
    import shapely

    rows, widest = _points(f"the {kind}'s outline", points, 3), limits.WIDEST.get(kind, math.inf)
    if (size := max(max(each) - min(each) for each in rows.T.tolist())) > widest:
        raise InputError(f"the {kind} is {size:,.0f} m across, and the limit is {widest:,.0f} m")
    polygon = shapely.polygons(rows)
    if not shapely.is_valid(polygon) or shapely.area(polygon) < 0.01:
        flat = shapely.area(shapely.convex_hull(polygon)) < 0.01 or shapely.is_valid(polygon)
        raise InputError(
            f"the {kind}'s outline {'encloses no ground' if flat else 'crosses or touches itself'}"
        )
    return rows
