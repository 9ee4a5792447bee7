"""Which scenery and water the program gives the ground that it opens. The library's default is plain."""

from sim.terrain.ground import Terrain
from sim.terrain.guesses import add_sea, add_sea_bed, own_scenery
from sim.terrain.heightmap import HeightMap


def dress(terrain: Terrain, scenery: str, personal: bool) -> None:
    """Under "auto", a person gets each ground's own scenery, and a scripted run the ground as it comes.

    A map's sea is filled too, unless a scripted run is left plain.
    """
    if isinstance(terrain, HeightMap) and (personal or scenery not in ("auto", "plain")):
        add_sea(terrain)
    if scenery != "auto":
        terrain.scenery = scenery
    elif personal:
        terrain.scenery = own_scenery(terrain)


def flood(terrain: Terrain, level: float | None) -> None:
    """Set the water as the user asks, which no guess then replaces."""
    if isinstance(terrain, HeightMap) and level == 0 and not terrain.water_is_chosen:
        add_sea_bed(terrain)
    terrain.water_level = level
