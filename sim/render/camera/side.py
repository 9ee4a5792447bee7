"""The camera beside the vehicle, which cuts the ground open along its wheels."""

import cmath
import math

import numpy as np

from sim.arrays import Floats
from sim.render.camera.base import Camera, clamp, ease
from sim.render.camera.view import View, looking, perspective
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

FIELD_OF_VIEW = math.radians(40)
_TILT = math.radians(8)  # downwards; any more, and hills would leave no room for the sky
_TILT_ON_CELLS = math.radians(17)  # at a lower angle, a cell's four triangles run together
_HILLSIDE = 70.0  # m behind the vehicle; the camera tilts with the slope of the ground to there
_WAY = np.linspace(0.0, 1.0, 9)  # shares of the way ahead at which the ground is measured
_STEEPEST = 0.7  # m a metre; the picture does not widen to hold the foot or the top of a cliff
# Places in the picture, from -1 at its left or bottom to 1. The HUD lies outside those of the vehicle.
_BEHIND = 0.67  # how far from the middle the vehicle's tail goes at speed
_LOWEST, _HIGHEST = -0.56, 0.5  # of the vehicle's lowest and highest points
_CLOSE_UP = -0.08  # of its middle, in a close-up
_WAY_FOOT, _WAY_TOP = -0.72, 0.85  # of the way ahead


class SideCamera(Camera):
    """From the right, with the country behind. All that is nearer than the right-hand wheels is cut away.

    The picture widens to hold the way ahead, uphill and down, and in a jump the ground below.
    """

    name = "side"
    zoom_range = (0.45, 4.0)
    _close_up_zoom = 0.86

    def __init__(self) -> None:
        super().__init__()
        self._lead = 0.0  # m to the end of the way; negative in reverse
        self._fall = self._rise = 0.0  # m from the vehicle to the lowest and the highest ground on the way
        self._drop = 0.0  # m to the ground right below
        self._dip = 0.0  # m by which its tilt lowers one corner of the vehicle, and lifts another
        self._tilt, self._centred = _TILT, 0.0

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        way, yaw = self._way(speed), float(pose.yaw)
        self._lead += (way - self._lead) * ease(seconds, self._lead_lag)
        (x, y, z), steepest = pose.position.tolist(), _STEEPEST * abs(way)
        places = np.append(1j * way * _WAY, -_HILLSIDE) * cmath.exp(1j * yaw)  # as east + i north
        *heights, hillside = (terrain.height(x + places.real, y + places.imag) - z).tolist()
        drop = max(-heights[0], 0.0)
        fall, rise = clamp(-min(heights), 0.0, steepest + drop), clamp(max(heights), 0.0, steepest)
        # Steering sweeps the way over other ground, so that is followed slowly. A jump cannot wait.
        self._drop += (drop - self._drop) * ease(seconds, 0.15 if drop > self._drop else 0.45)
        self._fall += (fall - self._fall) * ease(seconds, 0.4 if fall > self._fall else 0.9)
        self._rise += (rise - self._rise) * ease(seconds, 0.7)
        dip = self._half_length * (abs(math.sin(pose.pitch)) + 0.5 * abs(math.sin(pose.roll)))
        self._dip += (dip - self._dip) * ease(seconds, 0.7)
        tilt = _TILT_ON_CELLS if self.on_cells else _TILT - _TILT * clamp(7 * hillside / _HILLSIDE, -0.5, 0.9)
        self._tilt += ((_TILT if self.close_up else tilt) - self._tilt) * ease(seconds, 2 * self._lead_lag)
        self._centred += (self.close_up - self._centred) * ease(seconds, 0.2)

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        yaw, aspect = float(pose.yaw), size[0] / size[1]
        at_rest = (1.7 * self._scale + 1.2 * self._radius) / min(aspect, 1.0)
        half_width, offset = self._framing(at_rest * aspect, _BEHIND)
        fall, rise, above = self._fall + self._middle, self._rise, 1.6 * self._middle + self._dip
        below = 1.4 * self._middle + max(self._drop, self._dip)
        half_height = max(
            half_width / aspect,
            (fall + rise) / (_WAY_TOP - _WAY_FOOT),
            (fall + above) / (_HIGHEST - _WAY_FOOT),
            (below + rise) / (_WAY_TOP - _LOWEST),
            (below + above) / (_HIGHEST - _LOWEST),
        )
        # The vehicle sits as low as the ground allows, which leaves the picture to the country.
        place = max(_LOWEST + below / (half_height * min(self._zoom, 1.0)), _WAY_FOOT + fall / half_height)
        place = min(place, _HIGHEST - above / half_height)
        place += max(_CLOSE_UP - place, 0.0) * self._centred
        half_height *= self._zoom

        # A vehicle that is high in the picture is still seen from above.
        axes = looking(yaw + math.pi / 2, self._tilt + max(place, 0.5 * place) * math.tan(FIELD_OF_VIEW / 2))
        distance = half_height * min(aspect, 1.0) / math.tan(FIELD_OF_VIEW / 2)
        eye = self._target(pose) + (offset * self._lead * self._zoom, -place * half_height, distance) @ axes
        right = np.array([math.cos(yaw), math.sin(yaw), 0.0])
        cut = np.append(-right, (_outer_soles(vehicle, pose) @ right).max() + 0.03)
        return View(pose.position, eye, axes, perspective(FIELD_OF_VIEW, aspect, 0.2 * distance), size, cut)


def _outer_soles(vehicle: Vehicle, pose: Pose) -> Floats:
    """The lowest point of each wheel's or belt's right-hand edge, relative to the vehicle's origin."""
    sizes = np.array([(wheel.width / 2, wheel.radius) for wheel in vehicle.wheels])
    if vehicle.tracks:
        sizes[:, 0] = vehicle.tracks.width / 2
    return pose.wheel_centers - pose.position + (sizes * (1, -1)) @ pose.rotation[:, ::2].T
