"""The sites at which a solid thing may stand: evenly scattered, and always with room to drive between.

They are a Poisson-disc pattern that repeats every 128 m. Which sites are taken does not repeat.
"""

from functools import cache

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.scenery.patterns import chances

GAP = 4.4  # m at least between any two solid things; the tank is 3.4 m wide
LARGEST_RADIUS = 2.0  # m
TILE = 16  # m a side of the squares by which sites are listed
_CELL = 4.0  # m; so small that a cell holds one site at most
_CELLS = 32  # a side of the pattern
_PER_TILE = TILE // int(_CELL)
_ROUNDS = (LARGEST_RADIUS, 1.2, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7)  # m of radius that each round's sites get


def sites_in(a: Ints, b: Ints) -> tuple[Ints, Floats, Floats, Floats]:
    """The sites of the tiles whose corners are at TILE * (a, b), tile by tile.

    For each: which of the tiles it is in, its x and y, and the largest radius that it has room for.
    """
    side = _CELLS // _PER_TILE
    east, north, room = _pattern()[:, b % side * side + a % side]
    tile, cell = np.nonzero(room)
    return tile, a[tile] * TILE + east[tile, cell], b[tile] * TILE + north[tile, cell], room[tile, cell]


@cache
def _pattern() -> Floats:
    """x and y within the tile, and room, shape (3, tiles, cells of a tile). An empty cell has no room."""
    place, room = np.zeros((_CELLS, _CELLS), complex), np.zeros((_CELLS, _CELLS))
    east, north = np.mgrid[-3:4, -3:4].reshape(2, -1)
    for turn, radius in enumerate(_ROUNDS):
        for phase in range(16):
            # Cells four apart cannot crowd each other, so they all try a random place at once.
            j, i = np.mgrid[phase // 4 : _CELLS : 4, phase % 4 : _CELLS : 4].reshape(2, -1)
            u, v, luck, _ = chances(i, j, turn)
            trying = (room[j, i] == 0) & (luck < (0.015 / (radius - 1.0) if radius > 1 else 1.0))
            i, j, tried = i[trying], j[trying], (u + 1j * v)[trying]
            around = (j[:, None] + north) % _CELLS * _CELLS + (i[:, None] + east) % _CELLS
            apart = abs(place.take(around) + (east + 1j * north) - tried[:, None]) * _CELL
            taken = room.take(around)
            fits = ((taken == 0) | (apart - taken - radius >= GAP)).all(axis=1)
            place[j[fits], i[fits]], room[j[fits], i[fits]] = tried[fits], radius
    within = np.arange(_CELLS) % _PER_TILE
    table = np.array([(place.real + within) * _CELL, (place.imag + within[:, None]) * _CELL, room])
    side = _CELLS // _PER_TILE
    return table.reshape(3, side, _PER_TILE, side, _PER_TILE).swapaxes(2, 3).reshape(3, side**2, -1)
