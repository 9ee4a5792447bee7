"""Levels of detail. A layer draws one stream of rows with one set of models, over a band of distances.

Where two layers meet, the further one grows inside the nearer before that shrinks, so nothing pops.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sim.meshes.scenery import undergrowth
from sim.meshes.scenery.parts import Prop
from sim.meshes.scenery.trees import (
    BARK,
    LEAFY,
    WHITE_BARK,
    leaves,
    on_trunk,
    oval,
    spire,
    tree,
    tree_in_leaf,
)
from sim.render.scenery.rows import BUSH, FERN, FLOWERS, SAPLING, STONE, TUFT
from sim.terrain.scenery.biomes import BIRCH, BOULDER, KINDS, LARCH, SPRUCE

Band = tuple[float, float, float, float]
"""Metres at which copies start and end growing, and then start and end shrinking."""
Models = Mapping[tuple[int, ...], Callable[[], Prop]]
"""The kinds that each model draws."""

_AT_ONCE, _NEVER = (-2.0, -1.0), (1e6, 2e6)  # halves of a band
EVERYWHERE: Band = (*_AT_ONCE, *_NEVER)
CONIFERS = (SPRUCE, LARCH)
_TREES = tuple(kind for kind in range(len(KINDS)) if kind != BOULDER)
_ROUNDED = tuple(kind for kind in _TREES if kind not in CONIFERS)


class _Reach(NamedTuple):
    """Metres to which each thing is drawn."""

    tufts: float
    shrubs: float
    whole: float  # trees as models
    tiered: float  # as cards with trunks
    real: float  # one by one; beyond this fewer, larger trees stand for the woods, to four times as far


_LEAN = _Reach(tufts=20, shrubs=80, whole=80, tiered=170, real=330)
_RICH = _Reach(tufts=50, shrubs=170, whole=170, tiered=400, real=700)


@dataclass(frozen=True, eq=False)
class Layer:
    stream: str
    models: Models
    from_origin: Band
    from_eye: Band = EVERYWHERE
    cards: bool = False  # flat, and turned to face the eye
    near: bool = False  # may hold what hides the vehicle
    gives_way: bool = False
    closed: bool = False  # has no loose leaves or blades, so the back of every face is hidden
    keeps_height: float = 0.0  # 1 where a copy narrows as it goes, since another stands in its place


def _up_to(reach: float) -> Band:
    return *_AT_ONCE, 0.7 * reach, reach


def _models(build: Callable[..., Prop], kinds: tuple[int, ...], *arguments: bool) -> Models:
    return {(kind,): partial(build, kind, *arguments) for kind in kinds}


def _boulders(rich: bool) -> Models:
    return {(BOULDER,): partial(undergrowth.boulder, 9 if rich else 7, 3)}


def see_through(rich: bool) -> Layer:
    """For what stands between the eye and the vehicle."""
    return Layer(
        "solids",
        {**(_models(tree_in_leaf, _TREES) if rich else _models(tree, _TREES, False)), **_boulders(rich)},
        EVERYWHERE,
        closed=True,
    )


def stumps(rich: bool) -> Layer:
    """For what is see-through in a picture from above."""
    return Layer("solids", {_TREES: undergrowth.stump, **_boulders(rich)}, EVERYWHERE, closed=True)


def casters() -> Layer:
    """For a shadow map, whose texels are too large to show the fine models."""
    return Layer("solids", {**_models(tree, _TREES, False), **_boulders(False)}, (*_AT_ONCE, 200.0, 220.0))


def layers_for(rich: bool) -> list[Layer]:
    """From near to far."""
    reach = _RICH if rich else _LEAN
    whole, tiered, real = reach.whole, reach.tiered, reach.real
    corners = 9 if rich else 7
    middling: Models = {
        CONIFERS: lambda: on_trunk(spire(5 if rich else 3), 0.13, BARK),
        (BIRCH,): lambda: on_trunk(oval(corners), 0.13, WHITE_BARK),
        tuple(set(_ROUNDED) - {BIRCH}): lambda: on_trunk(oval(corners), 0.11, BARK),
    }
    least: Models = {CONIFERS: partial(spire, 1), _ROUNDED: partial(oval, corners - 2)}
    bushes: Models = {(BUSH,): partial(undergrowth.bush, rich), (SAPLING,): undergrowth.sapling}
    low: Models = {(FERN,): partial(undergrowth.fern, 9 if rich else 6), (STONE,): undergrowth.stone}
    grass: Models = {(TUFT,): partial(undergrowth.tuft, 9 if rich else 3), (FLOWERS,): undergrowth.flowers}
    solids = partial(Layer, "solids", from_origin=(*_AT_ONCE, 0.8 * real, real), keeps_height=1.0)
    return [
        *rich * [solids(_models(leaves, LEAFY), from_eye=_up_to(0.7 * whole), near=True)],
        solids(_models(tree, _TREES, rich), from_eye=(*_AT_ONCE, 0.9 * whole, whole), near=True, closed=True),
        solids(_boulders(rich), from_eye=_up_to(tiered), keeps_height=0.0, near=True, closed=True),
        Layer("shrubs", bushes, _up_to(reach.shrubs), _up_to(1.5 * reach.shrubs), gives_way=True),
        Layer("shrubs", low, _up_to(0.55 * reach.shrubs), _up_to(reach.shrubs), gives_way=True),
        Layer("tufts", grass, _up_to(reach.tufts), _up_to(2 * reach.tufts), gives_way=True),
        solids(middling, from_eye=(0.8 * whole, 0.9 * whole, 0.93 * tiered, tiered), cards=True),
        solids(least, from_eye=(0.86 * tiered, 0.93 * tiered, *_NEVER), cards=True, keeps_height=0.6),
        Layer("woods", least, (0.7 * real, 0.9 * real, 1.6 * real, 2 * real), cards=True),
        Layer("far woods", least, (1.4 * real, 1.8 * real, 3 * real, 4 * real), cards=True),
    ]
