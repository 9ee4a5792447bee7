"""Hilldrive as a library: terrain, vehicles, poses and driving. Loads neither pygame nor OpenGL."""

from sim.errors import InputError
from sim.terrain.formats import export_terrain, load_terrain, save_terrain
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain

__version__ = "1.0.0"

__all__ = [
    "HeightMap",
    "InputError",
    "PerlinTerrain",
    "Terrain",
    "export_terrain",
    "load_terrain",
    "save_terrain",
]
