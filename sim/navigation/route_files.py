"""Writing a route as GPX, GeoJSON or CSV."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.georeference import Georeference, Georeferenced

if TYPE_CHECKING:
    from sim.navigation.route import Route

CSV_COLUMNS = ("x", "y", "z", "yaw", "speed", "distance", "time")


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


def save_route(route: "Route", path: PathLike) -> None:
    check_route_file(path, route.georeference)
    text = _WRITERS[as_path(path).suffix.lower()](route)
    with atomic_write(path) as file:
        file.write(text.encode())


def _gpx(route: "Route") -> str:
    """GPX 1.1. It is a track, since a GPX "route" is meant for a few turning points."""
    lon, lat = _lonlat(route)
    lon = (lon.round(8) + 180) % 360 - 180  # the schema allows -180 but not 180
    points = (
        f'      <trkpt lat="{north:.8f}" lon="{east:.8f}"><ele>{up:.2f}</ele></trkpt>\n'
        for east, north, up in zip(lon, lat, route.z, strict=True)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="Hilldrive" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"  <trk>\n    <name>Hilldrive route</name>\n    <trkseg>\n{''.join(points)}    </trkseg>\n  </trk>\n"
        "</gpx>\n"
    )


def _geojson(route: "Route") -> str:
    """RFC 7946, which asks that a line be cut where it crosses the date line."""
    lon, lat = _lonlat(route)
    points = np.column_stack([lon.round(8), lat.round(8), route.z.round(2)])
    parts = np.split(points, np.flatnonzero(abs(np.diff(lon)) > 180) + 1)
    lines = [(part if len(part) > 1 else part.repeat(2, axis=0)).tolist() for part in parts]
    kind, coordinates = ("LineString", lines[0]) if len(lines) == 1 else ("MultiLineString", lines)
    feature = {
        "type": "Feature",
        "properties": {"length_m": round(route.length, 2), "duration_s": round(route.duration, 2)},
        "geometry": {"type": kind, "coordinates": coordinates},
    }
    return json.dumps({"type": "FeatureCollection", "features": [feature]}) + "\n"


def _csv(route: "Route") -> str:
    """In the library's units, to the last digit, so that each row is just the pose that was checked."""
    columns = {name: getattr(route, name) for name in CSV_COLUMNS}
    if route.georeference.crs:
        columns["lon"], columns["lat"] = (each.round(8) for each in _lonlat(route))
    rows = [list(columns), *np.column_stack(list(columns.values())).tolist()]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def _lonlat(route: "Route") -> tuple[Floats, Floats]:
    ground = Georeferenced()
    ground.georeference = route.georeference
    return ground.to_lonlat(route.x, route.y)


_WRITERS: dict[str, Callable[["Route"], str]] = {".gpx": _gpx, ".geojson": _geojson, ".csv": _csv}
