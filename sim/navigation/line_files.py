"""Writing lines for other programs: GPX and GeoJSON in longitude and latitude, and CSV."""

import html
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.terrain.georeference import Georeference

_DIGITS = 8  # of a degree: a millimetre


def check_name(path: PathLike, what: str, georeference: Georeference, suffixes: Sequence[str]) -> None:
    path = as_path(path)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {what} as {path.name}: end the name in {', '.join(suffixes)}")
    if path.suffix.lower() != ".csv" and georeference.crs is None:
        raise InputError(
            f"cannot write {path.name}: it needs longitude and latitude, and this ground is nowhere on "
            f"Earth. Save it as CSV, in metres: {path.stem}.csv"
        )


def write(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def gpx(points: Floats, credits: Sequence[str]) -> str:
    """GPX 1.1 from rows of longitude, latitude and height. A GPX "route" is for a few turning points."""
    lon, lat, z = points.T
    lon = (lon.round(_DIGITS) + 180) % 360 - 180  # the schema allows -180 but not 180
    credit = html.escape("; ".join(credits))
    metadata = f'  <metadata><copyright author="{credit}"/></metadata>\n' * bool(credit)
    rows = (
        f'      <trkpt lat="{north:.8f}" lon="{east:.8f}"><ele>{up:.2f}</ele></trkpt>\n'
        for east, north, up in zip(lon, lat, z, strict=True)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="Hilldrive" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"{metadata}  <trk>\n    <name>Hilldrive route</name>\n"
        f"    <trkseg>\n{''.join(rows)}    </trkseg>\n  </trk>\n"
        "</gpx>\n"
    )


def geojson(lines: Iterable[tuple[Floats, dict[str, Any]]], credits: Sequence[str]) -> str:
    """A feature for each line and its properties. Rows hold longitude, latitude and perhaps a height."""
    credit = {"credits": credits} if credits else {}
    features = [
        {"type": "Feature", "properties": facts | credit, "geometry": _geometry(points)}
        for points, facts in lines
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}) + "\n"


def _geometry(points: Floats) -> dict[str, Any]:
    """RFC 7946 asks that a line be cut where it crosses the date line. Both parts then end on it."""
    parts = np.split(points, np.flatnonzero(abs(np.diff(points[:, 0])) > 180) + 1)
    for k in range(len(parts) - 1):
        last, step = parts[k][-1], parts[k + 1][0] - parts[k][-1]
        edge = np.copysign(180.0, last[0])
        _, *rest = last + step * (edge - last[0]) / (step[0] + 2 * edge or 1.0)
        parts[k], parts[k + 1] = (
            np.vstack([parts[k], [edge, *rest]]),
            np.vstack([[-edge, *rest], parts[k + 1]]),
        )
    lines = [np.hstack([part[:, :2].round(_DIGITS), part[:, 2:].round(2)]).tolist() for part in parts]
    kind, coordinates = ("LineString", lines[0]) if len(lines) == 1 else ("MultiLineString", lines)
    return {"type": kind, "coordinates": coordinates}


def columns(
    georeference: Georeference, x: Floats, y: Floats, **others: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    """With longitude and latitude last, where they are known. In most systems that takes rasterio."""
    table = {"x": x, "y": y, **others}
    if georeference.crs is not None:
        with suppress(InputError):
            lon, lat = georeference.to_lonlat(x, y)
            table |= {"lon": lon.round(_DIGITS), "lat": lat.round(_DIGITS)}
    return table


def csv(table: dict[str, NDArray[Any]]) -> str:
    """Numbers to the last digit. Any words are our own, and need no quotes."""
    rows = [list(table), *zip(*(column.tolist() for column in table.values()), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
