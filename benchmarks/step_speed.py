"""`World.step` and `Fleet.step` beside those of another checkout, such as a release.

    git worktree add ../released 56adb18
    python -m benchmarks.step_speed ../released

Both are loaded into one process, and take turns tick by tick on ground that is already made.
"""

import argparse
import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

TICKS = 480
CASES = [
    (landscape, vehicle, count, collide)
    for landscape in ("hills", "lakeland", "dunes", "mountains")
    for vehicle, count, collide in (
        ("car", 1, False),
        ("tank", 1, False),
        ("car", 1000, True),
        ("tank", 1000, False),
    )
]


def library_in(checkout: Path) -> ModuleType:
    for name in [name for name in sys.modules if name.split(".")[0] == "sim"]:
        del sys.modules[name]
    sys.path.insert(0, str(checkout.resolve()))
    return importlib.import_module("sim")


def driver(sim: ModuleType, landscape: str, name: str, count: int, collide: bool) -> Callable[[], None]:
    """The tick of vehicles at full throttle on gentle curves, which have driven their way once before."""
    terrain, vehicle, random = (
        sim.PerlinTerrain(2, landscape),
        sim.load_vehicle(name),
        np.random.default_rng(0),
    )
    if count == 1:
        driven, controls = (
            sim.World(terrain, vehicle, *terrain.start(), gravity="vertical"),
            sim.Controls(1, 0.05),
        )
    else:
        x, y, yaw = (terrain.start() + random.uniform(-200, 200, (count, 3))).T
        driven = sim.Fleet(terrain, vehicle, x, y, yaw, gravity="vertical", collide=collide)
        controls = sim.Controls(1, random.uniform(-0.2, 0.2, count))
    start = driven.state
    for _ in range(TICKS):
        driven.step(controls)
    driven.restore(start)
    return lambda: driven.step(controls)


def seconds(tick: Callable[[], None]) -> float:
    start = time.process_time()
    tick()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    libraries = [library_in(each) for each in (parser.parse_args().checkout, Path(__file__).parent.parent)]
    for case in CASES:
        ticks = [driver(sim, *case) for sim in libraries]
        theirs, ours = 1e3 * np.mean([[seconds(tick) for tick in ticks] for _ in range(TICKS)], axis=0)
        print(
            "{}, {} x {}:".format(*case), f"{ours:.2f} ms against {theirs:.2f}, which is {ours / theirs:.2f}"
        )


if __name__ == "__main__":
    main()
