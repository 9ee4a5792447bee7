"""Drive an army of 1,000 tanks across the dunes to a flag, with one step for them all.

Usage: python -m examples.army [SECONDS]
"""

import sys
import time

import numpy as np

import sim

RANKS, FILES, SPACING = 25, 40, 9.0  # m
FLAG = np.array([180.0, 400.0])

seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 10.0
terrain = sim.PerlinTerrain(seed=7, landscape="dunes")
y, x = SPACING * np.mgrid[:RANKS, :FILES].reshape(2, -1)
army = sim.Fleet(terrain, sim.load_vehicle("tank"), x, y, yaw=0.0, gravity="vertical", collide=True)

started, bumped = time.perf_counter(), np.zeros(len(army), bool)
while army.time < seconds:
    east, north = (FLAG - army.pose.position[:, :2]).T
    off_course = np.arctan2(-east, north) - army.pose.yaw
    far = np.hypot(east, north) > 30
    army.step(sim.Controls(throttle=far, steer=np.clip(2 * np.sin(off_course), -1, 1), brake=~far))
    bumped |= army.state.impact > 0
    if army.state.beached.any():
        army.recover(which=army.state.beached)
each_tick = (time.perf_counter() - started) / max(army.state.ticks, 1)

matrices = army.pose.matrix  # (1000, 4, 4): what an engine wants for instanced drawing
driven = np.hypot(matrices[:, 0, 3] - x, matrices[:, 1, 3] - y)
print(f"Drove {len(army):,} tanks for {army.time:.1f} s, in {each_tick * 1000:.1f} ms a tick.")
print(f"They went {driven.mean():.1f} m on average, and {bumped.sum():,} felt a blow.")
print(f"The nearest to tipping has {np.degrees(army.pose.tip_margin.min()):.0f} degrees to spare.")
