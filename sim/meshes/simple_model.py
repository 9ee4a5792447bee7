"""Models with few triangles, for other drivers' vehicles. They ride on the full model's joints.

A belt here is one band, whose lower run follows the road wheels. The shader paints moving links on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.belt import LINKS, resting_belt
from sim.meshes.joints import BODY, Joints, pulley_places, spring_seats
from sim.meshes.model import body_pieces, rigged
from sim.meshes.pieces import ALLOY, CHASSIS, LINK_STEEL, RUBBER, Piece, assemble
from sim.meshes.running_gear import disc, fork, stretched, wheel_slots
from sim.meshes.shapes import Shape, loft, rod
from sim.vehicles.spec.definition import Tracks, Vehicle, per_vehicle

_SIDEWAYS = (1, 0, 0), (-1, 0, 0)
_SMALLEST_FAR_PART = 0.004  # its outline's area, as a share of the whole vehicle's


@dataclass(frozen=True)
class SimpleModel:
    vertices: Floats  # as in `Model`, and then metres along the belt, or -1 off it
    triangles: Ints
    link_length: float  # m


@per_vehicle
def simple_models(vehicle: Vehicle) -> tuple[SimpleModel, SimpleModel]:
    """One for near and one for far."""
    joints, model = rigged(vehicle)
    body, least = body_pieces(vehicle), _SMALLEST_FAR_PART * _outline_area(model.corners)
    large = [piece for piece in body if _outline_area(piece.shape.points) > least]
    return _build(vehicle, joints, body, near=True), _build(vehicle, joints, large, near=False)


def _outline_area(points: Floats) -> float:
    """Of the largest face of the box around them."""
    return float(np.sort(np.ptp(points, axis=0))[1:].prod())


def _build(vehicle: Vehicle, joints: Joints, body: list[Piece], near: bool) -> SimpleModel:
    if not vehicle.tracks:
        vertices, triangles, _ = assemble([*body, *_tyres(vehicle, joints, near)])
        return SimpleModel(np.column_stack([vertices, np.full(len(vertices), -1.0)]), triangles, 1.0)
    bands, distances = _bands(vehicle, vehicle.tracks, joints, near)
    vertices, triangles, _ = assemble([*bands, *body, *_road_wheels(vehicle, vehicle.tracks, joints, near)])
    along = np.append(distances, np.full(len(vertices) - len(distances), -1.0))
    return SimpleModel(np.column_stack([vertices, along]), triangles, distances.max() / LINKS)


def _plate(radius: float, width: float, sides: int) -> Shape:
    return disc(width, [(0, radius), (1, radius)], sides)


def _tyres(vehicle: Vehicle, joints: Joints, near: bool) -> Iterator[Piece]:
    places = zip(
        vehicle.wheels, spring_seats(vehicle), joints.wheels.tolist(), joints.carriers.tolist(), strict=True
    )
    for wheel, seat, joint, carrier in places:
        yield Piece(_plate(wheel.radius, wheel.width, 16 if near else 8), RUBBER, joint)
        rim = _plate(0.58 * wheel.radius, 1.04 * wheel.width, 10 if near else 5)
        yield Piece(rim.facing(*_SIDEWAYS), ALLOY, joint)
        if near:
            yield Piece(wheel_slots(wheel), CHASSIS, joint)
        if wheel.x == 0:
            yield from fork(wheel, seat, carrier)
        elif near:
            hub = wheel.x, wheel.y, wheel.radius
            arm = rod((0.25 * wheel.x, wheel.y, 1.1 * wheel.radius), hub, 0.14 * wheel.radius, sides=3)
            yield Piece(arm, CHASSIS, stretched(arm, BODY, carrier))


def _road_wheels(vehicle: Vehicle, tracks: Tracks, joints: Joints, near: bool) -> Iterator[Piece]:
    """Only their outer faces: the belt and the hull hide the rest."""
    wheels = [(wheel.x, wheel.radius) for wheel in vehicle.wheels] + pulley_places(tracks)[:, ::3].tolist()
    for (x, outer), joint in zip(wheels, [*joints.wheels.tolist(), *joints.pulleys.tolist()], strict=True):
        radius, outward = outer - tracks.thickness, (np.sign(x), 0, 0)
        dish = _plate(0.8 * radius, 0.86 * tracks.width, 8 if near else 5)
        yield Piece(dish.facing(outward), (*vehicle.colour, 0.2), joint)
        if near:
            yield Piece(_plate(1.03 * radius, 0.8 * tracks.width, 10).facing(outward), RUBBER, joint)
            hole = _plate(0.17 * radius, 0.9 * tracks.width, 3).facing(outward).moved((0, 0, 0.48 * radius))
            yield Piece(hole.around_axle(3), CHASSIS, joint)


def _bands(vehicle: Vehicle, tracks: Tracks, joints: Joints, near: bool) -> tuple[list[Piece], Floats]:
    """Both belts, and the distance along its belt of each of their points."""
    path = resting_belt(vehicle, tracks)
    path = path[np.append(True, abs(np.diff(path)) > 1e-6)]
    distance = np.append(0.0, abs(np.diff(path)).cumsum())
    heading = np.unwrap(np.angle(np.gradient(path, distance)))
    # Keep a point wherever the path has turned through another step, and one under each road wheel.
    kept = (
        np.diff(abs(np.diff(heading, prepend=heading[0])).cumsum() // (0.55 if near else 1.1), prepend=-1) > 0
    )
    kept[abs(path[:, None] - vehicle.hubs[:, 1]).argmin(axis=0)] = kept[-1] = True
    path, distance, outward = path[kept], distance[kept], 1j * np.exp(1j * heading[kept])

    section = path[:, None] + outward[:, None] * tracks.thickness * np.array([-0.5, -0.5, 0.5, 0.5])
    bands = []
    for x in (-tracks.x, tracks.x):
        across = x + tracks.width * np.array([-0.5, 0.5, 0.5, -0.5])
        band = loft(np.stack(np.broadcast_arrays(across, section.real, section.imag), axis=-1))
        (wheels,) = np.nonzero(vehicle.hubs[:, 0] == x)
        _, y, radius = vehicle.hubs[wheels].T
        gaps = abs(path[:, None] - (y + 1j * radius)) - radius
        carrier = np.where(gaps.min(axis=1) < 0.01, joints.carriers[wheels[gaps.argmin(axis=1)]], BODY)
        bands.append(Piece(band, LINK_STEEL[0], carrier.repeat(4)))
    return bands, np.tile(distance.repeat(4), 2)
