"""Where to set off from on a map's roads."""

import numpy as np

from sim.arrays import Place
from sim.terrain.features.feature import CROSSING, HALF_WIDTH, JUNCTION, Z, places_of, rows_of
from sim.terrain.features.grading import NODE_SPACING
from sim.terrain.features.least_squares import Network
from sim.terrain.ground import Terrain

_AHEAD = 14  # nodes, which are about 4 m apart
_CANDIDATES = 20_000


def start_on_road(terrain: Terrain, near: complex, reach: float) -> Place | None:
    """In the right-hand lane of a straight, gentle street, with houses ahead. None if there is no road.

    `reach` is the metres from `near` that are worth as much as a street with houses is.
    """
    from scipy.spatial import KDTree

    if not (roads := [each for each in terrain.features if each.kind == "road"]):
        return None
    network = Network([each.line for each in roads])
    lines, places, owners = network.lines, network.places, network.owners
    nodes = abs(places - near).argsort(kind="stable")[: _CANDIDATES * max(int(reach / 1000), 1)]
    nodes, ways = np.tile(nodes, 2), np.repeat([1, -1], len(nodes))
    ends = network.firsts[owners[nodes]], network.firsts[owners[nodes] + 1] - 1
    behind, onward, far = (np.clip(nodes + ways * steps, *ends) for steps in (-1, 1, _AHEAD))
    ahead, run = np.exp(1j * np.angle(places[onward] - places[behind])), places[far] - places[nodes]
    worth = np.array([min(each.width, 6.5) / 3 + (each.surface == "asphalt") for each in roads])
    scores = (
        worth[owners[nodes]]
        + (run / ahead).real / (4 * _AHEAD)
        - abs((run / ahead).imag) / 12
        - 8 * abs(lines[onward, Z] - lines[behind, Z]) / (2 * NODE_SPACING)
        - (lines[nodes, JUNCTION] + abs(lines[nodes, CROSSING]) + (lines[nodes, HALF_WIDTH] < 2))
        - abs(places[nodes] - near) / reach
        - 9 * ~terrain.land.on_map(places[nodes].real, places[nodes].imag, 20.0)
    )
    if houses := [each.points[0] for each in terrain.features if each.kind == "building"]:
        gaps, _ = KDTree(houses).query(rows_of(places[nodes] + 25 * ahead), 4, distance_upper_bound=70.0)
        scores += 5 * np.maximum(1 - gaps / 70, 0).mean(axis=1)
    best = int(scores.argmax())
    node = lines[nodes[best]]
    place = places_of(node[None])[0] - 1j * ahead[best] * np.clip(
        node[HALF_WIDTH] - 1.8, 0, node[HALF_WIDTH] / 2
    )
    return float(place.real), float(place.imag), float(np.angle(-1j * ahead[best]))
