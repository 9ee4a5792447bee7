"""A replay's camera, which stands beside the way and turns after the vehicle."""

import math

import numpy as np

from sim.arrays import Floats
from sim.render.camera.base import Camera, clamp, floor_height
from sim.render.camera.view import View, looking, perspective
from sim.terrain.features.feature import places_of
from sim.terrain.features.lines import distances
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

_ALONG = np.array([0.4, 0.55, 0.7])  # shares of the way at which it may stand
_ASIDE = np.array([6.5, -6.5, 9.5, -9.5, 14.0, -14.0])  # m
_HEIGHTS = np.array([2.2, 4.0, 7.0])  # m over the ground
_SIGHT_LINE = np.linspace(0.0, 0.92, 16)  # shares of the way from the eye to the vehicle
_CROWN = 2.2  # m round a trunk in which a tree hides things
_FIELDS_OF_VIEW = math.radians(14), math.radians(55)
_FRAMED = 3.4  # the picture's half height, in radii of the vehicle


class TracksideCamera(Camera):
    """Set `way` before `follow`. Each new one is a cut to another place."""

    name = "trackside"
    zoom_range = (0.5, 3.0)

    def __init__(self) -> None:
        super().__init__()
        self.way: Floats | None = None  # (n, 3): where the vehicle is, and will be, until the next cut
        self._stands_by: Floats | None = None
        self._spot: Floats = np.zeros(3)

    def _track(self, terrain: Terrain, pose: Pose, speed: float, seconds: float) -> None:
        way = pose.position[None] if self.way is None else self.way
        if way is not self._stands_by:
            self._stands_by, self._spot = way, self._best_spot(terrain, way, float(pose.yaw))

    def view(self, terrain: Terrain, vehicle: Vehicle, pose: Pose, size: tuple[int, int]) -> View:
        eye = self._spot - pose.position
        east, north, up = (self._target(pose) - eye).tolist()
        level, distance = math.hypot(east, north), math.hypot(east, north, up)
        angle = clamp(2 * math.atan2(_FRAMED * self._radius * self._zoom, distance), *_FIELDS_OF_VIEW)
        axes = looking(math.atan2(-east, north), math.atan2(-up, level) - 0.06 * angle)
        return View(pose.position, eye, axes, perspective(angle, size[0] / size[1], 0.5 * self._scale), size)

    def _best_spot(self, terrain: Terrain, way: Floats, yaw: float) -> Floats:
        """That which sees most of the way, and of those a low and near one."""
        line, scale = places_of(way), self._radius / 2
        along = distances(line)
        behind, middle, ahead = (np.interp(_ALONG * along[-1] + each, along, line) for each in (-2, 0, 2))
        left = 1j * np.exp(1j * np.angle(ahead - behind + 1e-3j * np.exp(1j * yaw)))
        feet = (middle[:, None] + left[:, None] * scale * _ASIDE).ravel()
        eyes = floor_height(terrain, feet.real, feet.imag)[:, None] + max(scale, 0.5) * _HEIGHTS

        seen = way[along.searchsorted(np.linspace(0, along[-1], 9)).clip(0, len(way) - 1)]
        points = feet[:, None, None] + (places_of(seen) - feet[:, None])[..., None] * _SIGHT_LINE
        x, y = points.real, points.imag
        tops = np.maximum(terrain.height(x, y), terrain.land.roofs(x, y, 0.6))
        trees = np.zeros(points.shape, bool)
        trees.put(terrain.land.solids_near(x.ravel(), y.ravel(), _CROWN)[0], True)
        rays = eyes[..., None, None] * (1 - _SIGHT_LINE) + (seen[:, 2:] + self._middle) * _SIGHT_LINE
        hidden = ((rays < tops[:, None] + 0.2) | trees[:, None]).any(axis=3).mean(axis=2)
        in_the_way = abs(feet[:, None] - line).min(axis=1) < 1.5 * self._radius
        scores = hidden + 0.012 * _HEIGHTS + (0.004 * abs(np.tile(_ASIDE, len(_ALONG))) + in_the_way)[:, None]
        foot, height = np.unravel_index(scores.argmin(), scores.shape)
        return np.array([feet[foot].real, feet[foot].imag, eyes[foot, height]])
