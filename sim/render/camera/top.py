"""The camera straight above the vehicle."""

import math

import numpy as np

from sim.render.camera.base import Camera, ease
from sim.render.camera.view import View, orthographic
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

_BEHIND = 0.62  # of the way from the middle to the nearest edge; further out, the HUD would cover the tail
_MOST_WIDENING = 2.0  # the zoom past which speed adds no more, so that a map holds still


class TopCamera(Camera):
    """Straight down with north up, from a close look at the cells out to a map.

    Its scale does not depend on the heading, so steering only carries the vehicle round the middle.
    """

    name = "top"
    zoom_range = (0.35, 1500.0)
    _close_up_zoom = 0.68
    _WIDEST = 1500.0  # m to the top of the picture, so that its sides stay on the drawn ground
    _ALTITUDE = 10_000.0  # m; an orthographic picture is the same from any height

    def __init__(self) -> None:
        super().__init__()
        self._lead = np.zeros(2)  # m east and north to the end of the way

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        widest = min(self._WIDEST, max(terrain.extent or [self._WIDEST]))  # no more than shows a whole map
        self._wanted_zoom = min(self._wanted_zoom, max(widest / self._usual_reach, 1.0))
        way, yaw = self._way(speed), float(pose.yaw)
        lead = np.array([-way * math.sin(yaw), way * math.cos(yaw)])
        self._lead += (lead - self._lead) * ease(seconds, self._lead_lag)

    @property
    def _usual_reach(self) -> float:
        return 5.0 * self._scale + 1.5 * self._radius

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        aspect, at_rest = size[0] / size[1], self._usual_reach
        reach, offset = self._framing(at_rest, _BEHIND)
        widening = min(self._zoom, _MOST_WIDENING)
        reach = at_rest * self._zoom + (reach - at_rest) * widening
        half_height = min(reach / min(aspect, 1.0), self._WIDEST / max(aspect / 2, 1.0))
        altitude = min(20 * half_height + 200, self._ALTITUDE)
        eye = np.append(offset * widening * self._lead, altitude)
        return View(pose.position, eye, np.eye(3), orthographic(half_height, aspect, 2 * altitude), size)
