"""What rivals and a rally's props add to a frame: `fast` at 1280x720, with the tank, all in view and near.

The kinds of frame take turns, during one recorded drive. Driving itself is not timed.
Usage: python benchmarks/rivals.py [FRAMES]
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import sim
from sim.app.platform.screen import Screen
from sim.arrays import Floats
from sim.render.camera.chase import ChaseCamera
from sim.render.props.items import Gate, Ribbon
from sim.render.vehicle.trail import Trail
from sim.world.frame import Frame, interpolate

SIZE = (1280, 720)
TURN = 4  # frames of one kind in a row, so that each overlaps the one before it, as in a drive
GRID = np.array([(0, 0), (-5, 3), (5, 5), (1, 14), (-7, 18), (8, 24), (-2, 32), (4, 45)], float)


def clocks() -> Floats:
    return np.array([time.perf_counter(), time.process_time()])


def main(frames: int) -> None:
    terrain, tank = sim.PerlinTerrain(), sim.load_vehicle("tank")
    fleet = sim.Fleet(terrain, tank, *GRID.T, 0.0)
    ticks = []
    for _ in range(frames // 2 + 1):
        fleet.step(sim.Controls(1.0))
        ticks.append(Frame.of(fleet.state))
    north = np.arange(-50.0, 10_000.0)
    line = np.column_stack([6 * np.sin(north / 40), north])
    gates = [Gate(*line[each], 0.0) for each in range(80, 1500, 100)]
    kinds: dict[str, tuple[int, dict[str, Any]]] = {
        "Alone": (0, {}),
        "Three rivals": (3, {}),
        "Seven rivals": (7, {}),
        "A route of 10 km": (0, {"ribbons": [Ribbon(line, "route")]}),
        "A track of 10 km, and gates": (0, {"ribbons": [Ribbon(line, "track")], "gates": gates}),
    }
    times: dict[str, list[Floats]] = {kind: [] for kind in kinds}
    with Screen(SIZE, "fast", headless=True) as screen:
        from sim.render.scene import Scene  # OpenGL is loaded only once there is a screen

        renderer, camera, trail = screen.compositor.renderer, ChaseCamera(), Trail(tank)
        for frame in range(frames):
            kind = list(kinds)[frame // TURN % len(kinds)]
            (rivals, props), began = kinds[kind], clocks()
            everyone = interpolate(ticks[frame // 2], ticks[frame // 2 + 1], frame % 2 / 2)
            own, others = everyone[0], everyone[1 : rivals + 1] if rivals else None
            camera.follow(terrain, tank, own.pose, own.speed, 1 / 120)
            view = camera.view(terrain, tank, own.pose, SIZE)
            renderer.draw(Scene(terrain, own, trail, view, rivals=others, **props), screen.finish)
            if frame % TURN:  # a turn's first frame still waits for one of the kind before
                times[kind].append(clocks() - began)
        print(f"{screen.renderer}\n\n| Median frame | Time | Ratio | CPU time | Ratio |\n{'|---' * 5}|")
    alone = np.median(times["Alone"], axis=0)
    for kind, each in times.items():
        pairs = zip(np.median(each, axis=0), alone, strict=True)
        print(f"| {kind} |", *(f"{1000 * spent:.1f} ms | {spent / least:.2f} |" for spent, least in pairs))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 600)
