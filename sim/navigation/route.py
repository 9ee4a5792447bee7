"""A planned way, the error for when there is none, and its files: GPX, GeoJSON and CSV."""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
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
        text = _WRITERS[as_path(path).suffix.lower()](self)
        with atomic_write(path) as file:
            file.write(text.encode())


def check_route_file(path: PathLike, georeference: Georeference) -> None:
    """Refuse a name that a route on this ground cannot be saved under. It may be asked before planning."""
    path = as_path(path)
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"cannot write a route as {path.name}: end the name in {', '.join(_WRITERS)}")
    if suffix != ".csv" and georeference.crs is None:
        raise InputError(
            f"cannot write {path.name}: it needs longitude and latitude, and this ground is nowhere on "
            f"Earth. Save the route as CSV, in metres: {path.stem}.csv"
        )


def _gpx(route: Route) -> str:
    """GPX 1.1. It is a track, since a GPX "route" is meant for a few turning points."""
    lon, lat = route.georeference.to_lonlat(route.x, route.y)
    lon = (lon.round(8) + 180) % 360 - 180  # the schema allows -180 but not 180
    credit = html.escape("; ".join(route.credits))
    metadata = f'  <metadata><copyright author="{credit}"/></metadata>\n' * bool(credit)
    points = (
        f'      <trkpt lat="{north:.8f}" lon="{east:.8f}"><ele>{up:.2f}</ele></trkpt>\n'
        for east, north, up in zip(lon, lat, route.z, strict=True)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="Hilldrive" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"{metadata}  <trk>\n    <name>Hilldrive route</name>\n"
        f"    <trkseg>\n{''.join(points)}    </trkseg>\n  </trk>\n"
        "</gpx>\n"
    )


def _geojson(route: Route) -> str:
    """RFC 7946, which asks that a line be cut where it crosses the date line."""
    lon, lat = route.georeference.to_lonlat(route.x, route.y)
    points = np.column_stack([lon.round(8), lat.round(8), route.z.round(2)])
    parts = np.split(points, np.flatnonzero(abs(np.diff(lon)) > 180) + 1)
    lines = [(part if len(part) > 1 else part.repeat(2, axis=0)).tolist() for part in parts]
    kind, coordinates = ("LineString", lines[0]) if len(lines) == 1 else ("MultiLineString", lines)
    facts: dict[str, Any] = {"length_m": round(route.length, 2), "duration_s": round(route.duration, 2)}
    feature = {
        "type": "Feature",
        "properties": facts | ({"credits": route.credits} if route.credits else {}),
        "geometry": {"type": kind, "coordinates": coordinates},
    }
    return json.dumps({"type": "FeatureCollection", "features": [feature]}) + "\n"


def _csv(route: Route) -> str:
    """In the library's units, to the last digit, so that each row is just the pose that was checked."""
    columns = {name: getattr(route, name) for name in CSV_COLUMNS}
    if route.georeference.crs:
        columns["lon"], columns["lat"] = (
            each.round(8) for each in route.georeference.to_lonlat(route.x, route.y)
        )
    rows = [list(columns), *np.column_stack(list(columns.values())).tolist()]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


_WRITERS: dict[str, Callable[[Route], str]] = {".gpx": _gpx, ".geojson": _geojson, ".csv": _csv}
