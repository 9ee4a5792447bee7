"""Rough lines for a stage. Many are drawn at random on a coarse survey, and the best go to the planner.

Points are complex numbers, east + i north.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.terrain.ground import Terrain

Points = NDArray[np.complex128]

_LEG = 70.0  # m between waypoints
_LINES = 240
_TURNS = np.radians([-65, -42, -20, 0, 20, 42, 65])  # that may join two legs
_SAMPLES = np.arange(8) / 8  # along a leg
_CELLS = 160  # across the survey
_PLACES = 24  # that are compared for a stage on a large map


class Survey:
    """The ground within `reach` of a centre, on a coarse grid. `steepest` is a rise a metre."""

    def __init__(
        self, terrain: Terrain, centre: complex, reach: float, steepest: float, cells: int = _CELLS
    ) -> None:
        low, high = centre - reach * (1 + 1j), centre + reach * (1 + 1j)
        if terrain.extent:
            low = complex(max(low.real, 0), max(low.imag, 0))
            high = complex(min(high.real, terrain.extent[0]), min(high.imag, terrain.extent[1]))
        self.low, self.size = low, high - low
        self.step = step = max(self.size.real, self.size.imag) / cells
        x = low.real + step * np.arange(max(self.size.real // step + 1, 2))
        y = low.imag + step * np.arange(max(self.size.imag // step + 1, 2))[:, None]
        self.heights = terrain.survey(x + 0 * y, y + 0 * x, step) + terrain.edited_by(
            x.astype(int), y.astype(int)
        )
        self.slopes = np.hypot(*np.gradient(self.heights, step))
        self.woods = terrain.land.cover(x, y, self.heights, self.slopes, step).woods
        self.trouble = np.clip(2.5 * self.slopes / steepest - 2, 0, 2)  # 0 on easy ground
        if terrain.water_level is not None:
            self.trouble[self.heights < terrain.water_level + 0.4] = 4
        edge = math.ceil(10 / step)
        self.trouble[:edge] = self.trouble[-edge:] = self.trouble[:, :edge] = self.trouble[:, -edge:] = 4

    def at(self, grid: Floats, points: Points) -> Floats:
        cells = (points - self.low) / self.step
        rows, columns = (
            np.rint(each).clip(0, side - 1).astype(int)
            for each, side in zip((cells.imag, cells.real), grid.shape, strict=True)
        )
        return grid[rows, columns]

    def scatter(self, random: np.random.Generator, count: int) -> Points:
        return self.low + random.random(count) * self.size.real + 1j * random.random(count) * self.size.imag


def sketches(terrain: Terrain, number: int, length: float, steepest: float) -> Iterator[list[Points]]:
    """For ever: the best few lines of waypoints in one place, and then those in another."""
    random, reach = np.random.default_rng(number), 0.45 * length
    if terrain.extent and max(terrain.extent) < 3 * reach:
        whole = Survey(terrain, 0j, max(terrain.extent), steepest)
        while True:
            yield _best(whole, [*_loops(whole, random, length), *_walks(whole, random, length)])
    while True:
        if terrain.extent:
            centres = (
                random.random(_PLACES) * terrain.extent[0] + 1j * random.random(_PLACES) * terrain.extent[1]
            )
        else:  # the stages lie on a spiral round the start
            middle = complex(*terrain.start()[:2]) + 800 * math.sqrt(number - 1) * np.exp(2.4j * number)
            centres = middle + 500 * np.exp(1j * math.tau * random.random(4))
        glances = [Survey(terrain, centre, reach, steepest, cells=24) for centre in centres]
        best = max(range(len(centres)), key=lambda place: _promise(glances[place]))
        survey = Survey(terrain, centres[best], reach, steepest)
        yield _best(survey, _walks(survey, random, length))


def _promise(survey: Survey) -> float:
    """Mostly easy ground, but not a plain."""
    return min(float(np.mean(survey.trouble == 0)), 0.6) + 0.15 * min(float(np.ptp(survey.heights)) / 60, 1)


def _walks(survey: Survey, random: np.random.Generator, length: float) -> list[Points]:
    """Lines that each take, leg by leg, a random turn among those that stay out of trouble."""
    leg = min(_LEG, max(survey.size.real, survey.size.imag) / 6)
    starts = survey.scatter(random, 8 * _LINES)
    awkward = survey.at(
        survey.trouble + 3 * survey.slopes + survey.woods, starts
    )  # a start needs open ground
    lines = starts[np.argsort(awkward, kind="stable")[:_LINES], None]
    headings, everyone = math.tau * random.random(_LINES), np.arange(_LINES)
    ends = np.full(_LINES, -1)
    for number in range(math.ceil(length / leg)):
        ways = np.exp(1j * (headings[:, None] + _TURNS))
        samples = lines[:, -1, None, None] + leg * ways[..., None] * np.append(_SAMPLES[1:], [1, 1.4])
        nearest = abs(samples[..., -2:-1] - lines[:, None, :-1]).min(axis=-1, initial=leg)
        trouble = survey.at(survey.trouble, samples).mean(axis=-1) + 4 * (nearest < 0.9 * leg)
        turn = np.argmin(trouble + 0.1 * random.random(trouble.shape), axis=1)
        ends = np.where((ends < 0) & (trouble[everyone, turn] > 0.6), number, ends)
        headings += _TURNS[turn]
        lines = np.column_stack([lines, samples[everyone, turn, -2]])
    return [line if end < 0 else line[: end + 1] for line, end in zip(lines, ends, strict=True)]


def _loops(survey: Survey, random: np.random.Generator, length: float) -> list[Points]:
    """Rings round a small map's middle, with dents in them, that end near where they began."""
    half, size = survey.size / 2, 0.55 + 0.35 * random.random((_LINES, 1))
    around = math.pi * (half.real + half.imag) * 0.7
    if around > 1.5 * length or min(half.real, half.imag) < max(half.real, half.imag) / 3:
        return []
    count = max(round(around / _LEG), 8)
    way = np.where(random.random((_LINES, 1)) < 0.5, -1, 1)
    angles = math.tau * (random.random((_LINES, 1)) + way * np.linspace(0, 0.93, count))
    radii = size * (1 - 2.4 / count * random.random((_LINES, count)))
    return list(survey.low + half + radii * (half.real * np.cos(angles) + 1j * half.imag * np.sin(angles)))


def _best(survey: Survey, lines: list[Points]) -> list[Points]:
    lines = [line for line in lines if len(line) > 3]
    longest = max((abs(np.diff(line)).sum() for line in lines), default=1.0)
    return sorted(lines, key=lambda line: -_appeal(survey, line, longest))[:3]


def _appeal(survey: Survey, line: Points, longest: float) -> float:
    """Long and out of trouble, with bends, climbs, a crest and a view. Each is worth at most 1."""
    legs = np.diff(line)
    points = (line[:-1, None] + legs[:, None] * _SAMPLES).ravel()
    heights, length = survey.at(survey.heights, points), float(abs(legs).sum())
    bends = abs(np.angle(legs[1:] / legs[:-1])).mean() / 0.7
    climbs = np.maximum(np.diff(heights), 0).sum() / (0.06 * length)
    crest = (heights[4:-4] - (heights[:-8] + heights[8:]) / 2).max() / 3
    view = (heights.max() - survey.heights.min()) / max(np.ptp(survey.heights), 1) / 0.7
    loop = abs(line[-1] - line[0]) < 0.12 * length
    start = survey.at(survey.slopes + 0.3 * survey.woods, points[:4]).mean()
    small = max(survey.size.real, survey.size.imag) < 600
    return float(
        np.minimum([bends, climbs, crest, view], 1).sum()
        + 8 * min(length / longest, 1)
        + 4 * (loop and small)
        - 25 * survey.at(survey.trouble, points).mean()
        - 6 * start
    )
