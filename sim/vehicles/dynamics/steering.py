"""How steering turns a vehicle: by wheels that swivel or, where it has none, by the speeds of its two sides.

`steer` runs from -1 to 1. It, curvatures, yaw rates and wheel angles are all positive to the left.
"""

import math

import numpy as np

from sim.arrays import Floats
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_SHORTEST_LEVER = 0.3  # m; wheels that steer level with the fixed ones would otherwise spin it on the spot
_YAW_ACCELERATION = 12.0  # rad/s²; less makes steering feel late


class Steering:
    """The methods take numbers or arrays."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._handling = handling = vehicle.handling
        self._x, self._y, _ = vehicle.hubs.T
        swivelling = [wheel.y for wheel in vehicle.wheels if wheel.steers]
        fixed = [wheel.y for wheel in vehicle.wheels if not wheel.steers]
        self.by_sides = not swivelling
        self.swivels = np.array([float(wheel.steers) for wheel in vehicle.wheels])
        self.pivot = sum(fixed) / len(fixed) if swivelling and fixed else 0.0
        """The y of the point that does not move sideways in a turn: a car's rear axle."""
        shortest = min(_SHORTEST_LEVER, float(np.ptp(self._y)))  # a small robot has less room
        lever = max([shortest, *(abs(y - self.pivot) for y in swivelling)])
        self.tightest = math.tan(handling.steer_lock) / lever
        """The curvature of the pivot's path at full lock, per metre, where wheels swivel."""
        self.half_track = float(abs(self._x).max())
        nimble = handling.turn_rate / handling.steer_time if self.by_sides else 0.0
        self.yaw_acceleration = max(_YAW_ACCELERATION, nimble)

    def curvature(self, speed: Floats | float, grip: Floats | float = 1.0) -> Floats:
        """Of the pivot's path at full steer, per metre. Less steer gives less, in proportion.

        Speed takes lock away, to keep within the tyres' grip.
        """
        tightest = self._handling.turn_rate / (np.abs(speed) + 1e-9) if self.by_sides else self.tightest
        return np.asarray(np.minimum(tightest, self._handling.cornering * grip / (speed * speed + 1e-18)))

    def yaw_rate(self, steer: Floats | float, speed: Floats | float, grip: Floats | float = 1.0) -> Floats:
        """In rad/s. In reverse the tail swings to the side steered, on tracks as on wheels."""
        if not self.by_sides:
            return self.curvature(speed, grip) * speed * steer
        gripping = self._handling.cornering * grip / (np.abs(speed) + 1e-9)
        return np.asarray(np.copysign(np.minimum(self._handling.turn_rate, gripping), speed + 0.0) * steer)

    def wheel_angles(self, steer: Floats, speed: Floats) -> Floats:
        """In radians, shape (vehicles, wheels).

        Every axle points at the centre of the turn, so the inner wheel turns further.
        """
        if self.by_sides:
            return np.zeros((len(steer), len(self._x)))
        bend = (steer * self.curvature(speed))[:, None]
        return np.arctan((self._y - self.pivot) * self.swivels * bend / np.maximum(1 + self._x * bend, 1e-9))


steering_of = per_vehicle(Steering)
