"""The chase, side and top cameras. Pure maths: a pose goes in and a `View` comes out."""

import math
from abc import ABC, abstractmethod

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View, looking, orthographic, perspective
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

FIELD_OF_VIEW = math.radians(50)
SIDE_TILT = math.radians(20)
SIDE_REACH = 24.0  # m each way: the side view stays on the exact cells


def vehicle_radius(vehicle: Vehicle) -> float:
    """Metres from the origin to the furthest end of the hull or a wheel."""
    wheels = max(math.hypot(wheel.x, abs(wheel.y) + wheel.radius) for wheel in vehicle.wheels)
    return max(wheels, float(np.abs(vehicle.hull.underside[:, 0]).max()))


def _ease(seconds: float, lag: float) -> float:
    """The share of a gap that closes in this time, the same at any frame rate."""
    return 1 - math.exp(-seconds / lag)


class Camera(ABC):
    name: str
    zoom_range: tuple[float, float]

    def __init__(self) -> None:
        self._zoom = self._wanted_zoom = 1.0
        self._radius = 2.0
        self._height: float | None = None  # the vehicle's, without its shaking

    def zoom(self, notches: float) -> None:
        """Positive moves in."""
        low, high = self.zoom_range
        self._wanted_zoom = min(max(self._wanted_zoom * 0.82 ** min(max(notches, -50), 50), low), high)

    def orbit(self, yaw: float, pitch: float) -> None:  # noqa: B027 (only the chase camera turns)
        """Swing around the vehicle by these angles."""

    def snap(self) -> None:
        """Jump to the vehicle at the next `follow`, instead of gliding there."""
        self._height = None

    def follow(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, speed: float, seconds: float) -> None:
        z = float(pose.position[2])
        if self._height is None:
            self._height, seconds = z, math.inf
        self._zoom *= (self._wanted_zoom / self._zoom) ** _ease(seconds, 0.08)
        self._radius += (vehicle_radius(vehicle) - self._radius) * _ease(seconds, 0.15)
        self._height += (z - self._height) * _ease(seconds, 0.16)
        self._height = min(max(self._height, z - self._radius), z + self._radius)
        self._track(terrain, pose, speed, seconds)

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:  # noqa: B027
        """Whatever else the camera follows. `seconds` is infinite after a snap."""

    def _target(self, pose: Pose) -> Floats:
        """The middle of the vehicle, relative to its origin, at its steadied height."""
        lag = 0.0 if self._height is None else self._height - pose.position[2]
        return np.array([0.0, 0.0, lag + 0.35 + 0.25 * self._radius])

    @abstractmethod
    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View: ...


class ChaseCamera(Camera):
    """Trails the heading, leans with the lie of the land, and rises over whatever is in the way."""

    name = "chase"
    zoom_range = (0.55, 7.0)
    _SIGHT_LINE = np.linspace(0.0, 1.0, 41)[1:]

    def __init__(self) -> None:
        super().__init__()
        self._heading = self._incline = self._stretch = self._lift = 0.0
        self._orbit_yaw, self._orbit_pitch = 0.0, math.radians(15)
        self._since_orbit = 0.0

    def orbit(self, yaw: float, pitch: float) -> None:
        self._orbit_yaw = math.remainder(self._orbit_yaw + yaw, math.tau)
        self._orbit_pitch = min(max(self._orbit_pitch + pitch, 0.0), math.radians(85))
        self._since_orbit = 0.0

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        self._heading += math.remainder(float(pose.yaw) - self._heading, math.tau) * _ease(seconds, 0.3)
        self._stretch += (abs(speed) * 0.008 - self._stretch) * _ease(seconds, 0.9)
        self._incline += (float(pose.pitch) - self._incline) * _ease(seconds, 0.9)
        self._since_orbit += min(seconds, 1.0)
        if self._since_orbit > 2.0 and speed > 3.0:  # driving on brings the camera back behind
            self._orbit_yaw -= self._orbit_yaw * _ease(seconds, 1.2)

        pitch = self._orbit_pitch - 0.55 * self._incline * math.cos(self._orbit_yaw)
        self._clear_pitch = self._lowest_clear_pitch(terrain, pose)
        # Start rising early and sink slowly, so that the hard limit in `view` is seldom met.
        wanted = max(self._clear_pitch + 0.06 - pitch, 0.0)
        self._lift += (wanted - self._lift) * _ease(seconds, 0.12 if wanted > self._lift else 0.8)
        self._pitch = pitch + self._lift

    @property
    def _distance(self) -> float:
        return (3.5 + 2.7 * self._radius) * self._zoom * (1 + self._stretch)

    def _lowest_clear_pitch(self, terrain: Terrain, pose: Pose) -> float:
        """Above this, the whole line from the vehicle to the eye clears the ground."""
        yaw = self._heading + self._orbit_yaw
        back = self._SIGHT_LINE * self._distance
        x, y, z = pose.position
        ground = terrain.height(x + math.sin(yaw) * back, y - math.cos(yaw) * back)
        margin = 0.1 + (0.6 + 0.015 * self._distance) * self._SIGHT_LINE
        rise = ground + margin - (z + min(self._target(pose)[2], 0.3 * self._radius + 0.2))
        # Ground beyond the eye's own distance is not in the way.
        angles = np.minimum(np.arctan2(rise, back), np.arccos(self._SIGHT_LINE * 0.9))
        return float(angles.max())

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        yaw = self._heading + self._orbit_yaw
        pitch = min(max(self._pitch, self._clear_pitch), math.pi / 2)
        eye = self._target(pose) + looking(yaw, pitch)[2] * self._distance
        x, y, z = pose.position + eye
        eye[2] += max(float(terrain.height(x, y)) + 0.6 - z, 0.0)
        # Aiming over the vehicle puts it low in the picture and the horizon in view.
        axes = looking(yaw, pitch - 0.15 * math.cos(pitch) * min(self._zoom, 1.0) ** 3)
        near = max(0.3, 0.03 * self._distance)
        return View(pose.position, eye, axes, perspective(FIELD_OF_VIEW, size[0] / size[1], near), size)


class SideCamera(Camera):
    """Orthographic, from the right, with the ground cut away up to the right-hand wheels."""

    name = "side"
    zoom_range = (0.55, 4.0)

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        yaw, aspect = float(pose.yaw), size[0] / size[1]
        axes = looking(yaw + math.pi / 2, SIDE_TILT)
        half_height = min((1.3 + self._radius) * self._zoom / min(aspect, 1.0), SIDE_REACH / aspect)
        eye = self._target(pose) + axes[1] * 0.08 * half_height + axes[2] * 100.0

        right = np.array([math.cos(yaw), math.sin(yaw), 0.0])
        sizes = np.array([(wheel.width / 2, wheel.radius) for wheel in vehicle.wheels])
        if vehicle.tracks:
            sizes[:, 0] = vehicle.tracks.width / 2
        outer_soles = pose.wheel_centers - pose.position + (sizes * (1, -1)) @ pose.rotation[:, ::2].T
        cut = np.append(-right, (outer_soles @ right).max() + 0.03)
        return View(pose.position, eye, axes, orthographic(half_height, aspect, 2000.0), size, cut)


class TopCamera(Camera):
    """Straight down with north up, from a close look at the cells out to a map."""

    name = "top"
    zoom_range = (0.35, 170.0)
    _WIDEST = 1500.0  # m to the top of the picture, so that its sides stay on the drawn ground
    _ALTITUDE = 10_000.0  # m; an orthographic picture is the same from any height

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        if terrain.extent:  # no further out than shows the whole map
            self._wanted_zoom = min(self._wanted_zoom, max(max(terrain.extent) / self._usual_reach, 1.0))

    @property
    def _usual_reach(self) -> float:
        return 5.0 + 1.5 * self._radius

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        aspect = size[0] / size[1]
        half_height = min(self._usual_reach * self._zoom, self._WIDEST) / max(aspect / 2, 1.0)
        altitude = min(20 * half_height + 200, self._ALTITUDE)
        projection = orthographic(half_height, aspect, 2 * altitude)
        return View(pose.position, np.array([0.0, 0.0, altitude]), np.eye(3), projection, size)


CAMERAS: tuple[type[Camera], ...] = (ChaseCamera, SideCamera, TopCamera)
