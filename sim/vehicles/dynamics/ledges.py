"""Ledges: faces that are no walls, but rise so suddenly that a wheel hits them instead of rolling up.

The suspension can only lift, so it would turn the speed of such a hit into a leap. Driving and the rule for
routes both ask here how fast a vehicle can meet a face.
"""

import math

import numpy as np

from sim.arrays import Floats, Points
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_SMALLEST = 0.25  # m of radius that any wheel counts as having, since a face is a whole cell long
_SAMPLES = 8  # a metre
_ALONG = np.arange(-2 * _SAMPLES, 2 * _SAMPLES + 1)[:, None] / _SAMPLES  # m uphill of the point that is met
_RAMP = 1 / 3  # share of the next metre's rise that is forgiven, so that a ramp may start more suddenly
CRAWL = 1.0  # m/s at which any ledge can be met, unless it is a wall
_LOW, _TALL = 0.75, 2.0  # wheel radii: a ledge that is rolled over at any speed, and one that is a wall
_LEEWAY = 3.2  # m/s more at a ledge one radius above the low one; more throws the vehicle higher


@per_vehicle
def lowest_ledge(vehicle: Vehicle) -> float:
    """The metres of sudden rise that it can meet at any speed, even half as much again as its top one."""
    return _radius(vehicle) * min(_LOW + _LEEWAY / (1.5 * vehicle.top_speed), _TALL)


def safe_speeds(terrain: Terrain, vehicle: Vehicle, places: Points, uphill: Points, soles: Floats) -> Floats:
    """The m/s at which the faces at these places can be met: any for a slope, and 0 for a wall.

    `uphill` are unit directions, and `soles` the heights of the wheels' bottoms. All have shape (places,).
    """
    line = places + _ALONG * uphill
    heights = terrain.height(line.real, line.imag)
    rises = heights[_SAMPLES:] - heights[:-_SAMPLES]

    # Each metre that holds the place is tried as the face, against the metres before and after it.
    before, face, after = (rises[k * _SAMPLES :][: _SAMPLES + 1] for k in range(3))
    before = np.maximum(before, 0.0)
    sudden = (face - before - _RAMP * np.maximum(after - before, 0.0)).max(axis=0)
    radii = np.minimum(sudden, heights[3 * _SAMPLES] - soles) / _radius(vehicle)

    wall = (radii > _TALL) & (face.max(axis=0) > math.tan(vehicle.handling.climb))
    return np.where(wall, 0.0, CRAWL + _LEEWAY / np.maximum(radii - _LOW, 1e-9))


def _radius(vehicle: Vehicle) -> float:
    return max(float(vehicle.hubs[:, 2].min()), _SMALLEST)
