"""The colours, plants and height limits of each scenery, and how they are fitted to a terrain."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Colour
from sim.errors import InputError

SCENERIES = ("plain", "forest", "alpine", "desert")
KINDS = ("boulder", "spruce", "pine", "oak", "birch", "larch", "cactus", "acacia", "palm")
BOULDER, SPRUCE, PINE, OAK, BIRCH, LARCH, CACTUS, ACACIA, PALM = range(len(KINDS))
NEVER = 1e7  # m; a height that no ground reaches


def rgb(code: int) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255


RIPE_CROP, GREEN_CROP = rgb(0xDDBE62), rgb(0x4E8F35)
Inks = tuple[Colour, Colour, Colour]  # of dirt, gravel and asphalt
PAVING_COLOURS: Inks = rgb(0xA08058), rgb(0xB5AB98), rgb(0x6A6B70)


class Biome(NamedTuple):
    """Colours are as on screen, from 0 to 1, before any light falls on them."""

    lush: Colour = rgb(0x5B8A3C)  # grass on low, damp ground
    dry: Colour = rgb(0xB3AE58)  # and on high, dry ground
    dirt: Colour = rgb(0x9C7F55)
    sand: Colour = rgb(0xD9C794)
    rock: Colour = rgb(0x94836F)
    snow: Colour = rgb(0xE4E8F0)
    canopy: Colour = rgb(0x35603A)  # woods, seen from far away
    shrub: Colour = rgb(0x3F6B38)
    dry_heights: tuple[float, float] = (-190.0, 260.0)  # m: all lush, all dry
    rock_slope: float = 0.68  # rise per metre at which soil gives way to rock
    snow_line: float = NEVER  # m
    tree_line: float = NEVER  # m
    sandy: bool = False  # sand takes the place of grass, and has `lush` and `dry` for its colours
    bare: float = -9.0  # dirt covers half of the soil at 0, a sixth at -1 and a fiftieth at -2
    wooded: float = -9.0  # likewise for woods
    thickness: float = 0.0  # the share of sites that hold a tree, in the heart of a wood
    lone_trees: float = 0.0  # and in the open
    trees: tuple[int, ...] = ()  # kinds, from those of low, damp ground to those of high ground
    boulders: float = 0.0  # share of sites that hold one, where the ground is stony
    tufts: float = 1.0  # shares of the greatest density
    stones: float = 0.3
    shrubs: float = 0.8


_PLAIN = {
    "hills": Biome(),
    "lakeland": Biome(dry_heights=(-60.0, 260.0)),
    "countryside": Biome(dry_heights=(-150.0, 420.0)),
    "dunes": Biome(
        lush=rgb(0xD4955A),
        dry=rgb(0xE8BF83),
        rock=rgb(0xB87A4C),
        shrub=rgb(0x7F8650),
        dry_heights=(-140.0, 140.0),
        rock_slope=1.3,
        sandy=True,
        tufts=0.03,
        stones=0.1,
        shrubs=0.07,
    ),
    "mountains": Biome(
        lush=rgb(0x4F8245),
        dry=rgb(0x9C9C5E),
        rock=rgb(0x85807F),
        shrub=rgb(0x2F5A3C),
        dry_heights=(-90.0, 230.0),
        rock_slope=0.7,
        snow_line=255.0,
        tufts=0.8,
        stones=0.8,
    ),
    # No shrub may hide an obstacle, and the colour shows each one's height.
    "course": Biome(dry_heights=(-0.5, 1.6), rock_slope=0.8, tufts=0.5, stones=0.1, shrubs=0.0),
    "map": Biome(rock=rgb(0xA5836A), rock_slope=0.6),
}
_FOREST = Biome(
    lush=rgb(0x62923F),
    dry=rgb(0xB4B255),
    rock=rgb(0x958C82),
    shrub=rgb(0x4C7A3A),
    rock_slope=0.72,
    bare=-2.1,
    wooded=0.15,
    thickness=0.9,
    lone_trees=0.009,
    trees=(BIRCH, OAK, OAK, SPRUCE, PINE, SPRUCE, SPRUCE),
    boulders=0.1,
    shrubs=0.5,
)
_ALPINE = Biome(
    lush=rgb(0x62924C),
    dry=rgb(0xB0AB68),
    dirt=rgb(0x8F8270),
    sand=rgb(0xB9B4A4),
    rock=rgb(0x86838A),
    canopy=rgb(0x2B5040),
    shrub=rgb(0x3D6647),
    rock_slope=0.75,
    bare=-1.7,
    wooded=0.0,
    thickness=0.8,
    lone_trees=0.015,
    trees=(PINE, SPRUCE, SPRUCE, SPRUCE, LARCH),
    boulders=0.2,
    tufts=0.8,
    stones=0.8,
    shrubs=0.3,
)
_DESERT = Biome(
    lush=rgb(0xD4955A),
    dry=rgb(0xE8BF83),
    dirt=rgb(0xC4946A),
    sand=rgb(0xE8CC98),
    rock=rgb(0xB5714B),
    canopy=rgb(0xAE935A),
    shrub=rgb(0x868C55),
    rock_slope=0.6,
    sandy=True,
    bare=-0.1,
    wooded=-0.3,
    thickness=0.16,
    lone_trees=0.008,
    trees=(PALM, CACTUS, ACACIA, CACTUS, CACTUS),
    boulders=0.1,
    tufts=0.06,
    stones=0.4,
    shrubs=0.45,
)
_SAND_SEA = _DESERT._replace(rock_slope=1.3, bare=-1.8, wooded=-1.0, boulders=0.04, stones=0.1, shrubs=0.15)
_HEIGHTS = {  # m; the valley floors and the summits of each kind of ground that is not a map
    "hills": (-110.0, 130.0),
    "dunes": (-60.0, 70.0),
    "mountains": (-30.0, 400.0),
    "lakeland": (0.0, 330.0),
    "countryside": (-40.0, 520.0),
    "course": (0.0, 50.0),
}


def checked_scenery(name: object) -> str:
    if not isinstance(name, str) or name not in SCENERIES:
        raise InputError(f"unknown scenery {name!r}: choose from {', '.join(SCENERIES)}")
    return name


def with_trees(biome: Biome) -> Biome:
    """The plain scenery grows no trees of its own, but an area may ask for some."""
    return biome if biome.trees else biome._replace(trees=_FOREST.trees, thickness=_FOREST.thickness)


def tree_line_at(latitude: float) -> float:
    """In metres, as it roughly lies on the continents."""
    return float(np.interp(abs(latitude), (20, 32, 42, 47, 60, 72), (4000, 3500, 2350, 2050, 1000, 0)))


def at_latitude(biome: Biome, latitude: float) -> Biome:
    """A place's skyline reaches far above and below its own square, so its limits are the real ones."""
    tree_line = tree_line_at(latitude)
    return biome if biome.sandy else biome._replace(tree_line=tree_line, snow_line=tree_line + 600.0)


def biome_for(scenery: str, kind: str, height_range: tuple[float, float] | None) -> Biome:
    """A scenery, with its height limits fitted to one kind of ground or to a map's own heights."""
    if height_range is None and kind == "map":  # endless ground of someone's own making
        kind = "hills"
    low, high = _HEIGHTS.get(kind) or height_range or (0.0, 0.0)
    if scenery == "plain" and kind != "map":
        return _PLAIN[kind]
    if scenery != "plain" and kind == "map" and low < 0 < high:
        low = 0.0  # nothing grows on a sea bed
    relief = max(high - low, 10.0)
    dry_heights = (low - 0.3 * relief, low + 1.2 * relief)
    if scenery == "plain":
        snow_line = max(2600.0, low + 0.6 * relief) if high > 2800 else NEVER
        return _PLAIN[kind]._replace(dry_heights=dry_heights, snow_line=snow_line)
    if scenery == "desert":
        return (_SAND_SEA if kind == "dunes" else _DESERT)._replace(dry_heights=dry_heights)
    if scenery == "alpine":  # the tops are white at any altitude
        snow_line = low + max(0.62 * relief, 25.0)
        tree_line = low + max(0.6 * relief, 30.0)
        return _ALPINE._replace(dry_heights=dry_heights, snow_line=snow_line, tree_line=tree_line)
    # Woods end where they do in the Alps, or higher if the valleys themselves are high.
    tree_line = (
        max(2200.0, low + max(0.6 * relief, 300.0)) if kind == "map" else max(low + 0.6 * relief, 198.0)
    )
    snow_line = tree_line + (600.0 if kind == "map" else 70.0)
    return _FOREST._replace(dry_heights=dry_heights, snow_line=snow_line, tree_line=tree_line)
