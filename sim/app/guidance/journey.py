"""Where the user is going, and how it has gone so far."""

import math
from collections import deque
from dataclasses import dataclass, field

from sim.app.guidance.searches import Point

NEAR_ENOUGH = 15.0  # m from a goal where the vehicle cannot stand
_MOST_SETBACKS = 4  # in a row
_HEADWAY = 25.0  # m between two setbacks that are not in a row
_REMEMBERED = 40  # places


@dataclass
class Journey:
    """To one goal, or with None a tour."""

    goal: Point | None
    within: float = NEAR_ENOUGH
    finished_at: float | None = None  # s on the world's clock
    recoveries: int = 0
    legs: int = 0  # of a tour, planned so far
    visited: deque[complex] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))  # where they began
    _setbacks: int = 0
    _setback_at: Point = (math.inf, math.inf)

    def note_setback(self, at: Point) -> int:
        """The vehicle is stuck there. Returns how many tries are left, counting the next."""
        in_a_row = math.dist(at, self._setback_at) < _HEADWAY
        self._setbacks, self._setback_at = self._setbacks * in_a_row + 1, at
        return _MOST_SETBACKS + 1 - self._setbacks
