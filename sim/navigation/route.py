"""A planned way, and the error for when there is none."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.navigation import line_files
from sim.terrain.georeference import Georeference

CSV_COLUMNS = ("x", "y", "z", "yaw", "speed", "distance", "time")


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
    speed: Floats  # m/s; negative in reverse, and 0 at both ends, a change of gear and a turn on the spot
    time: Floats  # s from the start
    georeference: Georeference = field(default_factory=Georeference)
    credits: tuple[str, ...] = ()  # of the ground's data
    filled: float = 0.0  # m that lie on ground which was a void in its map, and so is a guess

    def __post_init__(self) -> None:
        for array in (self.x, self.y, self.z, self.yaw, self.speed, self.time):
            array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Route, tuple(getattr(self, each.name) for each in fields(self))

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

    @property
    def notes(self) -> tuple[str, ...]:
        """What its user should be warned of, a line each."""
        if self.filled < 1:
            return ()
        return (
            f"{self.filled:,.0f} m of this route lie where the map has no data, and the ground is a guess.",
        )

    def save(self, path: PathLike) -> None:
        """Write a .gpx or .geojson in longitude and latitude, or a .csv in metres."""
        check_route_file(path, self.georeference)
        if (suffix := as_path(path).suffix.lower()) == ".csv":
            others = {name: getattr(self, name) for name in CSV_COLUMNS[2:]}
            text = line_files.csv(line_files.columns(self.georeference, self.x, self.y, **others))
        else:
            points = np.column_stack([*self.georeference.to_lonlat(self.x, self.y), self.z])
            facts = {"length_m": round(self.length, 2), "duration_s": round(self.duration, 2)}
            facts |= {"filled_m": round(self.filled, 2)} if self.filled else {}
            text = (
                line_files.gpx(points, self.credits)
                if suffix == ".gpx"
                else line_files.geojson([(points, facts)], self.credits)
            )
        line_files.write(path, text)


def check_route_file(path: PathLike, georeference: Georeference) -> None:
    """Refuse a name that a route on this ground cannot be saved under. It may be asked before planning."""
    line_files.check_name(path, "a route", georeference, (".gpx", ".geojson", ".csv"))
