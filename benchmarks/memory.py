"""The whole process's memory as the tank drives 50 km over new ground, on Linux.

Usage: python -m benchmarks.memory
It draws a 1280x720 `fast` frame, with the HUD, for each half second of driving.
"""

from pathlib import Path

import sim
from sim.app.platform.screen import Screen
from sim.app.session.destinations import Destination
from sim.app.session.session import Session


class FlatOut:
    """Drives straight on, and turns when it stalls."""

    def controls(self, world: sim.World) -> sim.Controls:
        return sim.Controls(throttle=1.0, steer=float(world.time > 5 and world.speed < 1))


def main() -> None:
    session = Session(Destination(sim.PerlinTerrain()), sim.load_vehicle("tank"))
    with Screen((1280, 720), "fast", headless=True) as screen:
        for kilometres in (5, 25, 50):
            while session.world.state.track_travel[0] < 1000 * kilometres:
                for _ in range(30):
                    session.beat(FlatOut())
                screen.show(session, 1.0, 0.5)
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"After {kilometres} km: {pages * 4096 / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
