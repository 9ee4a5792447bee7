"""A sampling controller: the rover tries 200 futures, drives the first second of the best, and looks again.

Usage: python -m examples.rover_mpc
A mound stands between it and its goal. It could climb that, but not within the tip margin that it must keep.
"""

from pathlib import Path

import numpy as np

import sim

SAMPLES, SECONDS, TICKS = 200, 4, round(1 / sim.TICK)  # futures; their length; ticks to a second
GOAL, MARGIN = np.array([10.0, 12.5]), np.radians(23)

heights = np.zeros((21, 21))
heights[11, 10] = 0.22
terrain, rover = sim.HeightMap(heights), sim.load_vehicle(Path(__file__).with_name("rover.toml"))
world = sim.World(terrain, rover, 10.1, 9.5, gravity="vertical")
futures = sim.Fleet(terrain, rover, np.full(SAMPLES, 10.0), 10.0, gravity="vertical")
random, least = np.random.default_rng(0), np.inf

while np.linalg.norm(world.pose.position[:2] - GOAL) > 0.2 and world.time < 40:
    futures.restore(world.state)  # every future begins at the present
    steering = random.normal(0, 0.1, (SECONDS, SAMPLES))
    nearest, tips = np.full(SAMPLES, np.inf), np.zeros(SAMPLES)
    for tick in range(SECONDS * TICKS):
        futures.step(sim.Controls(throttle=0.8, steer=steering[tick // TICKS]))
        nearest = np.minimum(nearest, np.linalg.norm(futures.pose.position[:, :2] - GOAL, axis=1))
        tips += futures.state.tip_margin < MARGIN
    best = np.argmin(nearest + tips)
    for _ in range(TICKS):
        world.step(sim.Controls(throttle=0.8, steer=steering[0, best]))
        least = min(least, world.state.tip_margin)

miss = np.linalg.norm(world.pose.position[:2] - GOAL)
print(f"It ends {miss:.2f} m from the goal, and kept a tip margin of {np.degrees(least):.1f} degrees.")
