"""The trees. Up to a vehicle's height, each trunk is the cylinder that the terrain calls solid."""

import numpy as np

from sim.meshes.scenery.parts import OWN_COLOUR, TINTED, Prop, circle, crown, fan, joined, prop, sprays, stem
from sim.terrain.scenery.biomes import ACACIA, BIRCH, CACTUS, LARCH, OAK, PALM, PINE, SPRUCE
from sim.terrain.scenery.solids import GIRTH

_ROOT = -0.15  # a trunk goes on under the ground, so that no gap shows on a slope
BARK, _RED_BARK, WHITE_BARK = (0.46, 0.38, 0.31), (0.62, 0.41, 0.29), (0.9, 0.88, 0.82)
# By kind: the lobes of its crown as (x, y, z, radius, half height), and those that a fine model adds.
_LOBES: dict[int, tuple[list[tuple[float, ...]], list[tuple[float, ...]]]] = {
    PINE: (
        [(0.01, 0, 0.9, 0.13, 0.1), (0.11, 0.03, 0.76, 0.15, 0.085), (-0.08, 0.01, 0.65, 0.16, 0.09)],
        [(0.02, -0.13, 0.58, 0.1, 0.055), (0.05, 0.13, 0.55, 0.09, 0.05), (-0.06, -0.06, 0.8, 0.11, 0.07)],
    ),
    OAK: (
        [
            (0, 0, 0.76, 0.26, 0.23),
            (0.2, 0.05, 0.56, 0.21, 0.18),
            (-0.13, 0.18, 0.58, 0.21, 0.19),
            (-0.09, -0.19, 0.53, 0.21, 0.17),
        ],
        [(0.15, -0.17, 0.68, 0.15, 0.13), (-0.25, -0.02, 0.68, 0.14, 0.12), (0.1, 0.26, 0.47, 0.13, 0.1)],
    ),
    BIRCH: (
        [(0, 0, 0.8, 0.13, 0.2), (0.07, 0.03, 0.58, 0.16, 0.19), (-0.08, -0.04, 0.52, 0.14, 0.17)],
        [(-0.05, 0.1, 0.68, 0.1, 0.12), (0.05, -0.11, 0.66, 0.1, 0.13)],
    ),
    ACACIA: (
        [(0.05, 0, 0.92, 0.36, 0.08), (-0.28, 0.14, 0.82, 0.28, 0.07), (0.22, -0.28, 0.8, 0.27, 0.065)],
        [(0.25, 0.3, 0.84, 0.22, 0.055)],
    ),
}
LEAFY = tuple(_LOBES)


def leaves(kind: int) -> Prop:
    """What the fine model of a `LEAFY` tree gains from close by."""
    return sprays(_lobes(kind, True), 520, 0.032 if kind in (OAK, ACACIA) else 0.023)


def tree_in_leaf(kind: int) -> Prop:
    return joined(leaves(kind).two_sided(), tree(kind, True)) if kind in LEAFY else tree(kind, True)


def tree(kind: int, fine: bool) -> Prop:
    """`fine` has three or four times the triangles."""
    return _TREES[kind](GIRTH[kind], fine)


def boughs(tiers: int, sides: int, foot: float, radius: float, droop: float = 0.03) -> Prop:
    """A conifer's foliage from `foot` to the top: cones with ragged hems, each shading the one below."""
    random, parts = np.random.default_rng(tiers), []
    pitch = (1 - foot) / (tiers + 0.55)
    for tier in range(tiers):
        hem, tips = foot + tier * pitch, (np.arange(sides) % 2 == 0)[:, None]
        out = circle(sides, tier * (2 * np.pi / sides + 0.2))
        reach = radius * (1 - tier / (tiers + 0.35)) ** 0.9 * np.where(tips, 1.1, 0.8)
        ring = out * reach * random.uniform(0.9, 1.1, (sides, 1)) + (0, 0, 1) * (hem + droop * ~tips)
        top = min(hem + 2.1 * pitch, 1.0 - 0.04 * (tiers - 1 - tier))
        light = np.append(np.where(tips, 1.1, 0.9), [1.1 if tier == tiers - 1 else 0.55, 0.45])
        light = light[:, None] * (0.86 + 0.2 * tier / tiers)
        points = np.vstack([ring, (0, 0, top), (0, 0, hem + 0.3 * pitch)])
        normals = np.vstack([out + np.array([0, 0, 0.45]), (0, 0, 1), (0, 0, -1)])
        triangles = np.vstack([fan(sides, 0, sides), fan(sides + 1, 0, sides)[:, ::-1]])
        parts.append(prop(points, normals, light, TINTED, triangles))
    return joined(*parts[::-1])


def _trunk(girth: float, fine: bool, colour: object, *above: tuple[float, ...]) -> Prop:
    """`above` are rows of x, y, z and a share of the girth, which carry on from the straight part."""
    path = np.array([(0, 0, _ROOT, 1), (0, 0, 0.3, 1), *above]) * (1, 1, 1, girth)
    shade = np.append(0.7, np.ones(len(path) - 1))[:, None]
    return stem(path, 9 if fine else 6, shade * np.asarray(colour))


def _limb(girth: float, colour: object, foot: float, tip: tuple[float, ...]) -> Prop:
    return stem([(0, 0, foot, 0.55 * girth), (*tip, 0.25 * girth)], 4, np.asarray(colour))


def _spruce(girth: float, fine: bool) -> Prop:
    return joined(boughs(7 if fine else 4, 14 if fine else 8, 0.2, 0.235), _trunk(girth, fine, BARK))


def _larch(girth: float, fine: bool) -> Prop:
    return joined(boughs(8 if fine else 5, 12 if fine else 6, 0.24, 0.2, 0.015), _trunk(girth, fine, BARK))


def _lobes(kind: int, fine: bool) -> list[tuple[float, ...]]:
    main, lesser = _LOBES[kind]
    return [*main, *lesser] if fine else main


def _pine(girth: float, fine: bool) -> Prop:
    lobes = _lobes(PINE, fine)
    limbs = [_limb(girth, _RED_BARK, lobe[2] - 0.12, lobe[:3]) for lobe in lobes[1:] if fine]
    return joined(crown(lobes, fine, 1), _trunk(girth, fine, _RED_BARK, (0.01, 0, 0.85, 0.45)), *limbs)


def _oak(girth: float, fine: bool) -> Prop:
    lobes = _lobes(OAK, fine)
    limbs = [_limb(girth, BARK, 0.26, lobe[:3]) for lobe in lobes[1 : 4 if fine else 3]]
    return joined(crown(lobes, fine, 2), _trunk(girth, fine, BARK, (-0.02, -0.03, 0.58, 0.5)), *limbs)


def _birch(girth: float, fine: bool) -> Prop:
    return joined(crown(_lobes(BIRCH, fine), fine, 3), _trunk(girth, fine, WHITE_BARK, (0.01, 0, 0.55, 0.6)))


def _acacia(girth: float, fine: bool) -> Prop:
    lobes = _lobes(ACACIA, fine)
    limbs = [_limb(girth, BARK, 0.38, lobe[:3]) for lobe in lobes]
    return joined(crown(lobes, fine, 4), _trunk(girth, fine, BARK, (0, 0, 0.46, 0.6)), *limbs)


def _cactus(girth: float, fine: bool) -> Prop:
    """A saguaro. Its arms start above most vehicles."""
    sides = 10 if fine else 6
    column = [(0, 0, _ROOT, girth), (0, 0, 0.93, girth), (0, 0, 0.98, 0.7 * girth), (0, 0, 1, 0)]
    parts = [stem(column, sides, [[0.7], [1.05], [1.15], [1.2]], TINTED)]
    for side, foot, top in ((1, 0.42, 0.82), (-1, 0.52, 0.74)):
        arm = [(0, foot - 0.04, 0.03), (0.11, foot, 0.055), (0.17, foot + 0.08, 0.042)]
        arm += [(0.175, top - 0.04, 0.042), (0.175, top, 0.015), (0.175, top + 0.003, 0)]
        parts.append(stem([(side * x, 0, z, radius) for x, z, radius in arm], sides - 1, 1.0, TINTED))
    whole = joined(*parts)
    return whole.faceted() if fine else whole


def _palm(girth: float, fine: bool) -> Prop:
    top, fronds = np.array([0.08, 0, 0.88]), []
    for number, out in enumerate(circle(14 if fine else 9)):
        lift = (0.12, 0.0, 0.06)[number % 3]
        rib = [
            top + out * far + (0, 0, rise + lift * far / 0.2)
            for far, rise in ((0, 0), (0.2, 0.02), (0.38, -0.2))
        ]
        hem = np.cross(out, (0, 0, 0.06))
        points = [*rib, rib[1] + hem - (0, 0, 0.045), rib[1] - hem - (0, 0, 0.045)]
        light = [[0.7], [1.15], [1.05], [0.85], [0.85]]
        faces = [(0, 3, 1), (3, 2, 1), (0, 1, 4), (4, 1, 2)]
        fronds.append(prop(points, out + np.array([0, 0, 1.2]), light, TINTED, faces).two_sided())
    return joined(*fronds, _trunk(girth, fine, (0.58, 0.46, 0.34), (0.025, 0, 0.6, 0.8), (*top, 0.65)))


_TREES = {
    SPRUCE: _spruce,
    PINE: _pine,
    OAK: _oak,
    BIRCH: _birch,
    LARCH: _larch,
    CACTUS: _cactus,
    ACACIA: _acacia,
    PALM: _palm,
}


# Billboards stand in for distant trees. They are turned to face the eye, which is towards -y.
# Their normals bulge as a crown's do, so the light on them matches the full models.


def spire(tiers: int) -> Prop:
    """A conifer, two units wide at its hem."""
    parts = []
    for tier in range(tiers):
        width, hem = 1 - tier / (tiers + 0.3), tier / (tiers + 0.5)
        top, y = min(hem + 1.7 / (tiers + 0.3), 1.0), -0.1 * tier
        points = [(-width, y, hem), (width, y, hem), (0, y, top)]
        light = np.array([[0.9], [0.9], [1.0 if tier == tiers - 1 else 0.7]]) * (0.92 + 0.07 * tier)
        parts.append(
            prop(points, [(-1, -0.8, 0.4), (1, -0.8, 0.4), (0, -0.7, 0.7)], light, TINTED, [(0, 1, 2)])
        )
    return joined(*parts)


def oval(corners: int) -> Prop:
    """A rounded crown two units wide."""
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    across, up = np.sin(angles), -np.cos(angles) * 1.05
    z = 0.5 + 0.5 * up
    points = np.column_stack([across * (1.05 - 0.12 * up), np.zeros(corners), z])
    normals = np.column_stack([across, np.full(corners, -0.9), 0.25 + up])
    triangles = [(0, k, k + 1) for k in range(1, corners - 1)]
    return prop(points, normals, (0.87 + 0.2 * up[:, None]) ** np.array([1.2, 1.0, 0.6]), TINTED, triangles)


def on_trunk(foliage: Prop, width: float, bark: tuple[float, float, float]) -> Prop:
    points = [(-width, 0.5, -0.15), (width, 0.5, -0.15), (0, 0.5, 0.95)]
    return joined(foliage, prop(points, (0.3, -1, 0), np.multiply(bark, 0.8), OWN_COLOUR, [(0, 1, 2)]))
