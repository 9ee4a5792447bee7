"""The lesson's models as triangles: blocks of ground, the lone wheel and the vehicles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.app.ui.lesson import cells
from sim.app.ui.lesson.cells import NEIGHBOUR, RADIUS, CellModel
from sim.arrays import Floats, Ints
from sim.meshes import shapes
from sim.meshes.joints import STEERING
from sim.meshes.model import rigged
from sim.terrain.cell import POINTS, TRIANGLES
from sim.terrain.heightmap import HeightMap
from sim.world.frame import Frame

LAYOUT = (3, 3, 3)  # a point; its colour; how strongly the borders and each diagonal are drawn on it
_GRASS, _NEIGHBOURS, _EARTH = (0.47, 0.7, 0.3), (0.42, 0.55, 0.38), (0.52, 0.39, 0.28)
_TYRE, _HUB, _SPOKES = (0.13, 0.13, 0.15), (0.9, 0.9, 0.88), (0.85, 0.22, 0.17)
# Each folded surface's diagonals, and a shade for each of `TRIANGLES` that tells its facets apart.
_FOLDS: dict[cells.Surface, tuple[tuple[int, int], tuple[float, ...]]] = {
    cells.cut_nw_to_se: ((1, 0), (1.1, 0.85, 0.85, 1.1)),
    cells.cut_sw_to_ne: ((0, 1), (0.85, 0.85, 1.1, 1.1)),
    cells.four_triangles: ((1, 1), (1.1, 0.85, 1.1, 0.85)),
}
_FLOOR = -0.02  # m, that the blocks stand on
_FAR_BELOW = HeightMap(
    np.full((2, 2), -9.0)
)  # tracks give way to the ground, which would hide that they sink


class Solid(NamedTuple):
    vertices: Floats  # rows as in `LAYOUT`
    triangles: Ints
    opacity: float = 1.0


def large_cell(model: CellModel) -> list[Solid]:
    diagonals, shades = _FOLDS.get(model.surface, ((0, 0), (1, 1, 1, 1)))
    solids = _block(model.points()[None], np.outer(np.repeat(shades, 3), _GRASS), (1, *diagonals))
    for column in (-1, 1):
        points = model.points(column)  # it is level from west to east, so it can be cut short
        points[:, 0] = points[:, 0].clip(-NEIGHBOUR, 1 + NEIGHBOUR)
        solids += _block(points[None], _NEIGHBOURS, (1, 0, 0))
    return solids


def wheel(model: CellModel) -> list[Solid]:
    """Its tyre narrows to an edge, so that it touches at one point, on a side slope too."""
    axle, across = model.wheel[0], np.array([0, 0.14 * RADIUS, 0])
    tyre = RADIUS * np.array([0.72, 0.9, 1.0, 0.9, 0.72])
    parts = [
        (
            shapes.lathe(axle - across, axle + across, np.column_stack([(0, 0.1, 0.5, 0.9, 1), tyre]), 48),
            _TYRE,
        ),
        (shapes.rod(axle - 1.1 * across, axle + 1.1 * across, 0.7 * RADIUS, 48), _HUB),
    ]
    for angle in np.arange(3) * np.pi / 3 - model.x / RADIUS:
        spoke = 0.68 * RADIUS * np.array([np.cos(angle), 0, np.sin(angle)])
        parts += [
            (shapes.rod(at - spoke, at + spoke, 0.06 * RADIUS), _SPOKES)
            for at in (axle - across, axle + across)
        ]
    return [Solid(_rows(shape.points, colour), shape.triangles) for shape, colour in parts]


def ground(terrain: HeightMap) -> list[Solid]:
    rows, columns = terrain.heights.shape
    centres = np.dstack(np.meshgrid(np.arange(columns - 1), np.arange(rows - 1))).reshape(-1, 1, 2) + 0.5
    flat = centres + POINTS
    return _block(np.dstack([flat, terrain.height(flat[..., 0], flat[..., 1])]), _GRASS, (0.55, 0.3, 0.3))


def vehicle(frame: Frame, opacity: float) -> list[Solid]:
    """The running gear, and then the body with this opacity."""
    joints, model = rigged(frame.vehicle)
    carried_by = model.vertices[:, 3].astype(np.intp)
    matrices = joints.place(frame, _FAR_BELOW)[carried_by]
    points = np.einsum("nij,nj->ni", matrices[..., :3], model.vertices[:, :3]) + matrices[..., 3]
    rows = _rows(points + frame.pose.position, model.vertices[:, 4:7])
    of_body = (carried_by[model.triangles] <= STEERING).all(axis=1)
    return [Solid(rows, model.triangles[~of_body]), Solid(rows, model.triangles[of_body], opacity)]


def _block(points: Floats, colour: ArrayLike, lines: ArrayLike) -> list[Solid]:
    """Cells from their five points (n, 5, 3): their tops, and walls of earth down from every border."""
    rim = points[:, :4]
    feet = np.dstack([rim[..., :2], np.minimum(rim[..., 2], _FLOOR)])
    walls = np.stack([rim, feet, np.roll(feet, -1, axis=1), np.roll(rim, -1, axis=1)], axis=2)
    return [
        _loose(_rows(points[:, TRIANGLES].reshape(-1, 3), colour, lines)),
        _loose(_rows(walls[:, :, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), _EARTH)),
    ]


def _rows(points: Floats, colour: ArrayLike, lines: ArrayLike = (0, 0, 0)) -> Floats:
    return np.hstack(np.broadcast_arrays(points, colour, lines))


def _loose(rows: Floats) -> Solid:
    """Each three rows are a triangle."""
    return Solid(rows, np.arange(len(rows)).reshape(-1, 3))
