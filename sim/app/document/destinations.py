"""Getting a terrain by name or from a file, and giving it its scenery and water."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.app.recovery import is_recovery_file
from sim.errors import InputError
from sim.files import as_path
from sim.progress import Progress, part_of
from sim.runs.run import SUFFIX as RUN_SUFFIX
from sim.runs.run import Run
from sim.terrain.field import FURTHEST
from sim.terrain.formats.grid import naming
from sim.terrain.formats.saves.contents import SUFFIX as SAVE_SUFFIX
from sim.terrain.formats.saves.contents import SavedVehicle
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.guesses import add_sea, add_sea_bed, own_scenery
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.proving_ground import proving_ground
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN, load_vehicle, parse_vehicle

if TYPE_CHECKING:
    from sim.places.search import Match
    from sim.rally.challenge import Challenge


@dataclass(frozen=True)
class Destination:
    """A terrain, and what its save remembers."""

    terrain: Terrain
    save: Path | None = None
    vehicle: Vehicle | None = None
    start: tuple[float, float, float] | None = None
    run: Run | None = None  # to watch; the rest is then where it begins
    has_scenery: bool = False  # that it was stored with, which the user's choice does not replace
    place: "tuple[Match, float] | None" = None  # that it was downloaded as, with its size
    challenge: "Challenge | None" = None  # to race


def named_terrain(name: str, seed: int) -> Terrain:
    return proving_ground() if name == "course" else PerlinTerrain(seed, name)


def open_file(name: str, *more_tiles: str, **options: Any) -> Destination:
    """`options` are the keywords of `load_terrain`."""
    from sim.terrain.formats.loading import add_features, load_terrain
    from sim.terrain.formats.saves.reading import load_save

    if more_tiles:
        return Destination(load_terrain([name, *more_tiles], **options))
    path = as_path(name)
    if path.suffix.lower() == RUN_SUFFIX:
        return open_run(path)
    if path.suffix.lower() != SAVE_SUFFIX:
        return Destination(load_terrain(path, **options))
    terrain, place = load_save(path)
    if options.get("features"):
        add_features(terrain, list(map(as_path, options["features"])), options.get("progress"))
    if is_recovery_file(path):  # saving will delete it, so neither a run nor the recent maps may name it
        terrain.source = replace(terrain.source, paths=())
    if place is None:
        return Destination(terrain, path.absolute(), has_scenery=True)
    if max(abs(place.x), abs(place.y)) > FURTHEST / 2:
        raise InputError(f"{path}: its place is over {FURTHEST / 2:g} m from the origin")
    start = place.x, place.y, place.yaw
    return Destination(terrain, path.absolute(), _vehicle_of(place, path), start, has_scenery=True)


def open_place(place: "str | Match", size: float, features: Sequence[str], progress: Progress) -> Destination:
    """By its name, or as the match that was chosen."""
    from sim.places.loading import place_of
    from sim.places.search import Match, find_places
    from sim.terrain.formats.loading import add_features

    whole = part_of(progress, 0.0, 0.7 if features else 1.0)
    matches = [place] if isinstance(place, Match) else find_places(place, part_of(whole, 0.0, 0.03))
    terrain = place_of(matches, size, part_of(whole, 0.03, 1.0))
    start = terrain.fixed_start
    if features:
        add_features(terrain, list(map(as_path, features)), part_of(progress, 0.7, 1.0))
    return Destination(terrain, start=start if features else None, place=(matches[0], size))


def open_run(path: Path, given_map: Terrain | None = None) -> Destination:
    from sim.runs.reading import read_run

    run = read_run(path, given_map)
    first = run.segments[0]
    pose = first.frame(0).first.pose
    x, y, _ = pose.position.tolist()
    terrain = working_copy(run.grounds[first.ground].terrain)
    return Destination(terrain, None, first.vehicle, (x, y, float(pose.yaw)), run, has_scenery=True)


def open_challenge(path: Path, given_map: Terrain | None = None) -> Destination:
    from sim.rally.challenge import challenge_in
    from sim.runs.reading import read_run

    run = read_run(path, given_map)
    with naming(str(path)):
        challenge = challenge_in(run)
    x, y, yaw = challenge.stage.grid[0].tolist()
    terrain, vehicle = challenge.terrain, challenge.stage.vehicle
    return Destination(terrain, None, vehicle, (x, y, yaw), has_scenery=True, challenge=challenge)


def _vehicle_of(place: SavedVehicle, path: Path) -> Vehicle:
    if place.vehicle_toml is not None:
        return parse_vehicle(place.vehicle_toml, f"the vehicle in {path}")
    if place.vehicle not in BUILT_IN:  # never a path: a save opens no other file
        raise InputError(f"{path}: its vehicle, {place.vehicle!r:.40}, is not one of {', '.join(BUILT_IN)}")
    return load_vehicle(place.vehicle)


def title_of(names: Sequence[str]) -> str:
    return Path(names[0]).name + f" and {len(names) - 1} more" * (len(names) > 1)


def apply_scenery(terrain: Terrain, scenery: str, own: bool) -> None:
    """Under "auto", a ground gets its `own` scenery, or else is left as it comes.

    A map's sea is filled too, unless it is left plain and without its own.
    """
    if isinstance(terrain, HeightMap) and (own or scenery not in ("auto", "plain")):
        add_sea(terrain)
    if scenery != "auto":
        terrain.scenery = scenery
    elif own:
        terrain.scenery = own_scenery(terrain)


def flood(terrain: Terrain, level: float | None) -> None:
    """Set the water as the user asks, which no guess then replaces."""
    if isinstance(terrain, HeightMap) and level == 0 and not terrain.water_is_chosen:
        add_sea_bed(terrain)
    terrain.water_level = level
