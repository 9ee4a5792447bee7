"""Coordinate systems, read through rasterio: what a file's steps and heights are in metres."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.terrain.formats.coordinates.earth import degrees_to_metres, guess_ground_spacing
from sim.terrain.formats.grid import FOOT, Grid, decoding
from sim.terrain.formats.options import Options
from sim.terrain.georeference import EQUATOR_RADIUS, Affine, crs_text, import_rasterio

_SURVEY_FOOT = 1200 / 3937  # m
_TOLERANCE = 0.01  # a projection that stretches less is taken at its word, so a 1 m map stays 1 m
_HEIGHT_UNITS = {
    r"m|met(er|re)s?": 1.0,
    r"ft|foot|feet|international.f(oo|ee)t": FOOT,
    r"us.survey.f(oo|ee)t|foot.us|ftus|us-ft": _SURVEY_FOOT,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"km|kilomet(er|re)s?": 1000.0,
}


class _P(NamedTuple):
    x: float
    y: float
    dx: float
    dy: float


def beside(path: Path, *suffixes: str) -> Path | None:
    """The file of the same name with one of these extensions, if there is one."""
    candidates = (path.with_suffix(cased) for suffix in suffixes for cased in (suffix, suffix.upper()))
    return next((each for each in candidates if each.is_file()), None)


def set_scale(
    grid: Grid,
    place: Affine,
    path: Path,
    options: Options,
    crs: Any = None,
    height_unit: str | None = None,
    length_unit: float = 1.0,
) -> None:
    """Give the grid its spacing and height unit, from the file's own `crs` or else the .prj beside it.

    The two units are what the file says outside its `crs`: a name for heights, and metres for a step.
    """
    grid.place = place
    if not crs and (prj := beside(path, ".prj")):
        text = prj.read_text(encoding="utf-8-sig", errors="replace")
        if "[" in text:
            crs = _parse_wkt(text, prj)
        else:  # ArcInfo's older form, a keyword and a value on each line
            stated = dict(re.findall(r"(?m)^\s*(\w+)[ \t]+(\w+)", text.lower()))
            if _unit_named(stated.get("zunits")):
                height_unit = stated["zunits"]
            if step_unit := _unit_named(stated.get("units")):
                grid.spacing, length_unit = (
                    (place.steps[0] * step_unit, place.steps[1] * step_unit),
                    step_unit,
                )
    if crs:
        with decoding("in a known coordinate system"):
            grid.spacing, length_unit = _ground_spacing(crs, _P(*grid.centre(place), *place.steps))
            grid.crs = crs_text(crs)
            height_unit = height_unit or crs.to_dict().get("vunits")
    if grid.spacing is None and options.spacing is None:
        grid.spacing = guess_ground_spacing(grid, place)

    if unit := _unit_named(height_unit):
        grid.unit = unit
    elif grid.unit and not options.height_unit and math.isclose(length_unit, FOOT, rel_tol=1e-3):
        grid.unit = length_unit
        grid.notes.append("Guessed heights in feet, as the spacing is (--height-unit overrides).")
    elif height_unit and not options.height_unit:
        grid.notes.append(
            f"Guessed metres for the height unit {height_unit!r:.30} (--height-unit overrides)."
        )


def _unit_named(name: str | None) -> float | None:
    name = (name or "").strip().lower()
    return next((metres for names, metres in _HEIGHT_UNITS.items() if re.fullmatch(names, name)), None)


def _parse_wkt(text: str, prj: Path) -> Any:
    rasterio = import_rasterio(f"reading {prj.name}")
    try:
        with rasterio.Env():
            return rasterio.crs.CRS.from_wkt(text.strip())
    except ValueError:
        raise InputError(f"{prj.name} does not describe a coordinate system: mend or remove it") from None


def _ground_spacing(crs: Any, place: _P) -> tuple[tuple[float, float], float]:
    """Metres between samples at the centre, and metres in the coordinates' unit (1 for angles)."""
    factor = float(crs.units_factor[1])  # to radians or to metres
    spheroid = re.search(r'(?:SPHEROID|ELLIPSOID)\["[^"]*",([\d.]+)', crs.to_wkt())
    size = float(spheroid[1]) / EQUATOR_RADIUS if spheroid else 1.0  # the map may be of Mars
    on_earth = abs(size - 1) < _TOLERANCE
    if crs.is_geographic:
        degrees = math.degrees(factor)
        dx, dy = degrees_to_metres(place.dx * degrees, place.dy * degrees, place.y * degrees)
        return ((dx, dy) if on_earth else (dx * size, dy * size)), 1.0
    stretch = _metres_per_unit(crs, place) if crs.is_projected and on_earth else None
    if stretch is None or all(abs(each / factor - 1) < _TOLERANCE for each in stretch):
        stretch = factor, factor
    return (place.dx * stretch[0], place.dy * stretch[1]), factor


def _metres_per_unit(crs: Any, place: _P) -> tuple[float, float] | None:
    """Measured along each axis, so that Mercator's stretch, or any other, is undone."""
    rasterio = import_rasterio("a projected map")
    x, y = [place.x, place.x + 1, place.x], [place.y, place.y, place.y + 1]
    try:
        with rasterio.Env(PROJ_NETWORK="OFF"):
            longitudes, latitudes = rasterio.warp.transform(crs, "EPSG:4326", x, y)
    except Exception:  # GDAL's errors have no public class; this map lies outside its projection
        return None
    if not all(abs(latitude) < 89.9 for latitude in latitudes):
        return None
    east, north = (
        math.hypot(
            *degrees_to_metres(
                math.remainder(longitudes[k] - longitudes[0], 360), latitudes[k] - latitudes[0], latitudes[0]
            )
        )
        for k in (1, 2)
    )
    return east, north
