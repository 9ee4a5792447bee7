"""`export_drive`: a vehicle's states, and the ground that it drove over, as one animated glTF file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.arrays import Floats, finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.meshes.gltf.document import MOST_BYTES, Document
from sim.meshes.gltf.landscape import add_landscape
from sim.meshes.gltf.rig import Rig, Take
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import ARRAYS, Pose, SparseLoads
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.spec.definition import Vehicle

NEAR = 4096.0  # m from the origin within which glTF's float32 keeps a quarter of a millimetre
BELT_KEYS = 7200  # two minutes of ticks, which take 32 MB
_MOVING = ("steer_angles", "wheel_spin", "track_travel")
_BYTES_A_WHEEL = 100  # in each key, with its spring and its arms


def export_drive(terrain: Terrain, states: Iterable[Any], path: PathLike, *, margin: float = 48.0) -> None:
    """Write the states of a `World` or a `Fleet` to a .glb file, with the ground `margin` metres around."""
    if not isinstance(terrain, Terrain):
        raise InputError(f"terrain must be a PerlinTerrain or a HeightMap, not {terrain!r:.60}")
    if as_path(path).suffix.lower() != ".glb":
        raise InputError(
            f"cannot write {path}: a drive is exported as binary glTF, so the name must end in .glb"
        )
    margin = finite_number("margin", margin, 0.0, 1000.0)
    with atomic_write(path) as file:  # opened first, so that a bad path is reported before a lazy drive runs
        moments = _checked(states)
        takes, seconds = _takes(moments), _seconds(moments)
        places = np.vstack([take.pose.position for take in takes])
        middle = (places.min(axis=0) + places.max(axis=0)) / 2
        origin = np.round(middle, -3) * (abs(places).max(axis=0) > NEAR) + 0.0
        document = Document({"origin": origin.tolist()})
        add_landscape(document, terrain, places, margin, max(take.vehicle.reach for take in takes), origin)

        rigs = {vehicle: Rig(document, vehicle) for vehicle in dict.fromkeys(take.vehicle for take in takes)}
        belted = sum(len(take.frames) for take in takes if take.vehicle.tracks)
        for take in takes:
            belt_keys = max(BELT_KEYS * len(take.frames) // max(belted, 1), 2)
            rigs[take.vehicle].add(take, terrain, seconds, origin, belt_keys)
        document.write(file)


def _checked(states: Iterable[Any]) -> list[Any]:
    wanted = "states must be a list of what world.state or fleet.state was, tick by tick"
    if not isinstance(states, Iterable):
        raise InputError(f"{wanted}, not {states!r:.60}")
    moments, size = [], 0
    for state in states:
        if not isinstance(getattr(state, "pose", None), Pose) or not all(
            hasattr(state, name) for name in _MOVING
        ):
            raise InputError(f"{wanted}, but holds {state!r:.60}")
        size += state.pose.travel.size * _BYTES_A_WHEEL
        if size > MOST_BYTES:
            raise InputError(f"the drive would take more than {MOST_BYTES >> 30} GB: export a part of it")
        moments.append(state)
    if not size:
        raise InputError(f"{wanted}, but holds no vehicle")
    return moments


def _seconds(moments: Sequence[Any]) -> Floats:
    """From the first moment. Where the clock stood still or was wound back, one tick passes."""
    steps = np.diff([moment.time for moment in moments])
    return np.append(0.0, np.where(steps > TICK / 2, steps, TICK).cumsum())


def _takes(moments: Sequence[Any]) -> list[Take]:
    """One for each vehicle of a fleet, and for each kind of vehicle that was changed to on the way."""
    groups: dict[tuple[Vehicle, int], list[int]] = defaultdict(list)
    for frame, moment in enumerate(moments):
        groups[moment.vehicle, moment.pose.position.size // 3].append(frame)
    takes = []
    for (vehicle, count), frames in groups.items():
        first = moments[frames[0]].pose

        def stacked(values: list[Any], count: int = count, axes: int = first.position.ndim - 1) -> Floats:
            array = np.array(values, np.float64)
            return array.reshape(len(array), count, *array.shape[1 + axes :])

        poses = {name: stacked([getattr(moments[k].pose, name) for k in frames]) for name in ARRAYS}
        moving = [stacked([getattr(moments[k], name) for k in frames]) for name in _MOVING]
        for number in range(count):
            arrays: dict[str, Any] = {name: each[:, number] for name, each in poses.items()}
            pose = replace(first, **arrays, _skid_loads=SparseLoads.none(len(vehicle.skids)))
            takes.append(Take(vehicle, np.array(frames), pose, *(each[:, number] for each in moving)))
    return takes
