"""Levels of detail. A layer draws one stream of rows with one set of models, over a band of distances.

Where two layers meet, the further one grows inside the nearer before that shrinks, so nothing pops.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from sim.meshes.scenery import cards, undergrowth
from sim.meshes.scenery.parts import Prop
from sim.meshes.scenery.trees import tree
from sim.render.scenery.planting import BUSH, FERN, FLOWERS, SAPLING, STONE, TUFT
from sim.terrain.scenery.biomes import BOULDER, KINDS, LARCH, SPRUCE

Band = tuple[float, float, float, float]
"""Metres at which copies start and end growing, and then start and end shrinking."""
Models = Mapping[tuple[int, ...], Callable[[], Prop]]
"""The kinds that each model draws."""

EVERYWHERE: Band = (-2.0, -1.0, 1e6, 2e6)
CONIFERS = (SPRUCE, LARCH)
_TREES = tuple(kind for kind in range(len(KINDS)) if kind != BOULDER)
_ROUNDED = tuple(kind for kind in _TREES if kind not in CONIFERS)


@dataclass(frozen=True, eq=False)
class Layer:
    stream: str
    models: Models
    from_origin: Band
    from_eye: Band = EVERYWHERE
    cards: bool = False  # flat, and turned to face the eye
    gives_way: bool = False
    keeps_height: float = 0.0  # 1 where a copy narrows as it goes, since another stands in its place


def _up_to(reach: float) -> Band:
    return -2.0, -1.0, 0.7 * reach, reach


def casters() -> Layer:
    """What is drawn into a shadow map, whose texels are too large to show the fine models."""
    trees: Models = {(kind,): partial(tree, kind, False) for kind in _TREES}
    return Layer(
        "solids", {**trees, (BOULDER,): partial(undergrowth.boulder, 7, 3)}, (-2.0, -1.0, 200.0, 220.0)
    )


def layers_for(rich: bool) -> list[Layer]:
    """From near to far. The first is the one that draws whatever is in the way of the vehicle."""
    whole, tiered, real, tufts, shrubs = (
        (170.0, 400.0, 700.0, 55.0, 170.0) if rich else (75.0, 170.0, 330.0, 21.0, 85.0)
    )
    full: Models = {(kind,): partial(tree, kind, rich) for kind in _TREES}
    middling: Models = {
        CONIFERS: lambda: cards.on_trunk(cards.spire(5 if rich else 3), 0.11),
        _ROUNDED: lambda: cards.on_trunk(cards.oval(9 if rich else 7), 0.1),
    }
    least: Models = {CONIFERS: partial(cards.spire, 1), _ROUNDED: partial(cards.oval, 7 if rich else 5)}
    rocks: Models = {(BOULDER,): partial(undergrowth.boulder, 9 if rich else 7, 3)}
    bushes: Models = {
        (BUSH,): partial(undergrowth.bush, rich),
        (SAPLING,): undergrowth.sapling,
    }
    low: Models = {(FERN,): partial(undergrowth.fern, 9 if rich else 6), (STONE,): undergrowth.stone}
    grass: Models = {(TUFT,): partial(undergrowth.tuft, 9 if rich else 4), (FLOWERS,): undergrowth.flowers}
    near = (-2.0, -1.0, 0.8 * real, real)
    return [
        Layer("solids", full, near, (-2.0, -1.0, 0.9 * whole, whole), keeps_height=1.0),
        Layer("solids", rocks, near, _up_to(tiered)),
        Layer("shrubs", bushes, _up_to(shrubs), _up_to(1.5 * shrubs), gives_way=True),
        Layer("shrubs", low, _up_to(0.55 * shrubs), _up_to(shrubs), gives_way=True),
        Layer("tufts", grass, _up_to(tufts), _up_to(2 * tufts), gives_way=True),
        Layer(
            "solids",
            middling,
            near,
            (0.8 * whole, 0.9 * whole, 0.93 * tiered, tiered),
            True,
            keeps_height=1.0,
        ),
        Layer("solids", least, near, (0.86 * tiered, 0.93 * tiered, 1e6, 2e6), True, keeps_height=0.6),
        Layer("woods", least, (0.7 * real, 0.9 * real, 1.6 * real, 2 * real), cards=True),
        Layer("far woods", least, (1.4 * real, 1.8 * real, 2.8 * real, 4 * real), cards=True),
    ]
