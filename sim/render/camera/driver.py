"""The camera in the driver's seat."""

import math

from sim.meshes.cockpit import driver_seat
from sim.render.camera.base import Camera, clamp, ease, floor_height
from sim.render.camera.view import View, looking, perspective
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose, body_axes
from sim.vehicles.spec.definition import Vehicle

FIELD_OF_VIEW = math.radians(64)
_NEAR = 0.15  # m; any nearer, and the depth buffer could not tell far shores from their water
_MOST_SWAY = 0.07  # rad by which the head may lag behind the body's pitch and roll


class DriverCamera(Camera):
    """Rides on the body, with a neck that softens the jolts. Dragging turns the head."""

    name = "driver"
    zoom_range = (0.4, 1.3)

    def __init__(self) -> None:
        super().__init__()
        self._pitch = self._roll = 0.0  # of the head
        self._look_left = self._look_down = self._since_look = 0.0

    def orbit(self, yaw: float, pitch: float) -> None:
        self._look_left = math.remainder(self._look_left + yaw, math.tau)
        self._look_down = clamp(self._look_down + pitch, -0.8, 0.8)
        self._since_look = 0.0

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        def steadied(head: float, body: float) -> float:
            return body + clamp((head - body) * (1 - ease(seconds, 0.12)), -_MOST_SWAY, _MOST_SWAY)

        self._pitch = steadied(self._pitch, float(pose.pitch))
        self._roll = steadied(self._roll, float(pose.roll))
        self._since_look += min(seconds, 1.0)
        if self._since_look > 1.0 and speed > 3.0:  # driving on turns the head forward again
            self._look_left *= 1 - ease(seconds, 0.4)
            self._look_down *= 1 - ease(seconds, 0.4)

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        seat = driver_seat(vehicle)
        eye = pose.rotation @ seat.eye
        x, y, z = pose.position + eye
        eye[2] += max(float(floor_height(terrain, x, y)) + 2 * _NEAR - z, 0.0)
        head = body_axes(float(pose.yaw), self._pitch, self._roll)
        axes = looking(self._look_left, seat.look_down + self._look_down) @ head.T
        return View(
            pose.position, eye, axes, perspective(FIELD_OF_VIEW * self._zoom, size[0] / size[1], _NEAR), size
        )
