"""Streams that follow the fall of the land, and the ponds where they end."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.arrays import Ints, Points, smoothstep
from sim.terrain.features.countryside.plan import CELL, Cell, settled
from sim.terrain.features.earthworks import WATER_REACH, with_beds
from sim.terrain.features.feature import Feature, places_of, rows_of
from sim.terrain.features.grading import stream_line
from sim.terrain.features.lines import blurred, directions, distances, resampled
from sim.terrain.features.segments import SegmentIndex

_STEP, _SIDE = 36.0, 40  # of the grid on which water runs: m, and samples. It leaves a border for ponds
_AROUND = np.array([0, 1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
_MOST_STREAMS, _SHORTEST = 3, 11  # the second is in samples
_APART = 170.0  # m between two streams
_SHORE = np.exp(2j * np.pi * np.arange(48) / 48)


class Basin(NamedTuple):
    features: tuple[Feature, ...]
    wet: Points  # the middles of discs that cover the water
    radii: np.ndarray


def basin_of(cell: Cell) -> Basin:
    return _basin(Cell(cell.seed, cell.a // 2 * 2, cell.b // 2 * 2))


@lru_cache(maxsize=128)
def _basin(cell: Cell) -> Basin:
    steps = (np.arange(_SIDE) - (_SIDE - 1) / 2) * _STEP + CELL
    places = (cell.corner + steps + 1j * steps[:, None]).ravel()
    following = _downhill(settled(cell.heights(places, _STEP)).reshape(_SIDE, _SIDE))
    lengths, ends = (following != np.arange(len(places))).astype(np.int64), following
    for _ in range(7):  # each round doubles the way that is known
        lengths, ends = lengths + lengths[ends], ends[ends]

    features: list[Feature] = []
    luck, wet, radii = cell.luck("basin"), np.zeros(0, complex), np.zeros(0)
    tried = np.zeros(len(places), bool)
    while len(features) < 2 * _MOST_STREAMS and (lengths * ~tried).max() >= _SHORTEST:
        course = [int((lengths * ~tried).argmax())]
        while following[course[-1]] != course[-1]:
            course.append(int(following[course[-1]]))
        tried |= ends == course[-1]
        if abs(places[course, None] - wet).min(initial=np.inf) < _APART:
            continue
        radius = luck.uniform(22, 52)
        pond = _pond(cell, len(features), places[course[-1]], radius, [luck.random() for _ in range(3)])
        stream = _stream(cell, len(features) + 1, places[course[2:]], pond, luck.uniform(2.6, 4.0))
        features += [pond, stream]
        wet = np.concatenate([wet, places[course[-1:]], stream.nodes[::2]])
        radii = np.concatenate([radii, [1.35 * radius], np.full(len(stream.line[::2]), 4.0)])
    return Basin(tuple(features), wet, radii)


def _downhill(heights: np.ndarray) -> Ints:
    """For each sample, the neighbour to which it falls most steeply; in a hollow, itself."""
    padded, shifts = np.pad(heights, 1, constant_values=np.inf), rows_of(_AROUND).astype(np.int64)
    falls = [
        (heights - padded[1 + j : _SIDE + 1 + j, 1 + i : _SIDE + 1 + i]) / (1.4140625 if i and j else 1.0)
        for i, j in shifts.tolist()
    ]
    return np.arange(_SIDE**2) + (shifts @ (1, _SIDE))[np.argmax(falls, axis=0).ravel()]


def _pond(cell: Cell, item: int, middle: complex, radius: float, phases: list[float]) -> Feature:
    lobes = sum((_SHORE**k * np.exp(2j * np.pi * turn)).real * 0.38 / k for k, turn in enumerate(phases, 2))
    shore = middle + _SHORE * radius * (0.94 + lobes)
    heights = cell.heights(shore)
    # On a slope a low dam holds it, so that the upper bank is no cliff.
    level = float(min(heights.min() + 1.0, heights.mean() - 0.4))
    return Feature("lake", rows_of(shore), cell.number("basin", item), level=level)


def _stream(cell: Cell, item: int, course: Points, pond: Feature, width: float) -> Feature:
    middle = blurred(resampled(course, 6.0), 5.0)
    along, left = distances(middle), 1j * directions(middle)
    meanders = 17 * cell.noise(middle)(58) * smoothstep(0.0, 40.0, along[-1] - along)
    nodes = resampled(middle + left * meanders, 4.0)
    index = SegmentIndex(WATER_REACH)
    index.add([pond], cell.natural)
    in_pond = abs(nodes - course[-1]) < 0.7 * abs(places_of(pond.points) - course[-1]).min()
    nodes = nodes[: in_pond.argmax() + 1]
    line = stream_line(nodes, with_beds(index, nodes, cell.heights(nodes)), width, pond.level)
    return Feature("stream", rows_of(nodes), cell.number("basin", item), width=width, line=line)
