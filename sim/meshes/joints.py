"""Where each moving part of a vehicle is: a 3 x 4 matrix from the part's own frame to the drawing's."""

from typing import Protocol

import numpy as np

from sim.arrays import Floats
from sim.meshes.belt import LINKS, belt
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Tracks, Vehicle

BODY, STEERING = 0, 1


class Articulation(Protocol):
    """What the moving parts follow. The members are those of a world's `State`."""

    @property
    def pose(self) -> Pose: ...
    @property
    def steer_angles(self) -> Floats: ...
    @property
    def wheel_spin(self) -> Floats: ...
    @property
    def track_travel(self) -> Floats: ...


def spring_seats(vehicle: Vehicle) -> Floats:
    """Where each wheel's spring or fork meets the body, shape (wheels, 3)."""
    head, seats = vehicle.body.steering_head, []
    for wheel in vehicle.wheels:
        inboard = max(abs(wheel.x) - wheel.width / 2 - 0.24 * wheel.radius, 0.0) * np.sign(wheel.x)
        top = wheel.radius + max(wheel.bump + 0.1, 1.25 * wheel.radius)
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
        self._rest = np.tile(np.eye(3, 4), (self.count, 1, 1))
        self._seat_heights = spring_seats(vehicle)[:, 2]
        self._on_forks = vehicle.hubs[:, 0] == 0
        head = vehicle.body.steering_head
        self._head = np.array([0.0, 0.0 if head is None else head[0], 0.0])

    def place(self, state: Articulation, terrain: Terrain) -> Floats:
        """Shape (joints, 3, 4), in the world's axes and relative to the vehicle's origin."""
        pose, hubs = state.pose, self._vehicle.hubs
        joints = self._rest.copy()
        centres = (pose.wheel_centers - pose.position) @ pose.rotation
        steering = state.steer_angles
        turned = _about_z(steering)

        joints[STEERING, :, :3] = turned[np.abs(steering).argmax()]
        joints[STEERING, :, 3] = self._head - joints[STEERING, :, :3] @ self._head
        joints[self.wheels, :, :3] = turned @ _rolled(state.wheel_spin)
        joints[self.wheels, :, 3] = centres
        carriers = np.where(self._on_forks[:, None, None], turned, np.eye(3))
        joints[self.carriers, :, :3] = carriers
        joints[self.carriers, :, 3] = centres - (carriers @ hubs[..., None])[..., 0]
        squeeze = (self._seat_heights - centres[:, 2]) / np.maximum(self._seat_heights - hubs[:, 2], 0.01)
        joints[self.springs, 2, 2], joints[self.springs, 2, 3] = squeeze, self._seat_heights * (1 - squeeze)
        if self._vehicle.tracks:
            self._place_tracks(joints, self._vehicle.tracks, state, terrain)
        return pose.rotation @ joints

    def _place_tracks(self, joints: Floats, tracks: Tracks, state: Articulation, terrain: Terrain) -> None:
        pulleys = [
            (x, each.y, each.z, each.radius)
            for x in (-tracks.x, tracks.x)
            for each in (tracks.sprocket, tracks.idler)
        ]
        joints[self.pulleys, :, 3] = np.array(pulleys)[:, :3]
        joints[self.pulleys, :, :3] = _rolled(np.repeat(state.track_travel, 2) / np.array(pulleys)[:, 3])

        pins = belt(self._vehicle, state.pose, terrain, tuple(state.track_travel))
        along = (np.roll(pins, -1, axis=1) - pins).reshape(-1, 2)
        links = joints[self.links[0] :]
        links[:, 1:, 1] = along
        links[:, 1:, 2] = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
        links[:, 1:, 3] = pins.reshape(-1, 2)
        links[:LINKS, 0, 3], links[LINKS:, 0, 3] = -tracks.x, tracks.x


def _about_z(angles: Floats) -> Floats:
    return _turning(angles, 0, 1)


def _rolled(angles: Floats) -> Floats:
    """A wheel that rolls forward turns its top towards +y."""
    return _turning(angles, 2, 1)


def _turning(angles: Floats, axis: int, towards: int) -> Floats:
    matrices = np.zeros((len(angles), 3, 3))
    matrices[:, 3 - axis - towards, 3 - axis - towards] = 1.0
    matrices[:, axis, axis] = matrices[:, towards, towards] = np.cos(angles)
    matrices[:, towards, axis] = np.sin(angles)
    matrices[:, axis, towards] = -matrices[:, towards, axis]
    return matrices
