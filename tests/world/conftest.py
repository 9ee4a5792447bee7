"""A tick costs nearly the same for one vehicle as for fifty, so many cases share one fleet and one ground."""

import numpy as np
import pytest
from support import LANDSCAPES

import sim


class SideBySide(sim.Terrain):
    """Plain terrains in a row, too far apart to drive between. Number k has its x = 0 at `offsets[k]`."""

    name = "hills"
    APART = 4096  # m

    def __init__(self, terrains):
        super().__init__()
        self.terrains = list(terrains)
        self.offsets = self.APART * np.arange(len(self.terrains))

    def survey(self, x, y, step=1.0):
        raise NotImplementedError

    def start(self):
        return self.terrains[0].start()

    def _natural_corners(self, i, j):
        i, j = np.broadcast_arrays(i, j)
        numbers, heights = (i + self.APART // 2) // self.APART, np.empty(i.shape)
        for number in np.flatnonzero(np.bincount(numbers.ravel())):
            part = numbers == number
            heights[part] = self.terrains[number].corners(i[part] - self.offsets[number], j[part])
        return heights


@pytest.fixture(scope="session")
def side_by_side():
    return SideBySide


@pytest.fixture(scope="session")
def landscapes():
    """By name, each with its start. They are shared for the sake of their caches, so none may be changed."""
    terrains = {name: sim.PerlinTerrain(7, name) for name in (*LANDSCAPES, "lakeland")}
    return {name: (terrain, terrain.start()) for name, terrain in terrains.items()}
