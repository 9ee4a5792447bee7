"""A user's program, written against release 1.0.0: every public name, member and flag.

Never edit this file, or the files beside it, to suit a change. If it fails, the change broke a promise.
It imports none of the suite's helpers, so that they are free to change.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sim

HERE = Path(__file__).resolve().parent
MAIN = HERE.parent.parent / "main.py"
SLOPE = np.add.outer(np.arange(20.0) * 2, np.arange(30.0))  # each row is 2 above the last, and each column 1


def hilldrive(*flags, status=0):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYOPENGL_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, MAIN, *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def level_ground():
    return sim.HeightMap(np.zeros((201, 201)))


def test_the_names():
    names = "TICK Controls HeightMap InputError PerlinTerrain Pose State Terrain Vehicle World"
    functions = "export_terrain load_terrain load_vehicle proving_ground save_terrain settle"
    assert {*names.split(), *functions.split()} <= set(sim.__all__)
    assert sim.TICK == 1 / 60
    assert isinstance(sim.__version__, str)
    assert issubclass(sim.InputError, ValueError)
    with pytest.raises(sim.InputError):
        sim.load_vehicle("no such vehicle")


def test_the_library_loads_neither_pygame_nor_opengl():
    code = "import sys, sim; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=MAIN.parent, text=True).split()
    assert not {"pygame", "OpenGL"} & set(loaded)


@pytest.mark.parametrize("landscape", ["hills", "dunes", "mountains"])
def test_endless_ground(landscape):
    terrain = sim.PerlinTerrain(seed=7, landscape=landscape)
    assert isinstance(terrain, sim.Terrain)
    assert (terrain.seed, terrain.landscape, terrain.name, terrain.extent) == (7, landscape, landscape, None)
    assert terrain.height(np.arange(100), 20.5).shape == (100,)
    assert terrain.height(x=3, y=4) == sim.PerlinTerrain(7, landscape).height(3, 4)
    assert np.linalg.norm(terrain.normal(x=3.2, y=-8.0)) == pytest.approx(1)
    assert np.isfinite(terrain.start()).tolist() == [True] * 3
    assert (sim.PerlinTerrain().seed, sim.PerlinTerrain().landscape) == (2, "hills")


def test_maps():
    ramp = sim.HeightMap(heights=[[0, 1, 2], [0, 1, 2]], spacing=10, name="ramp", start=(5, 5, 1))
    assert isinstance(ramp, sim.Terrain)
    assert (ramp.extent, ramp.spacing, ramp.height_range) == ((20, 10), (10, 10), (0, 2))
    assert (ramp.name, ramp.start(), ramp.voids, tuple(ramp.notes)) == ("ramp", (5, 5, 1), 0, ())
    assert ramp.heights.tolist() == [[0, 1, 2], [0, 1, 2]]
    assert ramp.height(15, 5) == pytest.approx(1.5)
    assert sim.HeightMap(SLOPE, (2, 3)).extent == (58, 57)
    course = sim.proving_ground()
    assert (course.name, course.extent, course.start()) == ("course", (512, 512), (256, 216, 0))


@pytest.mark.parametrize(
    ("name", "wheels", "top_speed"), [("trike", 3, 16), ("car", 4, 22), ("tank", 12, 11)]
)
@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_vehicles_and_poses(name, wheels, top_speed, contact):
    vehicle = sim.load_vehicle(name_or_path=name)
    assert isinstance(vehicle, sim.Vehicle)
    assert (vehicle.name, len(vehicle.wheels), vehicle.top_speed) == (name, wheels, top_speed)
    for wheel in vehicle.wheels:
        assert np.isfinite([wheel.x, wheel.y]).all()
        assert min(wheel.radius, wheel.width, wheel.droop, wheel.bump) > 0
        assert wheel.steers == (name != "tank" and wheel.y > 0)

    ground = sim.HeightMap(np.add.outer(np.arange(50.0) * 0.2, np.zeros(50)))
    pose = sim.settle(terrain=ground, vehicle=vehicle, x=[[20], [30]], y=[20, 25, 30], yaw=0, contact=contact)
    assert isinstance(pose, sim.Pose)
    skids = len(vehicle.skids)
    shapes = {
        "position": (3,),
        "rotation": (3, 3),
        "yaw": (),
        "pitch": (),
        "roll": (),
        "wheel_centers": (wheels, 3),
        "contact_points": (wheels, 3),
        "travel": (wheels,),
        "loads": (wheels,),
        "skid_loads": (skids,),
        "clearance": (),
    }
    assert vehicle.skids.shape == (skids, 3)
    assert {member: getattr(pose, member).shape[2:] for member in shapes} == shapes
    assert pose.pitch == pytest.approx(np.full((2, 3), np.arctan(0.2)), abs=1e-3)
    assert pose.loads.sum(axis=-1) + pose.skid_loads.sum(axis=-1) == pytest.approx(np.ones((2, 3)))
    assert sim.settle(ground, vehicle, 20, 20, 0, contact).position == pytest.approx((20, 20, 4), abs=1e-3)


@pytest.mark.parametrize("name", ["v1-hauler", "v1-crawler"])
def test_a_format_1_vehicle_stands_where_it_did(name):
    vehicle, rows = sim.load_vehicle(HERE / f"{name}.toml"), read_rows(HERE / f"{name}.csv")
    grounds = {"course": sim.proving_ground(), "dunes": sim.PerlinTerrain(7, "dunes")}
    assert len(rows) == 48
    for row in rows:
        ground, contact, *numbers = row.values()
        x, y, yaw, z, *rotation = map(float, numbers)
        method = {} if contact == "sprung" else {"contact": contact}
        pose = sim.settle(grounds[ground], vehicle, x, y, yaw, **method)
        # The solver stops once a move is under 2 mm, so that is all that a release can promise.
        assert pose.position == pytest.approx((x, y, z), abs=2e-3)
        assert pose.rotation.ravel() == pytest.approx(rotation, abs=2e-3)


def test_driving():
    car, tank = sim.load_vehicle("car"), sim.load_vehicle("tank")
    assert sim.World(sim.PerlinTerrain(), car).pose.position[:2] == pytest.approx((0, 0))
    assert sim.World(level_ground(), car, 50, 60, 0.5, "basic").contact == "basic"
    world = sim.World(terrain=level_ground(), vehicle=tank, x=100, y=100, yaw=0, contact="sprung")
    controls = sim.Controls(1.0, 0.2, 0.0)
    assert controls == sim.Controls(throttle=1.0, steer=0.2, brake=0.0) != sim.Controls()
    assert len({controls, sim.Controls(1, 0.2)}) == 1
    assert (controls.throttle, controls.steer, controls.brake) == (1.0, 0.2, 0.0)

    start = world.state
    for _ in range(120):
        world.step(controls=controls)
    state = world.state
    assert isinstance(state, sim.State)
    assert isinstance(world.pose, sim.Pose)
    assert 4 < world.speed == state.speed < 7
    assert (state.ticks, state.vehicle, state.contact) == (120, tank, "sprung")
    assert world.time == state.time == pytest.approx(2)
    assert state.pose.position.shape == (3,)
    assert 0.2 < state.pose.yaw < 0.5
    assert state.steer_angles == (0.0,) * 12
    assert len(state.wheel_spin) == 12
    left, right = state.track_travel
    assert 0 < left < right
    assert 0 < state.effort <= 1
    assert json.dumps(
        [world.speed, world.time, state.ticks, state.effort, state.wheel_spin, state.track_travel]
    )

    world.restore(state=start)
    assert (world.time, world.speed, state.ticks) == (0, 0, 120)
    world.place(x=30, y=40, yaw=1)
    assert (*world.pose.position, world.pose.yaw) == pytest.approx((30, 40, 0, 1), abs=1e-3)
    world.terrain.sculpt("flatten", 30, 40, 30, level=3)
    world.follow_ground()
    assert world.pose.position[2] == pytest.approx(3, abs=1e-3)
    world.terrain, world.vehicle, world.contact = level_ground(), car, "basic"
    world.recover()
    assert world.pose.wheel_centers.shape == (4, 3)
    assert (world.vehicle, world.pose.position[2]) == (car, pytest.approx(0))


def test_sculpting_saving_and_export():
    terrain = sim.PerlinTerrain(7, "dunes")
    before = terrain.height(0, 0)
    with terrain.stroke():
        terrain.sculpt(tool="raise", x=0, y=0, radius=8.0, amount=2.0)
        assert terrain.height(0, 0) == pytest.approx(before + 2)
        terrain.sculpt("lower", 0, 0, 8.0, 0.5)
        terrain.sculpt("smooth", 0, 0)
        terrain.sculpt("flatten", 40, 0, 8.0, 1.0, 5.0)
    assert (terrain.undo(), terrain.height(0, 0), terrain.undo()) == (True, before, False)
    assert (terrain.redo(), terrain.redo()) == (True, False)

    sim.save_terrain(terrain=terrain, path="mine.hilldrive")
    assert sim.load_terrain(path=Path("mine.hilldrive")).height(40, 0) == pytest.approx(5, abs=1e-4)
    for suffix in ("png", "r16", "raw", "npy", "obj"):
        lines = sim.export_terrain(terrain=terrain, path=f"mine.{suffix}", centre=(0, 0), size=32)
        assert all(isinstance(line, str) for line in lines)
    assert np.load("mine.npy")[16, 16] == pytest.approx(terrain.height(0, 0), abs=1e-4)
    assert Path("mine.r16").stat().st_size == 2 * 33**2
    sim.export_terrain(sim.HeightMap(SLOPE), "whole.raw")
    assert Path("whole.raw").stat().st_size == 2 * SLOPE.size


def write_maps():
    """Files, each with the keywords that read it as `SLOPE` at 2 m by 3 m."""
    SLOPE.astype(">i2").tofile("map.raw")
    Image.fromarray((SLOPE[::-1] * 900).astype(np.uint16)).save("map.png")
    feet = SLOPE[::-1] / 0.3048
    feet[9, 9] = -7
    np.save("map.npy", feet)
    Path("map.csv").write_text("\n".join(";".join(f"{z:.0f},0" for z in row) for row in SLOPE[::-1]))
    raw = {"raw_size": (30, 20), "raw_type": "int16", "byte_order": "big", "first_row": "south"}
    return {
        "map.raw": raw | {"relief": 67},
        "map.png": {"encoding": "grey", "relief": 67},
        "map.npy": {"height_unit": "foot", "nodata": -7, "first_row": "north"},
        "map.csv": {"layout": "grid", "decimal": "comma"},
    }


def test_the_keywords_and_flags_for_reading_a_map():
    reports = []
    for name, keywords in write_maps().items():
        terrain = sim.load_terrain(
            name, spacing=(2, 3), progress=lambda *told: reports.append(told), **keywords
        )
        assert terrain.extent == (58, 57)
        assert terrain.heights == pytest.approx(SLOPE, abs=0.2)
        assert terrain.voids == ("nodata" in keywords)

        flags = {f"--{key.replace('_', '-')}": value for key, value in keywords.items()}
        words = [word for pair in flags.items() for word in pair]
        words = ["30x20" if word == (30, 20) else word for word in words]
        facts = json.loads(hilldrive("--terrain", name, "--info", "--spacing", "2,3", *words))
        assert (facts["rows"], facts["columns"], facts["endless"]) == (20, 30, False)
        assert (facts["spacing_m"], facts["size_m"], facts["voids_filled"]) == (
            [2, 3],
            [58, 57],
            terrain.voids,
        )
        assert facts["height_range_m"] == pytest.approx((0, 67), abs=0.01)
        assert {"name", "guesses", "edited_tiles"} <= facts.keys()
    assert reports
    assert all(0 <= fraction <= 1 and isinstance(label, str) for fraction, label in reports)


def test_help_version_info_export_and_refusal():
    assert hilldrive("--version").startswith("Hilldrive ")
    told = hilldrive("--help")
    assert hilldrive("-h") == told
    for choice in [
        "uint8",
        "uint16",
        "int16",
        "float32",
        "little",
        "big",
        "terrarium",
        "mapbox",
        "metre",
        "foot",
        "xyz",
        "point",
        "comma",
    ]:
        assert choice in told
    facts = json.loads(hilldrive("--info"))
    assert (facts["name"], facts["landscape"], facts["seed"], facts["endless"]) == ("hills", "hills", 2, True)
    hilldrive("--terrain", "dunes", "--seed", -3, "--at", "-100,40", "--export", "a.npy", "--export-size", 20)
    assert np.load("a.npy")[10, 10] == pytest.approx(
        sim.PerlinTerrain(-3, "dunes").height(-100, 40), abs=1e-4
    )
    hilldrive("--terrain", "nowhere", "--headless", status=2)


def test_a_script_and_its_trace():
    flags = "--terrain", "course", "--at", "200,200,90", "--contact", "basic", "--trace", "drive.csv"
    hilldrive(
        "--headless", "--vehicle", HERE / "v1-hauler.toml", *flags, "--drive", "W:1 Up+A:0.5 V M Space:2"
    )
    rows = read_rows("drive.csv")
    columns = "time vehicle x y z yaw pitch roll speed contact wheels_down clearance"
    assert list(rows[0])[:12] == columns.split()
    assert len(rows) == 210
    assert [(row["vehicle"], row["contact"]) for row in (rows[0], rows[-1])] == [
        ("hauler", "basic"),
        ("trike", "sprung"),
    ]
    second = {name: float(rows[59][name]) for name in ("time", "x", "y", "yaw", "speed", "wheels_down")}
    expected = {"time": 1, "x": 198.2, "y": 200, "yaw": 90, "speed": 3.4, "wheels_down": 5}
    assert second == pytest.approx(expected, abs=0.1)
    assert float(rows[-1]["speed"]) == 0


def test_a_script_saves_and_escape_ends_it():
    hilldrive("--headless", "--drive", "E Enter:0.2 Ctrl+S Esc W:5", "--trace", "drive.csv")
    assert [row["vehicle"] for row in read_rows("drive.csv")] == ["car"] * 12
    assert json.loads(hilldrive("--terrain", "hills.hilldrive", "--info"))["edited_tiles"] > 0


@pytest.mark.graphics
@pytest.mark.parametrize(
    "flags",
    ["--camera chase --quality fast", "--camera side --explain", "--camera top --wireframe --quality high"],
)
def test_pictures(flags):
    hilldrive("--headless", "--size", "96x64", "--screenshot", "end.png", *flags.split())
    assert Image.open("end.png").size == (96, 64)
    assert np.asarray(Image.open("end.png")).std() > 5


@pytest.mark.graphics
def test_the_benchmark():
    told = hilldrive("--headless", "--benchmark", "--size", "64x64", "--quality", "fast", "--drive", "W:0.2")
    figures = json.loads(told.splitlines()[-1])
    assert (figures["frames"], figures["quality"], figures["size"]) == (12, "fast", [64, 64])
    assert {"first_frame_s", "frame_ms_median", "frame_ms_p99", "renderer"} <= figures.keys()
