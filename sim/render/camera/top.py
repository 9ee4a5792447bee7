"""The camera straight above the vehicle."""

import numpy as np

from sim.render.camera.base import Camera
from sim.render.camera.view import View, orthographic
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle


class TopCamera(Camera):
    """Straight down with north up, from a close look at the cells out to a map."""

    name = "top"
    zoom_range = (0.35, 1500.0)
    _close_up_zoom = 0.68
    _WIDEST = 1500.0  # m to the top of the picture, so that its sides stay on the drawn ground
    _ALTITUDE = 10_000.0  # m; an orthographic picture is the same from any height

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        widest = min(self._WIDEST, max(terrain.extent or [self._WIDEST]))  # no more than shows a whole map
        self._wanted_zoom = min(self._wanted_zoom, max(widest / self._usual_reach, 1.0))

    @property
    def _usual_reach(self) -> float:
        return 5.0 * self._scale + 1.5 * self._radius

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        aspect = size[0] / size[1]
        half_height = min(self._usual_reach * self._zoom, self._WIDEST) / max(aspect / 2, 1.0)
        altitude = min(20 * half_height + 200, self._ALTITUDE)
        projection = orthographic(half_height, aspect, 2 * altitude)
        return View(pose.position, np.array([0.0, 0.0, altitude]), np.eye(3), projection, size)
