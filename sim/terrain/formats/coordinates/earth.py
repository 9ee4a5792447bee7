"""True distances on the ground, from steps in degrees or in a map's coordinates."""

import math

import numpy as np

from sim.errors import InputError
from sim.terrain.formats.grid import Grid
from sim.terrain.formats.prepare.scale import slopes
from sim.terrain.georeference import EQUATOR_RADIUS, LONLAT, Affine

_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


def degrees_to_metres(east: float, north: float, latitude: float) -> tuple[float, float]:
    """The lengths of small steps of longitude and of latitude."""
    if not abs(latitude) < 90:
        raise InputError(f"its centre is at latitude {latitude:g}, which is off the globe: give --spacing")
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel_radius = EQUATOR_RADIUS / math.sqrt(squash) * math.cos(math.radians(latitude))
    meridian_radius = EQUATOR_RADIUS * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    return math.radians(east) * parallel_radius, math.radians(north) * meridian_radius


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
