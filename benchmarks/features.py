"""Roads and buildings: how good the roads are, whether the autopilot gets along them, and what they cost.

Usage: python -m benchmarks.features [roads] [autopilot] [adding]
All three take about half an hour, most of it the autopilot's. benchmarks/frames.py has the frame times.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise, product
from multiprocessing import get_context

import numpy as np
from scipy.spatial import KDTree

import sim
from sim.arrays import Floats

SEEDS = (2, 7, 11)
BLOCK = 200.0  # m from one of the town's junctions to the next
DRIVEN = 50_000.0  # m by each vehicle


def town(kilometres: float, houses: int) -> tuple[list[Floats], list[Floats]]:
    """Curved streets, one for each side of each block of a skewed grid, and the houses along them."""
    random, count = np.random.default_rng(1), round(1000 * kilometres / BLOCK)
    side = int(np.sqrt(count / 2)) + 2
    grid = BLOCK * (np.arange(side) + 1j * np.arange(side)[:, None])
    grid += random.uniform(-25, 25, (side, side, 2)) @ (1, 1j)
    ends = [pair for line in (*grid, *grid.T) for pair in pairwise(line)]
    first, last = np.transpose(ends)[:, random.permutation(len(ends))[:count], None]
    bow = 1j * random.uniform(-0.06, 0.06, (count, 1))

    def places(shares: Floats, aside: Floats | float = 0.0) -> np.ndarray:
        way = last - first
        return first + way * (shares + bow * np.sin(np.pi * shares)) + 1j * aside * way / abs(way)

    each = houses // count
    middles = places(np.linspace(0.22, 0.78, each), 14 * (-1.0) ** np.arange(each))
    box = np.array([-5 - 4j, 5 - 4j, 5 + 4j, -5 + 4j]) * ((last - first) / abs(last - first))[..., None]
    streets, outlines = places(np.linspace(0, 1, 12)), (middles[..., None] + box).reshape(-1, 4)
    return [*np.dstack([streets.real, streets.imag])], [*np.dstack([outlines.real, outlines.imag])]


def built(streets: list[Floats], outlines: list[Floats], landscape: str = "hills") -> sim.Terrain:
    terrain = sim.PerlinTerrain(2, landscape, scenery="forest")
    for street in streets:
        terrain.add_road(street)
    for outline in outlines:
        terrain.add_building(outline, 8)
    return terrain


def along_middles(terrain: sim.Terrain, roads: list[sim.Feature]) -> Floats:
    """For every metre: the grade over 2 m, the cross slope between wheels 2 m apart, and 1 if it is solid."""
    rows = []
    for road in roads:
        points = road.points @ (1, 1j)
        along = np.append(0.0, abs(np.diff(points)).cumsum())
        middle = np.interp(np.arange(1.0, along[-1] - 1), along, points)
        ahead = np.exp(1j * np.angle(np.gradient(middle)))
        probes = middle + ahead * np.array([[1], [-1], [1j], [-1j]])
        z = terrain.height(probes.real, probes.imag)
        rows.append([abs(z[0] - z[1]) / 2, abs(z[2] - z[3]) / 2, terrain.solid(middle.real, middle.imag)])
    return np.hstack(rows)


def roads() -> None:
    print("| Roads | Length | Grade at 99%; worst | Cross slope at 99%; worst | Solid |\n" + "|---" * 5 + "|")
    grounds = {f"`countryside`, seed {seed}": sim.PerlinTerrain(seed, "countryside") for seed in SEEDS}
    grounds |= {
        f"A town on `{name}`": built(*town(50, 2500), name) for name in ("hills", "lakeland", "mountains")
    }
    for name, terrain in grounds.items():
        found = terrain.features or terrain.features_in(-2000, -2000, 2000, 2000)
        grade, across, solid = along_middles(terrain, [each for each in found if each.kind == "road"])
        slopes = (f"{np.percentile(each, 99):.1%}; {each.max():.1%}" for each in (grade, across))
        print(f"| {name} | {len(grade) / 1000:.0f} km | {' | '.join(slopes)} | {solid.sum():.0f} m |")


def drive(vehicle: str, seed: int) -> Floats:
    """From one place on a road to another. Metres driven, metres of them on a road, and recoveries."""
    terrain, random = sim.PerlinTerrain(seed, "countryside"), np.random.default_rng(seed)
    world = sim.World(terrain, sim.load_vehicle(vehicle), *terrain.start(), gravity="vertical")
    totals = np.zeros(3)
    while totals[0] < DRIVEN / len(SEEDS):
        (x, y, _), yaw = world.pose.position, float(world.pose.yaw)
        near = [
            each
            for each in terrain.features_in(x - 2500, y - 2500, x + 2500, y + 2500)
            if each.kind == "road"
        ]
        middles = np.vstack([np.linspace(f.points[:-1], f.points[1:], 8).reshape(-1, 2) for f in near])
        half_widths = np.concatenate([np.full(8 * (len(f.points) - 1), f.width / 2) for f in near])
        goal = random.choice(middles[abs(np.hypot(*(middles - (x, y)).T) - 1300) < 200])
        pilot, track = sim.Autopilot(sim.plan_route(terrain, world.vehicle, (x, y, yaw), goal)), []
        while not (pilot.arrived or pilot.stuck):
            world.step(pilot.controls(world))
            track.append(world.pose.position[:2])
        if pilot.stuck:
            print(f"The {vehicle} is stuck at {track[-1].round(1)} of seed {seed}", flush=True)
            world.recover()
        steps, (gaps, nearest) = np.hypot(*np.diff(track, axis=0).T), KDTree(middles).query(track[1:])
        totals += steps.sum(), steps[gaps < half_widths[nearest]].sum(), pilot.stuck
    return totals


def autopilot() -> None:
    print("| Autopilot | Driven | Of that on a road | Recoveries |\n" + "|---" * 4 + "|")
    vehicles = ("car", "trike", "tank")
    with ProcessPoolExecutor(2) as pool:
        drives = pool.map(drive, *zip(*product(vehicles, SEEDS), strict=True))
        for name in vehicles:
            driven, on_roads, recoveries = sum(next(drives) for _ in SEEDS)
            print(
                f"| {name} | {driven / 1000:.0f} km | {on_roads / driven:.1%} | {recoveries:.0f} |",
                flush=True,
            )


def add(scale: int) -> tuple[float, float]:
    """Seconds until a vehicle stands in the town, and the whole process's peak in MB."""
    streets, outlines = town(400 * scale, 20_000 * scale)
    began = time.perf_counter()
    sim.World(built(streets, outlines), sim.load_vehicle("car"), *streets[0][5])
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def adding() -> None:
    print("| Adding | Seconds | Peak MB |\n" + "|---" * 3 + "|")
    for scale in (1, 10):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak = pool.submit(add, scale).result()
        print(f"| {400 * scale:,} km of streets and {20_000 * scale:,} houses | {seconds:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    for part in (adding, roads, autopilot):  # a process inherits its parent's peak, so `adding` is first
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
            print()
