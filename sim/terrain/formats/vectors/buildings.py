"""A map's buildings: cut back from its roads, and seated near the height of their street."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from sim.arrays import Floats
from sim.terrain.features.feature import HALF_WIDTH, NO_LINE, SHOULDER, WIDEST, Feature, Z
from sim.terrain.features.least_squares import Network
from sim.terrain.features.lines import run_starts
from sim.terrain.formats.vectors.pieces import polygons_in
from sim.terrain.formats.vectors.reading import Shape
from sim.terrain.heightmap import HeightMap

_SMALLEST = 6.0  # m²
_PAVEMENT = 0.3  # m from a road's edge to a wall
_DRIVEWAY = 0.15  # rise per metre from the nearest road to a floor; more leaves a ragged step at the door
_HEIGHT_BY_AREA = (10.0, 40.0, 90.0, 300.0, 1500.0), (3.2, 5.5, 8.5, 12.0, 11.0)  # m², and m to the ridge


def buildings(terrain: HeightMap, shapes: list[Shape], roads: list[Feature]) -> Iterator[Feature]:
    outlines = shapely.simplify(np.array([each.geometry for each in shapes], object), 0.35)
    usual = np.interp(shapely.area(outlines), *_HEIGHT_BY_AREA) * (
        0.88 + 0.24 * (shapely.length(outlines) % 1)
    )
    if roads:
        _cut_back(outlines, Network([each.line for each in roads]))
    pieces = [
        (piece, shape.meaning.height or round(guess, 1))
        for outline, shape, guess in zip(outlines, shapes, usual.tolist(), strict=True)
        for piece in _without_holes(outline)
    ]
    if not pieces:
        return
    polygons = np.array([piece for piece, _ in pieces], object)
    corners, owners = shapely.get_coordinates(polygons, return_index=True)
    floors = _floors(terrain, corners, owners, np.concatenate([NO_LINE, *(each.line for each in roads)]))
    sizes = np.ptp(shapely.bounds(polygons).reshape(-1, 2, 2), axis=1).max(axis=1)
    fit = (shapely.area(polygons) > np.maximum(_SMALLEST, shapely.length(polygons) / 3)) & (
        sizes < WIDEST["building"]
    )
    rings = np.split(corners, np.flatnonzero(np.diff(owners)) + 1)
    for index in np.flatnonzero(fit).tolist():
        yield Feature("building", rings[index][:-1], height=pieces[index][1], level=float(floors[index]))


def _cut_back(outlines: Any, roads: Network) -> None:
    """Where a street runs under an arch, or the data disagree, the street wins."""
    starts = roads.starts
    stretches = shapely.linestrings(np.stack([roads.lines[starts, :2], roads.lines[starts + 1, :2]], axis=1))
    reach = np.maximum(roads.lines[starts, HALF_WIDTH], roads.lines[starts + 1, HALF_WIDTH]) + _PAVEMENT
    stretch, hit = shapely.STRtree(outlines).query(stretches, "dwithin", reach - 0.2)
    order = hit.argsort(kind="stable")
    strips = shapely.buffer(stretches[stretch[order]], reach[stretch[order]], quad_segs=2)
    hit, firsts = np.unique(hit[order], return_index=True)
    ways = [shapely.union_all(each) for each in np.split(strips, firsts)[1:]]
    outlines[hit] = shapely.simplify(shapely.difference(outlines[hit], np.array(ways, object)), 0.15)


def _without_holes(outline: Any) -> Iterator[shapely.Polygon]:
    """One with a courtyard becomes two, which stand wall to wall."""
    for polygon in [outline] if isinstance(outline, shapely.Polygon) and outline else polygons_in(outline):
        if not shapely.get_num_interior_rings(polygon):
            yield polygon
            continue
        (west, south, east, north), yard = polygon.bounds, polygon.interiors[0].bounds
        for side in (west - 1, east + 1):
            half = shapely.box(side, south - 1, (yard[0] + yard[2]) / 2, north + 1)
            yield from _without_holes(polygon.intersection(half))


def _floors(terrain: HeightMap, corners: Floats, owners: Any, road_nodes: Floats) -> Floats:
    """Grading may have moved a street by metres, and its houses must follow."""
    from scipy.spatial import KDTree

    floors = np.bincount(owners, terrain.natural(*corners.T)) / np.bincount(owners)
    if len(road_nodes):
        gaps, nearest = KDTree(road_nodes[:, :2]).query(corners)
        weights = (gaps + 1) ** -3  # so that its front counts, and both ends of that alike
        street = np.bincount(owners, weights * road_nodes[nearest, Z]) / np.bincount(owners, weights)
        out = np.minimum.reduceat(gaps - road_nodes[nearest, HALF_WIDTH], run_starts(owners)).clip(0)
        leeway = 0.05 + _DRIVEWAY * (out - SHOULDER).clip(0) + (out / 12) ** 3
        floors = floors.clip(street - leeway, street + leeway)
    return floors if terrain.water_level is None else np.maximum(floors, terrain.water_level + 0.3)
