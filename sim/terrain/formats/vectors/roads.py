"""A map's roads: joined, fitted between its buildings, and graded as one network."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from sim.arrays import Bools, Floats, Ints, Points
from sim.terrain.features.earthworks import SHORE, WATER_REACH, water_near
from sim.terrain.features.feature import (
    CROSSING,
    HALF_WIDTH,
    JUNCTION,
    SHOULDER,
    Feature,
    Z,
    rows_of,
)
from sim.terrain.features.grading import NODE_SPACING, STEEPEST, Profile, new_line
from sim.terrain.features.least_squares import Limits, Network
from sim.terrain.features.lines import blurred, resampled, run_starts, subdivided
from sim.terrain.features.segments import Heights, SegmentIndex
from sim.terrain.formats.vectors.chains import chains, nodes_along
from sim.terrain.formats.vectors.pieces import line_features, lines_of
from sim.terrain.formats.vectors.reading import Shape
from sim.terrain.formats.vectors.tags import Meaning
from sim.terrain.heightmap import HeightMap

_SURVEYED = 2.0, 10.0  # m between a map's samples: up to the first it shows its roads, from the second not
_STEEPEST_BUILT = 0.35  # rise per metre that a road may keep where the map shows it
_ACROSS = 0.05  # rise per metre from one road's middle to another's, where they touch
_WALL = 1.2  # and of the bank between two that do not
_NARROWEST = 1.7  # m from the middle to a building, which gives way from there
_WIDENING = 14.0, 1.6  # m of half width for each rad a metre that it bends, and the most
_FIRM = 3e4  # a limit's stiffness, at which a long climb keeps within a hundredth of its grade


def paths(terrain: HeightMap, shapes: list[Shape]) -> Iterator[Feature]:
    for points, (_, meaning) in zip(lines_of([each.geometry for each in shapes]), shapes, strict=False):
        if abs(points - points[0]).max() > 2:
            nodes = subdivided(points, 2 * NODE_SPACING)
            line = new_line(nodes, np.zeros(len(nodes)), meaning.width / 2)
            if abs(np.diff(nodes)).min() > 0:
                yield from line_features(
                    line, "path", surface=meaning.surface, width=meaning.width, name=meaning.name
                )


def roads(
    terrain: HeightMap,
    shapes: dict[str, list[Shape]],
    others: list[Feature],
    resolution: Heights | None,
    report: Callable[[], None],
) -> Iterator[Feature]:
    """They rise over the waters among the `others`, and meet the roads among them."""
    ways = [each for each in shapes["road"] if each.geometry.length > 0.2]
    if not ways:
        return
    meanings, laid = [each.meaning for each in ways], []
    widths = np.array([each.width for each in meanings])
    for points, owners in chains(lines_of([each.geometry for each in ways]), widths):
        nodes, owners = nodes_along(points, owners, leeway=0.2 * widths[owners].min())
        if abs(np.diff(nodes)).min() > 0.1:
            laid.append((new_line(nodes, 0 * nodes.real, widths[owners] / 2), owners))
        report()
    if not laid:
        return
    old = [each.line for each in others if each.kind == "road"]
    network, sources = (
        Network([*(line for line, _ in laid), *old]),
        np.concatenate([each for _, each in laid]),
    )
    count = len(sources)  # of the new nodes, which come first
    bends = _fit_widths(network, count, [each.geometry for each in shapes["building"]])
    bridged, loose = np.zeros((2, len(network.places)), bool)
    bridged[:count] = np.array([each.bridge for each in meanings])[sources]
    loose[:count] = np.array([each.surface != "asphalt" for each in meanings])[sources]
    x, y = network.lines[:, :2].T
    spacing = resolution(x, y) if resolution else np.full(len(x), max(terrain.spacing))
    _grade(terrain, network, count, spacing, bends, bridged, loose, others, report)

    names = _names(network.places[:count], sources, meanings, shapes["street name"])
    styles = np.unique(
        [
            f"{meanings[each].surface} {meanings[each].width} {name}"
            for each, name in zip(sources.tolist(), names, strict=True)
        ],
        return_inverse=True,
    )[1]
    for first, end in pairwise(network.firsts[: len(laid) + 1].tolist()):
        cuts = np.unique([*(first + run_starts(styles[first:end])), end - 1])
        network.lines[cuts[1:-1], JUNCTION] = 1.0
        for start, stop in pairwise(cuts.tolist()):
            meaning, line = meanings[sources[start]], network.lines[start : stop + 1]
            yield from line_features(
                line, "road", surface=meaning.surface, width=meaning.width, name=names[start]
            )


def _fit_widths(network: Network, count: int, buildings: list[Any]) -> Floats:
    """Wider in tight bends, and narrower between houses. Returns the bend at each node, in rad a metre."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d
    from scipy.spatial import KDTree

    steps, bends = np.diff(network.places), np.zeros(len(network.places))
    inner = network.starts[1:][np.diff(network.starts) == 1]
    bends[inner] = abs(np.angle(steps[inner] / steps[inner - 1]) / steps[inner])
    half_widths = network.lines[:count, HALF_WIDTH]
    half_widths += np.clip(_WIDENING[0] * (maximum_filter1d(bends[:count], 3) - 0.03), 0, _WIDENING[1])
    if buildings:
        walls = shapely.get_coordinates(shapely.segmentize(shapely.boundary(buildings), 2.0))
        room = KDTree(walls, balanced_tree=False).query(network.lines[:count, :2], distance_upper_bound=12.0)[
            0
        ]
        np.minimum(half_widths, np.maximum(minimum_filter1d(room, 5) - 0.6, _NARROWEST), out=half_widths)
    for line in network.split(network.lines)[: network.owners[count - 1] + 1]:
        line[:, HALF_WIDTH] = blurred(line[:, HALF_WIDTH], 1.0).clip(1.0)
    return bends


def _grade(
    terrain: HeightMap,
    network: Network,
    count: int,
    spacing: Floats,
    bends: Floats,
    bridged: Bools,
    loose: Bools,
    others: list[Feature],
    report: Callable[[], None],
) -> None:
    """Fill in the heights, junctions and crossings of the first `count` nodes."""
    lines, new = network.lines, np.arange(len(network.places)) < count
    ground = lines[:, Z] = np.where(new, terrain.natural(*lines[:, :2].T), lines[:, Z])
    lowest, highest = _cross_waters(terrain, network, loose & ~bridged, others)
    target, weights = _with_decks(network, ground.copy(), bridged)
    lines[bridged, CROSSING] = 1.0

    # The inside of a bend is steeper than its middle, and a vehicle that cuts it leans.
    steepest = np.interp(spacing, _SURVEYED, (_STEEPEST_BUILT, STEEPEST)) * (1 - 5 * bends).clip(0.5)
    steepest = np.minimum(steepest[network.starts], steepest[network.starts + 1])
    passes = network.passes(4.0)
    across = np.interp(spacing[passes.node], _SURVEYED, (3 * _ACROSS, _ACROSS)) * np.maximum(
        passes.apart - 1, 0
    )
    limits: list[Limits] = [
        network.rises(-steepest, steepest, _FIRM),
        passes.within(across + _WALL * np.maximum(passes.gap - SHOULDER, 0), _FIRM / 10),
        network.bounds(lowest, np.full(len(lowest), np.inf), _FIRM / 30),
        network.bounds(np.full(len(lowest), -np.inf), highest, _FIRM / 300),
    ]
    smoothing = np.clip(1.2 * spacing, 3.0, 16.0)
    lines[:, Z] = network.fitted(target, np.where(new, weights, 1e4), smoothing, limits, report)
    # A parapet would stand on the other road, up to about a metre from it.
    lines[passes.node[passes.gap < np.where(lines[passes.node, CROSSING] > 0, 1.5, -1.0)], JUNCTION] = 1.0
    touching = passes.gap < 0
    lines[(passes.other + np.rint(passes.share).astype(np.int64))[touching], JUNCTION] = 1.0


def _with_decks(network: Network, ground: Floats, bridged: Bools) -> tuple[Floats, Floats]:
    """The ground with each bridge straight from end to end, and how firmly each node is to keep to that."""
    weights, spanned = np.ones(len(ground)), network.near(bridged) <= NODE_SPACING
    for chain in np.unique(network.owners[spanned]).tolist():
        part = slice(*network.firsts[chain : chain + 2])
        along, deck = network.along[part], spanned[part]
        banks = ~deck if not deck.all() else np.isin(along, along[[0, -1]])
        ground[part] = np.interp(along, along[banks], ground[part][banks])
        # One that ends on another bridge takes its height from that.
        between = (along >= along[banks][0]) & (along <= along[banks][-1]) & ~deck.all()
        weights[part] = np.where(deck, np.where(between, 10.0, 0.01), 1.0)
    return ground, weights


def _cross_waters(
    terrain: HeightMap, network: Network, fords: Bools, others: list[Feature]
) -> tuple[Floats, Floats]:
    """Mark the causeways and fords. Returns the lowest and the highest that each node may lie."""
    waters, lines, sea = SegmentIndex(WATER_REACH), network.lines, terrain.water_level
    if found := [each for each in others if each.kind in ("lake", "stream")]:
        waters.add(found, terrain.natural)
    lowest, highest = np.full((2, len(lines)), [[-np.inf], [np.inf]])
    pairs, _ = water_near(waters, network.places)
    wet = lines[:, Z] < (-np.inf if sea is None else sea + 1)
    wet[pairs.point[pairs.gap < lines[pairs.point, HALF_WIDTH] + SHOULDER + SHORE]] = True
    for chain in np.unique(network.owners[wet]).tolist():
        part = slice(*network.firsts[chain : chain + 2])
        profile = Profile(network.places[part], lines[part, Z], lines[part, HALF_WIDTH])
        profile.cross(waters, sea, bool(fords[part][wet[part]].all()))
        lines[part], lowest[part], highest[part] = profile.line, profile.lowest, profile.highest
    return lowest, highest


def _names(places: Points, sources: Ints, meanings: list[Meaning], named: list[Shape]) -> list[str]:
    """At each node. Vector tiles keep them apart from the roads, on lines of their own."""
    from scipy.ndimage import median_filter
    from scipy.spatial import KDTree

    own, named = (
        [meanings[each].name for each in sources.tolist()],
        [each for each in named if each.meaning.name],
    )
    if not named:
        return own
    lines = [resampled(each, 3.0) for each in lines_of([each.geometry for each in named])]
    words, numbers = np.unique(["", *(each.meaning.name for each in named)], return_inverse=True)
    owners = np.append(numbers[1:].repeat([len(each) for each in lines]), 0)
    _, nearest = KDTree(rows_of(np.concatenate(lines))).query(rows_of(places), distance_upper_bound=3.5)
    found = words[median_filter(owners[nearest], 7, mode="nearest")].tolist()  # not that of a side street
    return [first or second for first, second in zip(own, found, strict=True)]
