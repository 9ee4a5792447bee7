"""The pieces that plants are made of. Normals point out of a whole crown, so that light falls softly."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints
from sim.meshes.shapes import grid_triangles

OWN_COLOUR, TINTED = 0.0, 1.0


@dataclass(frozen=True)
class Prop:
    vertices: Floats
    """Rows of x, y, z, tinted, normal (3) and colour (3). Where `tinted` is 1, each copy's colour
    multiplies the vertex's own."""
    triangles: Ints  # anticlockwise from outside

    def two_sided(self) -> "Prop":
        return Prop(self.vertices, np.vstack([self.triangles, self.triangles[:, ::-1]]))

    def faceted(self) -> "Prop":
        """With a normal for each triangle."""
        corners = self.vertices[self.triangles]
        a, b, c = corners[..., :3].swapaxes(0, 1)
        corners[..., 4:7] = _unit(np.cross(b - a, c - a))[:, None]
        return Prop(corners.reshape(-1, corners.shape[-1]), np.arange(self.triangles.size).reshape(-1, 3))


def prop(
    points: ArrayLike, normals: ArrayLike, colours: ArrayLike, tinted: float, triangles: ArrayLike
) -> Prop:
    places = np.reshape(points, (-1, 3))
    vertices = np.empty((len(places), 10))
    vertices[:, :3], vertices[:, 3], vertices[:, 7:] = places, tinted, colours
    vertices[:, 4:7] = _unit(np.reshape(normals, (-1, 3)))
    return Prop(vertices, np.asarray(triangles))


def joined(*parts: Prop) -> Prop:
    firsts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    triangles = [part.triangles + first for part, first in zip(parts, firsts, strict=True)]
    return Prop(np.vstack([part.vertices for part in parts]), np.vstack(triangles))


def circle(sides: int, turn: float = 0.0) -> Floats:
    """Points of a level unit circle, shape (sides, 3)."""
    angles = turn + np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)])


def skin(rings: int, sides: int) -> Ints:
    """Triangles between closed rings of points, listed from the lowest ring up."""
    wrapped = (np.arange(rings)[:, None] * sides + np.arange(sides + 1) % sides).ravel()
    return np.asarray(wrapped[grid_triangles(rings, sides + 1)])


def fan(apex: int, first: int, sides: int) -> Ints:
    """Triangles from a closed ring of points to one point above it."""
    steps = np.arange(sides)
    return np.column_stack([first + steps, first + (steps + 1) % sides, np.full(sides, apex)])


def stem(path: ArrayLike, sides: int, colour: ArrayLike, tinted: float = OWN_COLOUR) -> Prop:
    """A tube through rows of (x, y, z, radius). Its corners stand out as far as its sides fall short."""
    rows, around = np.asarray(path, float), circle(sides)
    points = rows[:, None, :3] + around * rows[:, None, 3:] * 2 / (1 + np.cos(np.pi / sides))
    colours = np.broadcast_to(colour, (len(rows), 3)).repeat(sides, axis=0)
    return prop(points, np.tile(around, (len(rows), 1)), colours, tinted, skin(len(rows), sides))


def crown(lobes: ArrayLike, fine: bool, seed: int) -> Prop:
    """Foliage in rounded lobes of (x, y, z, radius, half height)."""
    rows, random = np.asarray(lobes, float), np.random.default_rng(seed)
    ball, triangles = _ball(fine)
    parts = []
    for lobe in rows:
        tumble, _ = np.linalg.qr(random.normal(size=(3, 3)))
        out = ball @ (tumble * np.sign(np.linalg.det(tumble)))
        swell = random.uniform(0.88, 1.06, (len(out), 1)) * (1.0 if fine else 1.1)
        points = out * swell * lobe[[3, 3, 4]] + lobe[:3]
        parts.append(_foliage(points, out, random.uniform(-0.04, 0.04), rows, triangles))
    return _without_hidden(joined(*parts), rows)


def sprays(lobes: ArrayLike, count: int, size: float) -> Prop:
    """Loose sprays of leaves over a crown, a triangle each, which break up its outline."""
    rows, random = np.asarray(lobes, float), np.random.default_rng(count)
    areas = rows[:, 3] * (rows[:, 3] + rows[:, 4])
    on = rows[random.choice(len(rows), 3 * count, p=areas / areas.sum())]
    out = _unit(random.normal(size=(3 * count, 3)))
    middles = on[:, :3] + out * on[:, [3, 3, 4]] * random.uniform(0.98, 1.12, (3 * count, 1))
    outside = np.flatnonzero(_depths(middles, rows).min(axis=1) > 0.97)[:count]
    out, middles = out[outside], middles[outside]
    along = _unit(np.cross(out, random.normal(size=out.shape)) + 0.55 * out)
    across = _unit(np.cross(along, out + random.normal(0, 0.6, out.shape)))
    points = middles[:, None] + size * np.stack(
        [along, 0.7 * across - 0.5 * along, -0.7 * across - 0.5 * along], 1
    )
    glint = random.uniform(-0.04, 0.13, (len(out), 1)).repeat(3, axis=0)
    triangles = np.arange(3 * len(out)).reshape(-1, 3)
    return _foliage(points.reshape(-1, 3), out.repeat(3, axis=0), glint, rows, triangles)


def _foliage(points: Floats, out: Floats, glint: Floats | float, lobes: Floats, triangles: Ints) -> Prop:
    """Darker and bluer below and within. `out` points away from each vertex's own lobe."""
    low, high = (lobes[:, 2] - lobes[:, 4]).min(), (lobes[:, 2] + lobes[:, 4]).max()
    normals = 0.7 * out + 0.65 * _unit(points - (0, 0, 0.6 * low + 0.4 * high))
    light = 0.78 + 0.26 * (points[:, 2:] - low) / (high - low) + 0.1 * out[:, 2:] + glint
    return prop(points, normals, light ** np.array([1.2, 1.0, 0.6]), TINTED, triangles)


def _depths(points: Floats, lobes: Floats) -> Floats:
    """For each point and lobe: 0 at the lobe's middle and 1 on its surface."""
    return np.asarray(np.linalg.norm((points[:, None] - lobes[:, :3]) / lobes[:, [3, 3, 4]], axis=-1))


def _without_hidden(whole: Prop, lobes: Floats) -> Prop:
    """Drop the triangles that lie deep inside another lobe."""
    buried = _depths(whole.vertices[:, :3], lobes)[whole.triangles].max(axis=1).min(axis=1) < 0.9
    return Prop(whole.vertices, whole.triangles[~buried])


@cache
def _ball(fine: bool) -> tuple[Floats, Ints]:
    """An icosahedron on the unit sphere; if `fine`, with each face cut in four."""
    golden = (1 + 5**0.5) / 2
    points = _unit(
        np.array([np.roll((0, a, b), k) for a in (-1, 1) for b in (-golden, golden) for k in range(3)])
    )
    near = points @ points.T > 0.4
    faces = np.array(
        [f for f in combinations(range(12), 3) if all(near[pair] for pair in combinations(f, 2))]
    )
    faces = np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])
    if not fine:
        return points, faces
    sides = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    edges, numbers = np.unique(sides, axis=0, return_inverse=True)
    six = np.hstack([faces, 12 + numbers.reshape(-1, 3)])  # corners, then the middles of the sides
    quarters = six[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    return np.vstack([points, _unit(points[edges].sum(axis=1))]), quarters


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
