"""Stages on roads: hill climbs, forest sprints, descents and circuits, each with a stretch across country.

Shortest ways through the network from random starts are the candidates, since those never turn back or cross
themselves. The kinds take turns by the stage's number, and each scores them in its own way. A detour then
leaves the road where the ground is easy. A circuit is a shorter way, closed by other roads or by such a
detour.
"""

from collections.abc import Iterator

import numpy as np

from sim.arrays import Floats, Ints, Points, which
from sim.navigation.path import SPACING, hermite, yaw_of
from sim.navigation.planning.costs import DOUBTFUL, Costs, slope_row
from sim.navigation.planning.grid_search import nearest_heading
from sim.navigation.planning.speeds import timed
from sim.rally.area import DISTRICT
from sim.rally.stage import Stage, circuit_on, room_at_ends, stage_on
from sim.rally.track import round_and_round, track_along
from sim.terrain.features.feature import HALF_WIDTH, ROADS, Bounds, Feature, Z
from sim.terrain.features.junctions import meetings
from sim.terrain.features.least_squares import Network
from sim.terrain.features.lines import blurred, directions, distances, resampled
from sim.terrain.ground import Terrain

KINDS = CLIMB, SPRINT, CIRCUIT, DESCENT = "hill climb", "forest sprint", "circuit", "descent"
_STARTS, _ENDS = 14, 3  # that are tried, and for each start
_TRIES = 3  # candidates of one kind that are checked
_LEAST = 0.55  # share of the wanted length that a way must have
_DETOURS, _BEST_DETOURS = 300, 10  # that are guessed at, and that are tried
_SAMPLES = 24  # steps in each half of one
_EASY = 4.5  # the most that a metre of a detour may cost on average
_APART = 16.0  # m from a detour to the rest of its stage
_LAPS = 2


def box_round(middle: complex) -> Bounds:
    return middle.real - DISTRICT, middle.imag - DISTRICT, middle.real + DISTRICT, middle.imag + DISTRICT


def _roads_in(terrain: Terrain, middle: complex) -> list[Feature]:
    if not terrain.has_features:
        return []
    near = terrain.layer.near(ROADS, box_round(middle))
    return sorted((each for each in near if each.kind == "road"), key=lambda each: each.number)


def road_stage(costs: Costs, number: int, middle: complex, length: float) -> Stage | None:
    """Of its number's kind, or else the next, or else a circuit. None where there are too few roads."""
    if not (roads := _roads_in(costs.terrain, middle)):
        return None
    network, random = _Network(roads), np.random.default_rng(number)
    for kind in dict.fromkeys((KINDS[(number - 1) % len(KINDS)], KINDS[number % len(KINDS)], CIRCUIT)):
        for line in _lines(costs, network, kind, middle, length, random):
            if stage := _stage_along(costs, number, line, kind == CIRCUIT):
                return stage
            if costs.spent:
                return None
    return None


class _Network(Network):
    def __init__(self, roads: list[Feature]) -> None:
        super().__init__([road.line for road in roads])
        along, (a, b) = self.starts, meetings(self.lines, self.owners)
        self._from, self._to = np.unique([np.append(along, a), np.append(along + 1, b)], axis=1)

    def search(self, start: int, limit: float, closed: Ints | None = None) -> tuple[Floats, Ints]:
        """The metres to each node, which are infinite past the limit, and the node before it."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        kept = slice(None) if closed is None else ~np.isin(self._from, closed) & ~np.isin(self._to, closed)
        a, b = (each[kept].astype(np.int32) for each in (self._from, self._to))
        graph = csr_array((abs(self.places[a] - self.places[b]) + 0.1, (a, b)), shape=2 * self.places.shape)
        return dijkstra(graph, False, start, return_predecessors=True, limit=limit)  # type: ignore[no-any-return]

    def ways(self, middle: complex, length: float, random: np.random.Generator) -> Iterator[Ints]:
        """The nodes of ways that are about so long, and start in the district."""
        near = which(abs(self.places - middle) < DISTRICT - 100)
        for start in random.choice(near, _STARTS).tolist() if len(near) else ():
            metres, before = self.search(start, length)
            if (furthest := metres[np.isfinite(metres)].max()) > _LEAST * length:
                ends = which(np.isfinite(metres) & (metres > furthest - 6))
                yield from (_way_to(end, before) for end in random.permutation(ends)[:_ENDS].tolist())


def _way_to(end: int, before: Ints) -> Ints:
    way = [end]
    while before[way[-1]] >= 0:
        way.append(int(before[way[-1]]))
    return np.array(way[::-1])


def _lines(
    costs: Costs, network: _Network, kind: str, middle: complex, length: float, random: np.random.Generator
) -> Iterator[Points]:
    """The most promising first."""
    wanted = length / _LAPS / 2 if kind == CIRCUIT else length + sum(room_at_ends(costs.vehicle))
    ways = list(network.ways(middle, wanted, random))
    scores = [_score(costs, network, way, kind, wanted) + 0.5 * random.random() for way in ways]
    ways = [ways[each] for each in np.argsort(scores)[::-1]]
    if kind == CIRCUIT:
        yield from _circuits(costs, network, ways, wanted, random)
        return
    for way in ways[:_TRIES]:
        line = resampled(network.places[way], 4.0)
        firsts = random.integers(len(line) // 6, len(line) // 2, _DETOURS)
        lasts = firsts + (random.uniform(0.14, 0.3, _DETOURS) * len(line)).astype(np.int64)
        if found := _detour(costs, line, firsts, lasts, kind == SPRINT, random):
            yield np.concatenate([line[: found[0]], found[2], line[found[1] + 1 :]])
        yield line


def _circuits(
    costs: Costs, network: _Network, ways: list[Ints], half: float, random: np.random.Generator
) -> Iterator[Points]:
    for way in ways:
        metres, before = network.search(int(way[-1]), 2.2 * half, closed=way[3:-3])
        if np.isfinite(metres[way[0]]):
            loop = network.places[np.append(way, _way_to(int(way[0]), before)[1:])]
            start = len(way) // 2  # away from the junctions at which it was closed
            yield np.append(loop[start:], loop[1 : start + 1])
    for way in ways[: 3 * _TRIES]:
        line = resampled(network.places[way], 4.0)
        firsts, lasts = random.integers(len(line) // 5, size=(2, _DETOURS))
        if found := _detour(costs, line, len(line) - 1 - firsts, lasts, False, random):
            first, last, back = found
            yield np.concatenate([line[last + 3 : first], back, line[last + 1 : last + 4]])


def _score(costs: Costs, network: _Network, way: Ints, kind: str, wanted: float) -> float:
    """What this kind of stage is about counts for up to 3. Bends and width add a little, and corners cost."""
    line, heights = resampled(network.places[way], 8.0), network.lines[way, Z]
    length, turns = distances(line)[-1], abs(np.diff(np.unwrap(np.angle(np.diff(line)))))
    rise, x, y = (heights[-1] - heights[0]) / length, line.real[::4], line.imag[::4]
    if kind == SPRINT:
        here, east, north = costs.terrain.survey(np.array([x, x + 8, x]), np.array([y, y, y + 8]), 8.0)
        woods = costs.terrain.land.cover(x, y, here, np.hypot(east - here, north - here) / 8, 16.0).woods
        character = 3 * float(woods.mean()) - 10 * abs(rise)
    else:
        character = min(40 * {CLIMB: rise, DESCENT: -rise, CIRCUIT: -abs(rise)}[kind], 3.0)
    width = min(float(network.lines[way, HALF_WIDTH].mean()), 3.0) / 3
    corners = int((turns[1:] + turns[:-1] > 2.0).sum())
    return character + min(float(turns.mean()) / 0.12, 1.0) + width + 4 * length / wanted - corners


def _detour(
    costs: Costs, line: Points, firsts: Ints, lasts: Ints, wooded: bool, random: np.random.Generator
) -> tuple[int, int, Points] | None:
    """The easiest curve that leaves the line at one of the `firsts` and joins it at that one's `lasts`."""
    onward, terrain = directions(blurred(line, 1.5)), costs.terrain
    chords = line[lasts] - line[firsts]
    aside = random.uniform(0.12, 0.4, len(firsts)) * random.choice([-1j, 1j], len(firsts))
    apexes = line[firsts] + chords * (random.uniform(0.35, 0.65, len(firsts)) + aside)
    through = chords / np.maximum(abs(chords), 1e-9) + 1e-9
    # It turns off at an angle, so that it does not run along the road's bank.
    leaving, joining = (
        onward[at] * np.exp(1j * np.angle(way / onward[at]).clip(-1.0, 1.0))
        for at, way in ((firsts, apexes - line[firsts]), (lasts, line[lasts] - apexes))
    )
    out = hermite(line[firsts], leaving, apexes, through, _SAMPLES)[0]
    curves = np.hstack([out, hermite(apexes, through, line[lasts], joining, _SAMPLES)[0][:, 1:]])

    x, y, steps = curves.real[:, ::2], curves.imag[:, ::2], np.gradient(curves, axis=1)[:, ::2]
    here, east, north = terrain.survey(np.array([x, x + 4, x]), np.array([y, y, y + 4]), 4.0)
    east, north = (east - here) / 4, (north - here) / 4
    guess = np.minimum(costs.on_planes[slope_row(east, north), nearest_heading(steps)], DOUBTFUL).mean(axis=1)
    woods = terrain.land.cover(x, y, here, np.hypot(east, north), 16.0).woods.mean(axis=1)
    guess += 3 * abs(woods - 0.2 * wooded) + DOUBTFUL * ~terrain.land.on_map(x, y, 8.0).all(axis=1)
    guess += DOUBTFUL * (abs(curves[:, 8:-8:4, None] - line).min(axis=(1, 2)) < _APART)
    guess += DOUBTFUL * (abs(np.angle(steps[:, 1:] * steps[:, :-1].conj())).max(axis=1) > 0.7)

    best, least = None, _EASY
    for k in [each for each in guess.argsort()[:_BEST_DETOURS].tolist() if guess[each] < _EASY]:
        points = resampled(curves[k], 2.5)
        cost = float(np.minimum(costs.at(points, yaw_of(np.gradient(points))), DOUBTFUL).mean())
        if cost < least:
            best, least = (int(firsts[k]), int(lasts[k]), curves[k]), cost
    return best


def _stage_along(costs: Costs, number: int, line: Points, closed: bool) -> Stage | None:
    """None if it cannot be driven."""
    track = track_along(costs, line, closed)
    if np.isinf(track.risk).any():
        return None
    if not closed:
        return stage_on(costs.terrain, costs.vehicle, number, timed(costs, track.path))
    lap, spare = len(track.risk), int(2 * sum(room_at_ends(costs.vehicle)) / SPACING)
    route = timed(costs, round_and_round(track, 0, _LAPS * lap + spare).path)
    return circuit_on(costs.terrain, costs.vehicle, number, route, lap, _LAPS)
