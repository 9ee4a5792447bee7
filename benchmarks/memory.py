"""The whole process's memory over 50 km of new `lakeland`, on Linux.

Usage: python -m benchmarks.memory
Woods and lakes would stop a straight drive, so the tank is set down every 50 m and drives a little from
there. Each time, a 1280x720 `fast` frame is drawn, with the HUD.
"""

import math
from itertools import pairwise
from pathlib import Path

import sim
from sim.app.document.destinations import Destination
from sim.app.platform.screen import Screen
from sim.app.profile import Profile
from sim.app.session import Session

HOP = 50  # m


def main() -> None:
    lakeland = Destination(sim.PerlinTerrain(landscape="lakeland"))
    session = Session(lakeland, sim.load_vehicle("tank"), "sprung", Profile.scripted())
    with Screen((1280, 720), "fast", headless=True) as screen:
        for start, kilometres in pairwise((0, 5, 25, 50)):
            for metres in range(1000 * start, 1000 * kilometres, HOP):
                session.drive.put((-0.6 * metres, 0.8 * metres, math.atan2(0.6, 0.8)))
                for _ in range(8):
                    session.update(sim.Controls(throttle=1.0))
                screen.show(session.look(screen.size, 1.0, 0.5))
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"After {kilometres} km: {pages * 4096 / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
