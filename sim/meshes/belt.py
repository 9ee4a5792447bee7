"""The path of a tracked vehicle's belts."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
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
_PROBES = np.linspace(0.0, 1.0, 96)  # along the lower run
_SPAN = np.linspace(0.0, 1.0, 33)[1:-1]  # along the top run
_ARC_STEP = 0.25  # rad

# Points in a belt's plane are complex numbers, y + iz, so that each array operation moves both.
_Circle = tuple[complex, float]


def belt(vehicle: Vehicle, pose: Pose, terrain: Terrain, travelled: ArrayLike) -> Floats:
    """The body-frame (y, z) of the link joints of the left and right belts, shape (2, LINKS, 2).

    They lie evenly round the middle of the belt's thickness, in the order that runs forward along the top.
    `travelled` is how far each side has driven, in metres.
    """
    tracks = vehicle.tracks
    if tracks is None:
        raise InputError(f"{vehicle.name} has no tracks")
    heights = ((pose.wheel_centers - pose.position) @ pose.rotation[:, 2]).tolist()
    sides = [_circles(vehicle, tracks, x, heights) for x in (-tracks.x, tracks.x)]
    lower_runs = np.array([_evenly(_wrap(circles), _PROBES) for circles in sides])
    lower_runs = _lifted(tracks, pose, terrain, sides, lower_runs)

    joints = []
    laps = np.asarray(travelled) / _resting_length(vehicle)
    for circles, lower, lap in zip(sides, lower_runs, laps, strict=True):
        loop = np.concatenate([lower, _top_run(circles, lower[-1], lower[0]), lower[:1]])
        joints.append(_evenly(loop, (np.arange(LINKS) / LINKS + lap) % 1.0))
    return np.array(joints).view(np.float64).reshape(2, LINKS, 2)


def resting_belt(vehicle: Vehicle, tracks: Tracks) -> Floats:
    """The middle of a belt on level ground, as y + iz: from the idler's top, under the wheels, and back."""
    circles = _circles(vehicle, tracks, tracks.x, vehicle.hubs[:, 2].tolist())
    lower = _wrap(circles)
    return np.concatenate([lower, _top_run(circles, lower[-1], lower[0]), lower[:1]])


def _lifted(tracks: Tracks, pose: Pose, terrain: Terrain, sides: list[list[_Circle]], runs: Floats) -> Floats:
    """The lower runs, pushed up wherever the ground would cut them."""
    depths = _depths(tracks, pose, terrain, runs)
    if (depths - _BITES).max() < _UNSEEN:
        return runs
    buried = np.array([_buried(*each) for each in zip(sides, runs, depths[:, 1], strict=True)])
    for _ in range(_MOST_LIFTS):
        lift = np.maximum((depths - _BITES).max(axis=1) - buried, 0.0)
        # A link is straight, so a crest under its middle must lift both its pins.
        lift[:, 1:-1] = np.maximum(lift[:, 1:-1], np.maximum(lift[:, :-2], lift[:, 2:]))
        runs = runs + 1j * lift
        if lift.max() < _TRUSTED_LIFT:
            break
        depths = _depths(tracks, pose, terrain, runs)
    return runs


def _buried(circles: list[_Circle], lower: Floats, depths: Floats) -> Floats:
    """Under `basic` contact the wheels themselves may be buried, and the belt goes down with them."""
    wheel_y = [centre.real for centre, _ in circles[-2:0:-1]]
    along = np.minimum.accumulate(np.minimum(lower.real, circles[0][0].real))[::-1]
    return np.interp(lower.real, wheel_y, np.maximum(np.interp(wheel_y, along, depths[::-1]), 0.0))


def _circles(vehicle: Vehicle, tracks: Tracks, x: float, heights: list[float]) -> list[_Circle]:
    """What the middle of one belt runs round: the idler, the road wheels front to back, the sprocket."""
    wheels = [(w.y, z, w.radius) for w, z in zip(vehicle.wheels, heights, strict=True) if w.x == x]
    idler, sprocket = ((each.y, each.z, each.radius) for each in (tracks.idler, tracks.sprocket))
    ordered = [idler, *sorted(wheels, reverse=True), sprocket]
    return [(complex(y, z), radius - tracks.thickness / 2) for y, z, radius in ordered]


def _wrap(circles: list[_Circle]) -> Floats:
    """The taut path from the top of the first circle, under them all, to the top of the last."""
    # Angles run clockwise from straight up, and name where each straight stretch touches its two circles.
    angles = [0.0]
    for (start, start_radius), (end, end_radius) in pairwise(circles):
        back = start - end
        taper = max(-1.0, min(1.0, (start_radius - end_radius) / abs(back)))
        angles.append(math.pi - math.atan2(back.imag, back.real) + math.asin(taper))
    angles.append(math.tau)

    points = []
    for (centre, radius), (arrive, leave) in zip(circles, pairwise(angles), strict=True):
        if leave < arrive:  # a wheel pushed up between its neighbours: the ground folds the belt to it
            arrive = leave = (arrive + leave) / 2
        steps = int((leave - arrive) / _ARC_STEP) + 1
        for step in range(steps + 1):
            angle = arrive + (leave - arrive) * step / steps
            points.append(centre + radius * complex(math.sin(angle), math.cos(angle)))
    return np.array(points)


def _top_run(circles: list[_Circle], start: complex, end: complex) -> Floats:
    """A shallow curve from the sprocket forward to the idler, which rests on any wheel that rises to it."""
    run = start + (end - start) * _SPAN - 4j * SAG * abs(end - start) * _SPAN * (1 - _SPAN)
    lowest = min(start.imag, end.imag) - SAG * abs(end - start)
    if all(centre.imag + radius < lowest for centre, radius in circles[1:-1]):
        return run
    centres, radii = np.array(circles).T[..., None]
    room = radii.real**2 - (run.real - centres.real) ** 2
    tops = np.where(room > 0, centres.imag + np.sqrt(abs(room)), -np.inf).max(axis=0)
    return run.real + 1j * np.maximum(run.imag, tops)


def _depths(tracks: Tracks, pose: Pose, terrain: Terrain, runs: Floats) -> Floats:
    """How far under the ground the belts' faces are along the body's z: (sides, 3 lines across, probes)."""
    across = np.array([[-tracks.x], [tracks.x]]) + np.array([-0.5, 0.0, 0.5]) * tracks.width
    right, forward, up = pose.rotation.T[..., None, None, None]
    middle = pose.position[:, None, None, None] + forward * runs.real[:, None] + up * runs.imag[:, None]
    x, y, z = middle + right * across[..., None] - up * (tracks.thickness / 2)
    return ((terrain.height(x, y) - z) * up[2]).clip(-1.0, 1.0)


def _evenly(path: Floats, shares: Floats) -> Floats:
    """The points at the given shares of a path's length."""
    distance = np.concatenate([[0.0], abs(path[1:] - path[:-1]).cumsum()])
    return np.interp(shares * distance[-1], distance, path)


@per_vehicle
def _resting_length(vehicle: Vehicle) -> float:
    assert vehicle.tracks
    return float(abs(np.diff(resting_belt(vehicle, vehicle.tracks))).sum())
