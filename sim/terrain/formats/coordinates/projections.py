"""By a file's coordinate system and units: its steps and heights in metres, and which way is north."""

import math
import re
from typing import NamedTuple

import numpy as np

from sim.errors import InputError
from sim.terrain.formats.grid import FOOT, Grid, decoding, metres_in
from sim.terrain.formats.options import Options
from sim.terrain.formats.prepare.scale import slopes
from sim.terrain.georeference import (
    EQUATOR_RADIUS,
    LONLAT,
    WEB_MERCATOR,
    Affine,
    degrees_to_metres,
    parse_crs,
    transform,
)

_TOLERANCE = 0.01  # a projection that stretches less is taken at its word, so a 1 m map stays 1 m

_MUCH_TURNED = 10.0  # degrees. National grids keep within about 8


class _System(NamedTuple):
    """The facts of a coordinate system that scale depends on."""

    geographic: bool
    unit: float
    """Radians or metres in one unit of the coordinates."""
    planet: float = 1.0
    """Its radius, as a share of the Earth's. The map may be of Mars."""
    height_unit: str | None = None
    depths: bool = False


def turn_north_up(grid: Grid, options: Options) -> None:
    """Some systems count west or south, and near a pole north may lie any way. So turn or mirror."""
    crs, (rows, columns) = options.crs or grid.crs, grid.samples.shape
    if not (grid.place and crs) or crs == WEB_MERCATOR or _system(crs).geographic:
        return
    column, row = np.array([[0.5, 0, 1, 0, 1], [0.5, 0, 0, 1, 1]]) * [[columns - 1], [rows - 1]]
    steps = np.array([[0], [0.01], [0]]), np.array([[0], [0], [0.01]])
    try:
        lon, lat = transform(crs, LONLAT, *grid.place.apply(column + steps[0], row + steps[1]))
    except InputError:  # a local system, or another planet
        return
    # The ways in which the rows and the columns run, as east + i north, in the middle and at the corners.
    along, up = ((lon[1:] - lon[0] + 180) % 360 - 180) * np.cos(np.radians(lat[0])) + 1j * (lat[1:] - lat[0])
    round_a_pole = abs(lat[0, 0]) > 89.99 or abs(np.angle(up * up[0].conj())).max() > math.pi / 2
    if not round_a_pole:
        (a, b, c, d, e, f), samples = grid.place, grid.samples
        if abs(along[0].imag) > abs(along[0].real):
            samples, (along, up), (a, b, d, e) = samples.T, (up, along), (b, a, e, d)
        east, north = (1 if each > 0 else -1 for each in (along[0].real, up[0].imag))
        first = (samples.shape[1] - 1) * (east < 0), (len(samples) - 1) * (north < 0)
        along, up, place = along * east, up * north, Affine(a, b, c, d, e, f).regridded(*first, east, north)
        if place != grid.place:
            grid.samples, grid.place = samples[::north, ::east].copy(), place
            grid.notes.append("Its coordinates do not count east and north, so it is turned to put north up.")
    turn = math.degrees(abs(np.angle([along, up / 1j])).max())
    if turn > _MUCH_TURNED and not any("is turned" in note and "Warning" in note for note in grid.notes):
        grid.notes.append(f"Warning: the grid is turned or sheared up to {turn:.0f} degrees from true north.")


def set_scale(grid: Grid, options: Options) -> None:
    """Give the grid its spacing and the unit of its heights, from what its file said."""
    if options.crs:
        if grid.place is None:
            raise InputError("it has no coordinates for --crs to apply to")
        grid.crs = options.crs
    if grid.place and grid.crs:
        system = _system(grid.crs)
        grid.height_unit = grid.height_unit or system.height_unit
        grid.depths = system.depths if grid.depths is None else grid.depths
        grid.length_unit = None if system.geographic else system.unit
        if options.spacing is None:
            east, north = _metres_per_unit(grid.crs, system, *grid.centre(grid.place))
            east, north = (north, east) if abs(grid.place.b) > abs(grid.place.a) else (east, north)
            grid.spacing = grid.place.steps[0] * east, grid.place.steps[1] * north
    elif grid.place and grid.length_unit:
        grid.spacing = grid.place.steps[0] * grid.length_unit, grid.place.steps[1] * grid.length_unit
    elif grid.place and options.spacing is None:
        grid.spacing = guess_ground_spacing(grid, grid.place)

    if unit := metres_in(grid.height_unit):
        grid.unit = unit
    elif options.height_unit:
        pass
    elif grid.unit and math.isclose(grid.length_unit or 1, FOOT, rel_tol=1e-3):
        grid.unit = grid.length_unit
        grid.notes.append("Guessed heights in feet, as the spacing is (--height-unit overrides).")
    elif grid.height_unit:
        grid.notes.append(
            f"Guessed metres for the height unit {grid.height_unit!r:.30} (--height-unit overrides)."
        )


def _system(crs: str) -> _System:
    if crs in (LONLAT, WEB_MERCATOR):  # these two need no rasterio
        return _System(True, math.radians(1)) if crs == LONLAT else _System(False, 1.0)
    parsed = parse_crs(crs)
    with decoding("in a known coordinate system"):
        text = parsed.to_wkt(version="WKT2_2019")
        radius = re.search(r'ELLIPSOID\["[^"]*",([\d.]+),[^,]*,LENGTHUNIT\["[^"]*",([\d.]+)', text)
        planet = float(radius[1]) * float(radius[2]) / EQUATOR_RADIUS if radius else 1.0
        vertical = re.search(r'AXIS\["[^"]*",(up|down)\b.*?LENGTHUNIT\["([^"]*)"', text)
        return _System(
            parsed.is_geographic,
            float(parsed.units_factor[1]),
            1.0 if abs(planet - 1) < _TOLERANCE else planet,
            vertical[2] if vertical else None,
            vertical is not None and vertical[1] == "down",
        )


def _metres_per_unit(crs: str, system: _System, x: float, y: float) -> tuple[float, float]:
    """East and north at that point. It is measured, so that Mercator's stretch, or any other, is undone."""
    if system.geographic:
        degrees = math.degrees(system.unit)
        east, north = degrees_to_metres(degrees, degrees, y * degrees)
        return east * system.planet, north * system.planet
    stated = system.unit, system.unit
    try:
        lon, lat = transform(crs, LONLAT, np.array([x, x + 1, x]), np.array([y, y, y + 1]))
    except InputError:  # a local system, another planet, or a map that lies outside its projection
        return stated
    if system.planet != 1 or not (np.abs(lat) < 89.9).all():
        return stated
    east, north = (
        math.hypot(*degrees_to_metres(math.remainder(lon[k] - lon[0], 360), lat[k] - lat[0], lat[0]))
        for k in (1, 2)
    )
    return (
        stated if all(abs(each / system.unit - 1) < _TOLERANCE for each in (east, north)) else (east, north)
    )


def guess_ground_spacing(grid: Grid, place: Affine) -> tuple[float, float]:
    """For coordinates of no stated unit: degrees if they fit the globe and make no sense as metres."""
    (east, north), (step_east, step_north) = grid.centre(place), place.steps
    step = max(place.steps)
    on_globe = -180 <= east <= 360 and abs(north) + step_north * (len(grid.samples) - 1) / 2 <= 90.001
    if on_globe and (step < 0.01 or (step < 1 and np.median(slopes(grid.samples, place.steps)) > 20)):
        dx, dy = degrees_to_metres(step_east, step_north, north)
        grid.crs = LONLAT
        grid.notes.append(
            f"Guessed coordinates in degrees: {dx:.4g} by {dy:.4g} m between samples (--spacing overrides)."
        )
        return dx, dy
    grid.notes.append("Guessed coordinates in metres, as the file gives no unit (--spacing overrides).")
    return place.steps
