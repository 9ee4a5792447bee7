"""Rally stages laid on every kind of ground, and raced by the autopilot with three rivals.

Usage: python -m benchmarks.stages [--stages 100] [--grounds NAME ...] [--vehicles NAME ...] [--no-driving]

The stages are shared among the grounds and vehicles. Real maps are looked for in the folder that
HILLDRIVE_MAPS names. Times are the process's CPU time.
"""

import argparse
import os
import time
from itertools import product
from pathlib import Path

import numpy as np

import sim
from sim.app.document.destinations import apply_scenery
from sim.rally.field import Field
from sim.rally.laying import lay_stage
from sim.rally.stage import Stage
from sim.terrain.ground import working_copy
from sim.terrain.landscapes import LANDSCAPES

MAPS = {"lidar": "lidar_slovenia_1m_lzw.tif", "srtm": "N44W072.hgt"}
VEHICLES = ("trike", "car", "tank")
RIVALS = 3
PATIENCE = 2.2  # times the planned time


def ground_named(name: str, seed: int) -> sim.Terrain:
    """With its own scenery, as a person gets it."""
    folder = Path(os.environ.get("HILLDRIVE_MAPS", "."))
    terrain = sim.load_terrain(folder / MAPS[name]) if name in MAPS else sim.PerlinTerrain(seed, name)
    apply_scenery(terrain, "auto", own=True)
    return terrain


def race(terrain: sim.Terrain, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
    """Each vehicle's time as a share of the planned one, and its recoveries."""
    field = Field(terrain, stage, RIVALS)
    while not field.standings.finished.all() and field.clock < PATIENCE * stage.duration:
        field.step(None)
    return field.standings.splits[:, -1] / stage.duration, field.standings.recoveries


def spread(values: object, digits: int = 2) -> str:
    least, median, most = np.percentile(values, [0, 50, 100], method="nearest")
    return f"median {median:.{digits}f}, from {least:.{digits}f} to {most:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stages", type=int, default=100)
    parser.add_argument("--grounds", nargs="+", choices=[*LANDSCAPES, *MAPS], default=[*LANDSCAPES, *MAPS])
    parser.add_argument("--vehicles", nargs="+", default=VEHICLES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-driving", action="store_true")
    options = parser.parse_args()

    pairs = list(product(options.grounds, options.vehicles))
    seconds, laid, results = [], [], []
    for index, (ground, name) in enumerate(pairs[: options.stages]):
        terrain, vehicle, stages = ground_named(ground, options.seed + index), sim.load_vehicle(name), []
        for number in range(options.seed + index, options.seed + options.stages, len(pairs)):
            began = time.process_time()
            try:
                stages.append(lay_stage(working_copy(terrain), vehicle, number))
            except sim.InputError as error:
                print(f"{ground}, stage {number}: {error}")
            seconds.append(time.process_time() - began)
        laid += stages
        for stage in [] if options.no_driving else stages:
            shares, recoveries = race(terrain, stage)
            results.append((shares, recoveries))
            print(
                f"{stage.ground[:28]:28} {name:5} stage {stage.number:3} {stage.length:5.0f} m",
                f"{stage.duration:4.0f} s  times {shares.round(2)}  recoveries {recoveries}",
                flush=True,
            )

    print(f"Laid {len(laid)} of {len(seconds)} stages, in seconds: {spread(seconds)}")
    print(f"Planned seconds: {spread([stage.duration for stage in laid], 0)}")
    print(f"Metres of climbing: {spread([np.diff(stage.route.z).clip(0).sum() for stage in laid], 0)}")
    print(f"With places for seven rivals: {sum(len(stage.grid) == 8 for stage in laid)}")
    if results:
        shares, recoveries = np.array(results).transpose(1, 0, 2)
        finished, clean = np.isfinite(shares), np.isfinite(shares) & (recoveries == 0)
        print(f"The autopilot finished {finished[:, 0].sum()}, and {clean[:, 0].sum()} with no recovery")
        print(f"Its time as a share of the planned: {spread(shares[:, 0])}")
        print(f"Within 5% of the planned: {np.sum(abs(shares[:, 0] - 1) <= 0.05)}")
        print(f"Rivals that finished: {finished[:, 1:].sum()} of {finished[:, 1:].size}")
        print(f"Rivals with no recovery: {clean[:, 1:].sum()}")
        print(f"Races with an overtaking: {np.sum((np.diff(shares[:, 1:]) < 0).any(axis=1))}")


if __name__ == "__main__":
    main()
