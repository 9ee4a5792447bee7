"""A vehicle's wheels, springs and belts, in full detail."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Colour, Floats, Ints
from sim.meshes import shapes
from sim.meshes.belt import LINKS
from sim.meshes.joints import BODY, STEERING, Joints, pulley_places, spring_seats
from sim.meshes.pieces import ALLOY, CHASSIS, LINK_STEEL, RUBBER, Piece
from sim.meshes.shapes import Shape, box, lathe, rod, slab
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Tracks, Vehicle, Wheel

_TREAD = (*rgb("#3d3b3a"), 0.0)
_COIL = (*rgb("#ff8a2a"), 0.4)
_TYRE_SIDES = 20  # the flat sides of a 0.4 m wheel then lie within 5 mm of its circle


def running_gear(vehicle: Vehicle, joints: Joints) -> Iterator[Piece]:
    tracks = vehicle.tracks
    for number, (wheel, seat) in enumerate(zip(vehicle.wheels, spring_seats(vehicle), strict=True)):
        spinning, carrier, spring = (
            int(each[number]) for each in (joints.wheels, joints.carriers, joints.springs)
        )
        if tracks:
            radius = wheel.radius - tracks.thickness
            yield from _road_wheel(radius, wheel.width, np.sign(wheel.x), vehicle.colour, spinning)
            yield _swing_arm(vehicle, wheel, carrier)
        else:
            yield from _tyre(wheel, spinning)
            yield from fork(wheel, seat, carrier) if wheel.x == 0 else _strut(wheel, seat, carrier, spring)
    if tracks:
        for joint, (x, _, _, radius) in zip(joints.pulleys.tolist(), pulley_places(tracks), strict=True):
            inside = radius - tracks.thickness
            yield from _road_wheel(inside, 0.7 * tracks.width, np.sign(x), vehicle.colour, joint)
        yield from _links(tracks, joints.links)


def disc(width: float, sections: ArrayLike, sides: int) -> Shape:
    return lathe((-width / 2, 0, 0), (width / 2, 0, 0), sections, sides)


def wheel_slots(wheel: Wheel) -> Shape:
    """Five dark patches on each face of a wheel, which show it turning."""
    radius, width = wheel.radius, 1.07 * wheel.width
    slot = box((width, 0.1 * radius, 0.27 * radius), (width, 0.3 * radius)).facing((1, 0, 0), (-1, 0, 0))
    return slot.moved((0, 0, 0.34 * radius)).around_axle(5)


def _tyre(wheel: Wheel, joint: int) -> Iterator[Piece]:
    radius, width = wheel.radius, wheel.width
    carcass = np.array([(0, 0.84), (0.16, 0.975), (0.84, 0.975), (1, 0.84)]) * (1, radius)
    yield Piece(disc(width, carcass, _TYRE_SIDES), RUBBER, joint)
    lug = box((0.98 * width, 0.3 * radius, 0.14 * radius), (0.8 * width, 0.2 * radius))
    yield Piece(lug.moved((0, 0, 0.925 * radius)).around_axle(10), _TREAD, joint, casts_shadow=False)
    rim = disc(1.04 * width, [(0, 0.58 * radius), (1, 0.58 * radius)], 15).facing((1, 0, 0), (-1, 0, 0))
    yield Piece(rim, ALLOY, joint, casts_shadow=False)
    yield Piece(wheel_slots(wheel), CHASSIS, joint, casts_shadow=False)


def _road_wheel(radius: float, width: float, side: float, colour: Colour, joint: int) -> Iterator[Piece]:
    """`side` is -1 on the left and 1 on the right. The face towards the hull is left plain."""
    outward = (side, 0, 0)
    yield Piece(disc(width, [(0, radius), (1, radius)], 14), RUBBER, joint)
    dish = lathe((0, 0, 0), (side * 0.61 * width, 0, 0), [(0.8, 0.8 * radius), (1, 0.3 * radius)], 10)
    yield Piece(dish.facing(outward), (*colour, 0.2), joint, casts_shadow=False)
    hole = rod((-0.58 * width, 0, 0.54 * radius), (0.58 * width, 0, 0.54 * radius), 0.15 * radius, sides=4)
    yield Piece(hole.facing(outward).around_axle(3), CHASSIS, joint, casts_shadow=False)


def _swing_arm(vehicle: Vehicle, wheel: Wheel, carrier: int) -> Piece:
    pivot = (np.sign(wheel.x) * 0.48 * vehicle.hull.width, wheel.y + wheel.radius, 1.6 * wheel.radius)
    arm = rod(pivot, (wheel.x, wheel.y, wheel.radius), 0.15 * wheel.radius, sides=4)
    return Piece(arm, CHASSIS, stretched(arm, BODY, carrier), casts_shadow=False)


def _strut(wheel: Wheel, seat: Floats, carrier: int, spring: int) -> Iterator[Piece]:
    """A wishbone from the hull, and a coil over a damper."""
    radius, hub = wheel.radius, np.array([wheel.x, wheel.y, wheel.radius])
    for ahead in (-0.6, 0.6):
        arm = rod((0.25 * wheel.x, wheel.y + ahead * radius, 1.1 * radius), hub, 0.08 * radius, sides=4)
        yield Piece(arm, CHASSIS, stretched(arm, BODY, carrier))
    foot = np.array([seat[0], seat[1], radius])
    yield Piece(rod(foot, seat, 0.07 * radius), ALLOY, spring)
    yield Piece(
        shapes.coil(foot, seat[2] - radius, 0.17 * radius, turns=5), _COIL, spring, casts_shadow=False
    )


def fork(wheel: Wheel, head: Floats, carrier: int) -> Iterator[Piece]:
    """Two legs from the steering head, for a wheel on the centre line."""
    for side in (-1, 1):
        out = np.array([side * (wheel.width / 2 + 0.12 * wheel.radius), 0, 0])
        leg = rod(
            head + 0.6 * out, np.add((0, wheel.y, wheel.radius), out), np.multiply((0.07, 0.1), wheel.radius)
        )
        yield Piece(leg, ALLOY, stretched(leg, STEERING if wheel.steers else BODY, carrier))


def _links(tracks: Tracks, joints: Ints) -> Iterator[Piece]:
    """A link's own y runs from one pin to the next, and its z out of the belt."""
    half = tracks.thickness / 2
    link = slab([(0.0, -half), (1.0, -half), (0.78, half), (0.22, half)], tracks.width)
    # Its inner face, seen from both sides, casts the same shadow with a third of the triangles.
    inner = link.triangles[(link.points[link.triangles, 2] < 0).all(axis=1)]
    shadow = np.vstack([inner, inner[:, ::-1]])
    for number, joint in enumerate(joints.tolist()):
        yield Piece(link, LINK_STEEL[number % LINKS % 2], joint, shadow_triangles=shadow)


def stretched(stick: Shape, start: int, end: int) -> Ints:
    """Joints for a rod whose two ends ride on different ones."""
    return np.repeat([start, end], len(stick.points) // 2)
