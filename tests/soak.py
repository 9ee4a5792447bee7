"""A long headless drive with every vehicle on every landscape, watching the poses and the memory.

Usage: python tests/soak.py [KILOMETRES] [--draw]. With --draw it also draws a 1280x720 frame for each
half second of driving, so that the ground's streaming is part of the memory.
"""

import itertools
import math
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import BUILT_IN, LANDSCAPES, Steady, session_on

import sim
from sim.app.session.destinations import Destination

SECOND = 60  # ticks
ALLOWED_GROWTH = 1.1


def resident_megabytes():
    """Linux only."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def drive_a_second(session, course, screen):
    """Flat out towards a compass course. Returns the metres covered."""
    start = session.world.pose.position
    for tick in range(SECOND):
        off_course = math.remainder(course - float(session.world.pose.yaw), math.tau)
        session.beat(Steady(1.0, min(max(off_course, -1.0), 1.0)))
        pose = session.world.pose
        assert np.isfinite(pose.wheel_centers).all(), f"NaN after {start}"
        assert pose.rotation[2, 2] > 0, f"overturned after {start}"
        if screen and tick % 30 == 0:
            screen.show(session, 1.0, 0.5)
    return math.dist(start, session.world.pose.position)


def soak(kilometres, screen=None):
    """Yields each leg's landscape and vehicle, the kilometres so far, and the session after it."""
    session, chance, driven = session_on(sim.PerlinTerrain()), np.random.default_rng(0), 0.0
    legs = list(itertools.product(LANDSCAPES, BUILT_IN)) * 2
    for number, (landscape, vehicle) in enumerate(legs, 1):
        session.travel(Destination(sim.PerlinTerrain(number, landscape), vehicle=sim.load_vehicle(vehicle)))
        course, stalled = float(session.world.pose.yaw), 0
        while driven < kilometres * number / len(legs):
            metres = drive_a_second(session, course, screen)
            driven, stalled = driven + metres / 1000, stalled + 1 if metres < 2 else 0
            if stalled > 2:
                session.world.recover()
                course, stalled = chance.uniform(-math.pi, math.pi), 0
                session.world.place(*session.world.pose.position[:2], course)
        yield landscape, vehicle, driven, session


def main(kilometres, screen):
    memory = []
    for landscape, vehicle, driven, _ in soak(kilometres, screen):
        memory.append(resident_megabytes())
        print(f"{driven:6.1f} km  {landscape:10}{vehicle:6}{memory[-1]:5.0f} MB", flush=True)
    first_round, second_round = max(memory[:9]), max(memory[9:])
    assert second_round < ALLOWED_GROWTH * first_round, "memory grew"
    print("Every pose was finite, and memory stayed flat")


if __name__ == "__main__":
    distance = next((float(word) for word in sys.argv[1:] if word != "--draw"), 100.0)
    if "--draw" in sys.argv:
        from sim.app.platform.screen import Screen

        with Screen((1280, 720), "fast", headless=True) as hidden:
            main(distance, hidden)
    else:
        main(distance, None)
