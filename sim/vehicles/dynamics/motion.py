"""The arrays that describe vehicles on the move, and how they turn into a `Pose` and back.

Vehicles run along the last axis of each array, and none is written to once it is part of a `Bodies`. Points
and directions seen from above are complex numbers, east + i north.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import ONE, Bools, Floats, Ints, Points, clamp, turned_by, which, wrapped
from sim.vehicles.contact.chassis import Chassis, chassis_of, upright
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.spec.definition import Vehicle

GRAVITY = 9.81  # m/s²

_FULL_TRACTION = 0.25  # share of the load on wheels and tracks that lets them drag the belly along


class Motion(NamedTuple):
    """The plan view: where each vehicle is on the map, and how it is moving. Each has shape (vehicles,)."""

    place: Points  # of the body's origin
    yaw: Floats
    speed: Floats  # m/s forward along the ground
    slip: Floats  # m/s to the right
    yaw_rate: Floats  # rad/s
    steer: Floats  # the steering's position, which follows the control
    grade: Floats  # rad; the climb along which `speed` is measured
    slide: Floats  # 0 while the rear tyres grip, and 1 in a full handbrake slide

    @staticmethod
    def at_rest(place: Points, yaw: Floats) -> "Motion":
        return Motion(place, wrapped(yaw), *np.zeros((6, len(place))))

    @property
    def moving(self) -> Bools:
        return np.logical_or(np.logical_or(self.speed, self.slip), self.yaw_rate)

    @property
    def velocity(self) -> Points:
        """Seen from above, in m/s."""
        return (self.slip + 1j * (self.speed * np.cos(self.grade))) * turned_by(self.yaw)

    def with_velocity(self, velocity: Points) -> "Motion":
        own = velocity / turned_by(self.yaw)
        return self._replace(speed=own.imag / np.cos(self.grade), slip=own.real)

    def stopped(self) -> "Motion":
        zero = np.zeros(len(self.place))
        return self._replace(speed=zero, slip=zero, yaw_rate=zero)


class Stance(NamedTuple):
    """How each hull stands on its wheels, or flies."""

    attitude: Floats  # (3, vehicles): the origin's height in metres, then pitch and roll in radians
    rates: Floats  # (3, vehicles): the change of those in a second
    support_plane: Floats  # (2, vehicles): through the wheels, as radians up ahead and down to the right
    grounded: Bools  # (vehicles,)
    planted: Floats  # (vehicles,): 1 with its whole weight on the ground; 0 in the air, or tipped up
    traction: Floats  # (vehicles,): 1 while wheels or tracks bear enough weight, and 0 on the belly alone
    mass_height: Floats  # (vehicles,): m above whatever bears the load
    travel: Floats  # (wheels, vehicles); this and those below are as in `Pose`
    loads: Floats  # (wheels, vehicles)
    contacts: Floats  # (3, wheels, vehicles)
    clearance: Floats  # (vehicles,)
    skid_loads: NDArray[np.object_]  # (vehicles,): an array (skids,) for each one that scrapes, or else None


class Bodies(NamedTuple):
    """All that the next tick depends on, and what there is to report of the last."""

    motion: Motion
    stance: Stance
    energy_budget: Floats  # J/kg; the most energy that the vehicle may have
    asleep: Bools  # at rest, so that a tick passes it by
    idle_ticks: Ints  # for which it has stayed close to `idle_place` with no throttle
    idle_place: Points
    way_in: Points  # its velocity when it was last out of deep water
    checksum: Ints  # of the ground round it, to tell whether that has been sculpted since
    rolled: Floats  # m that the middle has driven, in all
    turned: Floats  # rad, in all
    throttle: Floats
    impact: Floats  # m/s that a blow took from it in the last tick
    water_depth: Floats  # m over the ground under the origin
    earlier: Floats  # (10, vehicles): how it moved a tick before, as `remembered` gives it


def remembered(motion: Motion, stance: Stance) -> Floats:
    """For `Bodies.earlier`: the rate of climb, the pitch, the roll, and the motion but for its place."""
    return np.array([stance.rates[0], stance.attitude[1], stance.attitude[2], *motion[1:]])


def stance_of(vehicle: Vehicle, pose: Pose, speed: Floats) -> Stance:
    """Hulls in their rest poses, climbing with the ground if they are under way."""
    chassis, count = chassis_of(vehicle), len(speed)
    attitude = np.array([pose.position[:, 2], pose.pitch, pose.roll])
    travel, loads = pose.travel.T.copy(), pose.loads.T.copy()
    plane, rates = support_plane_of(chassis, attitude, travel), np.zeros((3, count))
    rates[0] = speed * np.sin(plane[0])

    traction, mass_height = np.ones(count), chassis.mass_above_supports(travel, loads)
    skid_loads = np.empty(count, object)
    if (scraping := which(pose.scraping)).size:
        on_skids = pose[scraping].skid_loads.T
        traction[scraping] = traction_of(vehicle, loads[:, scraping], on_skids)
        mass_height[scraping] = chassis.mass_above_supports(travel[:, scraping], loads[:, scraping], on_skids)
        skid_loads[scraping] = np.fromiter(map(np.copy, on_skids.T), object)
    return Stance(
        *(attitude, rates, plane, np.ones(count, bool), np.ones(count), traction, mass_height),
        *(travel, loads, pose.contact_points.T.copy(), pose.clearance, skid_loads),
    )


def pose_of(vehicle: Vehicle, motion: Motion, stance: Stance) -> Pose:
    """Poses of shape (vehicles,)."""
    attitude = stance.attitude
    position = np.array([motion.place.real, motion.place.imag, attitude[0]])
    axes = body_axes(motion.yaw, attitude[1], attitude[2])
    centres = vehicle.hubs @ axes + axes[:, 2, None] * stance.travel + position[:, None]

    skid_loads = SparseLoads.none(len(vehicle.skids))
    if scraping := [number for number, each in enumerate(stance.skid_loads.tolist()) if each is not None]:
        skid_loads = SparseLoads.of_some(np.array(scraping), np.array(stance.skid_loads[scraping].tolist()))
    return Pose(
        position=position.T,
        rotation=axes.transpose(2, 0, 1),
        wheel_centers=centres.T,
        contact_points=stance.contacts.T,
        travel=stance.travel.T,
        loads=stance.loads.T,
        clearance=stance.clearance[:],
        _skid_loads=skid_loads,
        _vehicle=vehicle,
    )


def frame_of(ground: LocalGround, motion: Motion, attitude: Floats) -> Floats:
    """The bodies' axes and origins in their patches of ground, as `Chassis` takes them."""
    frame = np.empty((3, 4, len(motion.yaw)), np.float32)
    angles = attitude.astype(np.float32)
    frame[:, :3] = body_axes(motion.yaw.astype(np.float32), angles[1], angles[2])
    frame[:, 3] = np.array([motion.place.real, motion.place.imag, attitude[0]]) - ground.origin
    return frame


def support_plane_of(chassis: Chassis, attitude: Floats, travel: Floats) -> Floats:
    """The plane through the wheels, which does not share the hull's squat and lean."""
    rises = chassis.plane_fit[1:].dot(travel)
    ahead, left = rises[0], rises[1]
    bank = attitude[2] + np.arctan(left)
    ahead = ahead / np.sqrt(ONE + left * left)  # with the normal's part across the body as its unit
    grade = attitude[1] + np.arctan2(ahead, np.cos(bank))
    return np.array(upright(grade, np.arcsin(np.sin(bank) / np.sqrt(ONE + ahead * ahead))))


def traction_of(vehicle: Vehicle, loads: Floats, skid_loads: Floats) -> Floats:
    """The skids that are not on the belly are on sprockets and idlers, where the track drives."""
    on_belly, total = skid_loads[: len(vehicle.belly)].sum(axis=0), loads.sum(axis=0) + skid_loads.sum(axis=0)
    return np.asarray(clamp((1 - on_belly / (total + 1e-30)) / _FULL_TRACTION, 0.0, 1.0))
