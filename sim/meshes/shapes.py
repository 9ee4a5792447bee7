"""Low-poly solids. They carry no normals: the shaders find each facet's own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints


@dataclass(frozen=True)
class Shape:
    points: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside

    def moved(self, offset: ArrayLike) -> "Shape":
        return Shape(self.points + np.asarray(offset), self.triangles)

    def mirrored(self) -> "Shape":
        """Left for right."""
        return Shape(self.points * (-1, 1, 1), self.triangles[:, ::-1])

    def facing(self, *directions: ArrayLike) -> "Shape":
        """Only the triangles that face within 60 degrees of one of these unit vectors."""
        first, second, third = self.points[self.triangles.T]
        normals = np.cross(second - first, third - first)
        kept = (normals @ np.array(directions).T).max(axis=1) > 0.5 * np.linalg.norm(normals, axis=1)
        used, renumbered = np.unique(self.triangles[kept], return_inverse=True)
        return Shape(self.points[used], renumbered.reshape(-1, 3))

    def around_axle(self, copies: int) -> "Shape":
        """Copies spaced evenly round the x axis."""
        x, y, z = self.points.T
        turned = (y + 1j * z) * np.exp(2j * np.pi * np.arange(copies)[:, None] / copies)
        points = np.stack(np.broadcast_arrays(x, turned.real, turned.imag), axis=-1)
        triangles = self.triangles + len(x) * np.arange(copies)[:, None, None]
        return Shape(points.reshape(-1, 3), triangles.reshape(-1, 3))


def grid_triangles(rows: int, columns: int) -> Ints:
    """Two triangles for each cell of a grid whose points are numbered row by row."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return (first + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def loft(rings: ArrayLike, cap: Ints | None = None) -> Shape:
    """A skin over closed rings (k, n, 3), shut at both ends. `cap` triangulates a concave ring."""
    stacked = np.asarray(rings, dtype=float)
    count, sides, _ = stacked.shape
    wrapped = (np.arange(count)[:, None] * sides + np.arange(sides + 1) % sides).ravel()
    if cap is None:
        cap = np.array([(0, k, k + 1) for k in range(1, sides - 1)])
    triangles = np.vstack(
        [wrapped[grid_triangles(count, sides + 1)], cap[:, ::-1], cap + (count - 1) * sides]
    )
    points = stacked.reshape(-1, 3)
    inside_out = np.linalg.det(points[triangles]).sum() < 0  # six times the signed volume
    return Shape(points, triangles[:, ::-1] if inside_out else triangles)


def box(size: ArrayLike, top: ArrayLike | None = None) -> Shape:
    """Centred on the origin. `top` is the width and length of its upper face, where they differ."""
    width, length, height = np.asarray(size) / 2
    upper = (width, length) if top is None else np.asarray(top) / 2
    corners = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)])
    return loft([corners * (width, length, -height), corners * (*upper, height)])


def slab(profile: ArrayLike, width: ArrayLike) -> Shape:
    """A side view of (y, z) points, extruded across x. Each point may have a width of its own."""
    outline = np.asarray(profile, dtype=float)
    half = np.broadcast_to(np.asarray(width) / 2, len(outline))
    return loft([np.column_stack([side * half, outline]) for side in (-1, 1)], _clip_ears(outline))


def lathe(start: ArrayLike, end: ArrayLike, sections: ArrayLike, sides: int) -> Shape:
    """A round body on an axis. Each section is a share of the way along it and a radius."""
    axis = np.subtract(end, start, dtype=float)
    along = axis / np.linalg.norm(axis)
    first = np.cross(along, (0, 0, 1) if abs(along[2]) < 0.9 else (0, 1, 0))
    first /= np.linalg.norm(first)
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    circle = np.cos(angles) * first + np.sin(angles) * np.cross(along, first)
    return loft([start + share * axis + radius * circle for share, radius in np.asarray(sections)])


def rod(start: ArrayLike, end: ArrayLike, radius: ArrayLike, sides: int = 6) -> Shape:
    """`radius` is one number, or one for each end."""
    return lathe(start, end, np.column_stack([(0, 1), np.broadcast_to(radius, 2)]), sides)


def ball(size: ArrayLike, sides: int = 8) -> Shape:
    latitudes = np.linspace(-1, 1, sides // 2 + 1) * np.pi / 2 * (1 - 2 / sides)
    unit = lathe((0, 0, 0), (0, 0, 1), np.column_stack([np.sin(latitudes), np.cos(latitudes)]), sides)
    return Shape(unit.points * np.asarray(size) / 2, unit.triangles)


def coil(foot: Floats, height: float, radius: float, turns: int) -> Shape:
    """An upright spring."""
    share = np.linspace(0.0, 1.0, 5 * turns + 1)[:, None]
    out, up = radius * np.array([[1.25, 0.85, 0.85], [0.0, 0.25, -0.25]])  # the wire's section
    angle = 2 * np.pi * turns * share
    return loft(np.stack([out * np.cos(angle), out * np.sin(angle), up + height * share], axis=-1) + foot)


def _clip_ears(outline: Floats) -> Ints:
    """Triangles that fill a polygon, wound as it is. One that crosses itself is filled somehow."""
    points = outline[:, 0] + 1j * outline[:, 1]
    winding = np.sign((points.conj() * np.roll(points, -1)).imag.sum())
    left, triangles = list(range(len(points))), []

    def is_ear(corner: int) -> bool:
        a, b, c = (points[left[(corner + k) % len(left)]] for k in (-1, 0, 1))
        sides = [
            ((q - p).conjugate() * (points[left] - p)).imag * winding for p, q in ((a, b), (b, c), (c, a))
        ]
        convex = ((b - a).conjugate() * (c - b)).imag * winding > 0
        within = (np.min(sides, axis=0) > -1e-9) & ~np.isin(points[left], (a, b, c))
        return bool(convex and not within.any())

    while len(left) > 2:
        ear = next(filter(is_ear, range(len(left))), 0)
        triangles.append([left[(ear + k) % len(left)] for k in (-1, 0, 1)])
        del left[ear]
    return np.array(triangles)
