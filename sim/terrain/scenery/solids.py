"""Which sites hold a tree or a boulder, and of what kind and size."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats
from sim.terrain.scenery.biomes import BOULDER, PALM
from sim.terrain.scenery.cover import Cover, LandCover
from sim.terrain.scenery.patterns import chances, clouds, salt_for

# By kind: the height in metres of a small one and of a large one, and the trunk's radius as a share of it.
_SHORTEST, _TALLEST, GIRTH = np.transpose(
    [
        (0.0, 0.0, 0.0),  # a boulder's size comes from its site
        (8.0, 17.0, 0.021),  # spruce
        (10.0, 17.0, 0.021),  # pine
        (8.5, 13.5, 0.029),  # oak
        (8.5, 13.5, 0.018),  # birch
        (8.0, 15.0, 0.021),  # larch
        (3.5, 6.5, 0.06),  # cactus
        (6.0, 8.5, 0.032),  # acacia
        (7.0, 11.5, 0.024),  # palm
    ]
)
_STEEPEST_FOR_A_BOULDER = 0.55  # rise per metre
_VERGE = 2.5  # m that they leave free beside a road or water
_OASIS = 6.0  # m above the water within which palms grow


class Solids(NamedTuple):
    """Upright cylinders, one for each element of the arrays. A tree's cylinder is its trunk."""

    x: Floats
    y: Floats
    radius: Floats
    z: Floats  # of the ground at its middle
    height: Floats  # m above that, to the top of a tree's crown
    kind: Floats  # a whole number: its index in `KINDS`
    chance: Floats  # from 0 to 1, to vary how it looks


def populate(
    rule: LandCover, cover: Cover, x: Floats, y: Floats, room: Floats, z: Floats, slope: Floats
) -> tuple[Bools, Solids]:
    """Whether each site is taken, and what would stand on each."""
    biome = rule.biome
    i, j = (np.floor(each).astype(np.int64) for each in (x, y))
    luck, size, mix, chance = chances(i, j, salt_for(rule.seed, "solids"))
    stands, stony = clouds(x, y, 5.9, rule.seed)
    ashore = z - (-np.inf if rule.water_level is None else rule.water_level)

    # Trees of one kind stand together, and the kinds take over from each other with height.
    low, high = biome.dry_heights
    upland = (z - low) / (min(high, biome.tree_line) - low)
    place = np.clip(0.6 * upland + 0.22 + 0.2 * stands + 0.4 * (mix - 0.5), 0.0, 0.999)
    kind = np.take(biome.trees, (place * len(biome.trees)).astype(np.int64))
    likely = np.maximum(biome.thickness * cover.woods, biome.lone_trees * cover.fertile)
    if PALM in biome.trees:
        oasis = ashore < _OASIS
        kind = np.where(oasis, PALM, np.where(kind == PALM, biome.trees[1], kind))
        likely = np.where(oasis, np.maximum(likely, 0.25 * cover.fertile * (stands > -0.3)), likely)
    tree = luck < likely
    grown = size * (0.45 + 0.55 * cover.fertile)  # they are stunted near their limits
    height = _SHORTEST[kind] + (_TALLEST - _SHORTEST)[kind] * grown

    # Boulders lie in fields, and under crags.
    likely = biome.boulders * np.clip(stony - 0.9 + 2.0 * slope, 0.02, 1.5) * room
    boulder = ~tree & (1 - luck < likely) & (slope < _STEEPEST_FOR_A_BOULDER) & (ashore > 0.05)
    if rule.clearing:
        boulder &= cover.fertile > 0
    girth = room * (0.72 + 0.28 * size)
    radius = np.where(tree, height * GIRTH[kind], girth)
    height = np.where(tree, height, 0.45 + girth * (0.8 + 0.4 * mix))
    taken = (tree | boulder) & (cover.room > radius + _VERGE)
    return taken, Solids(x, y, radius, z, height, np.where(tree, kind, BOULDER) * 1.0, chance)
