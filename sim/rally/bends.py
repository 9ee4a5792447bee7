"""Pace notes: a stage's bends, and how tight each is."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.navigation.path import SPACING
from sim.rally.stage import Stage
from sim.terrain.features.lines import blurred

GRADES = ("easy", "medium", "sharp", "hairpin")
_STRAIGHT, _MEDIUM, _SHARP = 110.0, 42.0, 19.0  # m of radius below which each begins
_LEAST_TURN, _HAIRPIN = math.radians(24), math.radians(125)
_EVENED_OUT = 4.0  # m, so that a swerve round a tree is no bend
_APART = 24.0  # m of track in which only the tightest place counts
_ENDS = 0.25  # share of its greatest curvature at which a bend begins and ends


class Bend(NamedTuple):
    first: int  # the route's points where it begins, and where it is tightest
    apex: int
    side: str
    grade: str


@lru_cache(maxsize=1)
def bends_of(stage: Stage) -> list[Bend]:
    from scipy.ndimage import maximum_filter1d

    yaw = blurred(np.unwrap(stage.route.yaw), _EVENED_OUT / SPACING)
    curvature, bends = np.gradient(yaw) / SPACING, list[Bend]()
    tightest = maximum_filter1d(abs(curvature), int(_APART / SPACING))
    for apex in np.flatnonzero((abs(curvature) == tightest) & (tightest > 1 / _STRAIGHT)).tolist():
        outside = np.flatnonzero(curvature / curvature[apex] < _ENDS)
        first, last = (
            int(outside[outside < apex].max(initial=0)),
            outside[outside > apex].min(initial=len(yaw) - 1),
        )
        radius, turn = 1 / float(tightest[apex]), abs(yaw[last] - yaw[first])
        grade = (radius < _MEDIUM) + (radius < _SHARP) * (1 + int(turn > _HAIRPIN))
        if turn > _LEAST_TURN:
            bends.append(Bend(first, apex, "left" if curvature[apex] > 0 else "right", GRADES[grade]))
    return bends


def next_bend(stage: Stage, point: int) -> Bend | None:
    """Up to the finish. One counts until its apex."""
    return next((each for each in bends_of(stage) if point < each.apex < stage.gate_points[-1]), None)
