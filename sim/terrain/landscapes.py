"""The recipes of the endless landscapes.

Saves store only a landscape's name and seed, so a recipe must never change once released. A new
look needs a new name.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.terrain.gradient_noise import PERIOD, perlin


@dataclass(frozen=True)
class Layers:
    """Seeded layers of noise over a set of points that stand `step` metres apart."""

    seed: int
    x: Floats
    y: Floats
    step: float

    def __call__(self, size: float) -> Floats:
        """Noise with features `size` metres across; mostly within ±0.5, and zero if too fine to see.

        Each size has its own direction and offset, so the layers' periods never line up.
        """
        if not self.shows(size):
            return np.zeros_like(self.x)
        cos, sin, shift_x, shift_y = _placement(self.seed, size)
        return perlin(
            (self.x * cos + self.y * sin) / size + shift_x, (self.y * cos - self.x * sin) / size + shift_y
        )

    def shows(self, size: float) -> bool:
        return size >= 1.5 * self.step

    def ridges(self, size: float) -> Floats:
        """Noise folded into sharp ridges, with a mean near zero."""
        if not self.shows(size):
            return np.zeros_like(self.x)
        return 0.2 - np.hypot(self(size), 0.4 * self.step / size)


@lru_cache(maxsize=256)
def _placement(seed: int, size: float) -> tuple[float, float, float, float]:
    digest = hashlib.sha256(f"{seed:x}/{size:.1f}".encode()).digest()
    turn, shift_x, shift_y = (int.from_bytes(digest[k : k + 4], "big") / 2**32 for k in (0, 4, 8))
    return math.cos(turn * math.tau), math.sin(turn * math.tau), shift_x * PERIOD, shift_y * PERIOD


def hills(noise: Layers) -> Floats:
    """Rolling downs, with smooth meadows and patches of hummocks."""
    upland = noise(1900)
    knolls = noise(211)
    rolling = 210 * upland + 85 * noise(610) + (30 + 24 * upland) * knolls + 5.5 * noise(71)
    roughness = 0.55 + 0.7 * smoothstep(-0.15, 0.4, knolls)
    return rolling + roughness * (1.0 * noise(23) + 0.3 * noise(8.3) + 0.11 * noise(3.4))


def dunes(noise: Layers) -> Floats:
    """Long dunes across a west wind, with small, sharp ones on their backs."""
    bend, wander, wobble = noise(530), noise(157), noise(43)
    height = 120 * noise(1700) + 26 * noise(390) + 0.22 * noise(9.1) + 0.07 * noise(3.7)
    if noise.shows(60):
        phase = (0.94 * noise.x + 0.34 * noise.y) / 124 + 2.1 * bend + 0.62 * wander + 0.05 * wobble
        height += (12 + 15 * noise(260)) * _dune(phase, noise.step / 124)
    if noise.shows(11):
        phase = (0.77 * noise.x - 0.64 * noise.y) / 21 + 2.6 * wander + 0.6 * wobble
        height += 1.5 * smoothstep(-0.2, 0.35, noise(83)) * _dune(phase, noise.step / 21)
    return height


def _dune(phase: Floats, rounding: float) -> Floats:
    """One wave a unit of phase, about 1 high: a long back, a crest and a short slip face.

    The crest is rounded over `rounding`, about one sample, or the grid would cut teeth in it.
    """
    along = phase - np.floor(phase)
    back, face = along / 0.66, (1 - along) / 0.34
    rise = np.maximum((back + face - np.hypot(back - face, 2.2 * rounding)) / 2, 0.0)
    return rise * rise * (1.7 - 0.7 * rise) - 0.4


def mountains(noise: Layers) -> Floats:
    """Craggy ranges. The valleys run along the zero line of one layer, so they join up."""
    from_valley = np.abs(noise(1750) + 0.13 * noise(470))
    flank = smoothstep(0.015, 0.5, from_valley)
    crags = smoothstep(0.02, 0.24, from_valley)
    floor = 70 * noise(2900) + 7 * noise(140) + 1.5 * noise(31) + 0.36 * noise(9.7) + 0.12 * noise(3.6)
    ranges = 330 + 330 * noise.ridges(830)
    spurs = 105 * noise.ridges(310) + 34 * noise.ridges(117) + 9 * noise.ridges(44) + 2 * noise.ridges(15)
    return floor + flank * ranges + crags * spurs


def lakeland(noise: Layers) -> Floats:
    """Wooded hills and crags around lakes, whose water stands at 0 m."""
    knolls, swells, ranges = noise(187), noise(61), noise(2000)
    lowland = 11 + 30 * noise(1300) + 62 * noise(540) + 17 * knolls + 22 * ranges
    inland = smoothstep(0, 20, lowland)
    # Wooded hills rise from the shores, and mountains stand behind them on the skyline.
    fells = np.maximum(ranges + 0.002 * lowland - 0.07, 0.0)
    fells *= smoothstep(0.0, 0.36, fells) / (0.75 + 0.6 * fells)
    peaks = 0.035 * np.clip(lowland - 14, 0, None) ** 2 * smoothstep(0.3, 0.0, fells)
    peaks += fells * (620 + 800 * noise.ridges(870) + 330 * noise.ridges(370) + 90 * noise.ridges(113))
    # A crag is a step in the ground. It dies away at its ends, which leaves a way up.
    edge = 0.035 + noise.step / 300
    crags = 19 * inland * smoothstep(-0.1, 0.25, noise(410))
    crags *= smoothstep(0.12 - edge, 0.12 + edge, noise(270) + 0.13 * swells)
    # Low banks wind across the meadows, and throw a fast vehicle into the air.
    banks = (
        1.25 * smoothstep(0.0, 0.3, noise(149)) * smoothstep(0.11, 0.0, abs(noise(97)))
        if noise.shows(9)
        else 0
    )
    hummocks = (0.75 + 0.6 * smoothstep(-0.2, 0.3, knolls)) * (
        0.95 * noise(21) + 0.36 * noise(7.7) + 0.13 * noise(3.3)
    )
    return lowland + peaks + crags + banks + 3.2 * swells + hummocks


def countryside(noise: Layers) -> Floats:
    """Farmed vales between steep, rounded hills, before its roads and waters are cut into it."""
    upland = smoothstep(-0.22, 0.3, noise(3100))
    knolls = noise(330)
    relief = 60 * noise(2300) + 95 * upland + (30 + 185 * upland) * noise(1010) + (13 + 24 * upland) * knolls
    hummocks = (0.7 + 0.7 * smoothstep(-0.2, 0.3, knolls)) * (
        0.8 * noise(22) + 0.33 * noise(7.9) + 0.12 * noise(3.5)
    )
    return relief + 3.4 * noise(93) + hummocks


LANDSCAPES: dict[str, Callable[[Layers], Floats]] = {
    "hills": hills,
    "dunes": dunes,
    "mountains": mountains,
    "lakeland": lakeland,
    "countryside": countryside,
}
