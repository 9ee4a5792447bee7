"""A camera's output: where the eye is, and how the world lands on the screen."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.arrays import Floats
from sim.terrain.ground import Terrain

FAR = 200_000.0  # m
_FAR_ABOVE = 50.0  # m to the top of a picture from above; a car at full speed stays within this
_FURTHEST_PICK = 2400.0  # m


@dataclass(frozen=True)
class View:
    """Drawing is relative to `origin`, so float32 loses nothing however far from home that is."""

    origin: Floats  # in the world
    eye: Floats  # relative to the origin, like all that follows
    axes: Floats  # rows: right, up, and towards the viewer
    projection: Floats
    size: tuple[int, int]  # pixels
    cut: Floats | None = None  # a plane (a, b, c, d); ground is drawn where ax + by + cz + d >= 0

    @cached_property
    def to_eye(self) -> Floats:
        """From points relative to the origin to the eye's own axes."""
        x, y, z = self.eye.tolist()
        return np.array(
            [*((a, b, c, -a * x - b * y - c * z) for a, b, c in self.axes.tolist()), (0, 0, 0, 1)]
        )

    @cached_property
    def matrix(self) -> Floats:
        """From points relative to the origin to clip space."""
        return self.projection @ self.to_eye

    @cached_property
    def planes(self) -> Floats:
        """The left, right, bottom and top of the view, and the cut, with unit normals facing in."""
        x, y, _, w = self.matrix
        planes = np.array([w + x, w - x, w + y, w - y, *([] if self.cut is None else [self.cut])])
        return planes / np.sqrt((planes[:, :3] ** 2).sum(axis=1, keepdims=True))

    @cached_property
    def orthographic(self) -> bool:
        return bool(self.projection[3, 3])

    @cached_property
    def half_height(self) -> float:
        """Metres from the middle of an orthographic picture to its top."""
        return float(1 / self.projection[1, 1])

    @property
    def far_above(self) -> bool:
        return self.orthographic and self.half_height > _FAR_ABOVE

    def to_pixels(self, points: Floats) -> Floats:
        """World points (..., 3) as pixels from the top left (..., 2); NaN behind the eye."""
        clip = (points - self.origin) @ self.matrix[:, :3].T + self.matrix[:, 3]
        w = np.where(clip[..., 3:] > 0.05, clip[..., 3:], np.nan)
        return (clip[..., :2] / w * (0.5, -0.5) + 0.5) * self.size

    def ray(self, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
        """The world start and unit direction of the line of sight through a pixel. It starts at any cut."""
        across = (2 * pixel[0] / self.size[0] - 1) / self.projection[0, 0]
        up = (1 - 2 * pixel[1] / self.size[1]) / self.projection[1, 1]
        offset = across * self.axes[0] + up * self.axes[1]
        start, direction = self.eye + offset, -self.axes[2]
        if not self.orthographic:
            start, direction = self.eye, (offset + direction) / np.linalg.norm(offset + direction)
        if self.cut is not None and (nearing := self.cut[:3] @ direction) > 0:
            start = start - direction * (self.cut[:3] @ start + self.cut[3]) / nearing
        return self.origin + start, direction


def looking(yaw: float, pitch: float) -> Floats:
    """Axes of an eye that faces `yaw` and is tilted down by `pitch`."""
    cos, sin, level, down = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return np.array([[cos, sin, 0.0], [-sin * down, cos * down, level], [sin * level, -cos * level, down]])


def perspective(field_of_view: float, aspect: float, near: float) -> Floats:
    """`field_of_view` spans the picture's height, or its width in a tall window."""
    focal = min(aspect, 1.0) / math.tan(field_of_view / 2)
    depth = 0, 0, (FAR + near) / (near - FAR), 2 * FAR * near / (near - FAR)
    return np.array([(focal / aspect, 0, 0, 0), (0, focal, 0, 0), depth, (0, 0, -1, 0)])


def orthographic(half_height: float, aspect: float, depth: float) -> Floats:
    """Shows from the eye to `depth` metres ahead."""
    projection = np.diag([1 / (half_height * aspect), 1 / half_height, -2 / depth, 1.0])
    projection[2, 3] = -1.0
    return projection


def pick(terrain: Terrain, start: Floats, direction: Floats) -> Floats | None:
    """Where a ray with a unit direction first meets the surface; None if it meets only sky."""
    distance = terrain.raycast(start, direction, None if direction[2] < -0.5 else _FURTHEST_PICK)
    if np.isinf(distance):
        return None
    x, y, _ = start + direction * distance
    return np.array([x, y, terrain.height(x, y)])
