"""The junctions, and the roads between them.

A link's way is found by dynamic programming over stations on the straight line between its junctions. From
each station to the next it may swing far to either side, so where the direct way is steep it zigzags.
"""

from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, smoothstep, sunflower
from sim.terrain.features.countryside.basins import basin_of
from sim.terrain.features.countryside.plan import CELL, Cell, settled
from sim.terrain.features.earthworks import WATER_REACH
from sim.terrain.features.feature import JUNCTION, Feature, places_of, rows_of
from sim.terrain.features.grading import NODE_SPACING, Profile, forded_if_fit
from sim.terrain.features.lines import blurred, directions, distances, resampled
from sim.terrain.features.segments import SegmentIndex

WANDER = 0.2 * CELL  # m that a junction may lie from the middle of its cell
_STATIONS, _OFFSETS = 56, 36  # along a link; and to each side of it
_ASIDE = 0.36  # one offset, as a share of the way from a station to the next
SWING = _OFFSETS * _ASIDE / _STATIONS  # the furthest that a link strays, as a share of its span
_MOVES = np.array([-13, -9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9, 13])  # offsets, from a station to the next
_SHARPEST = 1.25  # rad that it may turn at a station
_MOST_TURN = 0.13  # rad from one node to the next
_EASY = 0.095  # the grade from which a longer way soon pays
_VERGE = 26.0  # m that it keeps from the edge of its diamond
_LEVEL = 11.0  # m from a junction within which its roads are level
_STARTS = (
    "Ash Black Brook Cold Elm Fair Fern Hay High Holm Kings Long Marl Mill Oak Red Stone Thorn Well Wick"
)
_ENDS = "bury by combe cote dale den field ford ham hurst ley mere stead stow thorpe ton"


class Junction(NamedTuple):
    place: complex
    height: float
    name: str
    hamlet: float  # m that its houses reach along each road; 0 if it has none


class Link(NamedTuple):
    """From a cell's junction to that of the next cell east or north."""

    cell: Cell
    north: bool

    @property
    def part(self) -> str:
        return "link north" if self.north else "link east"

    @property
    def ends(self) -> tuple[Junction, Junction]:
        return junction_of(self.cell), junction_of(self.cell.beside(1 - self.north, self.north))

    @property
    def exists(self) -> bool:
        """A junction has only one link that may be missing, so at least three roads meet there."""
        return (
            not self.north
            or (self.cell.a + self.cell.b) % 2 == 0
            or self.cell.luck("crossroads").random() < 0.3
        )

    def room(self, places: Points) -> Floats:
        """Metres from each place to the edge of the diamond; negative outside it."""
        first, second = (end.place for end in self.ends)
        right, left = (1 + 1j, 1j) if self.north else (1, 1 + 1j)
        corners = first, self.cell.corner + CELL * right, second, self.cell.corner + CELL * left, first
        sides = zip(corners, np.diff(corners), strict=False)
        return np.min([((places - start) * (abs(step) / step)).imag for start, step in sides], axis=0)


def links_at(cell: Cell) -> list[tuple[Link, bool]]:
    """Those of its junction, and whether each starts there."""
    links = (
        Link(cell, False),
        Link(cell, True),
        Link(cell.beside(-1, 0), False),
        Link(cell.beside(0, -1), True),
    )
    return [(link, link.cell == cell) for link in links if link.exists]


def made_up_name(luck: Random) -> str:
    return "".join(words[int(luck.random() * len(words))] for words in (_STARTS.split(), _ENDS.split()))


@lru_cache(maxsize=1024)
def junction_of(cell: Cell) -> Junction:
    """On level ground, away from water."""
    luck, basin = cell.luck("junction"), basin_of(cell)
    places = cell.corner + CELL * (0.5 + 0.5j) + WANDER * sunflower(30) * np.exp(6.3j * luck.random())
    heights = cell.heights(places[:, None] + 30 * np.array([0, 1, 1j, -1, -1j]), 12.0)
    slopes = np.hypot(*(heights[:, 1:3] - heights[:, 3:]).T) / 60
    dry = (abs(places[:, None] - basin.wet) - basin.radii).min(axis=1, initial=90.0)
    # Among hills it is a pass or a shelf, which its neighbours can reach, and not a summit.
    around = cell.heights(places[0] + CELL * np.array([1, 1j, -1, -1j]), 12.0).mean()
    scores = slopes + abs(heights[:, 0] - around) / 260 - dry / 90 + 0.001 * np.arange(len(places))
    best = int(settled(scores).argmin())
    name = made_up_name(luck)
    size = luck.uniform(70, 190) * (luck.random() < 0.55 and slopes[best] < 0.13)
    hamlet = max(size, 150.0) if cell.a == cell.b == 0 else size  # the start is there
    return Junction(complex(places[best]), float(heights[best, 0]), name, hamlet)


@lru_cache(maxsize=512)
def road_of(link: Link) -> Feature:
    cell, (first, second) = link.cell, link.ends
    chance = cell.luck(link.part).random()
    if cell.b % 3 == 0 and not link.north:
        surface, width = "asphalt", 7.0
    else:
        surface, width = ("asphalt", 5.2) if chance < 0.58 else ("gravel" if chance < 0.87 else "dirt", 4.8)
    nodes = _rounded(cell, _way(link))
    along = distances(nodes)
    from_end = np.minimum(along, along[-1] - along)
    flare = 1.7 * np.exp(-((np.maximum(from_end - 2.5, 0.0) / 3.6) ** 2))
    bends = abs(np.angle(np.diff(nodes[1:]) / np.diff(nodes[:-1]))) / np.gradient(along)[1:-1]
    ground, waters = cell.heights(nodes), SegmentIndex(WATER_REACH)
    near = [
        water
        for water in dict.fromkeys(each for end in _cells_of(link) for each in basin_of(end).features)
        if abs(places_of(water.points[::3]) - nodes[::4, None]).min() < 45
    ]
    if near:
        waters.add(near, cell.natural)

    def graded(fords: bool) -> list[Feature]:
        profile = Profile(nodes, ground, width / 2 + flare)
        profile.grades[1:-1] *= 1 - 0.4 * smoothstep(0.03, 0.08, bends)  # the inside of a hairpin is steeper
        profile.cross(waters, None, fords)
        profile.fix(along < _LEVEL, first.height)
        profile.fix(along[-1] - along < _LEVEL, second.height)
        profile.lead_in(np.flatnonzero(from_end < _LEVEL))
        profile.line[:, JUNCTION] = from_end < _LEVEL
        return [Feature("road", rows_of(nodes), cell.number(link.part), surface, width, line=profile.solve())]

    return forded_if_fit(surface, graded)[0]


def _cells_of(link: Link) -> tuple[Cell, Cell]:
    return link.cell, link.cell.beside(1 - link.north, link.north)


def _way(link: Link) -> Points:
    """The cheapest line through the grid of stations and offsets."""
    first, second = (end.place for end in link.ends)
    forward = (second - first) / _STATIONS
    offsets = np.arange(-_OFFSETS, _OFFSETS + 1)
    places = first + forward * (np.arange(_STATIONS + 1)[:, None] + 1j * _ASIDE * offsets)
    heights = link.cell.heights(places, 2 * abs(forward)).astype(np.float32)
    # A metre costs more on a hillside, by water, and here and there for no reason, as old boundaries would.
    extra = 3 * np.hypot(*np.gradient(heights, abs(forward), _ASIDE * abs(forward))) ** 2
    extra += 0.9 * link.cell.noise(places)(170) + 14 * _is_wet(link, places, forward)
    closed = (link.room(places) < _VERGE) & (offsets != 0)
    closed[:2] = closed[-2:] = offsets != 0
    extra = np.where(closed, np.inf, 1.5 + extra).astype(np.float32)

    came_from, possible, lengths, turns = _moves()
    lengths = lengths * np.float32(abs(forward))
    grades = abs(heights[1:, None] - heights[:-1, came_from]) / lengths  # (station, move, offset reached)
    steep = np.maximum(grades - np.float32(_EASY), 0)
    costs = np.rint((extra[1:, None] + 40 * grades * grades + 3000 * steep * steep) * lengths) + possible
    totals = np.full((_STATIONS + 1, *came_from.shape), np.inf, np.float32)
    totals[0, _MOVES == 0, _OFFSETS] = 0
    flat = came_from + len(offsets) * np.arange(len(_MOVES))[:, None]
    for station in range(_STATIONS):
        turned = (totals[station, :, None] + turns[..., None]).min(axis=0)
        totals[station + 1] = turned.take(flat) + costs[station]

    way, move = [_OFFSETS], int(np.flatnonzero(_MOVES == 0)[0])
    for station in reversed(range(_STATIONS)):
        way.append(way[-1] - _MOVES[move])
        move = int((totals[station, :, way[-1]] + turns[:, move]).argmin())
    return places[np.arange(_STATIONS + 1), way[::-1]]


@cache
def _moves() -> tuple[Ints, Floats, Floats, Floats]:
    """By move and offset: the offset before, and 0 or infinity. Each move's length; the cost of each turn."""
    came_from = np.arange(2 * _OFFSETS + 1) - _MOVES[:, None]
    kept = came_from.clip(0, 2 * _OFFSETS)
    steps = 1 + 1j * _ASIDE * _MOVES
    angles = abs(np.angle(steps / steps[:, None]))
    turns = np.where(angles > _SHARPEST, np.inf, np.rint(40 * angles**2))
    tables = np.where(kept == came_from, 0, np.inf), abs(steps)[:, None], turns
    possible, lengths, turns = (each.astype(np.float32) for each in tables)
    return kept, possible, lengths, turns


def _is_wet(link: Link, places: Points, forward: complex) -> Bools:
    wet = np.zeros(places.shape, bool)
    for basin in {id(each): each for each in map(basin_of, _cells_of(link))}.values():
        local = (basin.wet - places[0, _OFFSETS]) / forward
        for middle, radius, station, offset in zip(
            basin.wet, basin.radii, local.real, local.imag, strict=True
        ):
            reach = (radius + 13) / abs(forward)
            if -reach < station < _STATIONS + reach and abs(offset) < _OFFSETS * _ASIDE + reach:
                rows = slice(max(int(station - reach), 0), int(station + reach) + 1)
                wet[rows] |= abs(places[rows] - middle) < radius + 13
    return wet


def _rounded(cell: Cell, way: Points) -> Points:
    """Long curves where it can have them, and tight ones only in its hairpins."""
    even = resampled(way, NODE_SPACING)
    tight, wide = blurred(even, 1.7), blurred(even, 6.0)
    share = blurred(1 / (1 + (abs(wide - tight) / 5) ** 4), 4.0)
    line = tight + (wide - tight) * share**2
    # No lane is straight for long. It winds most where the land is level, and not at all near its junctions.
    along, left = distances(line), 1j * directions(wide)
    aside = cell.heights(wide[:, None] + 12 * left[:, None] * np.array([1, -1]), 24.0)
    freedom = blurred(share**2 / (1 + ((aside[:, 0] - aside[:, 1]) / 2.2) ** 2), 8.0)
    freedom *= smoothstep(0.0, 220.0, np.minimum(along, along[-1] - along))
    return _nodes_along(line + left * blurred(30 * cell.noise(wide)(125) * freedom, 3.0))


def _nodes_along(line: Points) -> Points:
    """Closer together in bends and junctions, whose edges would otherwise show corners."""
    fine = blurred(resampled(line, 1.0), 1.5)
    along, turns = distances(fine), abs(np.diff(np.unwrap(np.angle(np.gradient(fine)))))
    in_junction = np.minimum(along[1:], along[-1] - along[:-1]) < _LEVEL + 2
    counts = np.maximum(np.diff(along) / np.where(in_junction, 1.5, NODE_SPACING), turns / _MOST_TURN)
    counts = np.append(0.0, counts.cumsum())
    return np.interp(np.linspace(0.0, counts[-1], int(settled(counts[-1])) + 2), counts, fine)
