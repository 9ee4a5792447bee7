"""Curves that join poses which are not on a lattice, such as the start and the goal, to other poses."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Points
from sim.navigation.path import Path, curve, heading, measure_curves, yaw_of
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.moves import price

_TRIED = 8  # curves in each gear, shared among the poses


class Link(NamedTuple):
    path: Path
    cost: float


def links(
    costs: Costs, poses: tuple[Points, Floats], nodes: tuple[Points, Floats], leaving: bool, reversing: bool
) -> dict[int, Link]:
    """By their index in `nodes`, the passable curves from any of `poses` to them, or else the other way."""
    there, facing, found = nodes[0], heading(nodes[1]), []
    most = max(_TRIED * (1 + leaving) // len(poses[0]), 2)
    for gear in (1, -1)[: 1 + reversing]:
        for point, yaw in zip(*poses, strict=True):
            chord, own = (there - point) * (gear if leaving else -gear), heading(yaw)
            skew = abs(np.angle(chord * np.conj(own + facing)))  # 0 for an arc
            fit = np.flatnonzero((skew < 0.2) & (abs(chord) > 0.6) & ((facing / own).real > 0.3))
            ends = [np.full(len(fit), point), np.full(len(fit), gear * own), there[fit], gear * facing[fit]]
            length, sharpest, bending = measure_curves(*(ends if leaving else ends[2:] + ends[:2]))
            weight, extra = price(length, bending, gear)
            best = np.lexsort((weight + extra / 4, sharpest > costs.tightest))[:most]
            for k in best[sharpest[best] <= costs.tightest]:
                pose, node = (point, yaw), (there[fit[k]], nodes[1][fit[k]])
                first, last = (pose, node) if leaving else (node, pose)
                found.append((int(fit[k]), curve(*first, *last, gear), weight[k], extra[k]))
    if not found:
        return {}
    whole = Path.joined(*(each[1] for each in found))
    ground = np.split(costs.at(whole.points, whole.yaw), np.cumsum([len(each[1]) for each in found]))
    priced = [
        (index, Link(path, weight * along.mean() + extra))
        for (index, path, weight, extra), along in zip(found, ground, strict=False)
    ]
    return dict(sorted((each for each in priced if each[1].cost < np.inf), key=lambda each: -each[1].cost))


def arc_to(costs: Costs, first: Path, place: complex) -> Path | None:
    """One arc from a pose until the body's origin is at `place`, if that is nearly ahead or behind."""
    start, facing = first.points[0], heading(first.yaw[0])
    offset = (place - costs.origins(start, first.yaw[0])) / facing
    if abs(offset.imag) > 0.3 * abs(offset.real):
        return None
    # The pivot circles a point level with it, which is as far from the place as from the body's origin.
    seen = (place - start) / facing
    curvature = 2 * seen.imag / (abs(seen) ** 2 - costs.pivot**2 + 1e-12)
    arriving = facing * np.exp(
        1j * np.angle((1 + 1j * curvature * seen) / (1 - 1j * curvature * costs.pivot))
    )
    end, gear = place + costs.pivot * arriving, int(np.sign(offset.real))
    arc = curve(start, first.yaw[0], end, float(yaw_of(arriving)), gear)
    return Path.joined(first, arc) if abs(curvature) < costs.tightest else None
