"""Getting a terrain by name or from a file, in the background if need be."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.files import as_path
from sim.terrain.course import proving_ground
from sim.terrain.formats import load_terrain, saves
from sim.terrain.formats.saves import Place
from sim.terrain.ground import Terrain
from sim.terrain.landscapes import LANDSCAPES
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.contact.settle import FURTHEST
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


def named_terrain(name: str, seed: int) -> Terrain:
    return proving_ground() if name == "course" else PerlinTerrain(seed, name)


def open_file(name: str, **options: Any) -> Destination:
    """`options` are the keywords of `load_terrain`."""
    path = as_path(name)
    if path.suffix.lower() != saves.SUFFIX:
        return Destination(load_terrain(path, **options))
    terrain, place = saves.load_save(path)
    if place is None:
        return Destination(terrain, path.absolute())
    if max(abs(place.x), abs(place.y)) > FURTHEST / 2:
        raise InputError(f"{path}: its place is over {FURTHEST / 2:g} m from the origin")
    return Destination(terrain, path.absolute(), _vehicle_of(place, path), (place.x, place.y, place.yaw))


def _vehicle_of(place: Place, path: Path) -> Vehicle:
    if place.vehicle_toml is not None:
        return parse_vehicle(place.vehicle_toml, f"the vehicle in {path}")
    if place.vehicle not in BUILT_IN:  # never a path: a save opens no other file
        raise InputError(f"{path}: its vehicle, {place.vehicle!r:.40}, is not one of {', '.join(BUILT_IN)}")
    return load_vehicle(place.vehicle)


class Loading:
    """A file being opened on another thread."""

    def __init__(self, name: str, **options: Any) -> None:
        self.name = Path(name).name
        self.fraction, self.label = 0.0, "Reading"
        self._outcome: Destination | Exception | None = None
        self._thread = threading.Thread(target=self._open, args=(name, options), daemon=True)
        self._thread.start()

    def join(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def wait(self) -> Destination:
        while not (destination := self.result(0.1)):  # in short spells, so that Ctrl+C is heard
            pass
        return destination

    def result(self, wait: float = 0.0) -> Destination | None:
        """None if it is still loading after `wait` seconds. Raises what the reader raised."""
        self.join(wait)
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _open(self, name: str, options: dict[str, Any]) -> None:
        try:
            self._outcome = open_file(name, progress=self._report, **options)
        except Exception as error:
            self._outcome = error

    def _report(self, fraction: float, label: str) -> None:
        self.fraction, self.label = fraction, label
