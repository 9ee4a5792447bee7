"""Between a `Stance`, which the step works on, and a `Pose`, which `settle` gives and users read."""

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.chassis import Chassis, chassis_of, upright
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.dynamics.motion import Motion, Stance, which
from sim.vehicles.spec.definition import Vehicle

_FULL_TRACTION = 0.25  # share of the load on wheels and tracks that lets them drag the belly along


def stance_of(vehicle: Vehicle, pose: Pose, speed: Floats) -> Stance:
    """Hulls in their rest poses, climbing with the ground if they are under way."""
    chassis, count = chassis_of(vehicle), len(speed)
    attitude = np.array([pose.position[:, 2], pose.pitch, pose.roll])
    travel, loads = pose.travel.T.copy(), pose.loads.T.copy()
    footing, rates = footing_of(chassis, attitude, travel), np.zeros((3, count))
    rates[0] = speed * np.sin(footing[0])

    traction, mass_height = np.ones(count), chassis.mass_above_supports(travel, loads)
    skid_loads = np.empty(count, object)
    if (scraping := which(pose.scraping)).size:
        on_skids = pose[scraping].skid_loads.T
        traction[scraping] = traction_of(vehicle, loads[:, scraping], on_skids)
        mass_height[scraping] = chassis.mass_above_supports(travel[:, scraping], loads[:, scraping], on_skids)
        skid_loads[scraping] = np.fromiter(map(np.copy, on_skids.T), object)
    return Stance(
        *(attitude, rates, footing, np.ones(count, bool), np.ones(count), traction, mass_height),
        *(travel, loads, pose.contact_points.T.copy(), pose.clearance, skid_loads),
    )


def pose_of(vehicle: Vehicle, motion: Motion, stance: Stance) -> Pose:
    """Poses of shape (vehicles,)."""
    z, pitch, roll = stance.attitude
    position, axes = np.array([motion.place.real, motion.place.imag, z]), body_axes(motion.yaw, pitch, roll)
    centres = vehicle.hubs @ axes + axes[:, 2, None] * stance.travel + position[:, None]

    skids = len(vehicle.skids)
    skid_loads = SparseLoads.none(skids)
    if scraping := [number for number, each in enumerate(stance.skid_loads.tolist()) if each is not None]:
        rows = SparseLoads.of(np.stack(stance.skid_loads[scraping].tolist()))
        places = np.array(scraping)[rows.places // skids] * skids + rows.places % skids
        skid_loads = SparseLoads(skids, places, rows.values)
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
    frame[:, :3] = body_axes(*np.array([motion.yaw, attitude[1], attitude[2]], np.float32))
    frame[:, 3] = np.array([motion.place.real, motion.place.imag, attitude[0]]) - ground.origin
    return frame


def footing_of(chassis: Chassis, attitude: Floats, travel: Floats) -> Floats:
    """The plane through the wheels, which does not share the hull's squat and lean."""
    (ahead, left), (_, pitch, roll) = chassis.plane_fit[1:] @ travel, attitude
    bank = roll + np.arctan(left)
    ahead = ahead / np.sqrt(1 + left * left)  # with the normal's part across the body as its unit
    grade = pitch + np.arctan2(ahead, np.cos(bank))
    return np.array(upright(grade, np.arcsin(np.sin(bank) / np.sqrt(1 + ahead * ahead))))


def traction_of(vehicle: Vehicle, loads: Floats, skid_loads: Floats) -> Floats:
    """The skids that are not on the belly are on sprockets and idlers, where the track drives."""
    on_belly, total = skid_loads[: len(vehicle.belly)].sum(axis=0), loads.sum(axis=0) + skid_loads.sum(axis=0)
    return np.asarray(np.clip((1 - on_belly / (total + 1e-30)) / _FULL_TRACTION, 0.0, 1.0))
