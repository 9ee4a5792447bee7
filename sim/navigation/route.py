"""A planned way, and the error for when there is none."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike
from sim.navigation.route_files import save_route
from sim.terrain.georeference import Georeference


class NoRoute(InputError):
    """There is no way. `reason` is "water", "off the map", "too far", "cut off" or "start"."""

    def __init__(self, message: str, reason: str = "cut off") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, eq=False, repr=False)
class Route:
    """Made by `plan_route`. Each array has a value for each point, and points are at most 0.5 m apart."""

    x: Floats  # of the body's origin
    y: Floats
    z: Floats
    yaw: Floats
    speed: (
        Floats  # m/s; negative in reverse, and 0 at both ends, at a change of gear and in a turn on the spot
    )
    time: Floats  # s from the start
    georeference: Georeference = field(default_factory=Georeference)

    def __post_init__(self) -> None:
        for array in (self.x, self.y, self.z, self.yaw, self.speed, self.time):
            array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Route, (self.x, self.y, self.z, self.yaw, self.speed, self.time, self.georeference)

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"<Route of {self.length:.0f} m and {self.duration:.0f} s>"

    @property
    def distance(self) -> Floats:
        """Metres from the start to each point, seen from above."""
        return np.append(0.0, np.cumsum(np.hypot(np.diff(self.x), np.diff(self.y))))

    @property
    def length(self) -> float:
        """In metres, seen from above."""
        return float(self.distance[-1])

    @property
    def duration(self) -> float:
        """In seconds, at the route's speeds."""
        return float(self.time[-1])

    def save(self, path: PathLike) -> None:
        """Write a .gpx or .geojson in longitude and latitude, or a .csv in metres."""
        save_route(self, path)
