"""How steering turns a vehicle: by wheels that swivel or, where it has none, by the speeds of its two sides.

`steer` runs from -1 to 1. It, yaw rates and wheel angles are all positive to the left.
"""

import math
from functools import lru_cache
from statistics import fmean

from sim.vehicles.spec.definition import Vehicle

_SHORTEST_LEVER = 0.3  # m; wheels that steer level with the fixed ones would otherwise spin it on the spot


class Steering:
    def __init__(self, vehicle: Vehicle) -> None:
        self._wheels, self._handling = vehicle.wheels, vehicle.handling
        swivelling = [wheel.y for wheel in vehicle.wheels if wheel.steers]
        fixed = [wheel.y for wheel in vehicle.wheels if not wheel.steers]
        self.by_sides = not swivelling
        self.pivot = fmean(fixed) if swivelling and fixed else 0.0
        """The y of the point that does not move sideways in a turn: a car's rear axle."""
        lever = max([_SHORTEST_LEVER, *(abs(y - self.pivot) for y in swivelling)])
        self._tightest = math.tan(self._handling.steer_lock) / lever

    def yaw_rate(self, steer: float, speed: float, reversing: bool) -> float:
        """In rad/s. In reverse the tail swings to the side steered, on tracks as on wheels."""
        if not self.by_sides:
            return speed * self._curvature(steer, speed)
        fastest = min(self._handling.turn_rate, self._handling.cornering / max(abs(speed), 1e-9))
        return fastest * (-steer if reversing else steer)

    def wheel_angles(self, steer: float, speed: float) -> tuple[float, ...]:
        """In radians. Every axle points at the centre of the turn, so the inner wheel turns further."""
        bend = self._curvature(steer, speed)
        return tuple(
            math.atan((wheel.y - self.pivot) * bend / max(1 + wheel.x * bend, 1e-9)) if wheel.steers else 0.0
            for wheel in self._wheels
        )

    def _curvature(self, steer: float, speed: float) -> float:
        """Of the pivot's path, per metre. Speed takes lock away, to keep within the tyres' grip."""
        return steer * min(self._tightest, self._handling.cornering / max(speed * speed, 1e-9))


@lru_cache(maxsize=32)
def steering_of(vehicle: Vehicle) -> Steering:
    return Steering(vehicle)
