"""The countryside as a terrain asks for it: box by box, and its start."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from sim.arrays import Floats, Place, Points
from sim.terrain.features.countryside.basins import basin_of
from sim.terrain.features.countryside.network import SWING, WANDER, Link, junction_of, links_at, road_of
from sim.terrain.features.countryside.plan import CELL, Cell, settled
from sim.terrain.features.countryside.settlements import fields_of, houses_of, signpost_of
from sim.terrain.features.feature import AREAS, REACH, ROADS, SOLIDS, WATERS, Bounds, Feature, Z
from sim.terrain.features.lines import distances

HIGHEST_FILL = 80.0  # m; about twice the highest that has been found
_YARD = 45.0  # m from a road to the far side of what stands by it
_FIELD_DRIFT = 200.0  # m that a field may lie outside its cell
_FROM_HAMLET = (150.0, 400.0)  # m along a road, between which the start lies
_FIRST_STRAIGHT = 150.0  # m; a longer one counts for no more


@dataclass(frozen=True)
class Countryside:
    seed: int

    def __call__(self, group: str, box: Bounds) -> Iterator[Feature]:
        """A `Maker`."""
        if group == AREAS:
            found = (field for cell in self._cells(box, _FIELD_DRIFT) for field in fields_of(cell))
            yield from (field for field in found if _touch(field.bounds, box))
        elif group == WATERS:
            found = (water for cell in self._cells(box, 0.0) for water in basin_of(cell).features)
            yield from (water for water in dict.fromkeys(found) if _touch(water.bounds, box))
        else:
            for link in self.links_near(box):
                yield from (road_of(link),) if group == ROADS else houses_of(link)
            if group == SOLIDS:
                yield from map(signpost_of, self._cells(box, WANDER + _YARD - CELL / 2))

    def links_near(self, box: Bounds) -> Iterator[Link]:
        """Those whose road or houses may touch the box."""
        west, south, east, north = box
        cells = dict.fromkeys(self._cells(box, _YARD))
        for link in dict.fromkeys(link for cell in cells for link, _ in links_at(cell)):
            first, second = (end.place for end in link.ends)
            corners = (np.array([west, east]) + 1j * np.array([[south], [north]]) - first) / (second - first)
            yard = _YARD / abs(second - first)
            if _touch(
                (corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()),
                (-yard, -SWING - yard, 1 + yard, SWING + yard),
            ):
                yield link

    def name_near(self, place: complex) -> str:
        """That of the junction in the same cell."""
        return junction_of(Cell(self.seed, int(place.real // CELL), int(place.imag // CELL))).name

    def start(self) -> Place:
        """On a straight, gentle stretch of asphalt, in the right-hand lane, looking down on a hamlet."""
        cell, places = Cell(self.seed, 0, 0), []
        for link, leaving in links_at(cell):
            if (road := road_of(link)).surface == "asphalt":
                line = road.line if leaving else road.line[::-1]
                nodes = line[:, 0] + 1j * line[:, 1]
                along, onward = distances(nodes), -np.gradient(nodes)
                to_hamlet = junction_of(cell).place - nodes
                scores = (
                    np.minimum((line[:, Z] - line[0, Z]) / np.maximum(along, 1.0), 0.05) * 12
                    - 6 * abs(np.gradient(line[:, Z], along))
                    - abs(np.angle(to_hamlet * onward.conj()))
                    + _straight_runs(nodes, along, road.width / 2) / 50
                    + 0.4 * (road.width > 6)
                )
                allowed = (along > _FROM_HAMLET[0]) & (along < _FROM_HAMLET[1])
                best = int(settled(np.where(allowed, scores, -np.inf)).argmax())
                ahead = onward[best] / abs(onward[best])
                places.append(
                    (float(settled(scores[best])), nodes[best] - 1j * ahead * road.width / 4.5, ahead)
                )
        _, place, ahead = max(places, key=lambda each: each[0])
        return float(place.real), float(place.imag), cmath.phase(-1j * ahead)

    def _cells(self, box: Bounds, margin: float) -> Iterator[Cell]:
        west, south = (int((max(side, -REACH) - margin) // CELL) for side in box[:2])
        east, north = (int((min(side, REACH) + margin) // CELL) for side in box[2:])
        return (Cell(self.seed, a, b) for a, b in product(range(west, east + 1), range(south, north + 1)))


def _straight_runs(nodes: Points, along: Floats, half_width: float) -> Floats:
    """Metres from each node back along the road, as far as a vehicle that does not steer stays on it."""
    aside = ((nodes - nodes[:, None]) * np.exp(-1j * np.angle(np.gradient(nodes)))[:, None]).imag
    back = along[:, None] - along
    return (
        np.where((back > 0) & (abs(aside) > half_width), back, _FIRST_STRAIGHT)
        .min(axis=1)
        .clip(max=_FIRST_STRAIGHT)
    )


def _touch(first: Bounds, second: Bounds) -> bool:
    return first[0] <= second[2] and first[1] <= second[3] and second[0] <= first[2] and second[1] <= first[3]
