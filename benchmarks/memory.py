"""The whole process's memory on Linux, with 1280x720 `fast` frames and the HUD.

Usage: python -m benchmarks.memory [far]
It plays ten rounds of new ground, the map, a race with rivals and its replay. With `far` it goes 50 km over
`lakeland` instead. Woods and lakes would stop a straight drive, so the tank is set down every 50 m.
"""

import gc
import math
import sys
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path

import sim
from sim.app import COLLECT_AFTER
from sim.app.document.destinations import Destination
from sim.app.input.script import parse_script
from sim.app.loop import LONGEST_FRAME, MainLoop
from sim.app.platform.screen import Screen
from sim.app.profile import Profile
from sim.app.session import Session

HOP = 50  # m
LANDSCAPES = "lakeland", "countryside", "mountains", "dunes", "hills"


def report(when: str) -> None:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    print(f"After {when}: {pages * 4096 / 1e6:.0f} MB", flush=True)


def rounds(session: Session, screen: Screen) -> None:
    def play(script: str) -> None:
        loop, session.running = MainLoop(session, screen, parse_script(script)), True
        while session.running:
            loop.frame(LONGEST_FRAME)

    session.settings.rivals, session.stages.autopilot = 3, True
    for number, landscape in zip(range(1, 11), cycle(LANDSCAPES)):
        session.travel.go(Destination(sim.PerlinTerrain(number, landscape, scenery="forest")))
        play("W:5 Z :1 Z")
        race = session.stages.start_at_once(1)
        play(":20")
        session.drive.watch(race.run(), race)
        play(":10")
        del race
        report(f"round {number}, on {landscape}")


def far(session: Session, screen: Screen) -> None:
    for start, kilometres in pairwise((0, 5, 25, 50)):
        for metres in range(1000 * start, 1000 * kilometres, HOP):
            session.drive.put((-0.6 * metres, 0.8 * metres, math.atan2(0.6, 0.8)))
            for _ in range(8):
                session.update(sim.Controls(throttle=1.0))
            screen.show(session.look(screen.size, 1.0, 0.5))
        report(f"{kilometres} km")


def main() -> None:
    gc.set_threshold(COLLECT_AFTER)  # as the program does
    lakeland = Destination(sim.PerlinTerrain(landscape="lakeland"))
    profile = replace(Profile.scripted(), landscapes=LANDSCAPES)  # T goes round them, as for a person
    session = Session(lakeland, sim.load_vehicle("tank"), "sprung", profile)
    with Screen((1280, 720), "fast", headless=True) as screen:
        (far if "far" in sys.argv else rounds)(session, screen)


if __name__ == "__main__":
    main()
