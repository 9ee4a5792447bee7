"""What a wheel can run on, and how each surface feels."""

import numpy as np

_NATURAL = ("grass", "dirt", "sand", "rock", "snow")
SURFACES = (*_NATURAL, "water", *_NATURAL, "gravel", "asphalt")
GRASS, DIRT, SAND, ROCK, SNOW, WATER, LAID = range(7)
"""A natural surface plus `LAID` is that surface where a feature lays it: it is felt in any scenery."""
PAVED = np.array([LAID + DIRT, SURFACES.index("gravel"), SURFACES.index("asphalt")])
"""The surface of each of `PAVINGS`."""

_FEEL = {
    "grass": (1.0, 0.0),
    "dirt": (0.9, 0.0),
    "sand": (0.75, 0.06),
    "rock": (1.15, 0.0),
    "snow": (0.55, 0.04),
    "water": (0.7, 0.1),
    "gravel": (0.8, 0.01),
    "asphalt": (1.15, 0.0),
}
GRIP = np.array([_FEEL[name][0] for name in SURFACES])
"""By surface, as a share of the grip that a vehicle has on grass."""
DRAG = np.array([_FEEL[name][1] for name in SURFACES])
"""By surface, the rolling resistance that it adds, as a share of the vehicle's weight."""

WADING_DEPTH = 0.8  # m; deeper water stops a vehicle
