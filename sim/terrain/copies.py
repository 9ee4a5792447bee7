"""A terrain serves one thread at a time, so work in the background takes a copy."""

import copy
from typing import TypeVar

import numpy as np

from sim.terrain.edits import Edits
from sim.terrain.ground import Terrain

_T = TypeVar("_T", bound=Terrain)


def working_copy(terrain: _T) -> _T:
    """With caches of its own and no undo history. It shares a map's samples, which never change."""
    shared = {id(value): value for value in vars(terrain).values() if isinstance(value, np.ndarray)}
    return copy.deepcopy(terrain, shared | {id(terrain.edits): Edits(terrain.edits.tiles)})
