"""A vehicle as one mesh. Each vertex rides on a joint, which `Joints` moves with the vehicle's state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints
from sim.meshes import shapes
from sim.meshes.belt import LINKS
from sim.meshes.joints import BODY, STEERING, Joints, spring_seats
from sim.meshes.shapes import Shape, box, lathe, rod, slab
from sim.vehicles.spec.bodywork import Colour, Part, rgb
from sim.vehicles.spec.definition import Tracks, Vehicle, Wheel, per_vehicle

Finish = tuple[float, float, float, float]
"""A colour and its gloss, from 0 to 1, or 2 for a lamp."""

_GLOSS = {"paint": 0.6, "matt": 0.0, "trim": 0.1, "metal": 0.7, "glass": 1.0, "lamp": 2.0}
_RUBBER = (*rgb("#2a2a2d"), 0.0)
_TREAD = (*rgb("#3d3b3a"), 0.0)
_CHASSIS = (*rgb("#303236"), 0.0)
_ALLOY = (*rgb("#e4e2dc"), 0.4)
_COIL = (*rgb("#ff8a2a"), 0.4)
_LINK_STEEL = ((*rgb("#5a554e"), 0.1), (*rgb("#46423e"), 0.1))
_TYRE_SIDES = 20  # the flats of a 0.4 m wheel then lie within 5 mm of its circle


@dataclass(frozen=True)
class _Piece:
    shape: Shape
    finish: Finish
    joint: int | Ints  # for the whole, or for each point
    casts_shadow: bool = True  # details that add nothing to the outline are not drawn twice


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
    body = [
        *_underside(vehicle),
        *(piece for part in vehicle.body.parts for piece in _bodywork(vehicle, part)),
    ]
    if not vehicle.body.parts:
        body += _plain_body(vehicle)
    pieces = [*body, *_running_gear(vehicle, joints)]

    vertices, triangles, first = [], [], 0
    for piece in pieces:
        rows = np.empty((len(piece.shape.points), 8), np.float32)
        rows[:, :3], rows[:, 3], rows[:, 4:] = piece.shape.points, piece.joint, piece.finish
        vertices.append(rows)
        triangles.append(piece.shape.triangles + first)
        first += len(rows)
    casting = [each for each, piece in zip(triangles, pieces, strict=True) if piece.casts_shadow]
    rims = np.array([(wheel.width / 2, wheel.radius, wheel.radius) for wheel in vehicle.wheels])
    outline = np.vstack(
        [vehicle.hubs - rims, vehicle.hubs + rims, vehicle.skids, *(p.shape.points for p in body)]
    )
    glass = [piece.shape.points for piece in body if piece.finish[3] == _GLOSS["glass"]]
    window = max(glass, key=lambda points: float(np.ptp(points, axis=0).prod()), default=None)
    return Model(
        np.vstack(vertices), np.vstack(triangles), np.vstack(casting), outline.min(0), outline.max(0), window
    )


def _underside(vehicle: Vehicle) -> Iterator[_Piece]:
    """The very surface that the skids keep off the ground."""
    profile = vehicle.hull.underside
    top = profile[:, 1].max() + 0.06
    outline = np.vstack([profile, (profile[-1, 0], top), (profile[0, 0], top)])
    yield _Piece(slab(outline, vehicle.hull.width), _CHASSIS, BODY)


def _bodywork(vehicle: Vehicle, part: Part) -> Iterator[_Piece]:
    shape = getattr(shapes, part.shape)(**part.dimensions).moved(part.offset)
    finish = (*(part.colour or vehicle.colour), _GLOSS[part.material])
    joint: int | Ints = BODY
    if part.steers:
        joint = _stretched(shape, BODY, STEERING) if part.shape == "rod" else STEERING
    for each in (shape, shape.mirrored())[: 1 + part.mirror]:
        yield _Piece(each, finish, joint, casts_shadow=part.material != "lamp")


def _plain_body(vehicle: Vehicle) -> Iterator[_Piece]:
    """A deck and a cab, for a file with no bodywork."""
    profile, width = vehicle.hull.underside, vehicle.hull.width
    tail, nose, floor = profile[0, 0], profile[-1, 0], profile[:, 1].max() + 0.06
    length, unit = nose - tail, min(0.3 * width, 0.15 * (nose - tail))
    paint, cab = (*vehicle.colour, _GLOSS["paint"]), tail + 0.62 * length
    blocks: list[tuple[ArrayLike, float, ArrayLike, Finish]] = [
        ((width, length, unit), 0.95, (0, (tail + nose) / 2, floor + unit / 2), paint),
        ((0.9 * width, 0.4 * length, unit), 0.8, (0, cab, floor + 1.5 * unit), (*rgb("#243544"), 1.0)),
        ((0.75 * width, 0.34 * length, unit / 6), 0.9, (0, cab, floor + 2.08 * unit), paint),
    ]
    for size, taper, centre, finish in blocks:
        yield _Piece(box(size, np.multiply(size, taper)[:2]).moved(centre), finish, BODY)


def _running_gear(vehicle: Vehicle, joints: Joints) -> Iterator[_Piece]:
    tracks = vehicle.tracks
    for number, (wheel, seat) in enumerate(zip(vehicle.wheels, spring_seats(vehicle), strict=True)):
        spinning, carrier, spring = (
            int(each[number]) for each in (joints.wheels, joints.carriers, joints.springs)
        )
        if tracks:
            yield from _road_wheel(wheel.radius - tracks.thickness, wheel.width, vehicle.colour, spinning)
            yield _swing_arm(vehicle, wheel, carrier)
        else:
            yield from _tyre(wheel, spinning)
            yield from _fork(wheel, seat, carrier) if wheel.x == 0 else _strut(wheel, seat, carrier, spring)
    if tracks:
        for joint, pulley in zip(joints.pulleys.tolist(), (tracks.sprocket, tracks.idler) * 2, strict=True):
            yield from _road_wheel(
                pulley.radius - tracks.thickness, 0.7 * tracks.width, vehicle.colour, joint
            )
        yield from _links(tracks, joints.links)


def _disc(width: float, sections: ArrayLike, sides: int) -> Shape:
    return lathe((-width / 2, 0, 0), (width / 2, 0, 0), sections, sides)


def _tyre(wheel: Wheel, joint: int) -> Iterator[_Piece]:
    radius, width = wheel.radius, wheel.width
    carcass = np.array([(0, 0.84), (0.16, 0.975), (0.84, 0.975), (1, 0.84)]) * (1, radius)
    yield _Piece(_disc(width, carcass, _TYRE_SIDES), _RUBBER, joint)
    lug = box((0.98 * width, 0.3 * radius, 0.14 * radius), (0.8 * width, 0.2 * radius))
    yield _Piece(lug.moved((0, 0, 0.925 * radius)).around_axle(10), _TREAD, joint, casts_shadow=False)
    yield _Piece(_disc(1.04 * width, [(0, 0.58 * radius), (1, 0.58 * radius)], 15), _ALLOY, joint, False)
    slot = box((1.07 * width, 0.1 * radius, 0.27 * radius), (1.07 * width, 0.3 * radius))
    yield _Piece(slot.moved((0, 0, 0.34 * radius)).around_axle(5), _CHASSIS, joint, casts_shadow=False)


def _road_wheel(radius: float, width: float, colour: Colour, joint: int) -> Iterator[_Piece]:
    yield _Piece(_disc(width, [(0, radius), (1, radius)], 14), _RUBBER, joint)
    dish = [(0, 0.3 * radius), (0.1, 0.8 * radius), (0.9, 0.8 * radius), (1, 0.3 * radius)]
    yield _Piece(_disc(1.22 * width, dish, 10), (*colour, 0.2), joint, casts_shadow=False)
    hole = rod((-0.58 * width, 0, 0.54 * radius), (0.58 * width, 0, 0.54 * radius), 0.15 * radius, sides=4)
    yield _Piece(hole.around_axle(3), _CHASSIS, joint, casts_shadow=False)


def _swing_arm(vehicle: Vehicle, wheel: Wheel, carrier: int) -> _Piece:
    pivot = (np.sign(wheel.x) * 0.48 * vehicle.hull.width, wheel.y + wheel.radius, 1.6 * wheel.radius)
    arm = rod(pivot, (wheel.x, wheel.y, wheel.radius), 0.15 * wheel.radius, sides=4)
    return _Piece(arm, _CHASSIS, _stretched(arm, BODY, carrier), casts_shadow=False)


def _strut(wheel: Wheel, seat: Floats, carrier: int, spring: int) -> Iterator[_Piece]:
    """A wishbone from the hull, and a coil over a damper."""
    radius, hub = wheel.radius, np.array([wheel.x, wheel.y, wheel.radius])
    for ahead in (-0.6, 0.6):
        arm = rod((0.25 * wheel.x, wheel.y + ahead * radius, 1.1 * radius), hub, 0.08 * radius, sides=4)
        yield _Piece(arm, _CHASSIS, _stretched(arm, BODY, carrier))
    foot = np.array([seat[0], seat[1], radius])
    yield _Piece(rod(foot, seat, 0.07 * radius), _ALLOY, spring)
    yield _Piece(
        shapes.coil(foot, seat[2] - radius, 0.17 * radius, turns=5), _COIL, spring, casts_shadow=False
    )


def _fork(wheel: Wheel, head: Floats, carrier: int) -> Iterator[_Piece]:
    """Two legs from the steering head, for a wheel on the centre line."""
    for side in (-1, 1):
        out = np.array([side * (wheel.width / 2 + 0.12 * wheel.radius), 0, 0])
        leg = rod(
            head + 0.6 * out, np.add((0, wheel.y, wheel.radius), out), np.multiply((0.07, 0.1), wheel.radius)
        )
        yield _Piece(leg, _ALLOY, _stretched(leg, STEERING if wheel.steers else BODY, carrier))


def _links(tracks: Tracks, joints: Ints) -> Iterator[_Piece]:
    """A link's own y runs from one pin to the next, and its z out of the belt."""
    half = tracks.thickness / 2
    link = slab([(0.0, -half), (1.0, -half), (0.78, half), (0.22, half)], tracks.width)
    for number, joint in enumerate(joints.tolist()):
        yield _Piece(link, _LINK_STEEL[number % LINKS % 2], joint)


def _stretched(stick: Shape, start: int, end: int) -> Ints:
    """Joints for a rod whose two ends ride on different ones."""
    return np.repeat([start, end], len(stick.points) // 2)
