"""Cheap ways for many vehicles: a turn and a straight run, to a place or onto a planned way."""

import cmath
import math
from dataclasses import fields
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points, turned_by, which
from sim.navigation.path import SPACING, Path, heading
from sim.navigation.planning.costs import Costs, risk
from sim.navigation.planning.repair import TOO_RISKY
from sim.terrain.features.feature import rows_of
from sim.vehicles.traversability import Assessment, gap_to_solids

_MOST_SKIPPED = 12  # points from one that is tried to the next, on easy ground
_SMOOTH = 0.15  # share of the belly's height, that a bump on easy ground may have
_JOINING = 12.0  # m, the radius of the bend onto another way
_NODE_EVERY, _NODES_TRIED = 12, 48  # points of a way between those that may be joined; the nearest of those
_LONGEST = 110.0  # m of a branch
_TRIES = 14


class Way(NamedTuple):
    """A passable path."""

    path: Path
    found: Floats  # a row for each member of an `Assessment`, and a column for each point

    @staticmethod
    def assessed(costs: Costs, path: Path) -> "Way":
        return Way(path, _rows(costs.assess(path.points, path.yaw)))

    @staticmethod
    def joined(*parts: "Way") -> "Way":
        return Way(Path.joined(*(each.path for each in parts)), np.hstack([each.found for each in parts]))

    def part(self, chosen: slice) -> "Way":
        return Way(self.path[chosen], self.found[:, chosen])


class Branch(NamedTuple):
    way: Way  # from its own end to the trunk, without the trunk's point
    joins: int  # that point


def turn_and_run(
    costs: Costs,
    start: complex,
    facing: complex,
    end: complex,
    arriving: complex = 0j,
    gear: int = 1,
    radius: float = 0.0,
) -> Path | None:
    """An arc, a straight line and another arc, as in a Dubins path. In `gear` -1 it is found backwards.

    Where a direction is 0, there is no arc, and the place is that of the body's origin and not of the pivot.
    """
    options, radius = [], max(radius, turning_radius(costs))
    ways = (facing, radius), (arriving, max(radius, _JOINING))
    for first, last in product(*((size, -size) if way else (0.0,) for way, size in ways)):
        # Radii are positive to the left. Between the two centres lie the run, and their difference across it.
        centres = end + 1j * arriving * last - start - 1j * facing * first
        if (square := abs(centres) ** 2 - (last - first) ** 2) > 1e-6:
            run = math.sqrt(square)
            way = centres / complex(run, last - first)
            lengths = _arc(facing, way, first), run, _arc(way, arriving, last)
            options.append((sum(lengths), lengths, first, last, cmath.phase(way)))
    if not options:
        return None
    length, (before, run, after), first, last, course = min(options)
    if run < 2 * abs(costs.pivot):
        return None
    begins, ends = gear * costs.pivot * (not facing), length + gear * costs.pivot * (not arriving)
    along = np.linspace(begins, ends, int((ends - begins) / SPACING) + 2)
    early, late = (along - before).clip(-before, 0.0), (along - before - run).clip(0.0, after)
    turns = early / (first or np.inf), late / (last or np.inf)
    local = along - early - late + 1j * (first * (1 - turned_by(turns[0])) + last * (1 - turned_by(turns[1])))
    points = start + (local - local[0] + along[0]) * cmath.rect(1, course)
    return Path(points, course + turns[0] + turns[1] - gear * np.pi / 2, np.ones(len(points), np.int64))


def _arc(facing: complex, way: complex, radius: float) -> float:
    """Metres round a circle from one direction to another."""
    if not radius:
        return 0.0
    turn = math.copysign(1, radius) * cmath.phase(way / facing)
    return abs(radius) * max((turn + 1e-9) % math.tau - 1e-9, 0.0)  # rounding must not make a whole circle


def tried(costs: Costs, paths: list[Path], most_risk: Floats) -> list[Way | None]:
    """Each as a way, if it is passable. On easy ground only every few points are tried.

    The vehicle is longer than those few, so whatever lies between two of them is under or beside it at one.
    """
    if not paths:
        return []
    whole, sizes = Path.joined(*paths), [len(each) for each in paths]
    owners, ends = np.arange(len(paths)).repeat(sizes), np.cumsum(sizes)
    stride = int(np.clip(1.3 * costs.vehicle.reach / SPACING, 1, _MOST_SKIPPED))
    first = np.union1d(np.arange(0, len(whole), stride), np.append(ends - 1, ends[:-1]))
    found, failed = np.empty((len(fields(Assessment)), len(whole))), np.zeros(len(paths), bool)

    def attempt(chosen: Ints) -> tuple[Assessment, Floats]:
        result = costs.assess(whole.points[chosen], whole.yaw[chosen])
        found[:, chosen], risks = _rows(result), risk(result, costs.tip_margin)
        failed[owners[chosen[risks > most_risk[owners[chosen]]]]] = True
        return result, risks

    # Trunks and walls are quick to find, and in a wood they are why most fail.
    x, y = rows_of(whole.points[first]).T
    gaps = gap_to_solids(costs.terrain, costs.vehicle, x, y, whole.yaw[first, None], -costs.pivot)[:, 0]
    failed[owners[first[gaps <= 0]]] = True
    if not len(first := first[~failed[owners[first]]]):
        return [None] * len(paths)
    result, risks = attempt(first)
    belly = costs.vehicle.belly[:, 2].min()
    easy = (risks == 0) & (result.clearance > 0.6 * belly)
    easy &= _bumps(costs, whole, owners, stride)[first] < _SMOOTH * belly
    for row in found:
        row[:] = np.interp(np.arange(len(whole)), first, row[first])
    doubtful = (np.interp(np.arange(len(whole)), first, easy) < 1) & ~failed[owners]
    doubtful[first] = False
    attempt(which(doubtful))
    parts = zip(paths, np.split(found, ends[:-1], axis=1), failed, strict=True)
    return [None if fails else Way(path, columns) for path, columns, fails in parts]


def _bumps(costs: Costs, path: Path, owners: Ints, stride: int) -> Floats:
    """Metres by which the ground under a wheel leaves a straight line, within a stride of each point."""
    from scipy.ndimage import maximum_filter1d

    side = abs(costs.vehicle.hubs[:, 0]).max() * np.array([[-1], [1]])
    wheels = costs.origins(path.points, path.yaw) + side * np.exp(1j * path.yaw)
    heights, bumps = costs.terrain.height(wheels.real, wheels.imag), np.full(len(path), np.inf)
    bends = abs(heights[:, 2:-2] - (heights[:, :-4] + heights[:, 4:]) / 2).max(axis=0)
    bumps[2:-2] = np.where(owners[:-4] == owners[4:], bends, np.inf)
    return np.asarray(maximum_filter1d(bumps, 2 * stride + 1))


def branches(costs: Costs, trunk: Way, ends: Points, facings: Points, gear: int) -> list[Branch | None]:
    """From each of some poses onto the trunk. With a `gear` of -1 they leave it, and are found backwards.

    They grow in rounds, since one that cannot reach the trunk may reach a neighbour's branch.
    """
    order, random = slice(None, None, gear), np.random.default_rng(0)
    trunk, radius = trunk.part(order), turning_radius(costs)
    grown = [Branch(trunk.part(slice(0)), 0)]
    nodes = [_Nodes.of(trunk.path, 0, len(trunk.path), gear)]
    found: list[Branch | None] = [None] * len(ends)
    tries = np.zeros(len(ends), np.int64)
    while len(waiting := which(tries < _TRIES)):
        tree = _Nodes(*map(np.concatenate, zip(*nodes, strict=True)))
        haste = random.uniform(1.05, 1.15 + tries[waiting] / 2)  # a shallow join merges best in traffic
        chosen, targets = tree.choose(ends[waiting], 2 * radius + 4, haste, random)
        if not len(chosen):
            break
        tries[waiting[chosen]] += 1
        links = {}
        for k, node in zip(waiting[chosen].tolist(), targets.tolist(), strict=True):
            path = turn_and_run(costs, ends[k], facings[k], tree.points[node], tree.onward[node], gear)
            # It loops round only when nothing else has done.
            longest = 1.15 * abs(tree.points[node] - ends[k]) + (2 + tries[k] / 2) * radius
            if path and len(path) * SPACING < longest:
                links[k, node] = path[:-1]
        ways = tried(costs, list(links.values()), TOO_RISKY * tries[[k for k, _ in links]])
        for (k, node), way in zip(links, ways, strict=True):
            if way:
                parent, index = grown[tree.owner[node]], int(tree.row[node])
                whole = Way.joined(way, parent.way.part(slice(index, None)))
                nodes.append(_Nodes.of(way.path, len(grown), len(way.path) + tree.left[node], gear))
                grown.append(Branch(whole, parent.joins if tree.owner[node] else index))
                found[k], tries[k] = grown[-1], _TRIES
    last = len(trunk.path) - 1
    return found if gear > 0 else [each and Branch(each.way.part(order), last - each.joins) for each in found]


class _Nodes(NamedTuple):
    """The points of a trunk and of its branches at which another may join."""

    points: Points
    onward: Points
    owner: Ints  # the trunk is 0
    row: Ints  # in the owner's path
    left: Ints  # points from there to the trunk's end

    @staticmethod
    def of(path: Path, owner: int, left: int, gear: int) -> "_Nodes":
        forward = (path.gear == 1) & (np.roll(path.gear, 1) == 1) & (np.roll(path.gear, -1) == 1)
        rows = which(forward)[_NODE_EVERY // 2 :: _NODE_EVERY]
        return _Nodes(
            path.points[rows], gear * heading(path.yaw[rows]), np.full(len(rows), owner), rows, left - rows
        )

    def choose(
        self, ends: Points, shortest: float, haste: Floats, random: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """The ends that have a node ahead of them, and that node. More `haste` joins more steeply."""
        from scipy.spatial import KDTree

        ranks = np.arange(min(_NODES_TRIED, len(self.points))) + 1
        if not len(ranks):
            return ranks, ranks
        near = KDTree(rows_of(self.points)).query(rows_of(ends), ranks)[1]
        offsets = self.points[near] - ends[:, None]
        fits = (abs(np.angle(offsets / self.onward[near])) < 1.0) & (abs(offsets) > shortest)
        fits &= abs(offsets) < _LONGEST
        scores = SPACING * self.left[near] + abs(offsets) * haste[:, None] + random.uniform(0, 6, near.shape)
        chosen = which(fits.any(axis=1))
        return chosen, near[chosen, np.where(fits, scores, np.inf).argmin(axis=1)[chosen]]


def turning_radius(costs: Costs) -> float:
    return 1.05 / costs.tightest


def _rows(found: Assessment) -> Floats:
    return np.array(list(vars(found).values()), float)
