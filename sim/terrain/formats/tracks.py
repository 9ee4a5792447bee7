"""`load_track`: a line from a GPX, GeoJSON, KML or CSV file, in the metres of a terrain."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.terrain.formats.grid import TooLargeError, decoding, metres_in, reading
from sim.terrain.formats.text import cells
from sim.terrain.formats.text.columns import has_heights, x_and_y
from sim.terrain.georeference import LONLAT
from sim.terrain.ground import Terrain

LARGEST_FILE, MOST_POINTS = 64 << 20, 1_000_000  # bytes
_LARGEST_GUESSED = 2 << 20  # bytes of a dropped file that may be a track or not; the window waits for it
_TITLE_ROWS = 20  # that may stand above a header
_TAGS = {"highway", "waterway", "railway", "building", "fclass", "class", "surface", "width"}  # of features
_KML_LINES = ("LineString", "Track", "LinearRing")


class _Track(NamedTuple):
    lines: list[Any]  # each has rows that begin with east and north
    crs: str | None = LONLAT  # None for metres, the ground's or its map's
    alone: bool = True  # the file holds nothing that suggests a map or its features


def load_track(path: PathLike, terrain: Terrain) -> Floats:
    """The points of a GPX, GeoJSON, KML or CSV file, shape (n, 2), in the terrain's metres.

    Several lines or segments are joined in their order. Heights and repeated points are left out.
    """
    path = as_path(path)
    with reading(path):
        track = _read(path)
        with decoding("a track"):
            points = np.array([(row[0], row[1]) for line in track.lines for row in line], float).reshape(
                -1, 2
            )
        if len(points) > MOST_POINTS:
            raise TooLargeError(f"it has {len(points):,} points, and the limit is {MOST_POINTS:,}")
        if not (abs(points) < 1e9).all():
            raise InputError("one of its points is not a number, or is absurdly far away")
        if track.crs == LONLAT:
            points = points[points.any(axis=1)]  # a receiver writes 0, 0 until it has a fix
        points = points[np.append(True, np.diff(points, axis=0).any(axis=1))[: len(points)]]
        if len(points) < 2:
            raise InputError("it holds no line: a track needs at least two different points")
        return np.column_stack(_on_ground(terrain, points, track.crs))


def is_track_file(path: Path) -> bool:
    """A guess for a dropped file. Lines may also be roads, and a table a height map."""
    suffix = path.suffix.lower()
    with suppress(InputError, OSError):
        if suffix in (".geojson", ".json", ".kml", ".kmz", ".csv") and path.stat().st_size < _LARGEST_GUESSED:
            return _read(path).alone
    return suffix == ".gpx"


def _read(path: Path) -> _Track:
    import zipfile

    if path.stat().st_size > LARGEST_FILE:
        raise TooLargeError(f"it is too large for a track: the limit is {LARGEST_FILE >> 20} MB")
    if zipfile.is_zipfile(path):
        with decoding("KMZ"), zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".kml")]
            if not names:
                raise InputError("it is an archive with no KML in it: unpack the track first")
            return _from_xml(archive.open(names[0]).read(LARGEST_FILE))
    data = path.read_bytes()
    match re.sub(rb"[\0\s\xbb\xbf\xef\xfe\xff]", b"", data[:200])[:1]:
        case b"<":
            return _from_xml(data.lstrip())
        case b"{":
            return _from_geojson(data)
    return _from_table(path)


def _from_xml(data: bytes) -> _Track:
    from xml.etree import ElementTree

    with decoding("GPX or KML"):
        root = ElementTree.fromstring(data)
        if root.tag.endswith("gpx"):
            found = (root.findall(f".//{{*}}{name}") for name in ("trkpt", "rtept", "wpt"))
            return _Track(
                [[(each.attrib["lon"], each.attrib["lat"]) for each in next(filter(None, found), [])]]
            )
        shapes = next(filter(None, (root.findall(f".//{{*}}{name}") for name in _KML_LINES)), [])
        lines = [
            [
                each.split(",")
                for each in re.sub(r"\s*,\s*", ",", shape.findtext("{*}coordinates", "")).split()
            ]
            or [(each.text or "").split() for each in shape.findall("{*}coord")]
            for shape in shapes
        ]
        marks = sum(
            any(part in shapes[:2] for part in each.iter()) for each in root.iterfind(".//{*}Placemark")
        )
        tags = {each.get("name", "").lower() for each in root.iter()}
        return _Track(lines, alone=marks == 1 and root.find(".//{*}Polygon") is None and not tags & _TAGS)


def _from_geojson(data: bytes) -> _Track:
    with decoding("GeoJSON"):
        root = json.loads(data)
        nodes = list(_nodes(root))
        shapes = {
            kind: [each["coordinates"] for each in nodes if each["type"] == kind]
            for kind in ("Point", "Polygon", "MultiPolygon")
        }
        found = [each for each in nodes if each["type"].endswith("LineString")]
        lines = [
            line
            for each in found
            for line in ([each["coordinates"]] if each["type"][0] == "L" else each["coordinates"])
        ]
        tags = {key.lower() for each in nodes for key in each.get("properties") or ()}
        alone = len(found) == 1 and not (shapes["Polygon"] or shapes["MultiPolygon"] or tags & _TAGS)
        code = re.search(r"EPSG:+(\d+)", str(root.get("crs")))  # older GIS programs name another system
        ring = [each[0] for each in shapes["Polygon"][:1]]
        return _Track(lines or ring or [shapes["Point"]], f"EPSG:{code[1]}" if code else LONLAT, alone)


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in filter(None, (*node.get("features", ()), *node.get("geometries", ()), node.get("geometry"))):
        yield from _nodes(child)


def _from_table(path: Path) -> _Track:
    separator = cells.find_separator(cells.read_lines(path))
    rows = cells.split_cells(cells.read_lines(path), separator)
    head, columns, names = list(islice(rows, _TITLE_ROWS)), None, []
    for number, row in enumerate(head):
        names = [cell.strip().lower() for cell in row.cells]
        if columns := x_and_y(names, degrees=True) or x_and_y(names):
            head = head[number + 1 :]
            break
    if not columns and not (
        head and 2 <= len(head[0].cells) <= 3 and not any(map(cells.is_word, head[0].cells))
    ):
        raise InputError("it is no GPX, GeoJSON or KML, and no table with columns x and y, or lon and lat")
    numbers = [each.number for each in columns] if columns else [0, 1]
    wanted = [
        cells.Row(line, [row[k] if k < len(row) else "" for k in numbers])
        for line, row in islice(chain(head, rows), MOST_POINTS + 1)
    ]
    mark = cells.find_decimal_mark(wanted, separator, None, [])
    points = np.reshape([cells.parse_numbers(row, mark) for row in wanted], (-1, 2))
    points = points[~np.isnan(points).any(axis=1)]
    in_degrees = columns and columns[0].in_degrees
    points *= (metres_in(columns[0].unit) or 1.0) if columns else 1.0
    # A survey's points fill an area, so a line through them is far longer than the area is wide.
    length = np.hypot(*np.diff(points, axis=0).T).sum()
    thin = len(points) > 1 and length < 5 * np.hypot(*np.ptp(points, axis=0))
    alone = bool(columns) and (thin or not has_heights(names) or any("time" in name for name in names))
    return _Track([points], LONLAT if in_degrees else None, alone)


def _on_ground(terrain: Terrain, points: Floats, crs: str | None) -> tuple[Floats, Floats]:
    east, north = points.T
    if crs is None:
        size, in_map = terrain.extent or np.inf, np.column_stack(terrain.from_map(east, north))
        ours, theirs = (((each >= 0) & (each <= size)).all(axis=1).sum() for each in (points, in_map))
        return tuple(in_map.T) if theirs > ours else (east, north)
    if crs == LONLAT and ((abs(north) > 90).any() or (abs(east) > 360).any()):
        raise InputError("its points are not longitudes and latitudes, in that order")
    if terrain.crs is None:
        place = f'--place "{np.median(north):.5f}, {np.median(east):.5f}"' if crs == LONLAT else "--place"
        raise InputError(f"it lies on Earth, and {terrain.name} is nowhere: open its map, or give {place}")
    return terrain.georeference.from_system(crs, east, north, np.divide(terrain.extent or (0, 0), 2))
