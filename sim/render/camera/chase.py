"""The camera behind the vehicle."""

import math

import numpy as np

from sim.arrays import Floats
from sim.meshes.model import rigged
from sim.render.camera.base import Camera, clamp, ease, floor_height
from sim.render.camera.view import View, looking, perspective
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

FIELD_OF_VIEW = math.radians(50)
USUAL_PITCH = math.radians(15)
PITCH_RANGE = (0.0, math.pi / 2)
_CLOSE_UP_TURN = math.radians(28), math.radians(15)  # yaw and pitch; from right behind, the wheels line up
_ADMIRING_TURN = math.radians(140)
_SIGHT_LINE = np.linspace(0.0, 1.0, 41)[1:]  # shares of the way from the vehicle to the eye
_OUT_OF_THE_WAY = np.arccos(0.9 * _SIGHT_LINE)  # a rising eye comes nearer, and leaves that ground behind
_STEEPEST_LEAN = 0.7  # rad; the camera treats steeper ground as if it had this slope
_EDGE = math.radians(2.5)  # kept free between the vehicle and the top or bottom of the picture
_HEADROOM = 0.6  # m between the eye and the ground or water
_WALL_GAP = 0.8  # m between the eye and a wall, which clears the eaves
_LEAST_ROOM = 0.45  # of the usual distance


class ChaseCamera(Camera):
    """Trails the heading, leans with the slope of the ground, and rises over whatever is in the way.

    Pitch is the eye's angle above the vehicle. The camera then aims over the vehicle, to show the way ahead.
    """

    name = "chase"
    zoom_range = (0.5, 10.0)

    def __init__(self) -> None:
        super().__init__()
        self._heading = self._incline = self._stretch = self._lift = 0.0
        self._held, self._swing = False, 0.0  # the share of `_CLOSE_UP_TURN` that has been made
        self._round = 0.0  # likewise, of `_ADMIRING_TURN`
        self._orbit_yaw, self._orbit_pitch = 0.0, USUAL_PITCH
        self._home_yaw = 0.0  # to which driving on brings the camera back
        self._since_orbit = 0.0
        self._room = 1.0  # the share of its distance that buildings leave it

    def orbit(self, yaw: float, pitch: float) -> None:
        self._orbit_yaw = math.remainder(self._orbit_yaw + yaw, math.tau)
        self._orbit_pitch = clamp(self._orbit_pitch + pitch, *PITCH_RANGE)
        self._since_orbit = 0.0

    def hold(self, yaw: float, pitch: float, zoom: float = 1.0) -> None:
        """Keep this place while driving, too.

        In radians, the camera looks `yaw` to the left of the heading and `pitch` down on the vehicle.
        A `zoom` of 2 halves its distance.
        """
        self._home_yaw = self._orbit_yaw = math.remainder(yaw, math.tau)
        self._orbit_pitch = clamp(pitch, *PITCH_RANGE)
        self._wanted_zoom = clamp(1 / zoom, *self.zoom_range)
        self._held = True
        self.snap()

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        self._heading += math.remainder(float(pose.yaw) - self._heading, math.tau) * ease(seconds, 0.3)
        # It drops back with speed, and down a steep slope, where that makes room for the horizon.
        stretch = abs(speed) * 0.008 + 1.5 * max(-self._incline - 0.4, 0.0)
        self._stretch += (stretch - self._stretch) * ease(seconds, 0.9)
        self._since_orbit += min(seconds, 1.0)
        if self._since_orbit > 2.0 and speed > 3.0:
            self._orbit_yaw += math.remainder(self._home_yaw - self._orbit_yaw, math.tau) * ease(seconds, 1.2)

        self._swing += ((self.close_up and not self._held) - self._swing) * ease(seconds, 0.2)
        self._round += ((self.admiring and not self._held) - self._round) * ease(seconds, 1.0)

        if terrain.has_features:
            self._keep_out_of_buildings(terrain, pose, seconds)
        else:
            self._room = 1.0

        # One look-up gives the ground from the vehicle back to the eye, and at a point ahead of it.
        yaw, ahead = self._yaw, 2 * self._radius + 0.4 * abs(speed)
        back = np.append(_SIGHT_LINE * self._distance, -ahead)
        x, y, z = pose.position.tolist()
        ground = floor_height(terrain, x + math.sin(yaw) * back, y - math.cos(yaw) * back) - z
        slope = math.atan2(ground[-1] - ground[0], ahead + back[0])
        self._incline += (clamp(slope, -_STEEPEST_LEAN, _STEEPEST_LEAN) - self._incline) * ease(seconds, 0.45)

        pitch = self._wanted_pitch - 0.5 * self._incline
        if self._room < 1.1 * _LEAST_ROOM:  # it can come no nearer, so it must rise over the roof
            roofs = terrain.land.roofs(x + math.sin(yaw) * back, y - math.cos(yaw) * back, _WALL_GAP / 2)
            ground = np.maximum(ground, np.where(back > self._radius, roofs - z, -np.inf))
        self._clear_pitch = self._lowest_clear_pitch(pose, ground[:-1])
        # Start rising early and sink slowly, so that the hard limit in `view` is seldom met.
        wanted = max(self._clear_pitch + 0.04 - pitch, 0.0)
        self._lift += (wanted - self._lift) * ease(seconds, 0.12 if wanted > self._lift else 0.5)
        self._pitch = pitch + self._lift

    def _keep_out_of_buildings(self, terrain: Terrain, pose: Pose, seconds: float) -> None:
        """Come nearer at once where a wall is in the way, and drop back slowly."""
        back, (x, y, z) = _SIGHT_LINE * self._distance / self._room, pose.position.tolist()
        level, up = back * math.cos(self._wanted_pitch), back * math.sin(self._wanted_pitch)
        roofs = terrain.land.roofs(
            x + math.sin(self._yaw) * level, y - math.cos(self._yaw) * level, _WALL_GAP
        )
        blocked = (roofs > z + self._middle + up - 0.5 * self._incline * level) & (back > self._radius)
        room = (
            max(float(_SIGHT_LINE[blocked.argmax()] - _SIGHT_LINE[0]), _LEAST_ROOM) if blocked.any() else 1.0
        )
        self._room = min(room, self._room + (room - self._room) * ease(seconds, 0.6))

    @property
    def _yaw(self) -> float:
        return (
            self._heading + self._orbit_yaw + self._swing * _CLOSE_UP_TURN[0] + self._round * _ADMIRING_TURN
        )

    @property
    def _wanted_pitch(self) -> float:
        return self._orbit_pitch + self._swing * _CLOSE_UP_TURN[1]

    @property
    def _distance(self) -> float:
        return (3.5 * self._scale + 2.7 * self._radius) * self._zoom * (1 + self._stretch) * self._room

    def _lowest_clear_pitch(self, pose: Pose, ground: Floats) -> float:
        """Above this, the whole line from the vehicle's middle to the eye clears the ground under it."""
        # The eye circles the steadied target, so the far end of the line moves with that.
        margin = _HEADROOM * self._scale + 0.015 * self._distance - self._lag(pose)
        angles = np.arctan2((ground - self._middle) / _SIGHT_LINE + margin, self._distance)
        return float(np.minimum(angles, _OUT_OF_THE_WAY).max())

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        yaw = self._yaw
        pitch = clamp(self._pitch, self._clear_pitch, math.pi / 2)
        axes = looking(yaw, pitch)
        eye = self._target(pose) + axes[2] * self._distance
        x, y, z = (pose.position + eye).tolist()
        floor = max(float(floor_height(terrain, x, y)), float(terrain.land.roofs(x, y, _WALL_GAP / 2)))
        eye[2] += max(floor + _HEADROOM * self._scale - z, 0.0)

        # Aiming over the vehicle puts the horizon in view. Aim higher where ground has pushed the eye up.
        usual = 0.15 * math.cos(self._orbit_pitch) * min(self._zoom, 1.0) ** 3
        over = usual + 0.6 * max(pitch - self._wanted_pitch, 0.0)
        corners = (rigged(vehicle)[1].corners @ pose.rotation.T - eye) @ axes.T
        angles, room = [math.atan2(up, -back) for _, up, back in corners.tolist()], FIELD_OF_VIEW / 2 - _EDGE
        least, most = max(angles) - room, min(angles) + room  # keep all of it in the picture
        over = clamp(over, least, most) if least < most else (least + most) / 2

        near = max(0.3 * self._scale, 0.03 * self._distance)
        projection = perspective(FIELD_OF_VIEW, size[0] / size[1], near)
        return View(pose.position, eye, looking(yaw, pitch - over), projection, size)
