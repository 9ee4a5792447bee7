"""True distances on the ground, from steps in degrees or in a map's coordinates."""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.formats.grid import Grid
from sim.terrain.formats.scale import slopes

EQUATOR_RADIUS = 6_378_137.0  # m, WGS 84
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


class Placement(NamedTuple):
    """Where a grid lies, in its file's own coordinates."""

    x: float  # of the centre
    y: float
    dx: float  # between samples; positive
    dy: float


def degrees_to_metres(east: float, north: float, latitude: float) -> tuple[float, float]:
    """The lengths of small steps of longitude and of latitude."""
    if not abs(latitude) < 90:
        raise InputError(f"its centre is at latitude {latitude:g}, which is off the globe: give --spacing")
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel_radius = EQUATOR_RADIUS / math.sqrt(squash) * math.cos(math.radians(latitude))
    meridian_radius = EQUATOR_RADIUS * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    return math.radians(east) * parallel_radius, math.radians(north) * meridian_radius


def guess_ground_spacing(grid: Grid, place: Placement) -> tuple[float, float]:
    """For coordinates of no stated unit: degrees if they fit the globe and make no sense as metres."""
    step = max(place.dx, place.dy)
    on_globe = -180 <= place.x <= 360 and abs(place.y) + place.dy * (len(grid.samples) - 1) / 2 <= 90.001
    if on_globe and (step < 0.01 or (step < 1 and _would_be_cliffs(grid.samples, place))):
        dx, dy = degrees_to_metres(place.dx, place.dy, place.y)
        grid.notes.append(
            f"Guessed coordinates in degrees: {dx:.4g} by {dy:.4g} m between samples (--spacing overrides)."
        )
        return dx, dy
    grid.notes.append("Guessed coordinates in metres, as the file gives no unit (--spacing overrides).")
    return place.dx, place.dy


def _would_be_cliffs(samples: Floats, place: Placement) -> bool:
    return bool(np.median(slopes(samples, (place.dx, place.dy))) > 20)
