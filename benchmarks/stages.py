"""Rally stages laid on every kind of ground, and raced by the autopilot with three rivals.

Usage: python -m benchmarks.stages [--stages 100] [--grounds NAME ...] [--vehicles NAME ...] [--no-driving]

The stages are shared among the grounds and vehicles. Real maps are looked for in the folder that
HILLDRIVE_MAPS names, and Andorra's two files in HILLDRIVE_PLACES. Times are CPU time.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sim
from sim.app.document.destinations import apply_scenery
from sim.rally.field import Field
from sim.rally.laying import district_of, lay_stage
from sim.rally.stage import Stage
from sim.terrain.ground import working_copy
from sim.terrain.landscapes import LANDSCAPES

MAPS = {"lidar": "lidar_slovenia_1m_lzw.tif", "srtm": "N44W072.hgt"}
ANDORRA = "N42E001.hgt.zip", "andorra.osm.pbf"
GROUNDS = (*LANDSCAPES, *MAPS, "andorra")
VEHICLES = ("trike", "car", "tank")
RIVALS = 3
PATIENCE = 2.2  # times the planned time


class Result(NamedTuple):
    seconds: float  # to lay it
    stage: Stage | None = None
    away: float = 0.0  # m from where it was asked for, on ground with districts
    shares: Any = None  # each vehicle's time, of the planned one
    recoveries: Any = None


@lru_cache(maxsize=1)
def ground_named(name: str, seed: int) -> sim.Terrain:
    """With its own scenery, as a person gets it."""
    maps, places = (Path(os.environ.get(each, ".")) for each in ("HILLDRIVE_MAPS", "HILLDRIVE_PLACES"))
    if name == "andorra":
        terrain = sim.load_terrain(places / ANDORRA[0], features=places / ANDORRA[1])
    else:
        terrain = sim.load_terrain(maps / MAPS[name]) if name in MAPS else sim.PerlinTerrain(seed, name)
    apply_scenery(terrain, "auto", own=True)
    return terrain


def try_stage(ground: str, seed: int, name: str, number: int, driving: bool) -> Result:
    """Asked for from a random road, or else from anywhere on a map."""
    terrain, random = ground_named(ground, seed), np.random.default_rng(number)
    roads = [each.points[0] for each in terrain.features if each.kind == "road"]
    here = complex(*(random.choice(roads) if roads else random.uniform(0, terrain.extent or (0, 0))))
    district, began = district_of(terrain, here), time.process_time()
    try:
        stage = lay_stage(working_copy(terrain), sim.load_vehicle(name), number, district=district)
    except sim.InputError as error:
        print(f"{ground}, stage {number}: {error}")
        return Result(time.process_time() - began)
    away = 0.0 if district is None else abs(stage.points[stage.gate_points[0]] - here)
    result = Result(time.process_time() - began, stage, away)
    if not driving:
        return result
    field = Field(terrain, stage, RIVALS)
    while not field.standings.finished.all() and field.clock < PATIENCE * stage.duration:
        field.step(None)
    shares, recoveries = field.standings.splits[:, -1] / stage.duration, field.standings.recoveries
    print(
        f"{ground:11} {name:5} {stage.title[:40]:40} {result.seconds:3.1f} s {stage.length:5.0f} m",
        f"{stage.duration:4.0f} s  times {shares.round(2)}  recoveries {recoveries}",
        flush=True,
    )
    return result._replace(shares=shares, recoveries=recoveries)


def spread(values: object, digits: int = 2) -> str:
    least, median, most = np.percentile(values, [0, 50, 100], method="nearest")
    return f"median {median:.{digits}f}, from {least:.{digits}f} to {most:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stages", type=int, default=100)
    parser.add_argument("--grounds", nargs="+", choices=GROUNDS, default=GROUNDS)
    parser.add_argument("--vehicles", nargs="+", default=VEHICLES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-driving", action="store_true")
    options = parser.parse_args()

    pairs = list(product(options.grounds, options.vehicles))
    tasks = [
        (ground, options.seed + index, name, number, not options.no_driving)
        for index, (ground, name) in enumerate(pairs)
        for number in range(options.seed + index, options.seed + options.stages, len(pairs))
    ]
    with ProcessPoolExecutor(2) as pool:
        tried = list(pool.map(try_stage, *zip(*tasks, strict=True)))
    laid = [each.stage for each in tried if each.stage]
    results = [(each.shares, each.recoveries) for each in tried if each.shares is not None]

    print(f"Laid {len(laid)} of {len(tried)} stages, in seconds: {spread([each.seconds for each in tried])}")
    print(f"The furthest start, where it should be near: {max(each.away for each in tried):.0f} m")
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
