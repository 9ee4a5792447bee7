"""The ground along a drive as glTF nodes, with its water, buildings, trees and boulders."""

import math

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.gltf.asset import Asset
from sim.meshes.scenery.trees import tree
from sim.meshes.scenery.undergrowth import boulder
from sim.terrain.ground import Terrain
from sim.terrain.mesh import WATER_COLOUR, Mesh, ground_mesh, solids_mesh, water_mesh
from sim.terrain.scenery.biomes import BOULDER, KINDS
from sim.terrain.scenery.solids import Solids

MOST_CELLS = 1_000_000  # about 90 MB; a drive that would need more gets a narrower strip
_PLOT = 8  # m a side of the squares that are taken or left
_BLOCK = 16  # plots a side in one node, whose vertices can then be numbered in 16 bits
_WHITE, _LEAVES = (1.0, 1.0, 1.0), (0.35, 0.52, 0.27)


def add_landscape(
    asset: Asset, terrain: Terrain, places: Floats, margin: float, reach: float, origin: Floats
) -> None:
    """Within `margin` of the places (n, 3). Where that is too much it shrinks, but not below `reach`."""
    plots = _plots_near(terrain, places, max(margin, reach), reach)
    ground, plain = asset.add_node("ground"), asset.add_material("tinted", _WHITE, 0.0)
    blocks, block_of = np.unique(plots // _BLOCK, axis=0, return_inverse=True)
    props: dict[int, int] = {}
    for number in range(len(blocks)):
        held = plots[block_of.ravel() == number]
        (west, south), (east, north) = _PLOT * held.min(axis=0), _PLOT * (held.max(axis=0) + 1)
        if terrain.extent:
            east, north = min(east, math.ceil(terrain.extent[0])), min(north, math.ceil(terrain.extent[1]))
        mesh = ground_mesh(terrain.land, west, south, east, north)
        centres = mesh.vertices[mesh.triangles[:, 2]]
        mesh = mesh.only(mesh.triangles[_within(held, centres[:, 0], centres[:, 1])])
        corner, name = np.array([west, south, origin[2]]), f"ground {west} {south}"
        shape = asset.add_mesh(name, [(mesh._replace(vertices=mesh.vertices - corner), plain)], coloured=True)
        asset.add_node(name, ground, shape, translation=corner - origin)

        if terrain.water_level is not None and mesh.vertices[:, 2].min() < terrain.water_level:
            water = _water(
                _PLOT * held - corner[:2], (east - west, north - south), terrain.water_level - origin[2]
            )
            shape = asset.add_mesh("water", [(water, asset.add_material("water", WATER_COLOUR, 1.0, 0.75))])
            asset.add_node(f"water {west} {south}", None, shape, translation=corner - origin)
        for kind, make in (("water", water_mesh), ("buildings", solids_mesh)):
            if len((mesh := make(terrain.land, west, south, east, north)).triangles):
                material = asset.add_material(kind, WATER_COLOUR, 1.0, 0.75) if kind == "water" else plain
                parts = [(mesh._replace(vertices=mesh.vertices - corner), material)]
                shape = asset.add_mesh(kind, parts, coloured=kind != "water")
                asset.add_node(f"{kind} {west} {south}", None, shape, translation=corner - origin)
        solids = terrain.land.solids_in(west, south, east, north)
        for solid in np.transpose(solids)[_within(held, solids.x, solids.y)]:
            _add_solid(asset, terrain, Solids(*solid), origin, props, plain)


def _plots_near(terrain: Terrain, places: Floats, margin: float, least: float) -> Ints:
    """The plots to take, as rows of (a, b) for the square whose corner is at _PLOT * (a, b)."""
    plots = np.unique((places[:, :2] // _PLOT).astype(np.int64), axis=0)
    neighbours = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)]
    for ring in range(math.ceil(margin / _PLOT)):
        wider = np.unique((plots[:, None] + neighbours).reshape(-1, 2), axis=0)
        if ring * _PLOT >= least and len(wider) * _PLOT**2 > MOST_CELLS:
            break
        plots = wider
    if terrain.extent:
        plots = plots[((plots >= 0) & (plots * _PLOT < terrain.extent)).all(axis=1)]
    return plots


def _within(plots: Ints, x: Floats, y: Floats) -> np.ndarray:
    """Whether each point of a block is in one of these plots of that block."""
    taken = np.zeros((_BLOCK, _BLOCK), bool)
    taken[plots[:, 0] % _BLOCK, plots[:, 1] % _BLOCK] = True
    return taken[(x // _PLOT % _BLOCK).astype(np.intp), (y // _PLOT % _BLOCK).astype(np.intp)]


def _water(corners: Floats, limits: tuple[float, float], level: float) -> Mesh:
    """A level square on each plot, from their south-west corners (n, 2)."""
    flat = np.minimum(corners[:, None] + _PLOT * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), limits).reshape(
        -1, 2
    )
    triangles = (4 * np.arange(len(corners))[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    vertices = np.column_stack([flat, np.full(len(flat), level)])
    return Mesh(vertices, triangles, np.tile((0.0, 0.0, 1.0), (len(flat), 1)), np.ones_like(vertices))


def _add_solid(
    asset: Asset, terrain: Terrain, solid: Solids, origin: Floats, props: dict[int, int], material: int
) -> None:
    """All of one kind share a mesh, which `props` remembers."""
    kind = int(solid.kind)
    if kind not in props:
        prop, tint = (
            (boulder(9, 0), terrain.land.biome.rock) if kind == BOULDER else (tree(kind, True), _LEAVES)
        )
        points, tinted, normals, colours = np.split(prop.vertices, [3, 4, 7], axis=1)
        mesh = Mesh(points, prop.triangles, normals, colours * np.where(tinted, tint, 1.0))
        props[kind] = asset.add_mesh(KINDS[kind], [(mesh, material)], coloured=True)
    width, half_turn = solid.radius if kind == BOULDER else solid.height, np.pi * solid.chance
    asset.add_node(
        KINDS[kind],
        mesh=props[kind],
        translation=np.array([solid.x, solid.y, solid.z]) - origin,
        rotation=np.array([0.0, 0.0, np.sin(half_turn), np.cos(half_turn)]),
        scale=np.array([width, width, solid.height]),
    )
