"""`Fleet.step` beside a tick of Bullet's ray-cast vehicles, all driving on the same rough ground in one run.

    pip install ".[bench]"
    python -m benchmarks.fleet_speed

Rivals take turns, and each figure is the median of its rounds, so a busy moment favours neither.
The mean speed, and the share of wheels that are down on the ground, show that they really drive.
"""

import argparse
import math
import resource
import time
from collections.abc import Callable

import numpy as np

import sim
from benchmarks.contact_speed import SIDE, BulletFleet

LANDSCAPE = "dunes"
WARM_UP = 90  # ticks, to get under way
ROUNDS, TICKS = 9, 5


def median_seconds(*rivals: Callable[[], object]) -> list[float]:
    """For one tick of each."""

    def seconds(tick: Callable[[], object]) -> float:
        start = time.perf_counter()
        for _ in range(TICKS):
            tick()
        return (time.perf_counter() - start) / TICKS

    return np.median([[seconds(tick) for tick in rivals] for _ in range(ROUNDS)], axis=0).tolist()


def under_way(
    terrain: sim.Terrain, vehicle: sim.Vehicle, count: int, side: float, collide: bool = False
) -> tuple[sim.Fleet, Callable[[], None]]:
    """Vehicles at full throttle, each on a gentle curve of its own; and their tick."""
    random = np.random.default_rng(0)
    x, y, yaw = random.uniform((40, 40, -np.pi), (side - 40, side - 40, np.pi), (count, 3)).T
    fleet = sim.Fleet(terrain, vehicle, x, y, yaw, gravity="vertical", collide=collide)
    controls = sim.Controls(1.0, random.uniform(-0.2, 0.2, count))
    for _ in range(WARM_UP):
        fleet.step(controls)
    if terrain.extent is None:  # drive the timed stretch once before, so that its ground is made
        start = fleet.state
        for _ in range(ROUNDS * TICKS):
            fleet.step(controls)
        fleet.restore(start)
    return fleet, lambda: fleet.step(controls)


def bullet_under_way(ground: sim.HeightMap, vehicle: sim.Vehicle) -> BulletFleet:
    peer = BulletFleet(ground, vehicle)
    for made in peer.vehicles:
        for number in range(len(vehicle.wheels)):
            made.set_brake(0.0, number)
            made.apply_engine_force(250.0 * vehicle.handling.acceleration * 0.7, number)
    peer.tick(WARM_UP)
    return peer


def race(ground: sim.HeightMap, name: str, large: bool) -> None:
    vehicle = sim.load_vehicle(name)
    peer, endless = bullet_under_way(ground, vehicle), sim.PerlinTerrain(7, LANDSCAPE)
    fleets = {
        "1,000": under_way(ground, vehicle, 1000, SIDE),
        "1,000 over 4 km": under_way(endless, vehicle, 1000, 4000),
        "1,000 that collide": under_way(ground, vehicle, 1000, SIDE, collide=True),
    }
    if large:
        fleets["10,000"] = under_way(ground, vehicle, 10_000, SIDE)
        fleets["10,000 that collide"] = under_way(
            endless, vehicle, 10_000, SIDE * math.sqrt(10), collide=True
        )
    theirs, *ours = median_seconds(lambda: peer.tick(1), *(tick for _, tick in fleets.values()))
    theirs /= len(peer.vehicles)
    speed = np.mean([abs(made.get_current_speed_km_hour()) for made in peer.vehicles]) / 3.6
    down = peer.share_on_ground()
    print(f"{name}: Bullet {theirs * 1e6:.1f} µs a vehicle, at {speed:.0f} m/s with {down:.0%} down")
    for (label, (fleet, _)), seconds in zip(fleets.items(), ours, strict=True):
        each, down = seconds / len(fleet), float((fleet.pose.loads > 0).mean())
        print(
            f"  {label:20}{each * 1e6:5.1f} µs, {each / theirs:.2f}x Bullet, "
            f"{each / ours[0] * 1000:.2f}x the first; {abs(fleet.speed).mean():.0f} m/s, {down:.0%} down"
        )


def time_one(landscape: str) -> None:
    """Ten seconds in the tank, so new ground is made on the way."""
    terrain, tank = sim.PerlinTerrain(7, landscape), sim.load_vehicle("tank")
    world, times = sim.World(terrain, tank, *terrain.start(), gravity="vertical"), []
    for _ in range(600):
        start = time.perf_counter()
        world.step(sim.Controls(1.0, 0.05))
        stepped = time.perf_counter()
        _ = world.pose  # it is made when it is first read
        times.append((stepped - start, time.perf_counter() - stepped))
    (median, posing), (worst, _) = np.percentile(times, [50, 99], axis=0) * 1e3
    print(
        f"World.step, tank on {landscape}: median {median:.2f} ms, 99th percentile {worst:.2f} ms; "
        f"reading its pose {posing:.2f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", action="store_true", help="also drive fleets of 10,000: a minute or two")
    large = parser.parse_args().large
    source = sim.PerlinTerrain(7, LANDSCAPE)
    ground = sim.HeightMap(source.corners(np.arange(SIDE), np.arange(SIDE)[:, None]))
    for name in ("car", "tank"):
        race(ground, name, large)
    for landscape in ("hills", "lakeland"):
        time_one(landscape)
    print(
        f"Peak memory, Bullet's included: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB"
    )


if __name__ == "__main__":
    main()
