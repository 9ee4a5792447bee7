"""The plain data by which a `Scene` asks for props. This module needs no OpenGL."""

from dataclasses import dataclass
from typing import Literal

from sim.arrays import Floats


@dataclass(frozen=True, eq=False)
class Ribbon:
    """A band on the ground along a line. Keep the same object from frame to frame: its mesh is cached.

    A "route" is a bright line with arrows, and a marker at its end. A "track" is a worn dirt road,
    a "guide" is a row of arrowheads on a road, and "paint" is a thin white line.
    """

    points: Floats  # (n, 2): x and y at any spacing; a row of NaN starts a separate line
    style: Literal["route", "track", "guide", "paint"]


@dataclass(frozen=True)
class Gate:
    """Two flagged posts to drive between."""

    x: float  # of the middle
    y: float
    yaw: float  # rad; the heading at which it is passed
    kind: Literal["start", "ordinary", "lap", "finish"] = "ordinary"
    width: float = 10.0  # m between the posts
