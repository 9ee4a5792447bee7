"""A vehicle as a few rigid blocks, for when it is a few pixels long and there are thousands."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.joints import BODY
from sim.meshes.model import body_pieces, rigged
from sim.meshes.pieces import RUBBER, Finish, Piece, assemble, with_facet_normals
from sim.meshes.shapes import Shape, box
from sim.terrain.features.lines import run_starts
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_SIDES, _UP = ((1, 0, 0), (-1, 0, 0)), (0, 0, 1)
_ENDS = (0, 1, 0), (0, -1, 0)


@per_vehicle
def block_models(vehicle: Vehicle) -> tuple[tuple[Floats, Ints], ...]:
    """Vertices and triangles with facet normals: its main parts, one block for the whole, and its shadow.

    A finish here is a colour and its brightness, which sets apart parts of one paint.
    """
    model, paint, dark = rigged(vehicle)[1], vehicle.colour, (*RUBBER[:3], 1.0)
    points = (each.shape.points for each in body_pieces(vehicle)[1:])
    hull, *others = sorted((_bounds(each) for each in points), key=lambda each: -np.ptp(each, axis=0).prod())
    parts = [_block(hull, (*paint, 0.85), 0.88)]
    for axle in (
        [vehicle.hubs] if vehicle.tracks else np.split(vehicle.hubs, run_starts(vehicle.hubs[:, 1])[1:])
    ):
        radius, width = axle[:, 2].max(), vehicle.wheels[0].width
        wheels = _bounds(axle) + np.outer((-1, 1), (width / 2, radius, 0.8 * radius))
        parts.append(_block(wheels, dark, 1.0, *_SIDES, _UP))
    above = [each for each in others if each[1, 2] > 1.15 * hull[1, 2]]
    for cabin in above[:1]:
        parts += [_block(cabin, (*paint, 0.65), 0.7, *_SIDES, *_ENDS), _block(cabin, (*paint, 1.1), 0.7, _UP)]
    guns = [
        each for each in above[1:] if np.ptp(each[:, 1]) > 0.3 * np.ptp(hull[:, 1]) > 4 * np.ptp(each[:, 0])
    ]
    parts += [_block(each, (*paint, 0.6), 1.0, _UP) for each in guns[:1]]
    whole = np.array([(model.low[0], hull[0, 1], 0), (model.high[0], hull[1, 1], hull[1, 2])])
    models = parts, [_block(whole, (*paint, 0.9), 0.7)], [_block(whole * (1, 1, 0.01), dark, 1.0, _UP)]
    return tuple(with_facet_normals(*assemble(each)[:2]) for each in models)


def _bounds(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _block(bounds: Floats, finish: Finish, taper: float, *faces: tuple[int, int, int]) -> Piece:
    """With only these faces, or else all but its underside."""
    size = np.ptp(bounds, axis=0)
    # The faces are chosen on a cube, since a low block's sides may lean further than `facing` allows.
    cube = box((1, 1, 1), (taper, taper)).facing(*(faces or (*_SIDES, *_ENDS, _UP)))
    return Piece(Shape(cube.points * size + bounds.mean(axis=0), cube.triangles), finish, BODY)
