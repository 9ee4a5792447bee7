"""Houses, farms, churches and signposts along the roads, and the fields between them."""

import cmath
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.arrays import Points
from sim.terrain.features.countryside.basins import basin_of
from sim.terrain.features.countryside.network import Link, junction_of, links_at, road_of
from sim.terrain.features.countryside.plan import CELL, Cell, settled
from sim.terrain.features.feature import Feature, Z, rows_of
from sim.terrain.features.lines import directions, distances

_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
_FIELDS = 6  # a side of a cell
_STEEPEST_PLOT, _STEEPEST_FIELD = 3.2, 0.17  # m between a house's ground and its road; rise per metre
_HEDGE = 5.0  # m


class _Site(NamedTuple):
    yard: int  # the buildings of one yard may touch
    node: int  # of the road that it stands by
    offset: complex  # of its middle from there, as along + i across
    size: complex
    height: float


@lru_cache(maxsize=512)
def houses_of(link: Link) -> tuple[Feature, ...]:
    road, cell = road_of(link), link.cell
    nodes = road.nodes
    if not (sites := _sites(link, road)):
        return ()
    yard, node, offset, size, height = (np.array(each) for each in zip(*sites, strict=True))
    forward = directions(nodes)[node]
    middles = nodes[node] + offset * forward
    corners = (
        middles[:, None]
        + (_SQUARE.real * size.real[:, None] + 1j * _SQUARE.imag * size.imag[:, None]) * forward[:, None]
    )
    ground, street = cell.heights(middles), road.line[node, Z]

    free = (link.room(corners).min(axis=1) > 2.5) & (settled(abs(ground - street)) < _STEEPEST_PLOT)
    free &= _gaps(nodes, middles, forward, size).min(axis=1) > road.width / 2 + 2.8
    for basin in (basin_of(cell), basin_of(cell.beside(1 - link.north, link.north))):
        free &= (_gaps(basin.wet, middles, forward, size) - basin.radii).min(axis=1, initial=np.inf) > 12
    crowded = _gaps(np.append(corners, middles), middles, forward, size) < 2.0
    crowded = crowded[:, : corners.size].reshape(len(sites), -1, 4).any(axis=2) | crowded[:, corners.size :]
    built: list[int] = []
    for site in np.flatnonzero(free).tolist():
        if not (crowded[site, built] | crowded[built, site])[yard[built] != yard[site]].any():
            built.append(site)
    floors = street + 0.18 * (ground - street) + 0.1
    return tuple(
        Feature(
            "building",
            rows_of(corners[site]),
            cell.number(link.part, 1 + site),
            height=float(height[site]),
            level=float(floors[site]),
        )
        for site in built
    )


def _sites(link: Link, road: Feature) -> list[_Site]:
    """Where houses would like to stand, the most wanted first."""
    luck, along, edge = link.cell.luck(f"houses {link.part}"), distances(road.nodes), road.width / 2
    sites: list[_Site] = []
    for end, junction in enumerate(link.ends):
        if junction.hamlet > 110 and not (end or link.north):  # a church, with its tower to the road
            node, side = int(along.searchsorted(46)), 1j if luck.random() < 0.5 else -1j
            sites += [
                _Site(-1, node, side * (edge + 9), 5.4 + 5.4j, 23.0),
                _Site(-1, node, side * (edge + 20.2), 9 + 17j, 10.5),
            ]
        for side in (1j, -1j):
            out = luck.uniform(19, 25)
            while out < junction.hamlet:
                long, deep, tall = luck.uniform(8.5, 14), luck.uniform(6.4, 8.2), luck.random() < 0.55
                size = complex(long, deep) if luck.random() < 0.72 else complex(deep, long)
                node = int(along.searchsorted(along[-1] - out if end else out))
                offset = side * (edge + luck.uniform(3.4, 5.5) + size.imag / 2 + out / 70)
                height = luck.uniform(8.4, 9.3) if tall else luck.uniform(5.7, 6.4)
                sites.append(_Site(len(sites), node, offset, size, height))
                out += size.real + luck.uniform(4.5, 9) + luck.random() * out / 7
    if luck.random() < 0.7:  # a farm: a house, a barn and a shed round a yard
        node, side = int(len(along) * luck.uniform(0.35, 0.65)), 1j if luck.random() < 0.5 else -1j
        sites += [
            _Site(-2, node, -13 + side * (edge + 10), 12 + 7.5j, 8.8),
            _Site(-2, node, 2 + side * (edge + 27), complex(luck.uniform(19, 25), 11), 7.8),
            _Site(-2, node, 15 + side * (edge + 11), 5.5 + 10j, 4.4),
        ]
    return sites


def _gaps(places: Points, middles: Points, forward: Points, size: Points) -> np.ndarray:
    """Metres from each rectangle to each place, shape (rectangles, places)."""
    local = (places - middles[:, None]) / forward[:, None]
    out = abs(local.real) - size.real[:, None] / 2, abs(local.imag) - size.imag[:, None] / 2
    return settled(np.hypot(np.maximum(out[0], 0), np.maximum(out[1], 0)))


@lru_cache(maxsize=512)
def signpost_of(cell: Cell) -> Feature:
    """In a corner of the junction. Its name has a line for each arm: the bearing, and the words."""
    junction, arms = junction_of(cell), []
    for link, leaving in links_at(cell):
        beyond = link.ends[leaving]
        arms.append(f"{np.degrees(cmath.phase(1j / (beyond.place - junction.place))):.0f} {beyond.name}")
    east, north = (Link(cell, north).ends[1].place - junction.place for north in (False, True))
    corner = cmath.rect(11.5, cmath.phase(east / abs(east) + north / abs(north)))
    outline = rows_of(junction.place + corner + 0.16 * _SQUARE)
    return Feature(
        "signpost", outline, cell.number("junction"), height=3.4, level=junction.height, name="\n".join(arms)
    )


@lru_cache(maxsize=512)
def fields_of(cell: Cell) -> tuple[Feature, ...]:
    """A patchwork on the gentle ground. Roads, yards and streams take their own room out of it."""
    luck, side = cell.luck("fields"), CELL / _FIELDS
    steps = np.arange(_FIELDS + 1) * side
    grid = cell.corner + steps + 1j * steps[:, None]
    bends = cell.noise(grid)
    grid = grid + 95 * (bends(290) + 1j * bends(301)) + 330 * (bends(1100) + 1j * bends(1130)) * 0.5
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)
    middles, heights = quads.mean(axis=1, keepdims=True), cell.heights(quads, 32.0)
    slopes = np.hypot(*((heights[:, :2] - heights[:, 2:]) / abs(quads[:, :2] - quads[:, 2:])).T)
    farmed = settled(_STEEPEST_FIELD - slopes + 0.4 * cell.noise(middles[:, 0])(530)) > 0.03
    quads -= (quads - middles) * (0.7 * _HEDGE / abs(quads - middles))
    fields = []
    for item, (outline, is_farmed) in enumerate(zip(rows_of(quads), farmed.tolist(), strict=True)):
        use, hedge = luck.random(), _HEDGE * (luck.random() < 0.5)
        number = cell.number("fields", 3 * item + int(3 * luck.random()))  # which chooses its crop
        if use < (0.92 if is_farmed else 0.12):
            cover = "field" if is_farmed and use < 0.74 else "clearing"
            fields.append(Feature("area", outline, number, cover, hedge * (cover == "field")))
    return tuple(fields)
