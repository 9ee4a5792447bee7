"""Real places: whether a country's streets can be driven, and what opening them costs.

Usage: xvfb-run -a python -m benchmarks.places FOLDER [streets] [autopilot] [opening]
The folder holds N42E001.hgt.zip, andorra.osm.pbf, and andorra.mbtiles in the OpenMapTiles schema.
The streets that it judges by are read from the extract, and not by Hilldrive. It takes ten minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyogrio.raw
import shapely
from scipy.ndimage import map_coordinates
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

import sim
from benchmarks.features import along_middles
from sim.arrays import Floats

ROOT = Path(__file__).resolve().parent.parent
FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else Path()
SOURCES = "andorra.osm.pbf", "andorra.mbtiles"
STREETS = "motorway trunk primary secondary tertiary unclassified residential living_street road service"
PAIRS = 30


@cache
def country(source: str) -> sim.Terrain:
    return sim.load_terrain(FOLDER / "N42E001.hgt.zip", features=FOLDER / source, scenery="forest")


def streets_on(terrain: sim.Terrain) -> list[Floats]:
    _, _, lines, (classes, tags) = pyogrio.raw.read(
        FOLDER / SOURCES[0], layer="lines", columns=["highway", "other_tags"]
    )
    return [
        np.column_stack(terrain.from_lonlat(*shapely.get_coordinates(shapely.from_wkb(line)).T))
        for line, kind, others in zip(lines, classes, tags, strict=True)
        if kind and kind.removesuffix("_link") in STREETS.split() and '"tunnel"' not in (others or "")
    ]


def on_roads(terrain: sim.Terrain, x: Floats, y: Floats) -> np.ndarray:
    """By what a wheel meets. Dirt counts only near a road's middle, since bare soil is dirt too."""
    tracks = [
        shapely.LineString(f.points) for f in terrain.features if (f.kind, f.surface) == ("road", "dirt")
    ]
    near, surfaces = np.zeros(len(x), bool), terrain.surface(x, y)
    near[shapely.STRtree(tracks).query(shapely.points(x, y), "dwithin", 2.0)[0]] = True
    return np.isin(surfaces, ("asphalt", "gravel")) | (near & np.isin(surfaces, ("dirt", "water")))


def streets() -> None:
    print("| From | On a road, and free | Grade at 99% | Cross slope at 99% | Cut or fill: median; 99% |")
    for source in SOURCES:
        terrain = country(source)
        lines = [shapely.LineString(each) for each in streets_on(terrain)]
        x, y = shapely.get_coordinates(shapely.segmentize(lines, 5.0)).T
        roads = [each for each in terrain.features if each.kind == "road"]
        grade, across, _ = np.percentile(
            along_middles(terrain, [f for f in roads if f.surface == "asphalt" and len(f.line) > 3]),
            99,
            axis=1,
        )
        moved = np.percentile(abs(terrain.height(x, y) - terrain.survey(x, y, 1.0)), [50, 99])
        figures = (
            f"{np.mean(on_roads(terrain, x, y) & ~terrain.solid(x, y)):.2%} | {grade:.1%} | {across:.1%}"
        )
        print(f"| `{source}` | {figures} | {moved[0]:.2f} m; {moved[1]:.1f} m |", flush=True)


def pairs_on(terrain: sim.Terrain) -> list[tuple[Floats, float, Floats]]:
    """A start with its yaw and a goal, which lie 1 to 8 km apart and are joined by under 25 km of streets."""
    steps = np.array([step for street in streets_on(terrain) for step in pairwise(street)])
    nodes, ends = np.unique(steps.reshape(-1, 2), axis=0, return_inverse=True)
    lengths, ends = np.hypot(*(steps[:, 1] - steps[:, 0]).T), ends.reshape(-1, 2)
    graph = coo_array((lengths + 1e-3, tuple(ends.T)), (len(nodes),) * 2).tocsr()
    random, pairs = np.random.default_rng(1), []
    while len(pairs) < PAIRS:
        first, last = random.choice(len(steps), 2, p=lengths / lengths.sum())
        start, goal, (east, north) = (
            steps[first].mean(axis=0),
            steps[last].mean(axis=0),
            np.diff(steps[first], axis=0)[0],
        )
        if 1000 < np.hypot(*(goal - start)) < 8000:
            way = dijkstra(graph, False, ends[first, 0], limit=25_000)[ends[last, 0]]
            pairs += [(start, float(np.arctan2(-east, north)), goal)] * bool(np.isfinite(way))
    return pairs


def drive(source: str) -> str:
    """The cars of all the pairs drive at once, as a fleet in which none meets another. Returns a row."""
    terrain, car = country(source), sim.load_vehicle("car")
    routes, planning = [], []
    for start, yaw, goal in pairs_on(terrain):
        began = time.process_time()
        try:
            routes.append(sim.plan_route(terrain, car, (*start, yaw), goal))
        except sim.NoRoute as error:
            print(f"No route from {start.round()} in {source}: {error}", flush=True)
        planning.append(time.process_time() - began)
    x, y, yaw = np.transpose([(each.x[0], each.y[0], each.yaw[0]) for each in routes])
    fleet = sim.Fleet(terrain, car, x, y, yaw, gravity="vertical")
    pilot, stuck, tracks = sim.Autopilot(routes, keep_distance=False), np.zeros(len(routes), bool), []
    while not (pilot.arrived | stuck).all() and fleet.time < 1.5 * max(each.duration for each in routes):
        for _ in range(6):
            fleet.step(pilot.controls(fleet))
            stuck |= pilot.stuck
        tracks.append(fleet.pose.position[:, :2] @ (1, 1j))
    for place in tracks[-1][stuck | ~pilot.arrived]:
        print(f"Stuck at {place:.1f} in {source}", flush=True)
    metres = abs(np.diff(tracks, axis=0)).T
    paved = [
        (steps * on_roads(terrain, way.real, way.imag)).sum()
        for steps, way in zip(metres, np.transpose(tracks[1:]), strict=True)
    ]
    figures = (
        f"{(pilot.arrived & ~stuck).sum()} of {PAIRS}",
        f"{metres.sum() / 1000:.0f} km",
        f"{sum(paved) / metres.sum():.1%}; {(paved / metres.sum(axis=1)).min():.1%}",
        f"{np.median(planning):.1f} s; {max(planning):.1f} s",
    )
    return f"| `{source}` | {' | '.join(figures)} |"


def autopilot() -> None:
    print("| From | Arrive with no recovery | Driven | On roads; the least | Planning: median; worst |")
    with ProcessPoolExecutor(2) as pool:
        for row in pool.map(drive, SOURCES):
            print(row, flush=True)


def first_frame(*flags: str, **variables: str) -> tuple[float, float]:
    """Seconds from the launch, and the peak in MB of the program or of the process that reads for it."""
    command = [
        sys.executable,
        str(ROOT / "main.py"),
        "--benchmark",
        "--quality",
        "fast",
        "--drive",
        ":0.1",
        *flags,
    ]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        assert process.stdout
        next(line for line in process.stdout if line.startswith("First frame"))
        seconds = time.perf_counter() - began
        return seconds, os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def opening() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from services import Services, tiles_in

    with zipfile.ZipFile(FOLDER / "N42E001.hgt.zip") as archive:
        samples = np.frombuffer(archive.read(archive.namelist()[0]), ">i2").reshape(1201, 1201).clip(0) * 1.0

    def heights(lon: Floats, lat: Floats) -> Floats:
        return map_coordinates(samples, [(43 - lat) * 1200, (lon - 1) * 1200], order=1, mode="nearest")

    print("| First frame of | Seconds | Peak MB | Against `lakeland` |")
    with (
        Services(heights, tiles_in(FOLDER / SOURCES[1])) as services,
        tempfile.TemporaryDirectory() as folder,
    ):
        place, variables = ("--place", "42.556, 1.5335"), services.variables | {"XDG_CACHE_HOME": folder}
        print(
            "| Ordino, downloaded from loopback | {:.1f} | {:.0f} | |".format(
                *first_frame(*place, **variables)
            )
        )
        turns = [(first_frame(*place, **variables), first_frame("--terrain", "lakeland")) for _ in range(9)]
    (ours, peak), (other, _) = np.median(turns, axis=0)
    print(f"| Ordino, from the cache | {ours:.1f} | {peak:.0f} | {ours / other:.2f} |")
    for source in SOURCES:
        flags = (
            "--terrain",
            str(FOLDER / "N42E001.hgt.zip"),
            "--features",
            str(FOLDER / source),
            "--scenery",
            "forest",
        )
        print("| All Andorra, from `{}` | {:.1f} | {:.0f} | |".format(source, *first_frame(*flags)))


if __name__ == "__main__":
    for part in (opening, streets, autopilot):  # a process inherits its parent's peak, so `opening` is first
        if part.__name__ in sys.argv or len(sys.argv) == 2:
            part()
            print()
