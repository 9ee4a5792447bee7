"""The lesson's vehicles. Each drives to and fro on a block of ground, posed by the program's own `settle`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from sim.arrays import Floats
from sim.meshes.model import rigged
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.vehicles.contact.basic import construction, plane_height
from sim.vehicles.contact.pose import Pose
from sim.vehicles.contact.settle import settle
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import load_vehicle
from sim.world.frame import Frame

EAST = -math.pi / 2  # the yaw of them all, so that the view from the south shows their right side
_ROUND_TRIP = 16.0  # s
_HEADROOM = 0.6  # m over the vehicle, since it climbs and tilts

Method = Callable[[Terrain, Vehicle, float, float], Pose]  # the pose at x and y


def basic(terrain: Terrain, vehicle: Vehicle, x: float, y: float) -> Pose:
    return settle(terrain, vehicle, x, y, EAST, "basic")


def without_belly_rule(terrain: Terrain, vehicle: Vehicle, x: float, y: float) -> Pose:
    """The basic pose, let down onto the line from back to front."""
    pose, back = basic(terrain, vehicle, x, y), construction(terrain, vehicle, x, y, EAST).back
    drop = np.array([0, 0, pose.position[2] - plane_height(back, pose.rotation[:, 2], *pose.position[:2])])
    return replace(pose, position=pose.position - drop, wheel_centers=pose.wheel_centers - drop)


def sprung(terrain: Terrain, vehicle: Vehicle, x: float, y: float) -> Pose:
    return settle(terrain, vehicle, x, y, EAST, "sprung", gravity="vertical")


@dataclass(frozen=True)
class VehicleExhibit:
    name: str  # of a built-in vehicle
    heights: Sequence[Sequence[float]]  # m at each corner of the ground, from the south-west
    methods: Sequence[Method]  # each is shown in a pane of its own, on the same ground at the same place
    reach: float  # m that it drives each way from the middle
    angles: tuple[float, float]  # degrees: the view's yaw, and its pitch downwards
    opacity: float = 1.0  # of the body

    inset = False

    @cached_property
    def terrain(self) -> HeightMap:
        return HeightMap(self.heights)

    @cached_property
    def vehicle(self) -> Vehicle:
        return load_vehicle(self.name)

    @property
    def panes(self) -> int:
        return len(self.methods)

    @cached_property
    def outline(self) -> Floats:
        """What the view has to hold: the block, and the vehicle's top in the middle of it."""
        length, width = self.terrain.extent
        x, y = np.array(list(product((0, length), (0, width)))).T
        top = self.terrain.height(length / 2, width / 2) + rigged(self.vehicle)[1].high[2] + _HEADROOM
        feet, corners = np.column_stack([x, y, 0 * x]), np.column_stack([x, y, self.terrain.height(x, y)])
        return np.vstack([feet, corners, (length / 2, width / 2, top)])

    def at(self, seconds: float) -> list[Frame]:
        """One for each method. They start and linger in the middle, where the ground matters most."""
        swing = math.sin(math.tau * seconds / _ROUND_TRIP)
        driven, (length, width) = self.reach * swing * abs(swing), self.terrain.extent
        _, along, radii = self.vehicle.hubs.T
        x, spin = (length - along.max() - along.min()) / 2 + driven, driven / radii
        poses = [method(self.terrain, self.vehicle, x, width / 2) for method in self.methods]
        frames = (Frame.at_rest(self.vehicle, pose, seconds) for pose in poses)
        return [replace(frame, wheel_spin=spin, track_travel=np.full(2, driven)) for frame in frames]
