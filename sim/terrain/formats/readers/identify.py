"""Choosing the reader for a file: by its content, and by its name where the format has no signature."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sim.errors import InputError
from sim.terrain.formats.grid import Grid, Header, UnreadableError
from sim.terrain.formats.options import Options
from sim.terrain.formats.readers import npy, pictures, raster, raw, srtm
from sim.terrain.formats.readers.drivers import TIFF_SIGNATURES, open_raster
from sim.terrain.formats.readers.foreign import describe_foreign
from sim.terrain.formats.sidecars import beside, needs_gdal
from sim.terrain.formats.text import esri, tables
from sim.terrain.georeference import import_rasterio


class Reader(NamedTuple):
    read: Callable[[Path, Options], Grid]
    header: Callable[[Path, Options], Header] = lambda path, options: Header(0, 0)
    """Quick, as it reads no samples. The default is for formats that never have a place."""


class NotAMapError(InputError):
    """The file is of some other kind. In a folder or an archive, that is no fault."""


class ForeignFileError(NotAMapError):
    """We can tell what it is, and how to convert it."""


RASTER = Reader(raster.read, raster.header)
PICTURE = Reader(pictures.read, pictures.header)
ESRI = Reader(esri.read, esri.header)
TABLE = Reader(tables.read, tables.header)
SRTM = Reader(srtm.read, srtm.header)
RAW = Reader(raw.read)
NPY = Reader(npy.read)

BY_SUFFIX = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".bmp"), PICTURE),
    **dict.fromkeys((".tif", ".tiff", ".bil", ".bsq", ".flt", ".img", ".nc", ".dt0", ".dt1", ".dt2"), RASTER),
    **dict.fromkeys((".raw", ".r16", ".r32"), RAW),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".xyz", ".asc"), TABLE),
    ".hgt": SRTM,
    ".npy": NPY,
}
_TEXT_RASTER = re.compile(rb"DSAA\s|(?i:north|south|east|west):\s|\[general\]")  # of Surfer, GRASS and R
_WEAK_PICTURE = re.compile(rb"(?s)\xff\xd8\xff[\xc0-\xfe]|BM.{4}\0{4}.{4}[\x0c-\x7c]\0\0\0")


def identify(path: Path) -> Reader:
    with path.open("rb") as file:
        head = file.read(4096)
    if foreign := describe_foreign(path, head, by_name=False):
        # With a map's extension it stands in for a tile, which must not go missing in silence.
        raise (InputError if path.suffix.lower() in BY_SUFFIX else ForeignFileError)(foreign)
    reader = _reader(path, head)
    if reader in (PICTURE, ESRI, SRTM) and needs_gdal(path):
        return Reader(
            partial(_read_with_sidecars, reader), RASTER.header if _has_rasterio() else reader.header
        )
    return reader


def _read_with_sidecars(own: Reader, path: Path, options: Options) -> Grid:
    """Our own reader goes first, since it refuses mistyped numbers that GDAL takes for 0."""
    grid = own.read(path, replace(options, progress=None))
    if _has_rasterio():
        return raster.read(path, options)
    grid.notes.append("Warning: its .aux.xml or .msk may change the heights, and is read only with rasterio.")
    return grid


def _reader(path: Path, head: bytes) -> Reader:
    named = BY_SUFFIX.get(path.suffix.lower())
    is_text = b"\0" not in head[:512] or head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if head.startswith(TIFF_SIGNATURES):
        return RASTER
    if head.startswith(b"\x93NUMPY"):
        return NPY
    if head.startswith(b"\x89PNG\r\n") or (named not in (RAW, SRTM) and _WEAK_PICTURE.match(head)):
        return PICTURE
    if named in (RAW, None) and beside(path, ".hdr"):  # bare samples, with ENVI's or ESRI's header
        return RASTER
    if named in (RAW, SRTM):
        return named
    if (
        path.suffix.lower() in (".img", ".doc")
        and (header := beside(path, ".doc"))
        and b"file title" in header.read_bytes()[:99]
    ):
        raise InputError(
            f"it is a map of IDRISI for DOS, which GDAL does not read. Rename {path.stem}.img to end in "
            ".raw, and open that with --first-row north, and with the --raw-size, --raw-type and --spacing "
            f"that {header.name} describes"
        )
    if _TEXT_RASTER.match(head):
        return RASTER
    if (is_text or named is TABLE) and esri.has_header(path):
        return ESRI
    if named and (named is RASTER or is_text or not _gdal_opens(path)):
        return named
    if foreign := describe_foreign(path, head, by_name=True):
        raise ForeignFileError(foreign)
    if _gdal_opens(path):
        return RASTER
    if is_text and path.suffix.lower() != ".dem" and tables.has_numbers(path):  # .dem is text, but no table
        return TABLE
    try:
        import_rasterio("reading other formats")
    except InputError as error:
        raise NotAMapError(f"unknown format {path.suffix or '(no extension)'}; {error}") from None
    raise NotAMapError(
        f"unknown format {path.suffix or '(no extension)'}, or it is damaged or lacks its header file. "
        "If a GIS opens it, convert it with: gdal_translate IN map.tif"
    )


def _has_rasterio() -> bool:
    with suppress(InputError):
        return bool(import_rasterio("this"))
    return False


def _gdal_opens(path: Path) -> bool:
    if not _has_rasterio():
        return False
    try:
        with open_raster(path):
            return True
    except UnreadableError:
        return False
    except InputError:  # it is a raster, and its reader will say what is wrong with it
        return True
