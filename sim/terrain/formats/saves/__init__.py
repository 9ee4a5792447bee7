"""The .hilldrive file: a zip of a JSON manifest and bare arrays. docs/save-format.md specifies it."""

from sim.terrain.formats.saves.contents import SUFFIX, VERSION, SavedVehicle
from sim.terrain.formats.saves.reading import load_save
from sim.terrain.formats.saves.writing import Snapshot, save_terrain, take_snapshot, write_save

__all__ = [
    "SUFFIX",
    "VERSION",
    "SavedVehicle",
    "Snapshot",
    "load_save",
    "save_terrain",
    "take_snapshot",
    "write_save",
]
