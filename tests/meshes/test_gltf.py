"""`export_drive` and `Vehicle.mesh`. The files are read back by the glTF specification alone."""

import json
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from support import BUILT_IN, ROOT, Shifted, drive, environment, flat, shaped

import sim
from sim.meshes.gltf import drive as exporting
from sim.meshes.gltf import landscape
from sim.meshes.model import rigged
from sim.vehicles.spec.files import parse_vehicle
from sim.world.frame import Frame

HILLS = sim.PerlinTerrain(7)
TO_OURS = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


class Glb:
    def __init__(self, terrain, states, margin=8):
        sim.export_drive(terrain, states, "drive.glb", margin=margin)
        data = Path("drive.glb").read_bytes()
        magic, version, size, text_size = struct.unpack_from("<4sIII", data)
        assert (magic, version, size) == (b"glTF", 2, len(data))
        self.json, self.binary = json.loads(data[20 : 20 + text_size]), data[28 + text_size :]
        self.nodes, self.origin = self.json["nodes"], np.array(self.json["scenes"][0]["extras"]["origin"])
        self.parents = {child: k for k, node in enumerate(self.nodes) for child in node.get("children", [])}
        (animation,) = self.json["animations"]
        self.samplers = {
            (channel["target"]["node"], channel["target"]["path"]): animation["samplers"][channel["sampler"]]
            for channel in animation["channels"]
        }

    def array(self, number):
        accessor = self.json["accessors"][number]
        width = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][3])
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        start = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(self.binary, kind, accessor["count"] * width, start).reshape(-1, width)

    def named(self, start):
        return [k for k, node in enumerate(self.nodes) if node["name"].startswith(start)]

    def value(self, node, path, time, default):
        if (sampler := self.samplers.get((node, path))) is None:
            return self.nodes[node].get(path, default)
        key = np.searchsorted(self.array(sampler["input"])[:, 0], time + 1e-4) - 1
        return self.array(sampler["output"])[max(key, 0)].tolist()

    def points(self, node, time=0.0):
        """In our world."""
        parts = self.json["meshes"][self.nodes[node]["mesh"]]["primitives"]
        points = np.vstack([self.array(part["attributes"]["POSITION"]) for part in parts], dtype=float)
        while node is not None:
            turn = Rotation.from_quat(self.value(node, "rotation", time, [0, 0, 0, 1]))
            points = turn.apply(points * self.value(node, "scale", time, 1))
            points, node = points + self.value(node, "translation", time, 0), self.parents.get(node)
        return points @ TO_OURS.T + self.origin


@cache
def states_of(name):
    return drive(sim.World(HILLS, sim.load_vehicle(name), *HILLS.start(), gravity="vertical"), 1, 0.6, 0.7)


def gaps(terrain, points):
    return points[:, 2] - terrain.height(points[:, 0], points[:, 1])


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_file_shows_what_the_program_draws(name):
    states = states_of(name)
    file, (joints, model) = Glb(HILLS, states), rigged(states[0].vehicle)
    parts = [k for k, node in enumerate(file.nodes) if "mesh" in node and k >= file.named(name)[0]]
    for key in (0, 31, 59):
        matrices = joints.place(Frame.of(states[key]).first, HILLS)[model.vertices[:, 3].astype(int)]
        drawn = (matrices[..., :3] @ model.vertices[:, :3, None])[..., 0] + matrices[..., 3]
        stored, tree = (
            {node: file.points(node, key / 60) - states[key].pose.position for node in parts},
            KDTree(drawn),
        )
        assert (
            KDTree(np.vstack(list(stored.values()))).query(drawn[np.unique(model.triangles)])[0].max() < 0.05
        )
        for (
            node,
            points,
        ) in stored.items():  # an arm is rigid, while the drawn one twists; a link keeps its length
            limit = {"arm": 0.05, "link": 0.01}.get(file.nodes[node]["name"].split()[0], 1e-4)
            assert tree.query(points)[0].max() < limit
        for number in range(len(states[0].vehicle.wheels) if name != "tank" else 0):
            assert abs(gaps(HILLS, file.points(file.named("wheel")[number], key / 60)).min()) < 0.01


def test_tyres_stand_flat_while_the_hull_leans():
    slope = shaped(lambda x, y: 0.6 * x, 40)
    file = Glb(slope, [sim.World(slope, sim.load_vehicle("car"), 20, 20, gravity="vertical").state])
    assert [gaps(slope, file.points(wheel)).min() for wheel in file.named("wheel")] == pytest.approx(
        [0] * 4, abs=0.007
    )


def test_rotations_blend_the_short_way_round():
    file = Glb(HILLS, states_of("trike"))
    for (_, path), sampler in file.samplers.items():
        values = file.array(sampler["output"])
        assert path != "rotation" or (values[1:] * values[:-1]).sum(axis=1).min() > 0.9


CASTORS = "[drive]\nacceleration = 15\n" + "".join(
    f"[[wheel]]\nx = 0.3\ny = {y}\nradius = 0.05\nmirror = true\n" for y in (-0.4, 0.4)
)


@pytest.mark.parametrize(
    ("name", "every", "throttle", "part"),
    [
        (None, 1, 1, "wheel"),
        (None, 6, -1, "wheel"),
        ("car", 6, 1, "wheel"),
        ("tank", 20, 1, "wheel"),
        ("tank", 20, 1, "pulley"),
    ],
)
def test_wheels_roll_as_far_as_they_are_driven_however_far_apart_the_states_are(name, every, throttle, part):
    vehicle = sim.load_vehicle(name) if name else parse_vehicle(CASTORS)
    states = drive(sim.World(flat(), vehicle, 100, 80), 5, throttle)[::every]
    file = Glb(flat(), states)
    radius = vehicle.wheels[0].radius if part == "wheel" else vehicle.tracks.sprocket.radius
    north = np.array([state.pose.position[1] for state in states])
    assert abs(np.diff(north)).max() > np.pi * radius
    sampler = file.samplers[file.named(part)[0], "rotation"]
    times, turns = file.array(sampler["input"])[:, 0], Rotation.from_quat(file.array(sampler["output"]))
    assert (np.diff(times) > 0).all()
    # A player blends the short way. Rolling north turns a wheel clockwise about x.
    rolled = np.append(0, -(turns[:-1].inv() * turns[1:]).as_rotvec()[:, 0].cumsum())
    driven = np.interp(times, np.arange(len(states)) * every / 60, north - north[0])
    assert rolled * radius == pytest.approx(driven, abs=0.02, rel=0.01)


def test_added_keys_keep_a_steered_wheel_where_it_was_and_a_reset_adds_none():
    states = drive(sim.World(flat(), sim.load_vehicle("car"), 100, 80), 4, 1, 0.4)
    every_tick = Glb(flat(), states)
    sparse, wheel = Glb(flat(), states[::30]), every_tick.named("wheel")[0]
    for seconds in (0, 1.5, 3.5):
        assert sparse.points(wheel, seconds) == pytest.approx(every_tick.points(wheel, seconds), abs=1e-3)
    reset = Glb(flat(), [states[-1], states[0]])
    assert {len(reset.array(sampler["input"])) for sampler in reset.samplers.values()} == {2}


def test_the_ground_is_exact_and_coloured_even_far_from_the_origin():
    far = Shifted(HILLS, 10**7, -(10**7))
    states = drive(sim.World(far, sim.load_vehicle("car"), 1e7, -1e7), 0.2, 1)
    file = Glb(far, states, margin=20)
    assert file.origin.tolist() == [1e7, -1e7, 0]
    ground = np.vstack([file.points(node) for node in file.named("ground ")])
    assert abs(gaps(far, ground)).max() < 1e-4
    assert (ground[:, :2].min(axis=0) <= (1e7 - 20, -1e7 - 20)).all()
    assert (ground[:, :2].max(axis=0) >= (1e7 + 20, -1e7 + 20)).all()
    assert abs(gaps(far, file.points(file.named("wheel")[0], 11 / 60)).min()) < 0.01

    node = file.named("ground ")[0]
    (part,) = file.json["meshes"][file.nodes[node]["mesh"]]["primitives"]
    x, y, _ = file.points(node)[0].round()
    ours = far.mesh(x, y, x + 1, y + 1)
    assert file.array(part["attributes"]["NORMAL"])[0] @ TO_OURS.T == pytest.approx(ours.normals[0], abs=1e-6)
    linear = file.array(part["attributes"]["COLOR_0"])[0, :3] / 65535
    assert linear ** (1 / 2.2) == pytest.approx(ours.colours[0], abs=0.02)


def test_trees_and_water_come_along():
    terrain = sim.PerlinTerrain(7, scenery="forest")
    terrain.water_level = float(terrain.height(0, 0))
    file = Glb(terrain, [sim.World(terrain, sim.load_vehicle("car")).state], margin=64)
    assert file.points(file.named("water")[0])[:, 2] == pytest.approx(terrain.water_level, abs=1e-4)
    trunks = {
        (round(node["translation"][0], 3), round(-node["translation"][2], 3))
        for node in file.nodes
        if "translation" in node
    }
    expected = terrain.obstacles(-64, -64, 64, 64)
    assert len(expected) > 3
    assert {(round(x, 3), round(y, 3)) for x, y, _ in expected.tolist()} <= trunks


def test_a_long_drive_gets_a_narrower_strip_and_fewer_keys_for_its_links(monkeypatch):
    monkeypatch.setattr(landscape, "MOST_CELLS", 4000)
    monkeypatch.setattr(exporting, "BELT_KEYS", 7)
    file = Glb(HILLS, states_of("tank"), margin=500)
    assert 1000 < sum(len(file.points(node)) for node in file.named("ground ")) < 8500
    link = file.samplers[file.named("link")[0], "translation"]
    assert (len(file.array(link["input"])), link["interpolation"]) == (7, "STEP")
    assert file.array(link["input"])[-1] == pytest.approx(59 / 60)


def test_a_change_of_vehicle_a_rewind_and_a_fleet():
    file = Glb(HILLS, states_of("car")[:9] + states_of("trike")[:9])
    for name, time, shown in (("car", 0.1, 1), ("car", 0.2, 0), ("trike", 0.1, 0), ("trike", 0.2, 1)):
        assert file.value(file.named(name)[0], "scale", time, None) == [shown] * 3
    fleet = sim.Fleet(flat(40), sim.load_vehicle("car"), [10, 30], 20, 0)
    file = Glb(flat(40), [fleet.state])
    assert [file.nodes[k]["translation"][0] for k in file.named("car")] == [10, 30]


@pytest.mark.parametrize(
    ("states", "path", "cause"),
    [
        ([], "a.glb", "no vehicle"),
        ([1], "a.glb", "states"),
        (None, "a.gltf", r"\.glb"),
        (None, "no/a.glb", "cannot write"),
    ],
)
def test_a_failed_export_leaves_the_folder_as_it_was(states, path, cause):
    Path("a.glb").write_text("earlier")
    with pytest.raises(sim.InputError, match=cause):
        sim.export_drive(HILLS, states_of("car") if states is None else states, path)
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [("a.glb", "earlier")]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_vehicles_mesh_stands_on_the_plane_of_its_origin(name):
    vehicle = sim.load_vehicle(name)
    vertices, triangles, normals, colours = vehicle.mesh()
    assert vertices[:, 2].min() == pytest.approx(0, abs=0.01)
    assert (vertices[triangles[:, 0]] * normals[triangles[:, 0]]).sum(axis=1).mean() > 0  # they face outwards
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1)
    assert abs(colours - vehicle.colour).max(axis=1).min() < 1e-6
    wheels = [vehicle.mesh(k).vertices + hub for k, hub in enumerate(vehicle.hubs)]
    apart = np.vstack([vehicle.mesh("hull").vertices, *wheels])
    assert np.sort(apart, axis=0) == pytest.approx(np.sort(vertices, axis=0), abs=1e-6)
    with pytest.raises(sim.InputError, match="part"):
        vehicle.mesh(99)


@pytest.mark.window
def test_panda3d_draws_the_fleet(x_display):
    pytest.importorskip("panda3d")
    command = [sys.executable, "-m", "examples.panda_fleet", str(Path("fleet.png").absolute())]
    subprocess.run(command, cwd=ROOT, env=environment(**x_display), check=True, capture_output=True)
    red, green, _ = np.asarray(Image.open("fleet.png").convert("RGB"), int).T
    assert (red > 2 * green + 20).mean() > 0.003
    assert (green > red).mean() > 0.5


def test_buildings_lakes_and_roads_go_with_the_ground():
    terrain = flat(120)
    terrain.add_road([(60, 10), (60, 110)])
    terrain.add_lake([(20, 40), (45, 40), (45, 80), (20, 80)], level=-0.5)
    terrain.add_building([(70, 55), (80, 55), (80, 67), (70, 67)], 9)
    file = Glb(terrain, [sim.World(terrain, sim.load_vehicle("car"), 60, 60).state], margin=45)
    house, water = (np.vstack([file.points(k) for k in file.named(name)]) for name in ("buildings", "water"))
    assert house[:, :2].min(axis=0) == pytest.approx((70, 55), abs=0.45)
    assert house.max(axis=0) == pytest.approx((80, 67, 9), abs=0.45)
    assert [*water.min(axis=0), *water.max(axis=0)] == pytest.approx((20, 40, -0.5, 45, 80, -0.5), abs=1.01)
    assert np.ptp(water[:, 2]) == 0
    vertices, _, _, colours = terrain.mesh(50, 20, 70, 30)
    greyness, aside = np.ptp(colours, axis=1), abs(vertices[:, 0] - 60)
    assert greyness[aside < 2.5].max() < 0.05 < 0.15 < greyness[aside > 3.5].min()
