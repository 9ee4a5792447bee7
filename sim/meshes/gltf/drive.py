"""`export_drive`: a vehicle's states, and the ground that it drove over, as one animated glTF file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim.arrays import Floats, finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.meshes.gltf.asset import MOST_BYTES, Asset
from sim.meshes.gltf.landscape import add_landscape
from sim.meshes.gltf.rig import Rig, Take
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, FleetState, State
from sim.world.frame import Frame

NEAR = 4096.0  # m from the origin within which glTF's float32 keeps a quarter of a millimetre
BELT_KEYS = 7200  # two minutes of ticks, which take 32 MB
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
        frames = _frames(states)
        takes, seconds = _takes(frames), _seconds(frames)
        vehicles = dict.fromkeys(frame.vehicle for frame in frames)
        places = np.vstack([take.frames.pose.position for take in takes])
        middle = (places.min(axis=0) + places.max(axis=0)) / 2
        origin = np.round(middle, -3) * (abs(places).max(axis=0) > NEAR) + 0.0
        asset = Asset({"origin": origin.tolist()}, "; ".join(terrain.credits))
        add_landscape(asset, terrain, places, margin, max(each.reach for each in vehicles), origin)

        rigs = {vehicle: Rig(asset, vehicle) for vehicle in vehicles}
        belted = sum(len(take.keys) for take in takes if take.frames.vehicle.tracks)
        for take in takes:
            belt_keys = max(BELT_KEYS * len(take.keys) // max(belted, 1), 2)
            rigs[take.frames.vehicle].add(take, terrain, seconds, origin, belt_keys)
        asset.write(file)


def _frames(states: Iterable[Any]) -> list[Frame]:
    """Each with a first axis for its vehicles."""
    wanted = "states must be a list of what world.state or fleet.state was, tick by tick"
    if not isinstance(states, Iterable):
        raise InputError(f"{wanted}, not {states!r:.60}")
    frames, size = [], 0
    for state in states:
        if not isinstance(state, State | FleetState | Frame):
            raise InputError(f"{wanted}, but holds {state!r:.60}")
        frame = state if isinstance(state, Frame) else Frame.of(state)
        size += frame.pose.travel.size * _BYTES_A_WHEEL
        if size > MOST_BYTES:
            raise InputError(f"the drive would take more than {MOST_BYTES >> 30} GB: export a part of it")
        frames.append(frame)
    if not size:
        raise InputError(f"{wanted}, but holds no vehicle")
    return frames


def _seconds(frames: Sequence[Frame]) -> Floats:
    """From the first frame. Where the clock stood still or was wound back, one tick passes."""
    steps = np.diff([frame.time for frame in frames])
    return np.append(0.0, np.where(steps > TICK / 2, steps, TICK).cumsum())


def _takes(frames: Sequence[Frame]) -> list[Take]:
    """One for each vehicle of a fleet, and for each kind of vehicle that was changed to on the way."""
    groups: dict[tuple[Vehicle, int], list[int]] = defaultdict(list)
    for key, frame in enumerate(frames):
        groups[frame.vehicle, frame.count].append(key)
    takes = []
    for (_, count), keys in groups.items():
        stacked = Frame.stacked([frames[key] for key in keys])
        takes += [Take(np.array(keys), stacked[:, number]) for number in range(count)]
    return takes
