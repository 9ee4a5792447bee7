"""Where ground lies on Earth: between our metres, a map's own coordinates, and longitude and latitude."""

import functools
import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, finite_arrays
from sim.errors import InputError

LONLAT = "EPSG:4326"
WEB_MERCATOR = "EPSG:3857"
EQUATOR_RADIUS = 6_378_137.0  # m, WGS 84
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


class Affine(NamedTuple):
    """Takes (x, y) to east = a x + b y + c and north = d x + e y + f."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 0.0
    e: float = 1.0
    f: float = 0.0

    @property
    def steps(self) -> tuple[float, float]:
        """How far one unit of x reaches, and one unit of y."""
        return math.hypot(self.a, self.d), math.hypot(self.b, self.e)

    @property
    def is_invertible(self) -> bool:
        return all(map(math.isfinite, self)) and 0 < abs(self.a * self.e - self.b * self.d) < math.inf

    def apply(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.a * x + self.b * y + self.c, self.d * x + self.e * y + self.f

    def solve(self, east: Any, north: Any) -> tuple[Any, Any]:
        """The x and y that `apply` takes to this point."""
        east, north, area = east - self.c, north - self.f, self.a * self.e - self.b * self.d
        return (self.e * east - self.b * north) / area, (self.a * north - self.d * east) / area

    def regridded(self, x: float, y: float, dx: float, dy: float) -> "Affine":
        """The same for a grid that has its (0, 0) at (x, y), and steps of dx and dy."""
        c, f = self.apply(x, y)
        return Affine(self.a * dx, self.b * dy, c, self.d * dx, self.e * dy, f)


@dataclass(frozen=True)
class Georeference:
    """A map's place. The default is ground that is nowhere, whose map coordinates are its own x and y."""

    affine: Affine = Affine()  # noqa: RUF009
    """From metres on the ground to the map's own coordinates."""
    crs: str | None = None
    """The system of those coordinates, as "EPSG:32633" or else as WKT; None if the file names none."""

    def to_map(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        return self.affine.apply(*finite_arrays(x=x, y=y))

    def from_map(self, east: ArrayLike, north: ArrayLike) -> tuple[Floats, Floats]:
        return self.affine.solve(*finite_arrays(east=east, north=north))

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Only for a map that has a `crs`."""
        assert self.crs is not None
        lon, lat = transform(self.crs, LONLAT, *self.to_map(x, y))
        if (np.abs(lat) > 90 + 1e-9).any():
            raise InputError("that point is so far off the map that it lies beyond the pole")
        return lon - 360 * np.round(lon / 360), lat

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike, near: ArrayLike) -> tuple[Floats, Floats]:
        """Likewise. Longitudes repeat, so this gives the x and y nearest to the point `near`."""
        lon, lat = finite_arrays(lon=lon, lat=lat)
        if (np.abs(lat) > 90).any():
            raise InputError("latitude must be from -90 to 90 degrees: give the longitude first")
        return self.from_system(LONLAT, lon, lat, near)

    def from_system(self, crs: str, east: Floats, north: Floats, near: ArrayLike) -> tuple[Floats, Floats]:
        """Likewise, from any coordinate system."""
        assert self.crs is not None
        east, north = transform(crs, self.crs, east, north)
        if turn := full_turn(self.crs):  # a map may count longitude from 0 to 360, or cross the date line
            middle, _ = self.to_map(*np.asarray(near))
            east = east - turn * np.round((east - middle) / turn)
        return self.from_map(east, north)


def transform(source: str, target: str, east: Floats, north: Floats) -> tuple[Floats, Floats]:
    """Points in another coordinate system. Those of SRTM tiles and web tiles need no rasterio."""
    if source == target:
        return east, north
    if (source, target) == (WEB_MERCATOR, LONLAT):
        return np.degrees(east / EQUATOR_RADIUS), np.degrees(np.arcsin(np.tanh(north / EQUATOR_RADIUS)))
    if (source, target) == (LONLAT, WEB_MERCATOR):
        return EQUATOR_RADIUS * np.radians(east), EQUATOR_RADIUS * np.arcsinh(np.tan(np.radians(north)))
    rasterio, systems = import_rasterio("this map's coordinate system"), map(parse_crs, (source, target))
    try:
        with rasterio.Env(PROJ_NETWORK="OFF"):
            moved = np.array(rasterio.warp.transform(*systems, np.ravel(east), np.ravel(north)))
    except Exception:  # GDAL's errors have no public class
        moved = np.array(np.nan)
    if not np.isfinite(moved).all():
        raise InputError("the map's coordinate system gives that point no place on Earth")
    east, north = moved.reshape(2, *np.shape(east))
    return east, north


def full_turn(crs: str) -> float | None:
    """Once round the equator in the system's own unit; None if its coordinates do not repeat."""
    if crs in (LONLAT, WEB_MERCATOR):
        return 360.0 if crs == LONLAT else math.tau * EQUATOR_RADIUS
    parsed = parse_crs(crs)
    return round(math.tau / parsed.units_factor[1], 6) if parsed.is_geographic else None


@functools.lru_cache(maxsize=16)
def parse_crs(text: str) -> Any:
    """A rasterio CRS from a code or from WKT. Other text is refused, as GDAL takes it for a path or a URL."""
    rasterio = import_rasterio("this map's coordinate system")
    try:
        with rasterio.Env():
            if code := re.fullmatch(r"(?i)\s*EPSG:(\d{1,9})\s*", text):
                return rasterio.crs.CRS.from_epsg(int(code[1]))
            return rasterio.crs.CRS.from_wkt(text.strip())
    except ValueError:
        raise InputError(f"{text!r:.60} is not a known coordinate system, such as EPSG:32633") from None


def crs_text(crs: Any) -> str:
    """A rasterio CRS as its EPSG code, if one means just the same, and otherwise as WKT."""
    return _shortest(crs.to_wkt())


@functools.lru_cache(maxsize=16)  # the search is slow, and a map may have hundreds of tiles
def _shortest(wkt: str) -> str:
    with import_rasterio("this map's coordinate system").Env():
        code = parse_crs(wkt).to_epsg(confidence_threshold=90)
    return f"EPSG:{code}" if code else wkt


def import_rasterio(purpose: str) -> Any:
    try:
        import rasterio
        import rasterio.io
        import rasterio.warp
    except ImportError:
        raise InputError(
            f'{purpose} needs rasterio, the "geo" extra. Install it with: python -m pip install rasterio'
        ) from None
    return rasterio


def degrees_to_metres(east: float, north: float, latitude: float) -> tuple[float, float]:
    """The lengths of small steps of longitude and of latitude."""
    if not abs(latitude) < 90:
        raise InputError(f"its centre is at latitude {latitude:g}, which is off the globe: give --spacing")
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel_radius = EQUATOR_RADIUS / math.sqrt(squash) * math.cos(math.radians(latitude))
    meridian_radius = EQUATOR_RADIUS * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    return math.radians(east) * parallel_radius, math.radians(north) * meridian_radius
