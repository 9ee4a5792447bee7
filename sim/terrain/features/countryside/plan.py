"""What the parts of the countryside share: its grid, its ground and its luck."""

import random
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats, Points
from sim.terrain.landscapes import Layers, countryside

CELL = 800.0  # m a side
PARTS = ("link east", "link north", "junction", "basin", "fields")
_ITEMS = 128  # features that one part of one cell may have


@dataclass(frozen=True)
class Cell:
    """The one whose south-west corner is at CELL * (a, b)."""

    seed: int
    a: int
    b: int

    @property
    def corner(self) -> complex:
        return CELL * complex(self.a, self.b)

    def beside(self, east: int, north: int) -> "Cell":
        return Cell(self.seed, self.a + east, self.b + north)

    def luck(self, purpose: str) -> random.Random:
        """Use only `random` and `uniform`: Python keeps those the same from version to version."""
        return random.Random(f"{self.seed:x}/{self.a}/{self.b}/{purpose}")

    def number(self, part: str, item: int = 0) -> int:
        """A feature's. It is negative, fits a float, and repeats only after 800,000 km."""
        cell = self.a % 2**20 << 20 | self.b % 2**20
        return -1 - ((cell * len(PARTS) + PARTS.index(part)) * _ITEMS + item)

    def noise(self, places: Points, step: float = 1.0) -> Layers:
        return Layers(self.seed, np.ascontiguousarray(places.real), np.ascontiguousarray(places.imag), step)

    def heights(self, places: Points, step: float = 1.0) -> Floats:
        return countryside(self.noise(places, step))

    def natural(self, x: Floats, y: Floats) -> Floats:
        return self.heights(x + 1j * y)


def settled(values: Floats) -> Floats:
    """Rounded, so that a choice among them does not hang on a last bit, in which machines may differ."""
    return np.rint(values * 1024) / 1024
