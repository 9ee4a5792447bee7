"""Operations on a level's grids of fields, which have the shape (fields, rows, columns)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.render.ground.relief import HEIGHT, MARGINS, MOTTLE, SLOPE_EAST, WOODS

LOWEST, HIGHEST, BAREST, ROCKIEST, TWIST = range(5)
DENSE_WOODS = 0.62  # distant woods denser than this are drawn as a canopy with an edge
# Roughly how much a unit of each field from SLOPE_EAST to WOODS changes the brightness.
_TINTING = np.array([0.6, 0.6, 0.35, 0.15, 0.25, 0.3], np.float32)[:, None, None]


def moved(grid: NDArray[Any], east: int, north: int, blank: float) -> NDArray[Any]:
    """A grid (..., rows, columns) as a window sees it after a move. What is new to the window is blank."""
    side = grid.shape[-1]
    if max(abs(east), abs(north)) >= side:
        return np.full_like(grid, blank)
    grid = np.roll(grid, (-north, -east), axis=(-2, -1))
    rows, columns = (slice(side - by, side) if by > 0 else slice(-by) for by in (north, east))
    grid[..., rows, :] = grid[..., columns] = blank
    return grid


def doubled(coarse: Floats) -> Floats:
    """The coarser mesh at twice the resolution. Its cells are cut from south-west to north-east."""
    fields, rows, columns = coarse.shape
    fine = np.empty((fields, 2 * rows - 1, 2 * columns - 1), np.float32)
    fine[:, ::2, ::2] = coarse
    fine[:, ::2, 1::2] = (coarse[..., :-1] + coarse[..., 1:]) / 2
    fine[:, 1::2, ::2] = (coarse[:, :-1] + coarse[:, 1:]) / 2
    fine[:, 1::2, 1::2] = (coarse[:, :-1, :-1] + coarse[:, 1:, 1:]) / 2
    return fine


def unevenness(fine: Floats) -> Floats:
    """How far each value is from what a mesh of every second row and column would have there."""
    return abs(fine - doubled(fine[:, ::2, ::2]))


def detail(own: Floats) -> tuple[Floats, Floats]:
    """`Level.detail`."""
    lost = unevenness(own[:MOTTLE])
    return lost[HEIGHT], (lost[SLOPE_EAST:] * _TINTING).sum(axis=0)


def most_in_blocks(values: Floats) -> Floats:
    """The greatest of the nine vertices of each block."""
    rows = np.maximum(np.maximum(values[:-2:2], values[1::2]), values[2::2])
    return np.maximum(np.maximum(rows[:, :-2:2], rows[:, 1::2]), rows[:, 2::2])


def bounds(own: Floats, coarse: Floats, step: int) -> tuple[Floats, Floats]:
    """`Level.floors` and `Level.blocks`. A vertex lies anywhere between its own and its coarser values."""
    z = own[HEIGHT]
    dirt, beach, rock, snow = np.maximum(own[MARGINS:], coarse[MARGINS:])
    rockiest = np.maximum(rock, snow)
    barest = np.maximum(np.maximum(dirt, beach), rockiest)
    if step >= 8:  # from here on, dense woods are a layer like the others
        barest = np.maximum(barest, 4 * (np.maximum(own[WOODS], coarse[WOODS]) - DENSE_WOODS))
    most = np.array([-np.minimum(z, coarse[HEIGHT]), np.maximum(z, coarse[HEIGHT]), barest, rockiest])
    most = np.maximum(most[:, :-1], most[:, 1:])
    twist = abs(z[:-1, :-1] + z[1:, 1:] - z[1:, :-1] - z[:-1, 1:]) / 4
    cells = np.array([*np.maximum(most[..., :-1], most[..., 1:]), twist])
    blocks = np.maximum(cells[:, ::2], cells[:, 1::2])
    blocks = np.maximum(blocks[..., ::2], blocks[..., 1::2])
    blocks[LOWEST] *= -1
    return -cells[LOWEST], blocks
