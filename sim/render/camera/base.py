"""What all cameras share. They are pure maths: a pose goes in and a `View` comes out."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

_MOST_LAG = 0.3  # of the vehicle's radius, by which the steadied height may differ from the true one


def vehicle_radius(vehicle: Vehicle) -> float:
    """Metres from the origin to the furthest end of the hull or a wheel."""
    wheels = max(math.hypot(wheel.x, abs(wheel.y) + wheel.radius) for wheel in vehicle.wheels)
    return max(wheels, float(np.abs(vehicle.hull.underside[:, 0]).max()))


def ease(seconds: float, lag: float) -> float:
    """The share of a gap that closes in this time, so that easing is the same at any frame rate."""
    return 1 - math.exp(-seconds / lag)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def floor_height(terrain: Terrain, x: ArrayLike, y: ArrayLike) -> Floats:
    """The height that an eye must stay above: of the ground, or of the water over it."""
    ground, water = terrain.height(x, y), terrain.water_level
    return ground if water is None else np.maximum(ground, water)


class Camera(ABC):
    """Call `follow` as time passes, and `view` for each picture."""

    name: str
    zoom_range: tuple[float, float]
    _close_up_zoom = 1.0  # of the usual distance

    def __init__(self) -> None:
        self._zoom = self._wanted_zoom = 1.0
        self.close_up = False  # it shows the wheels and the ground under them, more than the way ahead
        self._radius = 2.0
        self._height: float | None = None  # of the vehicle, with its shaking smoothed away

    def zoom(self, notches: float) -> None:
        """Positive moves in."""
        self._wanted_zoom = clamp(self._wanted_zoom * 0.82 ** clamp(notches, -50, 50), *self.zoom_range)

    def orbit(self, yaw: float, pitch: float) -> None:  # noqa: B027 (not every camera turns)
        """Turn by these angles, in radians: to the left, and downwards."""

    def snap(self) -> None:
        """Jump to the vehicle at the next `follow`, instead of gliding there."""
        self._height = None

    def follow(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, speed: float, seconds: float) -> None:
        z = float(pose.position[2])
        if self._height is None:
            self._height, seconds = z, math.inf
        wanted = self._wanted_zoom * (self._close_up_zoom if self.close_up else 1.0)
        self._zoom *= (wanted / self._zoom) ** ease(seconds, 0.08)
        self._radius += (vehicle_radius(vehicle) - self._radius) * ease(seconds, 0.15)
        self._height += (z - self._height) * ease(seconds, 0.1)
        self._height = clamp(self._height, z - _MOST_LAG * self._radius, z + _MOST_LAG * self._radius)
        self._track(terrain, pose, speed, seconds)

    @abstractmethod
    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        """Whatever else the camera follows. `seconds` is infinite after a snap."""

    @abstractmethod
    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View: ...

    @property
    def _scale(self) -> float:
        """1 for any vehicle that a person could ride. A small robot gets a camera that comes closer."""
        return clamp(self._radius / 1.2, 0.2, 1.0)

    @property
    def _middle(self) -> float:
        """Metres from the vehicle's origin up to its middle."""
        return 0.35 * self._scale + 0.25 * self._radius

    def _target(self, pose: Pose) -> Floats:
        """The middle of the vehicle, relative to its origin, at its steadied height."""
        lag = 0.0 if self._height is None else self._height - pose.position[2]
        return np.array([0.0, 0.0, lag + self._middle])
