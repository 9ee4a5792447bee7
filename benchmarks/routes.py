"""Planned routes beside scikit-image's least-cost paths, and the autopilot on them.

Usage: python -m benchmarks.routes [--pairs 200] [--grounds NAME ...] [--vehicles NAME ...] [--no-driving]
       python -m benchmarks.routes --long

The pairs are shared among the grounds, within one square kilometre of each, and the vehicles take them in
turn; with --each, every vehicle tries every pair. Times are the process's CPU time.
Real maps are looked for in the folder that HILLDRIVE_MAPS names.
"""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from skimage.graph import route_through_array

import sim
from sim.navigation.path import yaw_of
from sim.terrain.features.lines import resampled
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.traversability import TIP_MARGIN, passable

VEHICLES = [sim.load_vehicle(name) for name in ("trike", "car", "tank")]
GROUNDS = ("hills", "dunes", "mountains", "lakeland", "lidar")
MAPS = Path(os.environ.get("HILLDRIVE_MAPS", "."))
LIDAR, SRTM = MAPS / "lidar_slovenia_1m_lzw.tif", MAPS / "N44W072.hgt"
SIDE = 1000  # m
ALLOWANCE = 1.25  # times a route's duration


@dataclass
class Trial:
    ground: str
    vehicle: str
    start: tuple[float, float, float]
    goal: tuple[float, float]
    peer_seconds: float
    peer_unsafe: bool  # its route scrapes or breaks the tip margin
    peer_safe: bool  # it has a route, which keeps the whole rule
    seconds: float = 0.0
    route: sim.Route | None = None
    unsafe: bool = False
    driven: float = np.nan  # as a share of the route's duration; infinite if it never arrived


def ground_named(name: str, seed: int) -> sim.Terrain:
    return sim.load_terrain(LIDAR) if name == "lidar" else sim.PerlinTerrain(seed, name)


def pairs_on(terrain: sim.Terrain, seed: int) -> Iterator[tuple[tuple, tuple]]:
    """Starts and goals 300 to 1,000 m apart, at which all three vehicles can stand."""
    random = np.random.default_rng(seed)
    while True:
        (x, y), yaw = random.uniform(10, SIDE - 10, (2, 2)), random.uniform(-np.pi, np.pi)
        if 300 <= np.hypot(np.ptp(x), np.ptp(y)) <= 1000 and all(
            passable(terrain, vehicle, x, y, yaw).all() for vehicle in VEHICLES
        ):
            yield (x[0], y[0], yaw), (x[1], y[1])


def slope_costs(terrain: sim.Terrain) -> np.ndarray:
    """What a GIS would give the peer. Deep water and slopes past every vehicle's climb are closed."""
    heights = terrain.height(*np.meshgrid(*2 * [np.arange(float(SIDE))]))
    slope = np.hypot(*np.gradient(heights))
    flooded = heights < (-np.inf if terrain.water_level is None else terrain.water_level - WADING_DEPTH)
    return np.where(flooded | (slope > 1.1), -1.0, 1 + (slope / 0.25) ** 2)


def peer_poses(costs: np.ndarray, start: tuple, goal: tuple) -> tuple[np.ndarray, ...] | None:
    """The peer's path each half metre. Headings span 4 m, so that the grid's steps do not count."""
    try:
        cells, _ = route_through_array(costs, *(np.rint(end[1::-1]).astype(int) for end in (start, goal)))
    except ValueError:
        return None
    points = resampled(np.array(cells) @ [1j, 1], 0.5)
    padded = np.pad(points, 4, mode="edge")
    return points.real, points.imag, yaw_of(padded[8:] - padded[:-8])


def is_unsafe(terrain: sim.Terrain, vehicle: sim.Vehicle, *poses: np.ndarray) -> bool:
    pose = sim.settle(terrain, vehicle, *poses, gravity="vertical")
    return bool((pose.scraping | (pose.tip_margin < TIP_MARGIN)).any())


def drive(terrain: sim.Terrain, vehicle: sim.Vehicle, trials: list[Trial]) -> None:
    """All at once in a fleet, in which they take no notice of each other. None is ever recovered."""
    fleet = sim.Fleet(terrain, vehicle, *np.transpose([trial.start for trial in trials]), gravity="vertical")
    pilot = sim.Autopilot([trial.route for trial in trials], keep_distance=False)
    durations, times = np.array([trial.route.duration for trial in trials]), np.full(len(trials), np.inf)
    while (np.isinf(times) & (fleet.time < 1.5 * durations)).any():
        fleet.step(pilot.controls(fleet))
        times[pilot.arrived & np.isinf(times)] = fleet.time
    for trial, share in zip(trials, times / durations, strict=True):
        trial.driven = share


def trials_on(name: str, pairs: int, vehicles: list[sim.Vehicle], seed: int, each: bool) -> list[Trial]:
    terrain = ground_named(name, seed)
    costs, trials = slope_costs(terrain), []
    for number, (start, goal) in zip(range(pairs), pairs_on(terrain, seed), strict=False):
        began = time.process_time()
        poses = peer_poses(costs, start, goal)
        peer_seconds = time.process_time() - began
        for vehicle in vehicles if each else [vehicles[number % len(vehicles)]]:
            unsafe = bool(poses) and is_unsafe(terrain, vehicle, *poses)
            safe = bool(poses) and bool(passable(terrain, vehicle, *poses).all())
            trials.append(trial := Trial(name, vehicle.name, start, goal, peer_seconds, unsafe, safe))
            began = time.process_time()
            with suppress(sim.NoRoute):
                trial.route = sim.plan_route(terrain, vehicle, start, goal)
            trial.seconds = time.process_time() - began
            if route := trial.route:
                trial.unsafe = is_unsafe(terrain, vehicle, route.x, route.y, route.yaw)
    return trials


def report(label: str, trials: list[Trial]) -> None:
    solved, owed = [each for each in trials if each.route], [each for each in trials if each.peer_safe]
    ours, peers = (
        np.median([getattr(each, name) for each in trials]) for name in ("seconds", "peer_seconds")
    )
    print(
        f"{label:16} solved {len(solved):3}/{len(trials):<3}",
        f"unsafe {sum(each.unsafe for each in trials)} (peer {sum(each.peer_unsafe for each in trials):3})",
        f"of the peer's safe {sum(bool(each.route) for each in owed):3}/{len(owed):<3}",
        f"in time {sum(each.driven <= ALLOWANCE for each in solved):3}/{len(solved):<3}",
        f"median {ours:.2f} s, {ours / peers:.2f}x the peer",
        f"slowest {max(each.seconds for each in trials):.1f} s",
        sep="  ",
        flush=True,
    )


def long_routes() -> None:
    car = sim.load_vehicle("car")
    cases = [(name, sim.PerlinTerrain(11, name), 2000) for name in GROUNDS[:-1]]
    cases += [("SRTM", sim.load_terrain(SRTM), 10_000)] if SRTM.exists() else []
    for name, terrain, metres in cases:
        x, y, yaw = terrain.start()
        for turn in range(16):  # the first goal that is on dry, gentle ground
            goal = x + metres * np.cos(turn), y + metres * np.sin(turn)
            if sim.passability(terrain, car, *goal) == 1:
                break
        began = time.process_time()
        route = sim.plan_route(terrain, car, (x, y, yaw), goal)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{name}, {metres} m: {time.process_time() - began:.2f} s, peak {peak:.0f} MB, {route}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--grounds", nargs="+", choices=GROUNDS, default=GROUNDS[: 4 + LIDAR.exists()])
    parser.add_argument("--vehicles", nargs="+", type=sim.load_vehicle, default=VEHICLES)
    parser.add_argument("--each", action="store_true")
    parser.add_argument("--no-driving", action="store_true")
    parser.add_argument(
        "--long", action="store_true", help="time 2 km of new ground, and 10 km of the SRTM tile"
    )
    options = parser.parse_args()
    # Neither side is timed while it loads its libraries.
    sim.plan_route(sim.HeightMap(np.zeros((99, 99))), VEHICLES[0], (20, 20, 2), (80, 80))
    if options.long:
        return long_routes()

    everything = []
    for name in options.grounds:
        trials = trials_on(
            name, max(options.pairs // len(options.grounds), 1), options.vehicles, options.seed, options.each
        )
        for vehicle in options.vehicles:
            own = [trial for trial in trials if trial.vehicle == vehicle.name]
            if not options.no_driving and (solved := [trial for trial in own if trial.route]):
                drive(ground_named(name, options.seed), vehicle, solved)
            if own:
                report(f"{name} {vehicle.name}", own)
        everything += trials
    report("all", everything)
    if lidar := [trial for trial in everything if trial.ground == "lidar"]:
        report("the 1 km² map", lidar)
    for trial in everything:
        if (trial.peer_safe and not trial.route) or trial.driven > ALLOWANCE:
            what = f"took {trial.driven:.2f}x" if trial.route else "no route"
            print(f"{trial.ground} {trial.vehicle} {np.array(trial.start)} to {np.array(trial.goal)}: {what}")


if __name__ == "__main__":
    main()
