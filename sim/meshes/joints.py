"""Where each moving part of a vehicle is: a 3 x 4 matrix from the part's own frame to the drawing's."""

import numpy as np

from sim.arrays import Floats
from sim.meshes.belt import LINKS, belt
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Tracks, Vehicle
from sim.world.frame import Frame

BODY, STEERING = 0, 1
_NEXT_PIN = (np.arange(LINKS) + 1) % LINKS


def spring_seats(vehicle: Vehicle) -> Floats:
    """Where each wheel's spring or fork meets the body, shape (wheels, 3)."""
    head, seats = vehicle.body.steering_head, []
    for wheel in vehicle.wheels:
        inboard = max(abs(wheel.x) - wheel.width / 2 - 0.24 * wheel.radius, 0.0) * np.sign(wheel.x)
        top = wheel.radius + max(wheel.bump + min(0.1, 0.3 * wheel.radius), 1.25 * wheel.radius)
        on_fork = wheel.x == 0 and wheel.steers and head is not None
        seats.append((0.0, *head) if on_fork and head is not None else (inboard, wheel.y, top))
    return np.array(seats)


class Joints:
    """Numbers the joints of one vehicle, and places them."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        wheels, tracked = len(vehicle.wheels), vehicle.tracks is not None
        counts = [2, wheels, wheels, wheels, 4 * tracked, 2 * LINKS * tracked]
        self.count = sum(counts)
        groups = np.split(np.arange(self.count), np.cumsum(counts)[:-1])
        # A wheel is modelled around its hub. Its carrier and spring are modelled where they rest.
        _, self.wheels, self.carriers, self.springs, self.pulleys, self.links = groups
        rest = np.tile(np.eye(3, 4), (self.count, 1, 1))
        if vehicle.tracks:
            places = pulley_places(vehicle.tracks)
            rest[self.pulleys, :, 3], self._pulley_radii = places[:, :3], places[:, 3]
            rest[self.links, 0, 3] = np.repeat(places[::2, 0], LINKS)
        self._rest, self._rest_links = np.split(rest, [self.count - len(self.links)])
        self._seat_heights = spring_seats(vehicle)[:, 2]
        self._on_forks = vehicle.hubs[:, 0] == 0
        self._cross_slopes = _cross_slopes(vehicle)
        head = vehicle.body.steering_head
        self._head = np.array([0.0, 0.0 if head is None else head[0], 0.0])

    def place(self, frame: Frame, terrain: Terrain) -> Floats:
        """Shape (joints, 3, 4), in the world's axes and relative to the vehicle's origin."""
        joints = self.place_all_but_links(frame)
        tracks = self._vehicle.tracks
        if tracks is None:
            return joints
        pins = belt(self._vehicle, frame.pose, terrain, frame.track_travel)
        along = (pins.take(_NEXT_PIN, axis=1) - pins).reshape(-1, 2).view(complex)
        outward = along * (1j / np.maximum(abs(along), 1e-6))
        links = self._rest_links.copy()
        links[:, 1:, 1], links[:, 1:, 2], links[:, 1:, 3] = (
            along.view(float),
            outward.view(float),
            pins.reshape(-1, 2),
        )
        return np.concatenate([joints, frame.pose.rotation @ links])

    def place_all_but_links(self, frame: Frame) -> Floats:
        """Like `place`, for one vehicle or a fleet's arrays: shape (..., joints, 3, 4)."""
        pose, hubs, steering = frame.pose, self._vehicle.hubs, frame.steer_angles
        joints = np.empty((*steering.shape[:-1], *self._rest.shape))
        joints[...] = self._rest
        turns, shifts = joints[..., :3], joints[..., 3]
        centres = (pose.wheel_centers - pose.position[..., None, :]) @ pose.rotation
        wheels, carriers = _rolled(frame.wheel_spin), hubs
        if np.count_nonzero(steering):
            turned = _about_z(steering)
            turns[..., STEERING, :, :] = _about_z(strongest_steer(steering))
            shifts[..., STEERING, :] = self._head - turns[..., STEERING, :, :] @ self._head
            turns[..., self.carriers, :, :] = np.where(self._on_forks[:, None, None], turned, np.eye(3))
            wheels, carriers = turned @ wheels, (turns[..., self.carriers, :, :] @ hubs[..., None])[..., 0]
        if not self._vehicle.tracks:
            wheels = _turning(np.arctan((centres[..., 2] - hubs[:, 2]) @ self._cross_slopes), 0, 2) @ wheels
        turns[..., self.wheels, :, :], shifts[..., self.wheels, :] = wheels, centres
        shifts[..., self.carriers, :] = centres - carriers
        seats = self._seat_heights
        squeeze = (seats - centres[..., 2]) / np.maximum(seats - hubs[:, 2], 0.01)
        turns[..., self.springs, 2, 2], shifts[..., self.springs, 2] = squeeze, seats * (1 - squeeze)
        if self._vehicle.tracks:
            turns[..., self.pulleys, :, :] = _rolled(
                np.repeat(frame.track_travel, 2, -1) / self._pulley_radii
            )
        return pose.rotation[..., None, :, :] @ joints


def pulley_places(tracks: Tracks) -> Floats:
    """Rows of x, y, z and radius: the left sprocket and idler, and then the right."""
    pulleys = tracks.sprocket, tracks.idler
    return np.array([(x, each.y, each.z, each.radius) for x in (-tracks.x, tracks.x) for each in pulleys])


def _cross_slopes(vehicle: Vehicle) -> Floats:
    """The wheels' travel times this (wheels, wheels) is the rise to the right of each one's axle.

    A pair of tyres tilts with its axle. If they leaned with the hull, their edges would dig into the ground.
    """
    x, y, _ = vehicle.hubs.T
    twins = (x[:, None] == -x) & (y[:, None] == y) & (x != 0)
    twins = twins / np.maximum(twins.sum(axis=0), 1)
    return np.asarray((np.diag(twins.sum(axis=0)) - twins) / np.where(x != 0, 2 * x, 1.0))


def strongest_steer(angles: Floats) -> Floats:
    """Of the wheels' angles (..., wheels), the one that is furthest from straight."""
    left, right = angles.max(axis=-1), angles.min(axis=-1)
    return np.where(left > -right, left, right)


def _about_z(angles: Floats) -> Floats:
    return _turning(angles, 0, 1)


def _rolled(angles: Floats) -> Floats:
    """A wheel that rolls forward turns its top towards +y."""
    return _turning(angles, 2, 1)


def _turning(angles: Floats, axis: int, towards: int) -> Floats:
    """Rotations (..., 3, 3) that turn one axis towards another, and leave the third as it is."""
    matrices, sines = np.zeros((*angles.shape, 3, 3)), np.sin(angles)
    matrices[..., 3 - axis - towards, 3 - axis - towards] = 1.0
    matrices[..., axis, axis] = matrices[..., towards, towards] = np.cos(angles)
    matrices[..., towards, axis], matrices[..., axis, towards] = sines, -sines
    return matrices
