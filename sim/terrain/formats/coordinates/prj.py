"""The .prj file beside a map, which names its coordinate system."""

import re
import tempfile
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.terrain.formats.grid import Grid, metres_in
from sim.terrain.formats.sidecars import beside
from sim.terrain.georeference import LONLAT, Affine, crs_text, import_rasterio, parse_crs

_PARTS_OF_A_DEGREE = {"dd": 1, "dm": 60, "ds": 3600}
_NO_SHIFT = re.compile(r"(0|10000000)(\.0*)?")  # or the one that makes a zone of UTM southern


def read_prj(path: Path, grid: Grid) -> None:
    """Tell a placed grid what the .prj beside its file says, if there is one."""
    prj = beside(path, ".prj") or (path.suffix.lower() == ".adf" and beside(path.with_name("prj"), ".adf"))
    if not prj:
        return
    data = prj.read_bytes()
    text = data.decode("utf-16" if b"\0" in data[:4] else "utf-8-sig", "replace")
    if "[" not in text and not re.match(r"(?i)\s*EPSG:", text):
        _read_keywords(text, prj.name, grid)
        return
    import_rasterio(f"reading {prj.name}")
    try:
        grid.crs = crs_text(parse_crs(text))
    except InputError:
        raise InputError(f"{prj.name} does not describe a coordinate system: mend or remove it") from None


def _read_keywords(text: str, name: str, grid: Grid) -> None:
    """ArcInfo's older form, a keyword and a value on each line."""
    stated = dict(re.findall(r"(?m)^\s*(\w+)[ \t]+([-\w.]+)", text.lower()))
    if metres_in(stated.get("zunits")):
        grid.height_unit = stated["zunits"]
    units, datum = stated.get("units", "dd"), stated.get("datum", "wgs84")
    in_degrees = stated.get("projection") == "geographic" and units in _PARTS_OF_A_DEGREE
    if in_degrees and grid.place:
        grid.place, grid.crs = Affine(*(each / _PARTS_OF_A_DEGREE[units] for each in grid.place)), LONLAT
        if datum == "wgs84":
            return
    elif re.fullmatch(r"0*[1-9]\d*(\.\d*)?|0?\.0*[1-9]\d*", units):  # how many of them make a metre
        grid.length_unit = 1 / float(units)
    else:
        grid.length_unit = metres_in(units)
    try:
        crs = _by_gdal(text, in_degrees)
    except InputError as error:
        grid.notes.append(f"Warning: {name} is not understood, so the map's place is not sure: {error}.")
        return
    grid.crs = crs_text(crs)
    # GDAL passes over these without a word.
    ignored = [f"Datum {datum.upper()}"] * (datum != "wgs84" and "WGS_1984" in crs.to_wkt())
    ignored += [key.title() for key in ("xshift", "yshift") if not _NO_SHIFT.fullmatch(stated.get(key, "0"))]
    if ignored:
        grid.notes.append(f"Warning: {' and '.join(ignored)} in {name} is not understood (--crs overrides).")


def _by_gdal(text: str, in_degrees: bool) -> Any:
    """It reads this form only from beside a map, so it is given a tiny one."""
    rasterio = import_rasterio("reading it")
    with (
        tempfile.TemporaryDirectory(prefix="hilldrive-", ignore_cleanup_errors=True) as folder,
        rasterio.Env(),
    ):
        Path(folder, "map.prj").write_text(text.strip(), "ascii", "replace")
        Path(folder, "map.asc").write_text("ncols 1\nnrows 1\nxllcorner 5\nyllcorner 5\ncellsize 2\n0\n")
        with rasterio.open(Path(folder, "map.asc"), driver="AAIGrid") as dataset:
            if not (dataset.crs and (dataset.crs.is_geographic if in_degrees else dataset.crs.is_projected)):
                raise InputError("give its system with --crs")
            return dataset.crs
