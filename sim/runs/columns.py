"""A vehicle's frame as one row of whole numbers, and back. docs/run-format.md specifies the row."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.spec.definition import Vehicle, per_vehicle
from sim.world.frame import Frame

_SKIDS = 4  # the most loaded ones are kept


class Columns:
    """Where each quantity lies in a row, and what one step of its number is worth."""

    def __init__(self, vehicle: Vehicle) -> None:
        wheels = len(vehicle.wheels)
        counts_and_steps = {
            "position": (3, 1e-4),
            "angles": (3, 1e-5),
            "speed": (1, 1e-3),
            "velocity": (3, 1e-2),
            "yaw_rate": (1, 1e-2),
            "slip": (1, 1e-2),
            "effort": (1, 1e-2),
            "impact": (1, 1e-2),
            "airborne": (1, 1),
            "beached": (1, 1),
            "clearance": (1, 1e-4),
            "track_travel": (2, 1e-3),
            "travel": (wheels, 1e-4),
            "loads": (wheels, 1e-3),
            "steer_angles": (wheels, 1e-4),
            "wheel_spin": (wheels, 1e-3),
            "contact_points": (3 * wheels, 1e-3),
            "skids": (_SKIDS, 1),
            "skid_loads": (_SKIDS, 1e-3),
        }
        counts, steps = np.array(list(counts_and_steps.values())).T
        ends = counts.cumsum().astype(int).tolist()
        self.places = dict(zip(counts_and_steps, map(slice, [0, *ends], ends), strict=False))
        self.steps = np.repeat(steps, counts.astype(int))


columns_of = per_vehicle(Columns)


def rows_of(frame: Frame) -> Ints:
    """Shape (vehicles, columns)."""
    pose, columns, count = frame.pose, columns_of(frame.vehicle), frame.count
    skids = np.zeros((count, _SKIDS), np.int64)
    on_skids: Floats = np.zeros((count, _SKIDS))
    if np.count_nonzero(skid_loads := pose.skid_loads):
        skids[:, : skid_loads.shape[1]] = np.argsort(-skid_loads, axis=1, kind="stable")[:, :_SKIDS]
        on_skids = _never_zero(np.take_along_axis(skid_loads, skids, axis=1))
    values = {
        "position": pose.position,
        "angles": np.array([pose.yaw, pose.pitch, pose.roll]).T,
        "clearance": pose.clearance,
        "travel": pose.travel,
        "loads": _never_zero(pose.loads),
        "contact_points": (pose.contact_points - pose.wheel_centers) @ pose.rotation,  # in the body's axes
        "skids": skids,
        "skid_loads": on_skids,
    }
    parts = [values[name] if name in values else getattr(frame, name) for name in columns.places]
    row = np.concatenate([part.reshape(count, -1) for part in parts], axis=1)
    return np.rint(row / columns.steps).astype(np.int64)


def _never_zero(loads: Floats) -> Floats:
    """However light a load is, it tells that its wheel touches the ground."""
    return np.maximum(loads, 1e-3 * (loads > 0))


def frame_from(rows: Ints, vehicle: Vehicle, contact: str, time: float) -> Frame:
    """The reverse of `rows_of`."""
    columns, count = columns_of(vehicle), len(rows)
    values = rows * columns.steps
    parts = {name: values[:, place] for name, place in columns.places.items()}
    position, rotation = parts["position"], body_axes(*parts["angles"].T).transpose(2, 0, 1)
    to_world = rotation.swapaxes(1, 2)
    centres = position[:, None] + (vehicle.hubs + parts["travel"][..., None] * (0, 0, 1)) @ to_world
    skid_loads = np.zeros((count, len(vehicle.skids)))
    skids = parts["skids"].clip(0, len(vehicle.skids) - 1).astype(np.int64)
    np.put_along_axis(skid_loads, skids, parts["skid_loads"], axis=1)
    pose = Pose(
        position=position,
        rotation=rotation,
        wheel_centers=centres,
        contact_points=centres + parts["contact_points"].reshape(count, -1, 3) @ to_world,
        travel=parts["travel"],
        loads=parts["loads"],
        clearance=parts["clearance"][:, 0],
        _skid_loads=SparseLoads.of(skid_loads),
        _vehicle=vehicle,
    )
    members = {name: parts[name] for name in ("steer_angles", "wheel_spin", "track_travel", "velocity")}
    members |= {name: parts[name][:, 0] for name in ("speed", "yaw_rate", "slip", "effort", "impact")}
    members |= {name: parts[name][:, 0] != 0 for name in ("airborne", "beached")}
    # A row holds no acceleration, so the margin to tipping counts only that of a bend.
    return Frame(vehicle, contact, time, pose, push=-parts["speed"] * parts["yaw_rate"] * (1, 0), **members)
