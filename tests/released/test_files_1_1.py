"""Files that release 1.1.0 wrote, and the scenery that it grew. Users hold such files.

Never edit this file, or the files beside it, to suit a change. If it fails, the change broke a promise.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.app.settings import Settings

HERE = Path(__file__).resolve().parent
PROGRAM = [sys.executable, HERE.parent.parent / "main.py"]
RECORDS = json.loads((HERE / "data" / "records.json").read_bytes())
KEYS = {record["vehicle"]: key for key, record in RECORDS.items() if key != "format"}
SQUARES = [json.loads(line) for line in (HERE / "v1-scenery.jsonl").read_text().splitlines()]


def hilldrive(*flags):
    done = subprocess.run([*PROGRAM, "--headless", *flags], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


def read_rows(path):
    words = ("vehicle", "contact")
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [
            {name: cell if name in words else float(cell) for name, cell in row.items() if cell}
            for row in csv.DictReader(file)
        ]


def scenes_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("run.json"))["scenes"]


def ghost_of(vehicle):
    return HERE / "data" / "ghosts" / f"{KEYS[vehicle]}.hillrun"


def install_settings():
    folder = Path(os.environ["XDG_CONFIG_HOME"], "hilldrive")
    folder.mkdir(parents=True)
    return Path(shutil.copy(HERE / "v1-settings.json", folder / "settings.json"))


@pytest.mark.parametrize("square", SQUARES, ids="{0[ground]}-{0[seed]}-{0[scenery]}-{0[corner][0]}".format)
def test_trees_boulders_heights_and_surfaces_are_where_they_were(square):
    """In 400 m by 400 m: the solids' count, their sums from the corner, some in full, and some ground."""
    name, scenery, (west, south) = square["ground"], square["scenery"], square["corner"]
    terrain = sim.proving_ground() if name == "course" else sim.PerlinTerrain(square["seed"], name)
    terrain.scenery = scenery
    solids = terrain.obstacles(west, south, west + 400, south + 400)
    assert len(solids) == square["count"]
    assert (solids - (west, south, 0)).sum(axis=0) == pytest.approx(square["sums"], abs=0.005)
    assert abs(solids[:, None] - square["some"]).max(axis=2).min(axis=0).max() < 1e-3
    x, y, heights, surfaces = zip(*square["places"], strict=True)
    assert terrain.height(x, y) == pytest.approx(heights, abs=1e-4)
    assert tuple(terrain.surface(x, y)) == surfaces


def test_a_version_2_save_opens_whole():
    """Those of a map are in tests/terrain/formats/saves."""
    path = HERE / "v2-lakeland.hilldrive"
    terrain = sim.load_terrain(path)
    assert (terrain.landscape, terrain.seed) == ("lakeland", -11)
    assert (terrain.scenery, terrain.water_level) == ("alpine", -3.5)
    x, y, z = np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1).T
    assert terrain.height(x, y) == pytest.approx(z, abs=1e-4)

    hilldrive("--terrain", path, "--drive", ":0.02", "--trace", "drive.csv")
    (row,) = read_rows("drive.csv")
    assert row["vehicle"] == "hauler"
    assert (row["x"], row["y"], row["yaw"]) == pytest.approx((12.5, -20.25, np.degrees(0.75)), abs=0.05)


def test_a_run_with_rivals_sculpting_and_changes_shows_what_was_driven():
    """Its table is every tenth row of the drive's trace."""
    path = HERE / "v1-rally.hillrun"
    hilldrive("--replay", path, "--trace", "replay.csv", "--record", "again.hillrun")
    for row, driven in zip(read_rows("replay.csv")[9::10], read_rows(path.with_suffix(".csv")), strict=True):
        assert {name: row[name] for name in driven} == pytest.approx(driven, abs=2e-3)
    for scene, old in zip(scenes_of("again.hillrun"), scenes_of(path), strict=True):
        for name in ("vehicle_toml", "contact", "frames", "stage"):
            assert scene[name] == old[name]


def test_settings_open_whole():
    path = install_settings()
    settings, stored = Settings.of_user(pytest.fail), json.loads(path.read_bytes())
    assert stored.pop("format") == 1
    assert {name: getattr(settings, name) for name in stored} == stored
    assert path.read_bytes() == (HERE / "v1-settings.json").read_bytes()


@pytest.mark.parametrize("vehicle", KEYS)
def test_a_ghost_passes_its_gates_at_its_record_s_splits(vehicle):
    hilldrive("--replay", ghost_of(vehicle), "--trace", "ghost.csv")
    times, x, y = np.array([(row["time"], row["x"], row["y"]) for row in read_rows("ghost.csv")]).T
    gates = np.array(scenes_of(ghost_of(vehicle))[0]["stage"]["gates"])[1:]
    moments = 3 + np.array(RECORDS[KEYS[vehicle]]["splits"][1:])  # the countdown comes first
    offsets = np.interp(moments, times, x + 1j * y) - gates[:, :2] @ (1, 1j)
    across = offsets / np.exp(1j * gates[:, 2])
    assert abs(across.imag).max() < 0.02
    assert (abs(across.real) < gates[:, 3] / 2).all()


@pytest.mark.graphics
@pytest.mark.window
def test_a_person_races_a_recorded_stage_on_its_track(x_display):
    install_settings()
    data = shutil.copytree(HERE / "data", Path(os.environ["XDG_DATA_HOME"], "hilldrive"))
    flags = "--terrain lakeland --seed 2 --scenery forest --rally 1 --size 64x64 --quality fast"
    outputs = "--record race.hillrun --trace race.csv"
    command = [*PROGRAM, "--vehicle", HERE / "v1-trike.toml", *flags.split(), *outputs.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | x_display) as program:
        deadline = time.monotonic() + 120
        while program.poll() is None and time.monotonic() < deadline:
            if any(path.stat().st_size for path in Path().glob("*race.csv*")):
                break
            time.sleep(0.05)
        program.terminate()
        result = json.loads(program.communicate(timeout=60)[0].splitlines()[-1])
    assert (result["medal_times_s"]["gold"], result["rivals"]) == (88.9, 5)
    assert scenes_of("race.hillrun")[0]["stage"] == scenes_of(ghost_of("trike"))[0]["stage"]
    assert json.loads((data / "records.json").read_bytes()) == RECORDS
