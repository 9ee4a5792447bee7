"""Finding safe ground for a vehicle that is stuck."""

import numpy as np

from sim.terrain.ground import Terrain
from sim.terrain.start import sunflower
from sim.vehicles.spec.definition import Vehicle

_SEARCH_RADII = (30.0, 150.0, 800.0)  # m, tried in turn
_CANDIDATES = 300
_ELBOW_ROOM = 4.0  # m of open ground round the vehicle, so that it is not put back facing the same wall
_SPOKES = np.exp(2j * np.pi * np.arange(12) / 12)[:, None]
_STEPS = 6  # along each spoke


def safe_place(terrain: Terrain, vehicle: Vehicle, x: float, y: float) -> tuple[float, float]:
    """The nearest place with gentle ground all round; failing that, the gentlest one seen."""
    spiral = sunflower(_CANDIDATES)
    step = (vehicle.reach + _ELBOW_ROOM) / _STEPS
    gentle = np.tan(vehicle.handling.climb / 2)

    gentlest, least = complex(x, y), np.inf
    for radius in _SEARCH_RADII:
        places = complex(x, y) + radius * spiral
        if terrain.extent:
            east, north = (
                np.clip(along, min(step * _STEPS, side / 2), max(side - step * _STEPS, side / 2))
                for along, side in zip((places.real, places.imag), terrain.extent, strict=True)
            )
            places = east + 1j * north
        around = places[:, None, None] + _SPOKES * step * np.arange(_STEPS + 1)
        slopes = abs(np.diff(terrain.height(around.real, around.imag))).max(axis=(1, 2)) / step
        best = np.argmin(np.maximum(slopes, gentle))  # the first of the gentle ones
        if slopes[best] < least:
            gentlest, least = complex(places[best]), slopes[best]
        if least <= gentle:
            break
    return gentlest.real, gentlest.imag
