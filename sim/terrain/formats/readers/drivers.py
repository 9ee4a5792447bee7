"""Opening a raster with GDAL so that it reads the map and its sidecars, and follows no link or URL.

Three things could lead GDAL elsewhere. Some formats name other files, so only DRIVERS may open the map.
GDAL opens masks and overviews beside a map with any driver, so it is shown a private folder that holds
only the map and the sidecars that we have checked. And a few fields name other files, so we refuse them.
"""

import mmap
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.terrain.formats.grid import UnreadableError, decoding, picked
from sim.terrain.formats.sidecars import link_or_copy, sidecars
from sim.terrain.georeference import import_rasterio

# fmt: off
DRIVERS = [
    "GTiff", "HFA", "AIG", "AAIGrid", "GRASSASCIIGrid", "DTED", "JDEM", "USGSDEM", "SRTMHGT", "netCDF", "BAG",
    "S102", "HDF5", "HDF5Image", "GPKG", "JP2OpenJPEG", "GRIB", "GSAG", "GSBG", "GS7BG", "BT", "Terragen",
    "Leveller", "HF2", "NWT_GRD", "ZMap", "GXF", "SIGDEM", "BLX", "ACE2", "RMF", "PCRaster", "GTX", "BYN",
    "LAN", "LCP", "KRO", "SAGA", "RST", "RRASTER", "ERS", "ENVI", "EHdr", "GenBin", "ROI_PAC", "ISCE",
    "PNG", "JPEG", "BMP", "GIF", "WEBP", "PNM", "TGA", "SGI",
]
# fmt: on
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
GDAL_SETTINGS = {
    "GDAL_CACHEMAX": 32 << 20,  # bytes; the default would hold a second copy of the map
    "GTIFF_REPORT_COMPD_CS": True,  # keep the unit of height
    "GDAL_PAM_ENABLED": True,  # read .aux.xml
}
_ERDAS_SIGNATURE = b"EHFA_HEADER_TAG\0"
_HEIGHT_NAME = re.compile(r"(?i)z|h|.*(elev|height|alti|topo|orog|bathy|depth|dem|dtm|dsm).*")
_LINK = "{} points to another file, and links are not followed. If you trust it: gdal_translate IN map.tif"


@contextmanager
def open_raster(path: Path, pick: str | None = None) -> Iterator[Any]:
    """A rasterio dataset. `pick` chooses among the layers of a file that has several."""
    rasterio = import_rasterio("reading this kind of file")
    with (
        tempfile.TemporaryDirectory(prefix="hilldrive-", ignore_cleanup_errors=True) as folder,
        rasterio.Env(**GDAL_SETTINGS),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        shown = _show(path, Path(folder))
        with _open(rasterio, shown, Path(folder)) as dataset:
            if dataset.count:
                yield dataset
                return
            layer = _choose_layer(dataset, pick)
        with _open(rasterio, layer, Path(folder)) as dataset:
            yield dataset


def _open(rasterio: Any, name: str, folder: Path) -> Any:
    try:
        with decoding("a raster that GDAL reads"):
            dataset = rasterio.io.DatasetReader(name, driver=DRIVERS)
    except UnreadableError as error:
        if "not recognized as" in str(error):
            raise UnreadableError(
                "it is not a raster that GDAL knows: it may lack its header file or its first bytes. "
                "If a GIS opens it, save it from there as a GeoTIFF"
            ) from None
        raise UnreadableError(str(error).replace(str(folder), ".")) from None
    if dataset.tags(ns="OVERVIEWS"):  # GDAL would open the file named there at the first read
        dataset.close()
        raise InputError(_LINK.format("its OVERVIEW_FILE"))
    return dataset


def _show(path: Path, folder: Path) -> str:
    """Link the map and its sidecars into the folder, under plain names, which GDAL cannot mistake."""
    for file in (*sidecars(path), path):
        _check(file)
        link = link_or_copy(file, folder / re.sub(r"[^A-Za-z0-9.]", "_", file.name))
    return str(link)


def _check(file: Path) -> None:
    """Refuse a file that leads elsewhere, or a damaged sidecar, which GDAL would ignore in silence."""
    from xml.etree import ElementTree

    name = file.name.lower()
    with file.open("rb") as opened:
        head = opened.read(1 << 16)
        if head.startswith(_ERDAS_SIGNATURE):
            with mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                if whole.find(b"ExternalRasterDMS") >= 0:
                    raise InputError(_LINK.format(file.name))
    if b"datasetheader" in head.lower() and re.search(rb"(?i)\bDataFile\b|Translated|Algorithm", head):
        raise InputError(_LINK.format(file.name))  # an ER Mapper header
    if name.endswith(".msk") and not head.startswith(TIFF_SIGNATURES):
        raise InputError(f"{file.name} is not a TIFF mask, and links are not followed: remove it")
    if name.endswith(".aux.xml"):
        try:
            ElementTree.fromstring(
                file.read_text(encoding="utf-8-sig", errors="replace").strip() or "<none/>"
            )
        except ElementTree.ParseError as error:
            raise InputError(f"{file.name} is damaged ({error}): mend or remove it") from None


def _choose_layer(dataset: Any, pick: str | None) -> str:
    layers = {
        re.split("[:/]", address)[-1].strip('"'): address
        for key, address in dataset.tags(ns="SUBDATASETS").items()
        if key.endswith("_NAME")
    }
    if not layers:
        raise InputError("it holds no raster")
    heights = [name for name in layers if _HEIGHT_NAME.fullmatch(name)]
    chosen = (picked(list(layers), pick) if pick else []) or heights or list(layers)
    if len(chosen) > 1:
        raise InputError(f"it holds several layers: {', '.join(layers):.300}. Choose one with --pick NAME")
    return str(layers[chosen[0]])
