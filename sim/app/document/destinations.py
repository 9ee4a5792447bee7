"""Getting a terrain by name or from a file, in the background if need be."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.app.runs import writing
from sim.app.runs.reading import read_run
from sim.app.runs.run import Run
from sim.app.session.job import Job
from sim.errors import InputError
from sim.files import as_path
from sim.terrain.field import FURTHEST
from sim.terrain.formats import load_terrain, saves
from sim.terrain.formats.saves import SavedVehicle
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.landscapes import LANDSCAPES
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.proving_ground import proving_ground
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN, load_vehicle, parse_vehicle

NAMED_TERRAINS = (*LANDSCAPES, "course")


@dataclass(frozen=True)
class Destination:
    """A terrain, and what its save remembers."""

    terrain: Terrain
    save: Path | None = None
    vehicle: Vehicle | None = None
    start: tuple[float, float, float] | None = None
    run: Run | None = None  # to watch; the rest is then where it begins


def named_terrain(name: str, seed: int) -> Terrain:
    return proving_ground() if name == "course" else PerlinTerrain(seed, name)


def open_file(name: str, *more_tiles: str, **options: Any) -> Destination:
    """`options` are the keywords of `load_terrain`."""
    if more_tiles:
        return Destination(load_terrain([name, *more_tiles], **options))
    path = as_path(name)
    if path.suffix.lower() == writing.SUFFIX:
        return open_run(path)
    if path.suffix.lower() != saves.SUFFIX:
        return Destination(load_terrain(path, **options))
    terrain, place = saves.load_save(path)
    if place is None:
        return Destination(terrain, path.absolute())
    if max(abs(place.x), abs(place.y)) > FURTHEST / 2:
        raise InputError(f"{path}: its place is over {FURTHEST / 2:g} m from the origin")
    return Destination(terrain, path.absolute(), _vehicle_of(place, path), (place.x, place.y, place.yaw))


def open_run(path: Path, given_map: Terrain | None = None) -> Destination:
    run = read_run(path, given_map)
    scene = run.scenes[0]
    pose = scene.fleet(0, 0).pose
    x, y, _ = pose.position[0].tolist()
    terrain = working_copy(run.grounds[scene.ground].terrain)
    return Destination(terrain, None, scene.vehicle, (x, y, float(pose.yaw[0])), run)


def _vehicle_of(place: SavedVehicle, path: Path) -> Vehicle:
    if place.vehicle_toml is not None:
        return parse_vehicle(place.vehicle_toml, f"the vehicle in {path}")
    if place.vehicle not in BUILT_IN:  # never a path: a save opens no other file
        raise InputError(f"{path}: its vehicle, {place.vehicle!r:.40}, is not one of {', '.join(BUILT_IN)}")
    return load_vehicle(place.vehicle)


def title_of(names: Sequence[str]) -> str:
    return Path(names[0]).name + f" and {len(names) - 1} more" * (len(names) > 1)


class Loading(Job[Destination]):
    """A file, or the tiles of one map, being opened on another thread."""

    def __init__(self, *names: str, **options: Any) -> None:
        super().__init__(
            title_of(names), lambda progress: open_file(*names, progress=progress, **options), "Reading"
        )
