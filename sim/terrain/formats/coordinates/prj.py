"""The .prj file beside a map, which names its coordinate system."""

import re
from pathlib import Path

from sim.errors import InputError
from sim.terrain.formats.grid import Grid, metres_in
from sim.terrain.formats.sidecars import beside
from sim.terrain.georeference import LONLAT, Affine, crs_text, import_rasterio, parse_crs

_PARTS_OF_A_DEGREE = {"dd": 1, "dm": 60, "ds": 3600}
_UTM_CODES = {"wgs84": 32_600, "nad83": 26_900, "nad27": 26_700}  # plus the zone


def read_prj(path: Path, grid: Grid) -> None:
    """Tell a placed grid what the .prj beside its file says, if there is one."""
    prj = beside(path, ".prj") or (path.suffix.lower() == ".adf" and beside(path.with_name("prj"), ".adf"))
    if not prj:
        return
    data = prj.read_bytes()
    text = data.decode("utf-16" if b"\0" in data[:4] else "utf-8-sig", "replace")
    if "[" not in text and not re.match(r"(?i)\s*EPSG:", text):
        _read_keywords(dict(re.findall(r"(?m)^\s*(\w+)[ \t]+(-?\w+)", text.lower())), grid)
        return
    import_rasterio(f"reading {prj.name}")
    try:
        grid.crs = crs_text(parse_crs(text))
    except InputError:
        raise InputError(f"{prj.name} does not describe a coordinate system: mend or remove it") from None


def _read_keywords(stated: dict[str, str], grid: Grid) -> None:
    """ArcInfo's older form, a keyword and a value on each line."""
    if metres_in(stated.get("zunits")):
        grid.height_unit = stated["zunits"]
    units, zone = stated.get("units", "dd"), stated.get("zone", "")
    if stated.get("projection") == "geographic" and units in _PARTS_OF_A_DEGREE and grid.place:
        grid.place, grid.crs = Affine(*(each / _PARTS_OF_A_DEGREE[units] for each in grid.place)), LONLAT
        return
    grid.length_unit = metres_in(units)
    in_utm = stated.get("projection") == "utm" and grid.length_unit == 1 and zone.isdecimal()
    if in_utm and stated.get("datum") in _UTM_CODES and stated.get("yshift", "0") == "0":
        grid.crs = f"EPSG:{_UTM_CODES[stated['datum']] + int(zone)}"
