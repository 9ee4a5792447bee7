"""`reach` beside scikit-image and planned routes; `check_track`; `plan_routes`; and a `Viewer`'s frames.

Usage: python -m benchmarks.questions [reach] [track] [orders] [viewer]

Each side gets new ground, so neither gains by the other's caches. Times are CPU time, but for the frames.
Real maps are looked for in the folder that HILLDRIVE_MAPS names.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from skimage.graph import MCP_Geometric

import sim
from benchmarks.routes import LIDAR, SIDE, SRTM, VEHICLES, ground_named, slope_costs
from sim.vehicles.traversability import passable

GROUNDS = ("hills", "dunes", "mountains", "lakeland", "countryside", *["lidar"] * LIDAR.exists())
SEED = 21  # not that on which the times of `reach` were fitted


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def open_place(
    terrain: sim.Terrain, vehicle: sim.Vehicle, middle: Any, spread: float, random: Any
) -> np.ndarray:
    while sim.passability(terrain, vehicle, *(place := middle + random.uniform(-spread, spread, 2))) < 1:
        spread += 1
    return place


def reach() -> None:
    def peer(terrain: sim.Terrain, start: np.ndarray) -> None:
        MCP_Geometric(slope_costs(terrain)).find_costs([start[::-1].astype(int)])

    for name in GROUNDS:
        ratios, close, random = [], [], np.random.default_rng(SEED)
        for vehicle in VEHICLES:
            start = open_place(ground_named(name, SEED), vehicle, SIDE / 2, 1, random)
            seconds, found = timed(sim.reach, terrain := ground_named(name, SEED), vehicle, start, SIDE / 2)
            ratios.append(seconds / timed(peer, ground_named(name, SEED), start)[0])
            for _ in range(10):
                goal = open_place(terrain, vehicle, start, 0.45 * SIDE, random)
                with suppress(sim.NoRoute):
                    close.append(
                        abs(found.seconds(*goal) / sim.plan_route(terrain, vehicle, start, goal).duration - 1)
                        <= 0.25
                    )
        print(
            f"reach on {name}: {seconds:.2f} s, {np.median(ratios):.2f}x the peer;",
            f"within 25% at {sum(close)} of {len(close)}",
        )


def track() -> None:
    """A recording of 30 km with a point every 5 m, which winds about so as to fit on the map."""
    truck, turns = sim.load_vehicle("examples/truck.toml"), np.linspace(0, 1, 6000)
    grounds = {name: ground_named(name, SEED) for name in GROUNDS}
    for name, terrain in (grounds | ({"SRTM": sim.load_terrain(SRTM)} if SRTM.exists() else {})).items():
        laps, radius = (14, 340) if name == "lidar" else (1, 4775)
        line = radius * (0.7 + 0.6 * turns) * np.exp(2j * np.pi * laps * turns)
        points = np.column_stack([line.real, line.imag]) + np.divide(terrain.extent or (0, 0), 2)
        points += np.random.default_rng(SEED).normal(0, 1.5, points.shape)
        seconds, check = timed(sim.check_track, terrain, truck, points)
        print(f"check_track on {name}: {seconds:.2f} s, {check}")


def orders() -> None:
    """300 vehicles, 9 m apart, are sent 400 m."""
    rows, columns = np.mgrid[-7:8, -10:10].reshape(2, -1)
    for name in GROUNDS:
        for vehicle in VEHICLES[1:]:
            terrain, random = ground_named(name, SEED), np.random.default_rng(SEED)
            x, y, _ = terrain.start()
            starts = np.column_stack([x + 9 * columns, y + 9 * rows, 0 * rows])
            goal, able = (
                open_place(terrain, vehicle, (x + 280, y + 280), 1, random),
                starts[passable(terrain, vehicle, *starts.T)],
            )
            one = np.mean(
                [
                    timed(sim.plan_route, ground_named(name, SEED), vehicle, each, goal)[0]
                    for each in able[:: len(able) // 4]
                ]
            )
            seconds, routes = timed(sim.plan_routes, ground_named(name, SEED), vehicle, starts, goal)
            solved = f"{sum(map(bool, routes))} of the {len(able)} that can stand"
            print(
                f"plan_routes on {name}, {vehicle.name}: {seconds:.1f} s, {seconds / one:.1f}x one route;",
                solved,
            )


def viewer() -> None:
    """In a window, which needs a display. The tanks drive, so that no pose is cached."""
    terrain, tank = sim.PerlinTerrain(7, "dunes"), VEHICLES[2]
    y, x = 10.0 * np.mgrid[:25, :40].reshape(2, -1)
    fleets = sim.Fleet(terrain, tank, 195, 60), sim.Fleet(terrain, tank, x, y)
    with sim.viewer.Viewer(terrain) as window:
        for label, eye in ("all in view", (195, -170, 200)), ("from among them", (195, -15, 25)):
            frames = np.zeros((60, 2))
            for frame, side in np.ndindex(frames.shape):
                fleets[side].step(sim.Controls(0.5))
                began = time.perf_counter()
                window.draw([fleets[side]], eye=eye, target=(195, 80, 10))
                frames[frame, side] = time.perf_counter() - began
            one, many = np.median(frames[10:], axis=0)
            print(f"1,000 tanks, {label}: {1000 * many:.1f} ms, {many / one:.2f}x one tank")


if __name__ == "__main__":
    for each in VEHICLES:  # neither side is timed while it loads its libraries
        sim.plan_routes(sim.HeightMap(np.zeros((99, 99))), each, [(20, 20)], (80, 80))
    for part in (reach, track, orders, viewer):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
