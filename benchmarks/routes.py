"""Planned routes beside scikit-image's least-cost paths. The autopilot drives both, to see what happens.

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
from itertools import compress
from pathlib import Path

import numpy as np
from skimage.graph import route_through_array

import sim
from sim.navigation.path import Path as Line
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.smoothing import rounded
from sim.navigation.planning.speeds import timed
from sim.terrain.features.lines import blurred, resampled
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.traversability import TIP_MARGIN, passable

VEHICLES = [sim.load_vehicle(name) for name in ("trike", "car", "tank")]
GROUNDS = ("hills", "dunes", "mountains", "lakeland", "lidar")
MAPS = Path(os.environ.get("HILLDRIVE_MAPS", "."))
LIDAR, SRTM = MAPS / "lidar_slovenia_1m_lzw.tif", MAPS / "N44W072.hgt"
SIDE = 1000  # m
ALLOWANCE = 1.25  # times a route's duration


MISHAPS = "stuck", "tipped", "scraped", "crashed"
CRASH = 3.0  # m/s lost in one blow


@dataclass
class Drive:
    route: sim.Route
    share: float = np.nan  # of the route's duration that it took; infinite if it never arrived
    mishaps: tuple[str, ...] = ()


@dataclass
class Trial:
    ground: str
    vehicle: str
    start: tuple[float, float, float]
    goal: tuple[float, float]
    peer_seconds: float
    peer: Drive | None
    seconds: float = 0.0
    ours: Drive | None = None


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


def peer_line(costs: np.ndarray, start: tuple, goal: tuple) -> np.ndarray | None:
    try:
        cells, _ = route_through_array(costs, *(np.rint(end[1::-1]).astype(int) for end in (start, goal)))
    except ValueError:
        return None
    return np.array(cells) @ [1j, 1]


def peer_route(terrain: sim.Terrain, vehicle: sim.Vehicle, line: np.ndarray) -> sim.Route:
    """The peer gives only cells. It is lent our rounding of their corners, and our speeds for the ground."""
    costs = Costs(terrain, vehicle, TIP_MARGIN, lambda: None, 0)
    return timed(costs, Line.through(rounded(costs, blurred(resampled(line, 1.0), 2.0))))


def drive(terrain: sim.Terrain, vehicle: sim.Vehicle, drives: list[Drive]) -> None:
    """All at once in a fleet, in which they take no notice of each other. None is ever recovered."""
    routes = [each.route for each in drives]
    starts = np.transpose([(route.x[0], route.y[0], route.yaw[0]) for route in routes])
    fleet, pilot = (
        sim.Fleet(terrain, vehicle, *starts, gravity="vertical"),
        sim.Autopilot(routes, keep_distance=False),
    )
    durations, times = np.array([route.duration for route in routes]), np.full(len(drives), np.inf)
    happened = np.zeros((len(MISHAPS), len(drives)), bool)
    while (np.isinf(times) & ~happened[0] & (fleet.time < 2 * durations)).any():
        if fleet.state.ticks % 2 == 0:
            controls = pilot.controls(fleet)
        fleet.step(controls)
        pose, state = fleet.pose, fleet.state
        happened |= [
            pilot.stuck,
            (pose.tip_margin < 0) & ~state.airborne,
            pose.scraping,
            state.impact > CRASH,
        ]
        times[pilot.arrived & np.isinf(times)] = fleet.time
    happened[0] |= np.isinf(times)
    for each, share, mishaps in zip(drives, times / durations, happened.T, strict=True):
        each.share, each.mishaps = share, tuple(compress(MISHAPS, mishaps))


def trials_on(name: str, pairs: int, vehicles: list[sim.Vehicle], seed: int, each: bool) -> list[Trial]:
    terrain = ground_named(name, seed)
    costs, trials = slope_costs(terrain), []
    for number, (start, goal) in zip(range(pairs), pairs_on(terrain, seed), strict=False):
        began = time.process_time()
        line = peer_line(costs, start, goal)
        peer_seconds = time.process_time() - began
        for vehicle in vehicles if each else [vehicles[number % len(vehicles)]]:
            trials.append(trial := Trial(name, vehicle.name, start, goal, peer_seconds, None))
            began = time.process_time()
            with suppress(sim.NoRoute):
                trial.ours = Drive(sim.plan_route(terrain, vehicle, start, goal))
            trial.seconds = time.process_time() - began
            trial.peer = None if line is None else Drive(peer_route(terrain, vehicle, line))
    return trials


def report(label: str, trials: list[Trial]) -> None:
    ours, peers = (
        np.median([getattr(each, name) for each in trials]) for name in ("seconds", "peer_seconds")
    )
    print(
        f"{label}: median {ours:.2f} s, {ours / peers:.2f}x the peer,",
        f"slowest {max(each.seconds for each in trials):.1f} s",
    )
    for side in "ours", "peer":
        drives = [getattr(each, side) for each in trials if getattr(each, side)]
        counts = (f"{name} {sum(name in each.mishaps for each in drives)}" for name in MISHAPS)
        clean, in_time = (
            sum(not each.mishaps for each in drives),
            sum(each.share <= ALLOWANCE for each in drives),
        )
        print(
            f"  {side}: solved {len(drives)}/{len(trials)}, no mishap {clean}, in time {in_time}",
            *counts,
            sep=", ",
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
            drives = [each for trial in own for each in (trial.ours, trial.peer) if each]
            if drives and not options.no_driving:
                drive(ground_named(name, options.seed), vehicle, drives)
            if own:
                report(f"{name} {vehicle.name}", own)
        everything += trials
    report("all", everything)
    if lidar := [trial for trial in everything if trial.ground == "lidar"]:
        report("the 1 km² map", lidar)
    for trial in everything:
        if not trial.ours or trial.ours.mishaps or trial.ours.share > ALLOWANCE:
            what = f"took {trial.ours.share:.2f}x {trial.ours.mishaps}" if trial.ours else "no route"
            print(f"{trial.ground} {trial.vehicle} {np.array(trial.start)} to {np.array(trial.goal)}: {what}")


if __name__ == "__main__":
    main()
