"""What a wheel can run on, and how each surface feels."""

import numpy as np

SURFACES = ("grass", "dirt", "sand", "rock", "snow", "water")
GRASS, DIRT, SAND, ROCK, SNOW, WATER = range(len(SURFACES))

GRIP = np.array([1.0, 0.9, 0.75, 1.15, 0.55, 0.7])
"""By surface, as a share of the grip that a vehicle has on grass."""
DRAG = np.array([0.0, 0.0, 0.06, 0.0, 0.04, 0.1])
"""By surface, the rolling resistance that it adds, as a share of the vehicle's weight."""

WADING_DEPTH = 0.8  # m; deeper water stops a vehicle
