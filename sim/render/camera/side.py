"""The camera beside the vehicle, which shows a slice of the ground against the sky."""

import math

import numpy as np

from sim.arrays import Floats
from sim.meshes.model import rigged
from sim.render.camera.base import Camera, ease
from sim.render.camera.view import View, looking, orthographic
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

TILT = math.radians(14)  # downwards; enough to show the cells on top of the slice
REACH = 24.0  # m each way at most, which keeps the picture on the exact cells
_BEYOND = 1.8  # m of ground that is drawn behind the vehicle
_STAND_OFF = 100.0  # m from the eye to the vehicle; an orthographic picture is the same from any distance
_LOOK_AHEAD = np.array([0.0, 0.15, 0.3])  # s of travel at which the ground below is measured


class SideCamera(Camera):
    """Orthographic, from the right. The slice runs from the right-hand wheels to just past the left ones.

    The picture widens with speed, and in a jump it widens to hold the ground below as well.
    """

    name = "side"
    zoom_range = (0.55, 4.0)

    def __init__(self) -> None:
        super().__init__()
        self._stretch = self._drop = 0.0

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        self._stretch += (abs(speed) * 0.03 - self._stretch) * ease(seconds, 0.9)
        drop = 0.0
        if not pose.loads.any():
            x, y, _ = (pose.position + np.outer(_LOOK_AHEAD * speed, pose.rotation[:, 1])).T
            drop = max(float(pose.position[2] - terrain.height(x, y).min()), 0.0)
        self._drop += (drop - self._drop) * ease(seconds, 0.15 if drop > self._drop else 0.45)

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        yaw, aspect = float(pose.yaw), size[0] / size[1]
        axes = looking(yaw + math.pi / 2, TILT)
        usual = (1.3 * self._scale + self._radius) * self._zoom * (1 + self._stretch) / min(aspect, 1.0)
        half_height = min(usual + 0.55 * self._drop, REACH / aspect)
        # Halfway down to the ground, but never so far that the vehicle leaves the top of the picture.
        down = min(self._drop / 2, max(0.8 * half_height - self._radius, 0.0))
        eye = self._target(pose) + axes[1] * (0.08 * half_height - down) + axes[2] * _STAND_OFF

        right = np.array([math.cos(yaw), math.sin(yaw), 0.0])
        cut = np.append(-right, (_outer_soles(vehicle, pose) @ right).max() + 0.03)
        leftmost = (rigged(vehicle)[1].corners @ pose.rotation.T @ right).min()
        back = np.append(right, _BEYOND * self._scale - leftmost)

        # Depth is measured on the level, not along the tilted line of sight. So the far plane stands
        # upright at `back`, and OpenGL itself clips away all that lies behind the slice.
        projection = orthographic(half_height, aspect, 1.0)
        depth = float(back @ np.append(eye, 1))
        projection[2, :3] = -2 / depth * (axes @ right)
        return View(pose.position, eye, axes, projection, size, cut, back)


def _outer_soles(vehicle: Vehicle, pose: Pose) -> Floats:
    """The lowest point of each wheel's or belt's right-hand edge, relative to the vehicle's origin."""
    sizes = np.array([(wheel.width / 2, wheel.radius) for wheel in vehicle.wheels])
    if vehicle.tracks:
        sizes[:, 0] = vehicle.tracks.width / 2
    return pose.wheel_centers - pose.position + (sizes * (1, -1)) @ pose.rotation[:, ::2].T
