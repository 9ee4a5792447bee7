"""From vector files to the shapes that lie on one map: in its metres, mended, and each with its meaning."""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.grid import TooLargeError, UnreadableError, naming
from sim.terrain.formats.vectors.files import VectorFile, vector_files
from sim.terrain.formats.vectors.gdal import Gdal, gdal_in
from sim.terrain.formats.vectors.tags import (
    KEYS,
    LINE,
    POINT,
    POLYGON,
    Meaning,
    Tags,
    has_class,
    key_of,
    meaning_of,
    tags_of,
)
from sim.terrain.georeference import LONLAT, WEB_MERCATOR, full_turn, transform
from sim.terrain.heightmap import HeightMap

MOST_SHAPES = 1_500_000  # in one layer, on the map
BEYOND = 40.0  # m past a map's edge that outlines are kept, so that no shore or wood ends at it
_OSM_LAYERS = {
    "points": 'place IS NOT NULL OR other_tags LIKE \'%"natural"=>"peak"%\'',
    "lines": "highway IS NOT NULL OR waterway IS NOT NULL",
    "multipolygons": "boundary IS NULL OR natural IS NOT NULL OR landuse IS NOT NULL",
}
_NEVER_USED = ("poi", "housenumber", "boundary", "park", "aeroway", "aerodrome_label")  # layers of tiles
_LARGEST_GUESSED_BUILDING = 5000.0  # m²


class Shape(NamedTuple):
    geometry: Any  # one point, line or polygon of Shapely's
    meaning: Meaning


@dataclass
class Shapes:
    by_kind: dict[str, list[Shape]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)
    """Of those that were "mended", "skipped", "guessed" or "unknown"."""
    credits: list[str] = field(default_factory=list)


class NothingThereError(InputError):
    """The file is sound, but has nothing for this map."""


def read_shapes(paths: list[Path], terrain: HeightMap, report: Callable[[], None]) -> Shapes:
    shapes = Shapes()
    with tempfile.TemporaryDirectory(prefix="hilldrive-", ignore_cleanup_errors=True) as scratch:
        files, missed = vector_files(paths, Path(scratch)), []
        with gdal_in(Path(scratch), report) as gdal:
            for file in files:
                with naming(file.name):
                    reader = _Reader(file, gdal, terrain, shapes)
                    if not sum(reader.read(layer) for layer in reader.layers):
                        missed.append(f"{file.name}: {reader.why_nothing()}")
                shapes.credits += [file.credit] * bool(file.credit)
    # An archive of many layers may well have some with nothing here.
    if len(files) - len(missed) < min(len(files), len(paths)) and missed:
        raise NothingThereError(missed[0])
    return shapes


class _Reader:
    """Of one file."""

    def __init__(self, file: VectorFile, gdal: Gdal, terrain: HeightMap, shapes: Shapes) -> None:
        self._path, self._gdal, self._terrain, self._shapes = file.path, gdal, terrain, shapes
        self._is_osm, self._is_tiled = file.path.suffix in (".osm", ".pbf"), file.path.suffix == ".mbtiles"
        # GDAL's quick index of nodes needs them in order, which editors and Overpass do not keep.
        self._options = {"USE_CUSTOM_INDEXING": "NO"} if file.path.suffix == ".osm" else {}
        listed = gdal("list_layers", file.path).tolist()
        self.layers = (
            list(_OSM_LAYERS)
            if self._is_osm
            else [name for name, kind in listed if kind and not (self._is_tiled and name in _NEVER_USED)]
        )
        self._met = 0  # shapes on the map, of any kind

    def read(self, layer: str) -> int:
        """Returns how many shapes it has added."""
        facts = self._gdal("read_info", self._path, layer=layer, **self._options)
        crs, found = self._crs_of(facts), defaultdict(list)
        zoom = int((facts["dataset_metadata"] or {}).get("ZOOM_LEVEL", 0)) if self._is_tiled else 0
        for box in _boxes(self._terrain, crs):
            geometries, tags = self._rows(layer, box, [f for f in facts["fields"] if key_of(f) in KEYS])
            parts, rows = self._parts(geometries, box)
            cut = _on_tile_border(parts, zoom) if self._is_tiled else np.zeros(len(parts), bool)
            parts = shapely.transform(parts, lambda points: _to_ground(self._terrain, crs, points))
            guessing = not (self._is_osm or self._is_tiled or any(map(has_class, tags)))
            self._met += len(parts)
            for part, row, is_cut in zip(parts, rows.tolist(), cut.tolist(), strict=True):
                if shape := self._understood(part, tags[row], layer, guessing):
                    found[shape.meaning, is_cut].append(shape.geometry)
        count = 0
        for (meaning, is_cut), some in found.items():
            whole = [shapely.union_all(some, grid_size=0.02)] if is_cut else some
            on_map = _on_map(self._terrain, np.array(whole, object), meaning.kind)
            self._shapes.by_kind[meaning.kind] += [Shape(each, meaning) for each in on_map]
            count += len(on_map)
        return count

    def why_nothing(self) -> str:
        corners = []
        for layer in self.layers[:2] if self._is_osm else self.layers:
            facts = self._gdal("read_info", self._path, layer=layer, force_total_bounds=True, **self._options)
            if facts["total_bounds"] and np.isfinite(facts["total_bounds"]).all():
                corners.append(
                    transform(self._crs_of(facts), LONLAT, *np.reshape(facts["total_bounds"], (2, 2)).T)
                )
        if self._met or not corners:
            return "it has no road, building, water or wood on this map"
        lon, lat = np.hstack(corners)
        theirs = _extent(lon.min(), lat.min(), lon.max(), lat.max())
        (west, east), (south, north) = self._terrain.to_lonlat(*np.transpose([(0, 0), self._terrain.extent]))
        ours = _extent(west, south, east, north)
        return f"nothing in it lies on the map. It covers {theirs}, and the map {ours}"

    def _crs_of(self, facts: dict[str, Any]) -> str:
        """With none, it has degrees if it could have, and otherwise the map's own coordinates."""
        if facts["crs"] and "Undefined" not in facts["crs"]:
            return LONLAT if facts["crs"] in ("OGC:CRS84", "EPSG:4979") else str(facts["crs"])
        in_degrees = (np.abs(facts["total_bounds"] or 0) <= (360, 90, 360, 90)).all()
        return LONLAT if in_degrees else str(self._terrain.crs)

    def _rows(self, layer: str, box: tuple[float, ...], columns: list[str]) -> tuple[Any, list[Tags]]:
        keywords = {"layer": layer, "bbox": box, "columns": columns, "force_2d": True}
        keywords |= {"where": _OSM_LAYERS[layer]} if self._is_osm else {}
        try:
            # pyogrio takes the memory for as many as it may read.
            for most in (MOST_SHAPES // 10, MOST_SHAPES):
                facts, _, geometries, fields = self._gdal(
                    "raw.read", self._path, max_features=most + 1, **keywords, **self._options
                )
                if len(geometries) <= most:
                    break
        except UnreadableError as error:
            if self._options or "USE_CUSTOM_INDEXING" not in str(error):
                raise
            self._options = {"USE_CUSTOM_INDEXING": "NO"}
            return self._rows(layer, box, columns)
        if len(geometries) > MOST_SHAPES:
            raise TooLargeError(f"it has over {MOST_SHAPES:,} shapes of one kind on the map: crop the map")
        keys = [key_of(each) for each in facts["fields"]]
        rows = zip(*fields, strict=True) if keys else [()] * len(geometries)
        return geometries, [tags_of(keys, row) for row in rows]

    def _parts(self, packed: Any, box: tuple[float, ...]) -> tuple[Any, Any]:
        """Single valid shapes within the box, and the row of each."""
        geometries, counts = shapely.from_wkb(packed, on_invalid="fix"), self._shapes.counts
        points, owners = shapely.get_coordinates(geometries, return_index=True)
        geometries[owners[~(abs(points) < 1e12).all(axis=1)]] = None
        broken = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
        geometries[broken] = shapely.make_valid(geometries[broken], method="structure", keep_collapsed=False)
        lost = shapely.is_missing(geometries) | shapely.is_empty(geometries)
        counts.update(mended=int((broken & ~lost).sum()), skipped=int(lost.sum()))
        return single_parts(clipped(geometries, box))

    def _understood(self, part: Any, tags: Tags, layer: str, guessing: bool) -> Shape | None:
        dimension = _DIMENSIONS[type(part)]
        if meaning := meaning_of(tags, dimension, layer):
            return Shape(part.centroid if meaning.kind == "label" else part, meaning)
        if dimension == LINE and part.is_closed and (meaning := meaning_of(tags, POLYGON, layer)):
            return Shape(shapely.build_area(shapely.node(part)), meaning)
        if guessing and dimension != POINT and (dimension == LINE or part.area < _LARGEST_GUESSED_BUILDING):
            self._shapes.counts["guessed"] += 1
            meaning = meaning_of(tags, dimension, "road" if dimension == LINE else "building")
        self._shapes.counts["unknown"] += not (
            meaning or dimension == POINT or self._is_osm or self._is_tiled
        )
        return meaning and Shape(part, meaning)


_DIMENSIONS = {shapely.Point: POINT, shapely.LineString: LINE, shapely.Polygon: POLYGON}


def single_parts(geometries: Any) -> tuple[Any, Any]:
    """Each point, line and polygon, and the index of the geometry that it was in."""
    parts, owners = geometries, np.arange(len(geometries))
    while True:
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
        if (shapely.get_type_id(parts) < shapely.GeometryType.MULTIPOINT).all():
            kept = ~shapely.is_empty(parts)
            return parts[kept], owners[kept]


def clipped(geometries: Any, box: tuple[float, ...]) -> Any:
    west, south, east, north = shapely.bounds(geometries).T
    out = (west < box[0]) | (south < box[1]) | (east > box[2]) | (north > box[3])
    geometries, flat = geometries.copy(), shapely.get_dimensions(geometries) < POLYGON
    geometries[out & flat] = shapely.clip_by_rect(geometries[out & flat], *box)  # this leaves a loop whole
    geometries[out & ~flat] = shapely.intersection(
        shapely.make_valid(geometries[out & ~flat]), shapely.box(*box)
    )
    return geometries


def _on_map(terrain: HeightMap, geometries: Any, kind: str) -> Any:
    dimension = (
        POINT if kind == "label" else LINE if kind in ("road", "path", "stream", "street name") else POLYGON
    )
    margin = BEYOND if dimension == POLYGON and kind != "building" else -0.5
    box = -margin, -margin, terrain.extent[0] + margin, terrain.extent[1] + margin
    parts, _ = single_parts(clipped(geometries, box))
    return parts[shapely.get_dimensions(parts) == dimension]


def _boxes(terrain: HeightMap, crs: str) -> Iterator[tuple[float, ...]]:
    """Round the map, in a file's coordinates: two, if the date line runs between them."""
    shares = np.linspace(0, 1, 9)
    x, y = np.meshgrid(*(shares * (side + 2 * BEYOND) - BEYOND for side in terrain.extent))
    east, north = transform(str(terrain.crs), crs, *terrain.to_map(x, y))
    turn = full_turn(crs)
    if turn:
        east -= turn * np.round((east - east[4, 4]) / turn)
    for shift in (0.0, -turn, turn) if turn else (0.0,):
        if not turn or (
            east.min() + shift < turn * (0.5 if crs == WEB_MERCATOR else 1) and east.max() + shift > -turn / 2
        ):
            yield float(east.min() + shift), float(north.min()), float(east.max() + shift), float(north.max())


def _to_ground(terrain: HeightMap, crs: str, points: Floats) -> Floats:
    return np.column_stack(
        terrain.georeference.from_system(crs, points[:, 0], points[:, 1], np.divide(terrain.extent, 2))
    )


def _on_tile_border(parts: Any, zoom: int) -> Any:
    """Which are polygons that a tile's border may have cut."""
    tiles = shapely.bounds(parts) / ((full_turn(WEB_MERCATOR) or math.nan) / 2**zoom)
    return (abs(tiles - np.rint(tiles)) < 1e-5).any(axis=1) & (shapely.get_dimensions(parts) == POLYGON)


def _extent(west: float, south: float, east: float, north: float) -> str:
    return f"longitude {west:.4f} to {east:.4f} and latitude {south:.4f} to {north:.4f}"
