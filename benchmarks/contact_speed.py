"""Posing, height queries and rays beside Bullet's, and a tick of `World`, in one run on the same ground.

    pip install ".[bench]"
    python -m benchmarks.contact_speed [MAP]

Rivals take turns, and each figure is the best of its rounds, so a busy moment favours neither.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import pybullet
from panda3d import bullet
from panda3d.core import PNMImage, TransformState, Vec3

import sim
from sim.arrays import Floats
from sim.meshes.belt import belt

SIDE = 513  # samples; Bullet's height field in Panda3D wants a power of two, plus one
COUNT = 10_000
FLEET = 14  # Bullet's vehicles stand in a square of this many a side, too far apart to meet
ROUNDS = 15
RUBBLE = 0.19  # m of noise at each corner, which on `hills` makes about 3% of the tanks scrape


def best_seconds(*rivals: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return np.min([[seconds(work) for work in rivals] for _ in range(rounds)], axis=0).tolist()


def scattered(count: int) -> Floats:
    """x, y and yaw."""
    return np.random.default_rng(0).uniform((8, 8, -np.pi), (SIDE - 9, SIDE - 9, np.pi), (count, 3)).T.copy()


class BulletFleet:
    """Ray-cast vehicles with the same wheels as ours, standing on the map with their brakes on."""

    def __init__(self, ground: sim.HeightMap, vehicle: sim.Vehicle) -> None:
        self.world = bullet.BulletWorld()
        self.world.set_gravity(Vec3(0, 0, -9.81))
        self._add_ground(ground)
        spots = np.linspace(30, SIDE - 31, FLEET)
        self.vehicles = [self._add_vehicle(ground, vehicle, x, y) for x in spots for y in spots]
        self.tick(60)

    def tick(self, count: int) -> None:
        for _ in range(count):
            self.world.do_physics(sim.TICK, 0)

    def share_on_ground(self) -> float:
        wheels = (wheel for vehicle in self.vehicles for wheel in vehicle.get_wheels())
        return float(np.mean([wheel.get_raycast_info().is_in_contact() for wheel in wheels]))

    def _add_ground(self, ground: sim.HeightMap) -> None:
        low, high = ground.height_range
        image = PNMImage(SIDE, SIDE, 1, 65535)
        for (row, column), height in np.ndenumerate(ground.heights[::-1]):
            image.set_gray(column, row, (height - low) / (high - low))
        body = bullet.BulletRigidBodyNode("ground")
        body.add_shape(bullet.BulletHeightfieldShape(image, high - low, bullet.ZUp))
        body.set_transform(TransformState.make_pos(Vec3(SIDE // 2, SIDE // 2, (low + high) / 2)))
        self.world.attach(body)

    def _add_vehicle(self, ground: sim.HeightMap, vehicle: sim.Vehicle, x: float, y: float):
        pose = sim.settle(ground, vehicle, x, y, 0.0)
        body = bullet.BulletRigidBodyNode("hull")
        box = bullet.BulletBoxShape(Vec3(vehicle.hull.width / 2, vehicle.hull.underside[-1, 0], 0.25))
        body.add_shape(box, TransformState.make_pos(Vec3(0, 0, 0.8)))
        body.set_mass(250.0 * len(vehicle.wheels))
        body.set_deactivation_enabled(False)
        angles = Vec3(*np.degrees([pose.yaw, pose.pitch, pose.roll]))
        body.set_transform(TransformState.make_pos_hpr(Vec3(*pose.position), angles))
        self.world.attach(body)

        made = bullet.BulletVehicle(self.world, body)
        made.set_coordinate_system(bullet.ZUp)
        self.world.attach(made)
        for number, ours in enumerate(vehicle.wheels):
            wheel = made.create_wheel()
            wheel.set_chassis_connection_point_cs(Vec3(ours.x, ours.y, ours.radius + 0.3))
            wheel.set_wheel_direction_cs(Vec3(0, 0, -1))
            wheel.set_wheel_axle_cs(Vec3(1, 0, 0))
            wheel.set_wheel_radius(ours.radius)
            wheel.set_suspension_stiffness(100 / len(vehicle.wheels))
            wheel.set_wheels_damping_relaxation(8 / len(vehicle.wheels))
            wheel.set_wheels_damping_compression(8 / len(vehicle.wheels))
            wheel.set_max_suspension_force(1e5)
            made.set_brake(100.0, number)
        return made


def race_settle(ground: sim.HeightMap, name: str, label: str = "") -> None:
    vehicle, where = sim.load_vehicle(name), scattered(COUNT)
    fleet = BulletFleet(ground, vehicle)
    *ours, theirs = best_seconds(
        lambda: sim.settle(ground, vehicle, *where),
        lambda: sim.settle(ground, vehicle, *where, gravity="vertical"),
        lambda: sim.settle(ground, vehicle, *where, contact="basic"),
        lambda: fleet.tick(10),
    )
    (body, vertical, basic), theirs = np.divide(ours, COUNT), theirs / 10 / len(fleet.vehicles)
    scraping = sim.settle(ground, vehicle, *where).scraping.mean()
    print(
        f"settle, {name}{label}: {body * 1e6:.1f} µs a vehicle, of which {scraping:.1%} scrape; "
        f"Bullet's tick {theirs * 1e6:.1f} µs, "
        f"with {fleet.share_on_ground():.0%} of its wheels down; ratio {body / theirs:.2f}. "
        f"Vertical gravity takes {vertical / body:.2f} times as long, and basic contact {basic / body:.2f}"
    )


def give_to_pybullet(ground: sim.HeightMap) -> None:
    low, high = ground.height_range
    pybullet.connect(pybullet.DIRECT)
    shape = pybullet.createCollisionShape(
        pybullet.GEOM_HEIGHTFIELD,
        heightfieldData=ground.heights.ravel().tolist(),
        numHeightfieldRows=SIDE,
        numHeightfieldColumns=SIDE,
    )
    pybullet.createMultiBody(0, shape, basePosition=(SIDE // 2, SIDE // 2, (low + high) / 2))


def race_height(ground: sim.HeightMap) -> None:
    low, high = ground.height_range
    x, y, _ = scattered(COUNT)
    tops, bottoms = (np.column_stack([x, y, np.full(COUNT, z)]).tolist() for z in (high + 1, low - 1))
    hits = np.array([hit[3][2] for hit in pybullet.rayTestBatch(tops, bottoms)])
    ours, theirs = best_seconds(lambda: ground.height(x, y), lambda: pybullet.rayTestBatch(tops, bottoms))
    print(
        f"height: {ours / COUNT * 1e9:.0f} ns a point; rayTestBatch {theirs / COUNT * 1e9:.0f} ns, "
        f"differing by {np.median(abs(hits - ground.height(x, y))) * 1e3:.1f} mm; {theirs / ours:.0f}x faster"
    )


def race_rays(ground: sim.HeightMap, above: float, lowest: float, highest: float) -> None:
    """Rays of 100 m from `above` metres over the ground, between two elevations in degrees."""
    x, y, turn = scattered(COUNT)
    rise = np.radians(np.linspace(lowest, highest, COUNT))
    origins = np.column_stack([x, y, ground.height(x, y) + above])
    directions = np.column_stack([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])
    starts, ends = origins.tolist(), (origins + 100 * directions).tolist()
    ours, theirs = best_seconds(
        lambda: ground.raycast(origins, directions, 100),
        lambda: pybullet.rayTestBatch(starts, ends),
        rounds=5,
    )
    found = ground.raycast(origins, directions, 100).clip(0, 100)
    apart = abs(found - [100 * hit[2] for hit in pybullet.rayTestBatch(starts, ends)])[found < 100]
    print(
        f"raycast, {lowest:g}° to {highest:g}° from {above:g} m up: {ours / COUNT * 1e6:.1f} µs a ray; "
        f"rayTestBatch {theirs / COUNT * 1e6:.1f} µs, differing by {np.median(apart) * 1e3:.0f} mm; "
        f"ratio {ours / theirs:.2f}"
    )


def time_driving() -> None:
    """Twenty seconds at full throttle on `hills`, so new ground is made on the way."""
    terrain, tank = sim.PerlinTerrain(), sim.load_vehicle("tank")
    world, controls, times = sim.World(terrain, tank, *terrain.start()), sim.Controls(1.0, 0.05), []
    for _ in range(1200):
        start = time.perf_counter()
        world.step(controls)
        stepped = time.perf_counter()
        belt(tank, world.pose, terrain, world.state.track_travel)
        times.append((stepped - start, time.perf_counter() - stepped))
    for name, each in zip(("World.step", "belt"), np.transpose(times) * 1e3, strict=True):
        print(
            f"{name}, tank: median {np.median(each):.2f} ms, 99th percentile {np.percentile(each, 99):.2f} ms"
        )


def weigh_a_million(ground: sim.HeightMap) -> None:
    tank, where = sim.load_vehicle("tank"), scattered(1_000_000)
    tracemalloc.start()
    pose = sim.settle(ground, tank, *where)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"{len(pose.loads):,} tanks: {kept / 1e6:.0f} MB of poses, {(peak - kept) / 1e6:.0f} MB to work in")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", nargs="?", help="a height map, whose south-west corner replaces `hills`")
    parser.add_argument("--million", action="store_true", help="also measure the memory of a million poses")
    options = parser.parse_args()
    source = sim.load_terrain(options.map) if options.map else sim.PerlinTerrain()
    ground = sim.HeightMap(source.corners(np.arange(SIDE), np.arange(SIDE)[:, None]))
    race_settle(ground, "car")
    race_settle(ground, "tank")
    rubble = np.random.default_rng(0).normal(0.0, RUBBLE, (SIDE, SIDE))
    race_settle(sim.HeightMap(ground.heights + rubble), "tank", " on rubble")
    give_to_pybullet(ground)
    race_height(ground)
    race_rays(ground, 20, -60, -10)
    race_rays(ground, 2, -5, 5)
    time_driving()
    if options.million:
        weigh_a_million(ground)


if __name__ == "__main__":
    main()
