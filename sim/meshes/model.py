"""A vehicle as one mesh. Each vertex rides on a joint, which `Joints` moves with the vehicle's state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints
from sim.meshes import shapes
from sim.meshes.joints import BODY, STEERING, Joints
from sim.meshes.pieces import CHASSIS, GLOSS, Finish, Piece, assemble
from sim.meshes.running_gear import running_gear, stretched
from sim.meshes.shapes import box, slab
from sim.vehicles.spec.bodywork import Part, rgb
from sim.vehicles.spec.definition import Vehicle, per_vehicle


@dataclass(frozen=True)
class Model:
    vertices: Floats  # rows of x, y, z, joint and finish
    triangles: Ints
    shadow_triangles: Ints
    low: Floats  # the corners of the box around the body and wheels
    high: Floats
    window: Floats | None  # the points of the largest glass part

    @cached_property
    def corners(self) -> Floats:
        """All eight of the box around the body and wheels."""
        return np.array(list(product(*zip(self.low, self.high, strict=True))))


@per_vehicle
def rigged(vehicle: Vehicle) -> tuple[Joints, Model]:
    """A vehicle's joints and model, which are built once and shared."""
    joints = Joints(vehicle)
    return joints, build_model(vehicle, joints)


def build_model(vehicle: Vehicle, joints: Joints) -> Model:
    body = body_pieces(vehicle)
    pieces = [*body, *running_gear(vehicle, joints)]
    vertices, triangles, casting = assemble(pieces)
    rims = np.array([(wheel.width / 2, wheel.radius, wheel.radius) for wheel in vehicle.wheels])
    outline = np.vstack(
        [vehicle.hubs - rims, vehicle.hubs + rims, vehicle.skids, *(p.shape.points for p in body)]
    )
    glass = [piece.shape.points for piece in body if piece.finish[3] == GLOSS["glass"]]
    window = max(glass, key=lambda points: float(np.ptp(points, axis=0).prod()), default=None)
    return Model(vertices, triangles, casting, outline.min(0), outline.max(0), window)


def body_pieces(vehicle: Vehicle) -> list[Piece]:
    bodywork = [piece for part in vehicle.body.parts for piece in _bodywork(vehicle, part)]
    return [*_underside(vehicle), *(bodywork or _plain_body(vehicle))]


def _underside(vehicle: Vehicle) -> Iterator[Piece]:
    """The very surface that the skids keep off the ground."""
    profile = vehicle.hull.underside
    top = profile[:, 1].max() + 0.06
    outline = np.vstack([profile, (profile[-1, 0], top), (profile[0, 0], top)])
    yield Piece(slab(outline, vehicle.hull.width), CHASSIS, BODY)


def _bodywork(vehicle: Vehicle, part: Part) -> Iterator[Piece]:
    shape = getattr(shapes, part.shape)(**part.dimensions).moved(part.offset)
    finish = (*(part.colour or vehicle.colour), GLOSS[part.material])
    joint: int | Ints = BODY
    if part.steers:
        joint = stretched(shape, BODY, STEERING) if part.shape == "rod" else STEERING
    for each in (shape, shape.mirrored())[: 1 + part.mirror]:
        yield Piece(each, finish, joint, casts_shadow=part.material != "lamp")


def _plain_body(vehicle: Vehicle) -> Iterator[Piece]:
    """A deck and a cab, for a file with no bodywork."""
    profile, width = vehicle.hull.underside, vehicle.hull.width
    tail, nose, floor = profile[0, 0], profile[-1, 0], profile[:, 1].max() + 0.06
    length, unit = nose - tail, min(0.3 * width, 0.15 * (nose - tail))
    paint, cab = (*vehicle.colour, GLOSS["paint"]), tail + 0.62 * length
    blocks: list[tuple[ArrayLike, float, ArrayLike, Finish]] = [
        ((width, length, unit), 0.95, (0, (tail + nose) / 2, floor + unit / 2), paint),
        ((0.9 * width, 0.4 * length, unit), 0.8, (0, cab, floor + 1.5 * unit), (*rgb("#243544"), 1.0)),
        ((0.75 * width, 0.34 * length, unit / 6), 0.9, (0, cab, floor + 2.08 * unit), paint),
    ]
    for size, taper, centre, finish in blocks:
        yield Piece(box(size, np.multiply(size, taper)[:2]).moved(centre), finish, BODY)
