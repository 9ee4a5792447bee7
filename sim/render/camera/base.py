"""What all cameras share. They are pure maths: a pose goes in and a `View` comes out."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.meshes.model import rigged
from sim.render.camera.view import View
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_MOST_LAG = 0.3  # of the vehicle's radius, by which the steadied height may differ from the true one
_SECONDS_AHEAD = 3.0  # of travel, which the side and top cameras show
_EXACT_CELLS = 20.0  # m ahead in which every quality draws the four triangles


@per_vehicle
def vehicle_radius(vehicle: Vehicle) -> float:
    """Metres from the origin to the furthest end of the hull or a wheel."""
    wheels = max(math.hypot(wheel.x, abs(wheel.y) + wheel.radius) for wheel in vehicle.wheels)
    return max(wheels, float(np.abs(vehicle.hull.underside[:, 0]).max()))


@per_vehicle
def _half_length(vehicle: Vehicle) -> float:
    return float(abs(rigged(vehicle)[1].corners[:, 1]).max())


def ease(seconds: float, lag: float) -> float:
    """The share of a gap that closes in this time, so that easing is the same at any frame rate."""
    return 1 - math.exp(-seconds / lag)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def floor_height(terrain: Terrain, x: ArrayLike, y: ArrayLike) -> Floats:
    """The height that an eye must stay above: of the ground, or of the water over it."""
    return np.maximum(terrain.height(x, y), terrain.land.water_levels(np.asarray(x), np.asarray(y)))


class Camera(ABC):
    """Call `follow` as time passes, and `view` for each picture."""

    name: str
    zoom_range: tuple[float, float]
    _close_up_zoom = 1.0  # of the usual distance

    def __init__(self) -> None:
        self._zoom = self._wanted_zoom = 1.0
        self.close_up = False  # it shows the wheels and the ground under them, more than the way ahead
        self.on_cells = False  # it stays near enough to show each cell's four triangles
        self.admiring = False  # the race is won or lost, so it may turn to look at the vehicle
        self._radius = self._half_length = 2.0  # m; the second includes all bodywork
        self._ahead = 0.0  # m of the way that the picture has room for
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
        self._half_length += (_half_length(vehicle) - self._half_length) * ease(seconds, 0.15)
        self._height += (z - self._height) * ease(seconds, 0.1)
        self._height = clamp(self._height, z - _MOST_LAG * self._radius, z + _MOST_LAG * self._radius)
        way = abs(self._way(speed))
        self._ahead += (way - self._ahead) * ease(seconds, self._lead_lag * (0.8 if way > self._ahead else 2))
        self._track(terrain, pose, speed, seconds)

    @abstractmethod
    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        """Whatever else the camera follows. `seconds` is infinite after a snap."""

    @abstractmethod
    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View: ...

    def _way(self, speed: float) -> float:
        """Metres of the way that should be in view; negative in reverse."""
        most = 0.0 if self.close_up else _EXACT_CELLS if self.on_cells else math.inf
        return clamp(_SECONDS_AHEAD * float(speed), -most, most)

    @property
    def _lead_lag(self) -> float:
        """Seconds by which the picture trails a change of the way. It widens sooner, and narrows later."""
        return 0.12 if self.close_up else 0.5

    def _framing(self, at_rest: float, behind: float) -> tuple[float, float]:
        """Metres from the picture's middle to its edge, and the share of the way at which that middle lies.

        `behind` is the share of that reach within which the vehicle's tail stays. The way then ends just
        inside the opposite edge.
        """
        span, tail = behind + 0.96, 1.1 * self._half_length
        reach = math.sqrt(at_rest**2 + self._ahead * (self._ahead + 2 * tail) / span**2)
        return reach, (behind * reach - tail) / (span * reach - tail) if behind * reach > tail else 0.0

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
        return np.array([0.0, 0.0, self._lag(pose) + self._middle])

    def _lag(self, pose: Pose) -> float:
        """Metres by which the steadied height is above the true one."""
        return 0.0 if self._height is None else self._height - float(pose.position[2])
