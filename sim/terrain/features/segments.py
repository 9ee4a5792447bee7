"""A spatial index of features' segments: it pairs any number of points with the segments near them.

The ground is cut into square buckets. Each lists the segments that come within reach of it, and the outlines
that hold its middle. So a point that is far from every edge of an outline still knows if it is inside.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points, clamp
from sim.terrain.features.feature import CAMBER, COVERS, HALF_WIDTH, PAVINGS, REACH, Feature, Z, places_of
from sim.terrain.features.lines import edges_of, least_in_runs, ranges, run_starts

Heights = Callable[[Floats, Floats], Floats]
STYLES = (*PAVINGS, "ramp", *COVERS, "stream", "lake", "building", "signpost", "parapet")
RAMP = STYLES.index("ramp")
PAVING_OF = np.array([*range(RAMP), PAVINGS.index("dirt")])  # by the style of a road or a ramp
_STYLE_OF = {name: number for number, name in enumerate(STYLES)}


class Segments(NamedTuple):
    """One value for each. A pair of values is at its start, and the change from there for each metre."""

    start: Points
    direction: Points  # of length 1. An outline's inside is on the left
    length: Floats  # 0 for the entry that stands for an outline's whole inside
    z: Floats  # NaN on a path, which takes the ground as it is
    grade: Floats
    half_width: Floats  # 0 on an outline
    flare: Floats
    camber: Floats
    twist: Floats
    size: Floats  # a building's height, or a hedge's width
    style: Ints  # in `STYLES`
    number: Ints  # the feature's own
    owner: Ints  # which of the index's features it belongs to


class Pairs(NamedTuple):
    """Of a point and a segment, in order of point, and then of feature."""

    point: Ints
    segment: Ints
    along: Floats  # m from the segment's start
    left: Floats
    gap: Floats  # m outside the feature's edge, and negative inside. It is exact within the index's reach

    def some(self, chosen: Ints) -> "Pairs":
        return Pairs._make([each[chosen] for each in self])

    def nearest(self) -> "Pairs":
        """For each point, the pair with the least gap."""
        return self.some(least_in_runs(self.gap, self.point))


NO_PAIRS = Pairs(*np.zeros((2, 0), np.int64), *np.zeros((3, 0)))


class SegmentIndex:
    def __init__(self, reach: float, bucket: float = 16.0) -> None:
        """`reach` is in metres beyond a feature's edge, and must be over 0.71 buckets."""
        self.reach, self._bucket = reach, bucket
        self.features: list[Feature] = []
        self.segments = Segments(*np.zeros((2, 0), complex), *np.zeros((8, 0)), *np.zeros((3, 0), np.int64))
        self._keys = self._entries = np.zeros(0, np.int64)  # sorted by key: a bucket, and a segment in it
        self._has_outlines = False

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, features: Sequence[Feature], natural: Heights) -> None:
        """`natural` gives the floors of the buildings that have none of their own."""
        lines, outlines = [f for f in features if len(f.line)], [f for f in features if not len(f.line)]
        keys, entries, parts = [self._keys[:0]], [self._entries[:0]], [self.segments]
        for chosen in filter(None, (lines, outlines)):
            new = _line_segments(chosen) if chosen is lines else self._outline_segments(chosen, natural)
            first = sum(len(part.start) for part in parts)
            for bucket_keys, segments in (self._buckets_near(new), self._buckets_inside(new)):
                keys.append(bucket_keys)
                entries.append(segments + first)
            parts.append(new._replace(owner=new.owner + len(self.features)))
            self.features += chosen
        self._has_outlines |= bool(outlines)
        self.segments = Segments(*map(np.concatenate, zip(*parts, strict=True)))
        self._merge(np.concatenate(keys), np.concatenate(entries))

    def _merge(self, keys: Ints, entries: Ints) -> None:
        """A bucket lists features by number, so that no sum depends on the order in which they came."""
        touched = np.unique(keys)
        firsts = self._keys.searchsorted(touched)
        bucket, number = ranges(self._keys.searchsorted(touched, "right") - firsts)
        old = firsts[bucket] + number
        keys, entries = np.append(self._keys[old], keys), np.append(self._entries[old], entries)
        order, kept = np.lexsort((entries, self.segments.number[entries], keys)), np.delete(self._keys, old)
        places = kept.searchsorted(keys[order])
        self._keys = np.insert(kept, places, keys[order])
        self._entries = np.insert(np.delete(self._entries, old), places, entries[order])

    def listed(self, places: Points) -> tuple[Ints, Ints]:
        """Each point with each segment that its bucket lists."""
        a, b = (clamp(each, -2 * REACH, 2 * REACH) // self._bucket for each in (places.real, places.imag))
        keys = _keys(a, b)
        firsts = self._keys.searchsorted(keys)
        points, numbers = ranges(self._keys.searchsorted(keys, "right") - firsts)
        return points, self._entries[firsts[points] + numbers]

    def pairs(self, places: Points) -> Pairs:
        """Every segment of a line. `inside_or_near` is right for outlines too."""
        points, rows = self.listed(places)
        if not len(points):
            return NO_PAIRS
        segments = self.segments
        local = (places[points] - segments.start[rows]) * segments.direction[rows].conj()
        along, left = local.real, local.imag
        within = clamp(along, 0.0, segments.length[rows])
        apart = np.sqrt((along - within) ** 2 + left * left)
        return Pairs(points, rows, along, left, apart - self.half_widths(rows, within))

    def half_widths(self, rows: Ints, along: Floats) -> Floats:
        return self.segments.half_width[rows] + self.segments.flare[rows] * along

    def inside_or_near(self, places: Points) -> Pairs:
        """One pair for each point and each feature that holds it or comes within reach."""
        pairs, segments = self.pairs(places), self.segments
        if not len(pairs.point):
            return pairs
        runs = pairs.point * len(self.features) + segments.owner[pairs.segment]
        # Of two edges that meet at the nearest corner, the one that faces the point tells its side.
        whole = segments.length[pairs.segment] == 0
        ranks = np.where(whole, self.reach - 1e-5, pairs.gap - 1e-7 * abs(pairs.left))
        nearest = least_in_runs(ranks, runs)
        pairs, whole = pairs.some(nearest), whole[nearest]
        if self._has_outlines:
            inside = (segments.half_width[pairs.segment] == 0) & (pairs.left > 0) & (pairs.gap < self.reach)
            pairs = pairs._replace(gap=np.where(whole, -self.reach, np.where(inside, -pairs.gap, pairs.gap)))
        return pairs.some(np.flatnonzero(pairs.gap < self.reach))

    def heights(self, pairs: Pairs, beyond: float = 0.0) -> Floats:
        """Of each segment beside its point. Its grade goes on for `beyond` metres past its ends."""
        segments, rows = self.segments, pairs.segment
        along = clamp(pairs.along, -beyond, segments.length[rows] + beyond)
        camber = segments.camber[rows] + segments.twist[rows] * along
        return segments.z[rows] + segments.grade[rows] * along + camber * pairs.left

    def _outline_segments(self, outlines: Sequence[Feature], natural: Heights) -> Segments:
        """Each outline's edges, in pieces, and after them the entry for its inside."""
        starts, ends, owners = edges_of(outlines)
        levels, steps = floors_of(outlines, starts, owners, natural), ends - starts
        pieces = np.ceil(abs(steps) / (4 * self._bucket)).astype(np.int64)
        edge, piece = ranges(pieces)
        steps, count = (steps / pieces)[edge], len(outlines)
        owner = np.append(owners[edge], np.arange(count))
        order = owner.argsort(kind="stable")
        start = np.append(starts[edge] + steps * piece, np.zeros(count))[order]
        steps, owner = np.append(steps, np.zeros(count))[order], owner[order]
        level = np.zeros((5, len(owner)))
        direction = np.exp(1j * np.angle(steps))
        return Segments._make([start, direction, abs(steps), levels[owner], *level, *_facts(outlines, owner)])

    def _buckets_near(self, new: Segments) -> tuple[Ints, Ints]:
        (rows,) = np.nonzero(new.length)
        start, step = new.start[rows], (new.direction * new.length)[rows]
        reach = self.reach + new.half_width[rows] + np.maximum(new.flare * new.length, 0)[rows]
        (west, columns), (south, lines) = (
            _span(first + np.minimum(by, 0) - reach, first + np.maximum(by, 0) + reach, self._bucket)
            for first, by in ((start.real, step.real), (start.imag, step.imag))
        )
        each, number = ranges(columns * lines)
        j, i = np.divmod(number, columns[each])
        a, b, rows = west[each] + i, south[each] + j, rows[each]
        local = ((a + 0.5 + 1j * (b + 0.5)) * self._bucket - start[each]) * new.direction[rows].conj()
        apart = abs(local - clamp(local.real, 0.0, new.length[rows]))
        near = apart < reach[each] + self._bucket / math.sqrt(2)
        return _keys(a[near], b[near]), rows[near]

    def _buckets_inside(self, new: Segments) -> tuple[Ints, Ints]:
        """Scan lines through the buckets' middles: each enters and leaves an outline in turn."""
        (wholes,), (rows,) = np.nonzero(new.length == 0), np.nonzero((new.length > 0) & (new.half_width == 0))
        start = new.start[rows] / self._bucket - (0.5 + 0.5j)
        # Each edge ends exactly where the next begins, or a scan line might slip between the two.
        end, steps = np.roll(start, -1), (new.direction * new.length)[rows] / self._bucket
        leaps = np.append(False, abs(start + steps - end) > 1e-6)[:-1]  # to a hole
        firsts = np.union1d(run_starts(new.owner[rows]), np.flatnonzero(leaps))
        end[np.roll(firsts, -1) - 1] = start[firsts]
        low, high = (
            np.ceil(pick(start.imag, end.imag)).astype(np.int64) for pick in (np.minimum, np.maximum)
        )
        edge, number = ranges(high - low)
        b, start, step, owner = low[edge] + number, start[edge], (end - start)[edge], new.owner[rows][edge]
        crossing = np.ceil(start.real + step.real * (b - start.imag) / step.imag).astype(np.int64)
        order = np.lexsort((crossing, b, owner))
        entering = order[::2]
        span, number = ranges(crossing[order[1::2]] - crossing[entering])
        entering = entering[span]
        return _keys(crossing[entering] + number, b[entering]), wholes[owner[entering]]


def style_of(feature: Feature) -> int:
    return _STYLE_OF[feature.kind if feature.kind in _STYLE_OF else feature.surface]


def floors_of(outlines: Sequence[Feature], corners: Points, owners: Ints, natural: Heights) -> Floats:
    """Each one's own level, or else the mean natural height of its corners."""
    levels = np.array([0.0 if each.kind == "area" else each.level for each in outlines])
    if (unknown := np.isnan(levels[owners])).any():
        corners, owners, count = corners[unknown], owners[unknown], len(levels)
        sums = np.bincount(owners, natural(corners.real, corners.imag), count)
        levels = np.where(np.isnan(levels), sums / np.maximum(np.bincount(owners, None, count), 1), levels)
    return levels


def _line_segments(lines: Sequence[Feature]) -> Segments:
    nodes = np.concatenate([each.line for each in lines])
    owners = np.arange(len(lines)).repeat([len(each.line) for each in lines])
    nodes[np.array([each.kind == "path" for each in lines])[owners], Z] = np.nan
    steps = np.diff(places_of(nodes))
    (rows,) = np.nonzero((owners[1:] == owners[:-1]) & (steps != 0))
    length, here = abs(steps[rows]), nodes[rows]
    rates = (nodes[rows + 1] - here) / length[:, None]
    values = [each[:, column] for column in (Z, HALF_WIDTH, CAMBER) for each in (here, rates)]
    return Segments._make(
        [places_of(here), steps[rows] / length, length, *values, *_facts(lines, owners[rows])]
    )


def _facts(features: Sequence[Feature], owner: Ints) -> tuple[Floats, Ints, Ints, Ints]:
    sizes = np.array([each.height or each.width for each in features], float)
    styles, numbers = np.array([(style_of(each), each.number) for each in features]).T
    return sizes[owner], styles[owner], numbers[owner], owner


def _span(low: Floats, high: Floats, bucket: float) -> tuple[Ints, Ints]:
    """The first bucket of each stretch, and how many it touches."""
    first = (low // bucket).astype(np.int64)
    return first, (high // bucket).astype(np.int64) - first + 1


def _keys(a: Floats | Ints, b: Floats | Ints) -> Ints:
    return (a.astype(np.int64) << 32) + b.astype(np.int64)
