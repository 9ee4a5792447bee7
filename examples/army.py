"""Pose 10,000 tanks on the dunes with one call, as a strategy game would each turn.

Usage: python -m examples.army
"""

import time

import numpy as np

import sim

UNITS = 10_000

terrain = sim.PerlinTerrain(seed=7, landscape="dunes")
tank = sim.load_vehicle("tank")
x, y, yaw = np.random.default_rng(0).uniform((0, 0, -np.pi), (500, 500, np.pi), (UNITS, 3)).T

sim.settle(terrain, tank, x, y, yaw)  # the first visit also makes the ground
started = time.perf_counter()
poses = sim.settle(terrain, tank, x, y, yaw)
seconds = time.perf_counter() - started

# What an engine wants for instanced drawing: one 4 x 4 matrix a unit.
matrices = np.tile(np.eye(4), (UNITS, 1, 1))
matrices[:, :3, :3], matrices[:, :3, 3] = poses.rotation, poses.position

tilt = np.degrees(np.arccos(matrices[:, 2, 2]))
print(f"Posed {UNITS:,} tanks in {seconds * 1000:.0f} ms.")
print(f"The steepest leans {tilt.max():.0f} degrees.")
print(f"{(poses.loads == 0).any(axis=1).sum():,} have a road wheel in the air.")
