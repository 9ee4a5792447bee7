"""Rocks, and the small plants that a vehicle drives through."""

import numpy as np

from sim.meshes.scenery.parts import OWN_COLOUR, TINTED, Prop, circle, crown, fan, joined, prop, skin, stem
from sim.meshes.scenery.trees import boughs

_UP = np.array([0.0, 0.0, 1.0])


def boulder(sides: int, seed: int) -> Prop:
    """Its foot is the unit circle, which is what is solid. Above that it leans inwards."""
    random = np.random.default_rng(seed)
    rings = []
    for z, radius, rough in ((-0.6, 1.0, 0.0), (0.36, 1.0, 0.0), (0.8, 0.68, 0.18)):
        spread = radius * (1 + rough * random.uniform(-1, 1, (sides, 1))) * 2 / (1 + np.cos(np.pi / sides))
        ring = circle(sides, 2 * rough) * spread + (rough * 0.6, 0, z)
        rings.append(ring + _UP * (0.12 * random.uniform(-1, 1, (sides, 1)) - 0.5 * rough * ring[:, :1]))
    points = np.vstack([*rings, (0.0, 0.1, 1.0)])
    triangles = np.vstack([skin(3, sides), fan(3 * sides, 2 * sides, sides)])
    return prop(points, _UP, 0.88 + 0.2 * points[:, 2:], TINTED, triangles).faceted()


def stone() -> Prop:
    ring = circle(5) * np.array([[1.0], [0.7], [1.1], [0.8], [0.9]]) - 0.2 * _UP
    points = np.vstack([ring, (0.3, 0.1, 1.0), (-0.35, -0.1, 0.8)])
    triangles = [(0, 1, 5), (1, 2, 5), (2, 6, 5), (2, 3, 6), (3, 4, 6), (4, 5, 6), (4, 0, 5)]
    return prop(points, _UP, 1.0, TINTED, triangles).faceted()


def stump() -> Prop:
    """The unit cylinder, with a lid: what is solid of a tree whose crown is see-through."""
    side = stem([(0, 0, -0.5, 1), (0, 0, 1, 1)], 10, 1.0, TINTED)
    return joined(side, prop(np.vstack([side.vertices[10:, :3], _UP]), _UP, 1.2, TINTED, fan(10, 0, 10)))


def bush(fine: bool) -> Prop:
    """A dark heart with leafy sprigs growing out of it."""
    random = np.random.default_rng(7)
    parts = [crown([(0, 0, 0.3, 0.52, 0.45), *fine * [(0.35, 0.2, 0.2, 0.4, 0.35)]], False, 5)]
    count = 40 if fine else 11
    for number in range(count):
        rise, angle = 0.12 + 0.86 * (number + 0.5) / count, 2.4 * number
        out = np.array([np.cos(angle), np.sin(angle), 0]) * np.sqrt(1 - rise**2) + rise * _UP
        across = np.cross(out, random.normal(size=3))
        across *= (0.11 if fine else 0.19) / np.linalg.norm(across)
        tip = out * random.uniform(0.85, 1.0) * (0.9, 0.9, 1.0) + 0.1 * _UP
        points = [0.35 * tip, 0.78 * tip + across, tip * 1.05, 0.78 * tip - across]
        light = np.array([[0.75], [1.05], [1.25], [1.1]]) * random.uniform(0.9, 1.1)
        parts.append(prop(points, out + 0.4 * _UP, light, TINTED, [(0, 1, 2), (0, 2, 3)]))
    return joined(*parts)


def sapling() -> Prop:
    return boughs(4, 8, -0.02, 0.36, 0.05)


def fern(fronds: int) -> Prop:
    """Arching fronds. In a desert's colours it is an agave."""
    parts = []
    for number, out in enumerate(circle(fronds)):
        across, lift = np.cross(out, _UP) * 0.17, (1.0, 0.65, 0.85)[number % 3]
        bend = 0.6 * out + 0.8 * lift * _UP
        points = [-0.1 * _UP, bend + across, (1.7 - 0.6 * lift) * out + lift**2 * _UP, bend - across]
        light = [[0.55], [1.0], [1.25], [1.0]]
        parts.append(prop(points, 0.5 * out + _UP, light, TINTED, [(0, 1, 3), (1, 2, 3)]))
    return joined(*parts)


def tuft(blades: int) -> Prop:
    parts = []
    for number in range(blades):
        out, height = circle(1, 2.4 * number)[0], 1 - 0.45 * (number * 0.37 % 1)
        foot, across = out * (0.12 + 0.05 * number), np.cross(out, _UP) * 0.42 / blades**0.6
        points = [foot - across - 0.1 * _UP, foot + across - 0.1 * _UP, foot + 0.45 * out + height * _UP]
        light = [(0.82, 0.84, 0.82)] * 2 + [(1.26, 1.22, 1.05)]
        parts.append(prop(points, _UP, light, TINTED, [(0, 1, 2)]))
    return joined(*parts)


def flowers() -> Prop:
    """Three stalks. Only the heads take the copy's colour."""
    parts = []
    for out, height in zip(circle(3), (1.0, 0.75, 0.6), strict=True):
        head, across = 0.4 * out + height * _UP, np.cross(out, _UP) * 0.04
        stalk = prop(
            [0.2 * out - across, 0.2 * out + across, head], _UP, (0.4, 0.55, 0.25), OWN_COLOUR, [(0, 1, 2)]
        )
        petals = circle(4) * 0.13
        petals[:, 2] = -0.7 * petals @ out
        parts += [
            stalk,
            prop(head + petals, _UP, 1.0, TINTED, [(0, 1, 2), (0, 2, 3)]),
        ]
    return joined(*parts)
