"""A long headless drive with every vehicle on every landscape, watching the poses and the memory.

After each round of them it opens the menu and the map, races a stage and watches the replay.

Usage: python tests/soak.py [KILOMETRES] [--draw]. With --draw it also draws a 1280x720 frame for each
half second of driving, so that the ground's streaming is part of the memory.
"""

import itertools
import math
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import BUILT_IN, LANDSCAPES, play, session_on

import sim
from sim.app.document.destinations import Destination, open_file
from sim.app.drive.recording import recording

SECOND = 60  # ticks
ROUND = list(itertools.product((*LANDSCAPES, "lakeland", "countryside"), BUILT_IN))
ALLOWED_GROWTH = 1.1


def resident_megabytes():
    """Linux only."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def drive_a_second(session, course, screen):
    """Flat out towards a compass course. Returns the metres covered."""
    start = session.world.pose.position
    for tick in range(SECOND):
        off_course = math.remainder(course - float(session.world.pose.yaw), math.tau)
        session.update(sim.Controls(1.0, min(max(off_course, -1.0), 1.0)))
        pose = session.world.pose
        assert np.isfinite(pose.wheel_centers).all(), f"NaN after {start}"
        assert pose.rotation[2, 2] > 0, f"overturned after {start}"
        if screen and tick % 30 == 0:
            screen.show(session.look(screen.size, 1.0, 0.5))
    return math.dist(start, session.world.pose.position)


def visit_the_rest(session, seconds, screen):
    """The menu, the map, so many seconds of a stage with rivals, and their replay."""

    def watch(seconds):
        for _ in range(math.ceil(2 * seconds)):
            assert np.isfinite(play(session, ":0.5").mode.frame.pose.wheel_centers).all()
            if screen:
                screen.show(session.look(screen.size, 1.0, 0.5))

    for key in ("Tab", "Z"):
        assert play(session, key).panel
        watch(1)
        session.drive.panels.close()
    session.stages.autopilot = True
    with tempfile.TemporaryDirectory() as folder:
        race, path = session.stages.start_at_once(1), Path(folder, "stage.hillrun")
        with recording(session.playback, session.notices, path):
            watch(seconds)
        session.travel.go(open_file(str(path)))
    watch(seconds)
    assert abs(session.mode.frame.pose.position - race.frame.pose.position).max() < 1e-3, "it ended elsewhere"


def soak(kilometres, screen=None):
    """Yields each leg's landscape and vehicle, the kilometres so far, and the session after it."""
    session, chance, driven = session_on(sim.PerlinTerrain()), np.random.default_rng(0), 0.0
    legs = ROUND * 2
    for number, (landscape, vehicle) in enumerate(legs, 1):
        session.travel.go(
            Destination(sim.PerlinTerrain(number, landscape), vehicle=sim.load_vehicle(vehicle))
        )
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
    for landscape, vehicle, driven, session in soak(kilometres, screen):
        if (landscape, vehicle) == ROUND[-2]:
            visit_the_rest(session, 30, screen)
        memory.append(resident_megabytes())
        print(f"{driven:6.1f} km  {landscape:12}{vehicle:6}{memory[-1]:5.0f} MB", flush=True)
    first_round, second_round = max(memory[: len(ROUND)]), max(memory[len(ROUND) :])
    assert second_round < ALLOWED_GROWTH * first_round, "memory grew"
    print("Every pose was finite, and memory stayed flat")


if __name__ == "__main__":
    distance = next((float(word) for word in sys.argv[1:] if word != "--draw"), 12.0)
    if "--draw" in sys.argv:
        from sim.app.platform.screen import Screen

        with Screen((1280, 720), "fast", headless=True) as hidden:
            main(distance, hidden)
    else:
        main(distance, None)
