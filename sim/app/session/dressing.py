"""Which scenery the program gives the ground that it opens. The library's own default is plain."""

from sim.terrain.ground import Terrain

_OWN = {"dunes": "desert", "mountains": "alpine"}  # all other kinds are wooded


def dress(terrain: Terrain, scenery: str, personal: bool) -> None:
    """Under "auto", a person gets each ground's own scenery, and a scripted run the ground as it comes."""
    if scenery != "auto":
        terrain.scenery = scenery
    elif personal:
        terrain.scenery = _OWN.get(terrain.kind, "forest")
