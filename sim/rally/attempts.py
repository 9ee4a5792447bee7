"""The races in a run. A scene with a course may hold several tries at it, and not all need be finished."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Ints
from sim.rally.field import splits_along
from sim.runs.run import Segment

_ON_THE_GRID, _PUT_THERE = 0.02, 0.7  # m from the first place; and in one frame, which is faster than driving


class Attempt(NamedTuple):
    frames: Ints  # the scene's frame for each tick from 0
    splits: list[float]  # the clock at each gate that it reached
    finished: bool


def attempts_in(segment: Segment, opens_run: bool) -> list[Attempt]:
    """Only a run's very first frame is from before any tick. Elsewhere tick 1 stands in for it."""
    if segment.course is None:
        return []
    way, gates = segment.places, segment.course.gates
    restarts = (abs(way[1:] - way[0]) < _ON_THE_GRID) & (abs(np.diff(way)) > _PUT_THERE)
    attempts = []
    for frames in np.split(np.arange(len(way)), np.flatnonzero(restarts) + 1):
        ticks = frames if opens_run and frames[0] == 0 else np.append(frames[0], frames)
        splits = splits_along(gates, way[ticks])
        attempts.append(Attempt(ticks, splits, len(splits) == len(gates)))
    return attempts
