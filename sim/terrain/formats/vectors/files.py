"""Telling vector files by their content, and showing each to GDAL so that it leads nowhere else.

As with rasters, GDAL sees a private folder that holds only the file and a shapefile's own parts.
"""

import html
import re
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.terrain.formats.downloads.archives import Unpacker
from sim.terrain.formats.downloads.finding import list_files
from sim.terrain.formats.grid import decoding, naming
from sim.terrain.formats.sidecars import beside, link_or_copy
from sim.terrain.labels import plain_text

OPENSTREETMAP = "© OpenStreetMap contributors"
_PARTS = (".shx", ".dbf", ".prj", ".cpg")  # of a shapefile
_NAMED = re.compile(r"(?i)\.(osm|pbf|mbtiles|(geo)?json|km[lz]|shp)(\.(gz|bz2|xz|zip))?$")
_BESIDE_THEM = re.compile(r"(?i)(\.(shx|dbf|prj|cpg|sb[nx]|qix|qmd|txt|md|html?|pdf|xml)|readme|/)$")
_SIGNATURES = {
    ".pbf": rb"(?s)\0\0.{4}OSMHeader",
    ".shp": rb"\0\0\x27\x0a\0{20}",
    ".gpkg": rb"(?s)SQLite format 3\0.{52}GP",
    ".mbtiles": rb"SQLite format 3\0",
    ".osm": rb"(?s)\W*(<[?!][^>]*>\s*)*<osm[\s>]",
    ".kml": rb"(?s)\W*(<[?!][^>]*>\s*)*<(\w+:)?kml[\s>]",
    ".geojson": rb"(\xef\xbb\xbf)?\s*\{",
}
_LINKED_CRS = re.compile(rb'(?is)"crs"\s*:\s*\{.{0,400}?"(link|url|href)"')
_LINK = "it points to another file or a web address, and links are not followed"


class VectorFile(NamedTuple):
    name: str  # as the user knows it
    path: Path  # as GDAL is shown it. Its extension tells the format
    credit: str


def is_vector_file(path: Path) -> bool:
    """A quick guess for a dropped file, by its name or its list of contents."""
    import zipfile

    with suppress(Exception):  # the reader of maps will say what is wrong with it
        if path.suffix.lower() == ".zip" and not _NAMED.search(path.name):
            with zipfile.ZipFile(path) as archive:
                names = [name for name in archive.namelist() if not _BESIDE_THEM.search(name)]
            return bool(names) and all(map(_NAMED.search, names))
        if path.suffix.lower() == ".gpkg":
            return _ask(
                path, "SELECT DISTINCT data_type FROM gpkg_contents WHERE data_type != 'attributes'"
            ) == [("features",)]
    return bool(_NAMED.search(path.name) or (path.suffix.lower() in _PARTS and beside(path, ".shp")))


def vector_files(paths: list[Path], scratch: Path) -> list[VectorFile]:
    """Those at the paths, which may be folders or archives. A shapefile may be named by any of its parts."""
    found, unpacker = [], Unpacker(wanted=lambda name: True)
    mains = ((each.suffix.lower() in _PARTS and beside(each, ".shp")) or each for each in paths)
    for number, path in enumerate(dict.fromkeys(mains)):
        (folder := scratch / str(number)).mkdir()
        zipped = path.suffix.lower() == ".kmz" and path.is_file()
        files = list_files([link_or_copy(path, folder / "kmz.zip") if zipped else path], folder, unpacker)
        known = [(file, suffix) for file in files if (suffix := _format_of(file.path))]
        with naming(str(path)):
            if not known:
                raise InputError(
                    "it holds no OpenStreetMap data, vector tiles in MBTiles, GeoJSON, KML, GeoPackage or "
                    "shapefile. If a GIS opens it, convert it with: ogr2ogr features.gpkg IN"
                )
        for index, (file, suffix) in enumerate(known):
            with naming(name := str(path) if zipped else file.name):
                shown = _shown(file.path, folder / f"shown{index}", suffix)
                found.append(VectorFile(name, shown, _credit(shown)))
    return found


def _format_of(path: Path) -> str | None:
    if path.suffix.lower() == ".shx":  # it begins as its shapefile does
        return None
    with path.open("rb") as file:
        head = file.read(4096)
    return next((suffix for suffix, signature in _SIGNATURES.items() if re.match(signature, head)), None)


def _shown(path: Path, folder: Path, suffix: str) -> Path:
    """It keeps the words of its name, which may tell what it holds."""
    folder.mkdir()
    stem = re.sub(r"[^A-Za-z0-9]", "_", path.stem)[:60]
    for part in _PARTS if suffix == ".shp" else ():
        if found := beside(path, part):
            link_or_copy(found, folder / f"{stem}{part}")
        elif part == ".shx":
            raise InputError(f"a shapefile needs {path.stem}.shx beside it")
    if suffix == ".geojson" and _LINKED_CRS.search(path.read_bytes()):
        raise InputError(_LINK)
    if suffix in (".gpkg", ".mbtiles"):
        with decoding("a database"):
            tables = _ask(path, "SELECT sql FROM sqlite_master WHERE type = 'table' AND NOT rootpage")
        if not all(re.search(r"(?i)^[^(]*\sUSING\s+(rtree|fts\d)\s*\(", str(sql)) for (sql,) in tables):
            raise InputError(_LINK)  # other virtual tables read files
    return link_or_copy(path, folder / f"{stem}{suffix}")


def _credit(path: Path) -> str:
    if path.suffix != ".mbtiles":
        return OPENSTREETMAP if path.suffix in (".osm", ".pbf") or "_osm_" in path.name else ""
    with decoding("vector tiles in MBTiles"):
        facts = dict(_ask(path, "SELECT name, value FROM metadata"))
    if facts.get("format", "pbf") != "pbf":
        raise InputError("its tiles are pictures, and roads need vector tiles")
    stated = plain_text(html.unescape(re.sub(r"<[^>]*>", "", str(facts.get("attribution") or ""))), 120)
    return stated or f"© OpenMapTiles {OPENSTREETMAP}" * ('"transportation"' in str(facts.get("json")))


def _ask(database: Path, query: str) -> list[Any]:
    import sqlite3

    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(query).fetchall()
