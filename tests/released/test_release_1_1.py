"""A user's program, written against release 1.1.0: every public name, member and flag that it added.

Never edit this file to suit a change. If it fails, the change broke a promise. It holds meanings, units and
signs, and no exact drive or route. It imports none of the suite's helpers, so that they are free to change.
"""

import csv
import json
import os
import pickle
import struct
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import sim

HERE = Path(__file__).resolve().parent
MAIN = HERE.parent.parent / "main.py"
CAR = sim.load_vehicle("car")
X, Y = np.meshgrid(*2 * [np.arange(101.0)])


def python(*words, status=0):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYOPENGL_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["PYTHONPATH"] = str(MAIN.parent)
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout


def hilldrive(flags, status=0):
    return python(MAIN, *flags.split(), status=status)


def last_line(told):
    return json.loads(told.splitlines()[-1])


def read_columns(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows).T, strict=True))


def read_gltf(path):
    data = Path(path).read_bytes()
    assert struct.unpack_from("<4sII", data) == (b"glTF", 2, len(data))
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def level_ground():
    return sim.HeightMap(0 * X)


def rising_north(degrees):
    return sim.HeightMap(Y * np.tan(np.radians(degrees)))


def drive(world, ticks, **controls):
    """The state after each tick."""
    states = []
    for _ in range(ticks):
        world.step(sim.Controls(**controls))
        states.append(world.state)
    return states


def write_tile(path, west):
    """Half of a level map of 101 rows, a hundred-thousandth of a degree apart, from 7° east and 46° north."""
    header = f"ncols 60\nnrows 101\nxllcenter {7 + west * 1e-5:.5f}\nyllcenter 46\ncellsize 0.00001"
    np.savetxt(path, np.full((101, 60), 250), "%d", header=header, comments="")


def test_the_names():
    names = "Autopilot Fleet FleetState Mesh NoRoute Route export_drive passability plan_route"
    assert set(names.split()) <= set(sim.__all__)
    assert issubclass(sim.NoRoute, sim.InputError)


def test_scenery_and_water():
    lakeland = sim.PerlinTerrain(7, "lakeland")
    assert (lakeland.scenery, lakeland.water_level) == ("forest", 0)
    assert (sim.PerlinTerrain().scenery, sim.PerlinTerrain().water_level) == ("plain", None)
    x, y = np.meshgrid(*2 * [np.arange(-800.0, 800, 200)])
    surfaces = lakeland.surface(x=x, y=y)
    assert {"water", "grass"} <= set(surfaces.flat) <= {"water", "grass", "snow", "rock", "sand", "dirt"}
    assert np.array_equal(surfaces == "water", lakeland.height(x, y) <= 0)

    np.save("ramp.npy", Y[::-1] / 10)
    made = [
        sim.PerlinTerrain(7, "hills", scenery="desert"),
        sim.HeightMap(Y / 10, scenery="alpine"),
        sim.load_terrain("ramp.npy", scenery="forest"),
        sim.proving_ground(scenery="plain"),
    ]
    assert [each.scenery for each in made] == ["desert", "alpine", "forest", "plain"]
    ramp = made[2]
    solids = ramp.obstacles(west=0, south=10, east=100, north=90)
    assert solids.shape[1:] == (3,)
    assert len(solids)
    assert ((solids >= (0, 10, 0.05)) & (solids < (100, 90, 3))).all()
    ramp.scenery, ramp.water_level = "plain", 5
    assert (ramp.surface(50, 49), ramp.surface(50, 90)) == ("water", "grass")
    assert ramp.obstacles(0, 0, 100, 100).shape == (0, 3)


def test_tiles_and_where_a_map_is():
    Path("tiles").mkdir()
    write_tile("tiles/west.asc", 0)
    write_tile("tiles/east.asc", 60)
    with zipfile.ZipFile("tiles.zip", "w") as archive:
        for name in ("west.asc", "east.asc"):
            archive.write(f"tiles/{name}", name)
    for path in ("tiles", "tiles.zip", ["tiles/west.asc", "tiles/east.asc"]):
        terrain = sim.load_terrain(path, crs="EPSG:4326")
        assert (terrain.heights.shape, terrain.crs) == ((101, 120), "EPSG:4326")
    assert sim.load_terrain("tiles", pick="east", crs="EPSG:4326").to_map(0, 0) == pytest.approx((7.0006, 46))

    metres = 77_463 * 0.0005, 111_151 * 0.0002  # a degree of WGS 84 at 46° north, east and north
    assert terrain.from_lonlat(lon=7.0005, lat=46.0002) == pytest.approx(metres, rel=0.005)
    assert terrain.from_map(east=7.0005, north=46.0002) == pytest.approx(metres, rel=0.005)
    for convert in (terrain.to_lonlat, terrain.to_map):
        assert convert(x=metres[0], y=metres[1]) == pytest.approx((7.0005, 46.0002), abs=3e-6)
    assert (level_ground().crs, level_ground().to_map(3, 4)) == (None, (3, 4))
    with pytest.raises(sim.InputError):
        level_ground().to_lonlat(3, 4)

    facts = json.loads(hilldrive("--terrain tiles --pick east --crs EPSG:4326 --info"))
    assert (facts["columns"], facts["crs"]) == (60, "EPSG:4326")
    for bounds in ("map_bounds", "lonlat_bounds"):
        assert facts[bounds] == pytest.approx([7.0006, 46, 7.00119, 46.001], abs=1e-7)


def test_more_units_and_encodings():
    np.save("map.npy", np.array([[0.0, 1000], [0, 1000]]))
    for unit, top in {"decimetre": 100, "centimetre": 10, "millimetre": 1}.items():
        assert sim.load_terrain("map.npy", height_unit=unit).height_range == pytest.approx((0, top))
    Image.fromarray(np.array(2 * [[(0, 0, 0), (1, 0, 0), (2, 128, 0)]], np.uint8)).save("map.png")
    gsi = sim.load_terrain("map.png", encoding="gsi", spacing=1000)
    assert gsi.heights[0] == pytest.approx([0, 655.36, 1638.4], abs=0.01)
    levels = sim.load_terrain("map.png", encoding="red-green", spacing=1000, relief=640).heights[0]
    assert levels - levels[0] == pytest.approx([0, 256, 640], abs=0.5)


def test_export_for_an_engine():
    sim.export_terrain(rising_north(10), "unreal.r16", engine="unreal")
    assert Path("unreal.r16").stat().st_size == 2 * 127**2
    hilldrive("--terrain lakeland --at 0,0 --export unity.raw --export-size 40 --export-for unity")
    assert Path("unity.raw").stat().st_size == 2 * 65**2


def test_export_as_geotiff():
    rasterio = pytest.importorskip("rasterio")
    write_tile("map.asc", 0)
    sim.export_terrain(sim.load_terrain("map.asc", crs="EPSG:4326"), "map.tif")
    with rasterio.open("map.tif") as file:
        assert (file.crs.to_epsg(), file.read(1).mean()) == (4326, 250)
        assert file.xy(100, 0) == pytest.approx((7, 46), abs=1e-7)


def test_poses_under_gravity():
    Path("tall.toml").write_text("mass_height = 1.25\n" + (HERE / "v1-hauler.toml").read_text())
    assert sim.load_vehicle("tall.toml").mass_height == 1.25
    slope, east = rising_north(15), -np.pi / 2
    poses = sim.settle(slope, CAR, x=[30, 50, 70], y=50, yaw=[0, east, 1], gravity="vertical")
    assert poses.matrix @ (1, 2, 3, 1) == pytest.approx(
        np.column_stack([poses.rotation @ (1, 2, 3) + poses.position, np.ones(3)])
    )
    axis, w = poses.quaternion[:, :3], poses.quaternion[:, 3:]
    turned = (1, 2, 3) + 2 * np.cross(axis, np.cross(axis, (1, 2, 3)) + w * (1, 2, 3))
    assert turned == pytest.approx(poses.rotation @ (1, 2, 3))
    assert poses[poses.yaw > 0.5].position[:, 0] == pytest.approx([70])
    assert poses.scraping.tolist() == [False] * 3
    ridge = sim.HeightMap(np.maximum(1.2 - abs(Y - 50), 0))
    assert sim.settle(ridge, CAR, 50, 50, 0).scraping

    right = np.array([wheel.x > 0 for wheel in CAR.wheels])  # facing east, that is the low side
    assert poses[1].loads[right].sum() > 0.6
    assert sim.settle(slope, CAR, 50, 50, east, "sprung", "body").loads[right].sum() == pytest.approx(
        0.5, abs=0.02
    )
    level = sim.settle(level_ground(), CAR, 50, 50, 0, gravity="vertical").tip_margin
    assert level == pytest.approx(np.arctan(abs(CAR.wheels[0].x) / CAR.mass_height), abs=0.15)
    assert level - poses[1].tip_margin == pytest.approx(np.radians(15), abs=0.07)


def test_a_small_robot():
    world = sim.World(level_ground(), sim.load_vehicle(HERE / "v1-rover.toml"), 50, 50)
    assert 0 < drive(world, 60, throttle=1)[-1].speed <= world.vehicle.top_speed < 2


def test_a_world_s_motion():
    world = sim.World(level_ground(), CAR, 50, 10, 0, "sprung", "vertical")
    *_, before, state = drive(world, 100, throttle=1, steer=0.2)
    assert world.gravity == state.gravity == "vertical"
    assert sim.World(level_ground(), CAR).gravity == "body"
    assert tuple(world.velocity) == tuple(state.velocity)
    moved = (state.pose.position - before.pose.position) / sim.TICK
    assert state.velocity == pytest.approx(moved, abs=0.15)
    assert state.yaw_rate == pytest.approx((state.pose.yaw - before.pose.yaw) / sim.TICK, rel=0.05)
    assert state.yaw_rate > 0
    assert (state.airborne, state.beached, state.impact) == (False, False, 0)

    assert sim.Controls(1, 0, 0, 0.5) == sim.Controls(throttle=1, handbrake=0.5)
    assert sim.Controls().handbrake == 0
    ends = []
    for handbrake in (0, 1):
        world.restore(state)
        ends.append(drive(world, 25, steer=1, handbrake=handbrake)[-1])
    assert ends[1].slip > max(ends[0].slip, 0) + 0.3  # out of a left bend, so to the right
    assert ends[1].speed < ends[0].speed
    world.gravity = "body"
    assert world.state.gravity == "body"


def test_a_fall_and_a_belly():
    world = sim.World(sim.HeightMap(4.0 * (Y < 30)), CAR, 50, 10, gravity="vertical")
    states = drive(world, 260, throttle=1)
    falling = [state.velocity[2] for state in states if state.airborne]
    assert np.median(np.diff(falling)) / sim.TICK == pytest.approx(-9.81, abs=0.2)
    assert 2 < max(state.impact for state in states) < 20
    world = sim.World(sim.HeightMap(1.5 * (np.hypot(X - 50, Y - 50) < 0.5)), CAR, 50, 50, gravity="vertical")
    assert drive(world, 5)[-1].beached


def test_a_fleet():
    terrain = rising_north(5)
    fleet = sim.Fleet(
        terrain=terrain, vehicle=CAR, x=[20, 50, 80], y=20, yaw=0, contact="sprung", gravity="vertical"
    )
    alone, start = sim.World(terrain, CAR, 80, 20, gravity="vertical"), fleet.state
    state = drive(fleet, 40, throttle=np.array([0, 0.5, 1]), steer=0.3)[-1]
    drive(alone, 40, throttle=1, steer=0.3)
    assert isinstance(state, sim.FleetState)
    assert isinstance(state[2], sim.State)
    assert (len(fleet), state.ticks, state.vehicle, state.contact) == (3, 40, CAR, "sprung")
    assert (fleet.time, state.time, state.gravity) == (pytest.approx(40 / 60), fleet.time, "vertical")
    assert 0 == fleet.speed[0] < fleet.speed[1] < fleet.speed[2]
    assert fleet.pose.position[2] == pytest.approx(alone.pose.position, abs=1e-6)
    assert fleet.velocity[2] == pytest.approx(alone.velocity, abs=1e-6)
    shapes = {"velocity": (3, 3), "steer_angles": (3, 4), "wheel_spin": (3, 4), "track_travel": (3, 2)}
    for name in ("speed", "slip", "yaw_rate", "effort", "airborne", "beached", "impact", *shapes):
        assert getattr(state, name).shape == shapes.get(name, (3,))
        assert getattr(state, name)[2] == pytest.approx(getattr(alone.state, name), abs=1e-6)
    alone.restore(state[1])
    assert alone.speed == state.speed[1]

    twin = pickle.loads(pickle.dumps(fleet))
    assert np.array_equal(drive(twin, 3)[-1].pose.position, drive(fleet, 3)[-1].pose.position)
    assert np.array_equal(pickle.loads(pickle.dumps(state)).speed, state.speed)
    fleet.restore(state=start)
    fleet.place(x=40, y=70, yaw=1, which=np.array([False, True, False]))
    assert fleet.pose.position[:, :2] == pytest.approx(np.array([[20, 20], [40, 70], [80, 20]]), abs=0.01)
    terrain.sculpt("flatten", 40, 70, 30, level=9)
    fleet.follow_ground()
    assert fleet.pose.position[1, 2] == pytest.approx(9, abs=0.05)
    terrain.water_level = 3
    fleet.recover(which=np.array([True, False, False]))
    assert (fleet.pose.position[:, 2] > 2.1).tolist() == [True, True, False]
    fleet.terrain, fleet.vehicle = level_ground(), sim.load_vehicle("tank")
    fleet.contact, fleet.gravity = "basic", "body"
    assert (fleet.pose.loads.shape, fleet.state.contact, fleet.state.gravity) == ((3, 12), "basic", "body")


@pytest.mark.parametrize("collide", [False, True])
def test_vehicles_meet_only_if_they_collide(collide):
    fleet = sim.Fleet(level_ground(), CAR, 50, [46, 54], [0, np.pi], collide=collide)
    south, north = drive(fleet, 110, throttle=1)[-1].pose.position[:, 1]
    assert (south < north) == collide


def test_passability():
    assert sim.passability(level_ground(), CAR, [[20], [30]], [40, 50, 60]).tolist() == [[1] * 3] * 2
    assert sim.passability(rising_north(60), CAR, 50, 50) == 0
    assert sim.passability(rising_north(20), CAR, 50, 50) == 1
    assert sim.passability(terrain=rising_north(20), vehicle=CAR, x=50, y=50, tip_margin=np.radians(35)) < 1


def test_a_route_and_its_files():
    write_tile("map.asc", 0)
    terrain, reports = sim.load_terrain("map.asc", crs="EPSG:4326"), []
    route = sim.plan_route(
        terrain=terrain,
        vehicle=CAR,
        start=(15, 20, 0),
        goal=(30, 70),
        tip_margin=np.radians(5),
        within=2,
        progress=lambda *told: reports.append(told),
    )
    assert isinstance(route, sim.Route)
    assert reports
    assert all(0 <= fraction <= 1 and isinstance(label, str) for fraction, label in reports)
    steps = np.diff(route.x + 1j * route.y)
    assert (route.x[0], route.y[0], route.yaw[0], route.speed[0], route.speed[-1]) == (15, 20, 0, 0, 0)
    assert np.hypot(route.x[-1] - 30, route.y[-1] - 70) <= 2
    assert abs(steps).max() <= 0.5
    assert route.z == pytest.approx(250, abs=0.05)
    assert np.median(route.yaw) == pytest.approx(-np.arctan(15 / 50), abs=0.15)
    assert route.distance == pytest.approx([0, *abs(steps).cumsum()])
    assert (route.length, route.duration) == (route.distance[-1], route.time[-1])
    assert np.diff(route.time) @ (route.speed[1:] + route.speed[:-1]) / 2 == pytest.approx(
        route.length, rel=0.05
    )
    assert np.array_equal(pickle.loads(pickle.dumps(route)).speed, route.speed)

    for suffix in ("csv", "gpx", "geojson"):
        route.save(path=f"way.{suffix}")
    table, start = read_columns("way.csv"), pytest.approx([*terrain.to_lonlat(15, 20), 250], abs=1e-6)
    assert list(table)[:9] == ["x", "y", "z", "yaw", "speed", "distance", "time", "lon", "lat"]
    assert table["speed"].astype(float) == pytest.approx(route.speed, abs=0.01)
    point = ElementTree.parse("way.gpx").find(".//{*}trkpt")
    assert [float(each) for each in (point.get("lon"), point.get("lat"), point.findtext("{*}ele"))] == start
    document = json.loads(Path("way.geojson").read_text())
    (line,) = document.get("features", [document])
    assert line["geometry"]["coordinates"][0] == start
    told = line["properties"]["length_m"], line["properties"]["duration_s"]
    assert told == pytest.approx((route.length, route.duration), abs=0.1)


def test_why_there_is_no_route():
    shore, walled = rising_north(5), sim.HeightMap(20.0 * (Y > 50))
    shore.water_level = 3
    for reason, (terrain, start, goal) in {
        "water": (shore, (50, 80, 0), (50, 10)),
        "off the map": (shore, (50, 80, 0), (50, 300)),
        "too far": (sim.PerlinTerrain(), sim.PerlinTerrain().start(), (90_000, 0)),
        "cut off": (walled, (50, 20, 0), (50, 80)),
        "start": (shore, (50, 10, 0), (50, 80)),
    }.items():
        with pytest.raises(sim.NoRoute) as refusal:
            sim.plan_route(terrain, CAR, start, goal)
        assert refusal.value.reason == reason


def test_the_autopilot():
    terrain = level_ground()
    route = sim.plan_route(terrain, CAR, (50, 20, 0), (52, 40))
    world, pilot = sim.World(terrain, CAR, 50, 20, gravity="vertical"), sim.Autopilot(route)
    while not pilot.arrived and world.time < 2 * route.duration:
        world.step(pilot.controls(world))
    assert (pilot.arrived, pilot.stuck) == (True, False)
    assert world.pose.position[:2] == pytest.approx((52, 40), abs=1.5)
    assert pilot.progress == pytest.approx(route.length, abs=1.5)

    fleet = sim.Fleet(terrain, CAR, [50] * 3, 20, gravity="vertical")
    pilots = sim.Autopilot(
        route=[route] * 3, pace=[1, 0.3, 1], overtake=True, active=[True, True, False], keep_distance=False
    )
    for _ in range(120):
        fleet.step(pilots.controls(fleet))
    assert 0 == fleet.speed[2] < fleet.speed[1] < fleet.speed[0]
    assert pilots.progress[:2] == pytest.approx(fleet.pose.position[:2, 1] - 20, abs=1)
    assert pilots.arrived.tolist() == pilots.stuck.tolist() == [False] * 3


def test_rays_and_meshes():
    slope = rising_north(45)
    ranges = slope.raycast(origins=(50, 20, 30), directions=[(0, 0, -2), (0, 1, -1), (0, 0, 1)])
    assert ranges == pytest.approx([10, np.sqrt(50), np.inf])
    assert slope.raycast([(50, 20, 30), (50, 20, 0)], (0, 0, -1), max_distance=9).tolist() == [np.inf, 0]

    ground = slope.mesh(west=10.5, south=20.5, east=12.5, north=21.5)
    assert isinstance(ground, sim.Mesh)
    a, b, c = ground.vertices[ground.triangles.T]
    assert np.cross(b - a, c - a) == pytest.approx(np.tile([0, -0.5, 0.5], (4 * 3 * 2, 1)), abs=1e-4)
    assert ground.normals @ (0, -1, 1) == pytest.approx(np.sqrt(2), abs=1e-4)
    vertices, triangles, normals, colours = CAR.mesh()
    assert vertices.shape == normals.shape == colours.shape
    assert 0 <= ground.colours.min() <= ground.colours.max() <= 1
    assert vertices[:, 2].min() == pytest.approx(0, abs=0.05)
    assert len(CAR.mesh("hull").triangles) < len(triangles)
    assert CAR.mesh(0).vertices[:, 2].max() == pytest.approx(CAR.wheels[0].radius, rel=0.1)

    slope.sculpt("raise", 50, 50, 8, 2)
    assert pickle.loads(pickle.dumps(slope)).height(50, 50) == pytest.approx(52)
    assert pickle.loads(pickle.dumps(CAR)).wheels == CAR.wheels


def test_a_drive_as_gltf():
    world = sim.World(level_ground(), CAR, 50, 30)
    states = [world.state, *drive(world, 30, throttle=1)]
    sim.export_drive(terrain=world.terrain, states=states, path="drive.glb", margin=10)
    file = read_gltf("drive.glb")
    nodes, (animation,) = {node.get("name"): node for node in file["nodes"]}, file["animations"]
    times = file["accessors"][animation["samplers"][0]["input"]]
    assert (animation["name"], times["min"], times["max"]) == ("drive", [0], [pytest.approx(0.5)])
    assert nodes["car"]["translation"] == pytest.approx([50, 0, -30], abs=0.01)
    assert "ground" in nodes


@pytest.mark.graphics
def test_pictures_as_arrays():
    """In a process of its own, since it takes pygame's one window."""
    program = """
        import numpy as np, sim, sim.viewer
        terrain, car = sim.HeightMap(np.zeros((99, 99))), sim.load_vehicle("car")
        fleet = sim.Fleet(terrain, car, [20, 70], 50, [0, 2])
        np.savez(
            "pictures",
            *(sim.viewer.picture(fleet, each, (48, 32)) for each in ("chase", "side", "top", "driver")),
            sim.viewer.picture(fleet, size=(48, 32), follow=1),
            sim.viewer.picture(world=fleet, camera="chase", size=(48, 32), quality="fast", time="noon"),
            sim.viewer.picture(fleet, size=(48, 32), quality="high"),
            usual=sim.viewer.picture(sim.World(terrain, car, 50, 50)),
        )
    """
    python("-c", textwrap.dedent(program))
    with np.load("pictures.npz") as file:
        pictures = dict(file)
    usual = pictures.pop("usual")
    assert (usual.shape, usual.dtype) == ((360, 640, 3), np.uint8)
    assert usual[0, :, 2].mean() > usual[-1, :, 2].mean() + 30  # the sky is in the first rows
    assert {each.shape for each in pictures.values()} == {(32, 48, 3)}
    assert len({each.tobytes() for each in pictures.values()}) == 7


def test_the_flags_for_a_route():
    write_tile("west.asc", 0)
    write_tile("east.asc", 60)
    start = "--headless --terrain west.asc --terrain east.asc --crs EPSG:4326 --lonlat 7.0008,46.0002,-10"
    result = last_line(hilldrive(f"{start} --goto 66,42 --route way.csv --trace drive.csv"))
    way, trace = read_columns("way.csv"), read_columns("drive.csv")
    first = [float(way[name][0]) for name in ("lon", "lat", "yaw")]
    assert first[:2] == pytest.approx([7.0008, 46.0002], abs=1e-6)
    assert first[2] == pytest.approx(np.radians(-10), abs=1e-3)
    assert (result["finished"], result["recoveries"]) == (True, 0)
    end = complex(float(trace["x"][-1]), float(trace["y"][-1]))
    assert result["from_goal_m"] == pytest.approx(abs(end - (66 + 42j)), abs=0.05)
    planned = result["length_m"], result["planned_time_s"]
    assert planned == pytest.approx((float(way["distance"][-1]), float(way["time"][-1])), abs=0.1)
    assert result["time_s"] == pytest.approx(float(trace["time"][-1]), abs=1)

    wheels = [f"{name}_{wheel}" for wheel in range(4) for name in ("ground", "travel", "load")]
    assert [name for name in trace if name in wheels] == wheels
    last = np.array([float(trace[name][-1]) for name in wheels]).reshape(4, 3)
    assert last.sum(axis=0) == pytest.approx([4 * 250, 0, 1], abs=0.1)
    hilldrive(f"{start} --water 260 --goto 66,42", status=2)


def test_the_flags_for_a_rally_and_its_replay():
    np.save("field.npy", np.zeros((111, 111)))
    flags = "--terrain field.npy --scenery plain --water none --rally 2 --rivals 1 --autopilot"
    result = last_line(hilldrive(f"--headless {flags} --record race.hillrun --trace race.csv"))
    assert [result[name] for name in ("finished", "stage", "rivals", "practice")] == [True, 2, 1, True]
    assert result["place"] in (1, 2)
    assert result["recoveries"] >= 0
    medals, trace = result["medal_times_s"], read_columns("race.csv")
    assert medals["gold"] < medals["silver"] < medals["bronze"]
    assert result["medal"] == next((name for name in medals if result["time_s"] <= medals[name]), None)
    assert result["time_s"] == pytest.approx(float(trace["time"][-1]) - 3, abs=0.05)  # after the countdown
    assert result["length_m"] == pytest.approx(trace["speed"].astype(float).sum() / 60, rel=0.1)
    assert not Path(os.environ["XDG_DATA_HOME"], "hilldrive", "records.json").exists()

    hilldrive("--headless --replay race.hillrun --trace replay.csv")
    assert read_columns("replay.csv")["x"].astype(float) == pytest.approx(trace["x"].astype(float), abs=1e-3)


def test_scenery_water_and_gltf_by_their_flags():
    flags = "--headless --terrain hills --scenery desert --water -30 --record drive.glb"
    python(MAIN, *flags.split(), "--drive", "W:0.1 Ctrl+S")
    saved = sim.load_terrain("hills.hilldrive")
    assert (saved.scenery, saved.water_level) == ("desert", -30)
    assert read_gltf("drive.glb")["animations"][0]["name"] == "drive"


def test_the_choices_that_help_lists():
    words = "lakeland plain forest alpine desert driver morning noon evening unity unreal .mp4 gsi red-green"
    told = hilldrive("--help")
    assert [
        word for word in (*words.split(), "decimetre", "centimetre", "millimetre") if word not in told
    ] == []


@pytest.mark.graphics
def test_the_flags_for_pictures_and_clips():
    flags = "--headless --terrain course --size 64x48 --quality fast --no-hud --drive :0.4"
    hilldrive(f"{flags} --orbit 90,80,0.5 --time morning --record a.gif --screenshot a.png")
    hilldrive(f"{flags} --camera driver --time noon --record b.webp --screenshot b.png")
    for name in ("a.gif", "b.webp"):
        with Image.open(name) as clip:
            assert (clip.format, clip.size) == (name[2:].upper(), (64, 48))
    down, ahead = (np.asarray(Image.open(name), float)[:8, :, 2].mean() for name in ("a.png", "b.png"))
    assert down < ahead - 30  # looking down, there is no blue sky
