"""The path of a tracked vehicle's belts: their shape at rest, raised by the wheels and the ground."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Points
from sim.errors import InputError
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Tracks, Vehicle, per_vehicle

LINKS = 80
SAG = 0.024  # of the top run, as a share of its span
EDGE_BITE = 0.015  # m that a belt's edge may dig into a side slope before the belt gives way
_BITES = np.array([[EDGE_BITE], [0.0], [EDGE_BITE]])
_TRUSTED_LIFT = 0.04  # m; after a greater lift the belt is over other ground, and is measured again
_MOST_LIFTS = 3
_UNSEEN = 0.005  # m
_PROBES = 96  # along the lower run
_SPAN = np.linspace(0.0, 1.0, 33)[1:-1]  # along the top run
_ARC_STEP = 0.25  # rad
_PINS = np.arange(LINKS) / LINKS

# Points in a belt's plane are complex numbers, y + iz, so that each array operation moves both.
_Circle = tuple[complex, float]


class _Rest(NamedTuple):
    """Both belts on level ground. A loop is the lower run's probes, the top run, and its start again."""

    loops: Floats  # (sides, points)
    follows: Floats  # (sides, points, wheels): each point's rise for a metre of each wheel's travel
    length: float  # m of one belt
    across: Floats  # (sides, 3, 1): x of each belt's edges and middle
    headroom: float  # m that a wheel may rise before it could touch the top run


def belt(vehicle: Vehicle, pose: Pose, terrain: Terrain, travelled: ArrayLike) -> Floats:
    """The body-frame (y, z) of the link joints of the left and right belts, shape (2, LINKS, 2).

    They lie evenly round the middle of the belt's thickness, in the order that runs forward along the top.
    `travelled` is how far each side has driven, in metres.
    """
    tracks = vehicle.tracks
    if tracks is None:
        raise InputError(f"{vehicle.name} has no tracks")
    rest, heights = _rest(vehicle), (pose.wheel_centers - pose.position) @ pose.rotation[:, 2]
    travel = heights - vehicle.hubs[:, 2]
    loops = rest.loops + 1j * (rest.follows @ travel)
    _lift_off_the_ground(vehicle, tracks, pose, terrain, loops[:, :_PROBES])
    if max(travel.tolist()) > rest.headroom:
        for x, loop in zip((-tracks.x, tracks.x), loops, strict=True):
            _rest_on(_circles(vehicle, tracks, x, heights.tolist())[1:-1], loop[_PROBES:-1])

    distances = np.zeros(loops.shape)
    np.add.accumulate(abs(loops[:, 1:] - loops[:, :-1]), axis=1, out=distances[:, 1:])
    wanted = (_PINS + np.divide(travelled, rest.length)[:, None]) % 1.0 * distances[:, -1:]
    return np.array(list(map(np.interp, wanted, distances, loops))).view(np.float64).reshape(2, LINKS, 2)


def resting_belt(vehicle: Vehicle, tracks: Tracks) -> Floats:
    """The middle of a belt on level ground, as y + iz: from the idler's top, under the wheels, and back."""
    circles = _circles(vehicle, tracks, tracks.x, vehicle.hubs[:, 2].tolist())
    return _closed(np.concatenate(_wrap(circles)), circles)


@per_vehicle
def _rest(vehicle: Vehicle) -> _Rest:
    """A wheel carries the arc that wraps it, and the straight stretches between arcs stay straight."""
    tracks, loops, follows, headroom = vehicle.tracks, [], [], math.inf
    assert tracks
    for x in (-tracks.x, tracks.x):
        circles = _circles(vehicle, tracks, x, vehicle.hubs[:, 2].tolist())
        arcs, wheels = _wrap(circles), _wheels_at(vehicle, x)
        lower, carriers = np.concatenate(arcs), np.repeat([-1, *wheels, -1], list(map(len, arcs)))
        distances = np.append(0.0, abs(np.diff(lower)).cumsum())
        probes = np.linspace(0.0, distances[-1], _PROBES)
        loops.append(loop := _closed(np.interp(probes, distances, lower), circles))
        follows.append(np.zeros((len(loop), len(vehicle.wheels))))
        for wheel in wheels:
            follows[-1][:_PROBES, wheel] = np.interp(probes, distances, carriers == wheel)
        lowest = loop[_PROBES:-1].imag.min()
        headroom = min(headroom, *(lowest - centre.imag - radius for centre, radius in circles[1:-1]))
    across = np.array([[-tracks.x], [tracks.x]]) + np.array([-0.5, 0.0, 0.5]) * tracks.width
    length = float(abs(np.diff(resting_belt(vehicle, tracks))).sum())
    return _Rest(np.array(loops), np.array(follows), length, across[..., None], headroom)


def _lift_off_the_ground(
    vehicle: Vehicle, tracks: Tracks, pose: Pose, terrain: Terrain, runs: Floats
) -> None:
    """Push the lower runs up wherever the ground would cut them."""
    across = _rest(vehicle).across
    depths = _depths(across, tracks, pose, terrain, runs)
    if (depths - _BITES).max() < _UNSEEN:
        return
    buried = np.array(
        [
            _buried(vehicle, tracks, *each)
            for each in zip((-tracks.x, tracks.x), runs, depths[:, 1], strict=True)
        ]
    )
    for _ in range(_MOST_LIFTS):
        lift = np.maximum((depths - _BITES).max(axis=1) - buried, 0.0)
        # A link is straight, so a crest under its middle must lift both its pins.
        lift[:, 1:-1] = np.maximum(lift[:, 1:-1], np.maximum(lift[:, :-2], lift[:, 2:]))
        runs[:, 1:] += 1j * lift[:, 1:]  # the first point also ends the loop
        if lift.max() < _TRUSTED_LIFT:
            break
        depths = _depths(across, tracks, pose, terrain, runs)


def _depths(across: Floats, tracks: Tracks, pose: Pose, terrain: Terrain, runs: Floats) -> Floats:
    """How far under the ground the belts' faces are along the body's z: (sides, 3 lines across, probes)."""
    faces = np.empty((3, 2, 3, _PROBES))
    faces[0], faces[1], faces[2] = across, runs.real[:, None], runs.imag[:, None] - tracks.thickness / 2
    x, y, z = pose.rotation @ faces.reshape(3, -1) + pose.position[:, None]
    depths = (terrain.height(x, y) - z) * pose.rotation[2, 2]
    return np.minimum(np.maximum(depths, -1.0), 1.0).reshape(faces.shape[1:])


def _buried(vehicle: Vehicle, tracks: Tracks, x: float, lower: Floats, depths: Floats) -> Floats:
    """Under `basic` contact the wheels themselves may be buried, and the belt goes down with them."""
    wheel_y = [vehicle.wheels[wheel].y for wheel in reversed(_wheels_at(vehicle, x))]
    along = np.minimum.accumulate(np.minimum(lower.real, tracks.idler.y))[::-1]
    return np.interp(lower.real, wheel_y, np.maximum(np.interp(wheel_y, along, depths[::-1]), 0.0))


def _wheels_at(vehicle: Vehicle, x: float) -> list[int]:
    """The numbers of one side's road wheels, from front to back."""
    ours = (number for number, wheel in enumerate(vehicle.wheels) if wheel.x == x)
    return sorted(ours, key=lambda number: -vehicle.wheels[number].y)


def _circles(vehicle: Vehicle, tracks: Tracks, x: float, heights: list[float]) -> list[_Circle]:
    """What the middle of one belt runs round: the idler, the road wheels front to back, the sprocket."""
    wheels = [(vehicle.wheels[n].y, heights[n], vehicle.wheels[n].radius) for n in _wheels_at(vehicle, x)]
    idler, sprocket = ((each.y, each.z, each.radius) for each in (tracks.idler, tracks.sprocket))
    return [(complex(y, z), radius - tracks.thickness / 2) for y, z, radius in (idler, *wheels, sprocket)]


def _wrap(circles: list[_Circle]) -> list[Points]:
    """Each circle's arc of the taut path from the first one's top, under them all, to the last one's."""
    # Angles run clockwise from straight up, and name where each straight stretch touches its two circles.
    angles = [0.0]
    for (start, start_radius), (end, end_radius) in pairwise(circles):
        back = start - end
        taper = max(-1.0, min(1.0, (start_radius - end_radius) / abs(back)))
        angles.append(math.pi - math.atan2(back.imag, back.real) + math.asin(taper))
    angles.append(math.tau)

    arcs = []
    for (centre, radius), (arrive, leave) in zip(circles, pairwise(angles), strict=True):
        if leave < arrive:  # a wheel that is higher than its neighbours: the ground folds the belt to it
            arrive = leave = (arrive + leave) / 2
        turned = np.linspace(arrive, leave, int((leave - arrive) / _ARC_STEP) + 2)
        arcs.append(centre + radius * (np.sin(turned) + 1j * np.cos(turned)))
    return arcs


def _closed(lower: Floats, circles: list[_Circle]) -> Floats:
    """With the top run, a shallow curve from the sprocket forward to the idler."""
    start, end = lower[-1], lower[0]
    top = start + (end - start) * _SPAN - 4j * SAG * abs(end - start) * _SPAN * (1 - _SPAN)
    _rest_on(circles[1:-1], top)
    return np.concatenate([lower, top, lower[:1]])


def _rest_on(wheels: list[_Circle], top: Floats) -> None:
    """Raise the top run over any wheel that reaches it."""
    centres, radii = np.array(wheels).T[..., None]
    room = radii.real**2 - (top.real - centres.real) ** 2
    tops = np.where(room > 0, centres.imag + np.sqrt(abs(room)), -np.inf).max(axis=0)
    top += 1j * np.maximum(tops - top.imag, 0.0)
