"""Features are listed, undone, pickled and saved. Bad ones change nothing."""

import copy
import json
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from built import box, looks, lumpy, same, village
from support import ROOT, flat

import sim


def saved(terrain):
    sim.save_terrain(terrain, "a.hilldrive")
    return sim.load_terrain("a.hilldrive")


def test_each_call_is_one_exact_step_of_undo():
    terrain, bare = village(), lumpy(rise=0.04)
    bare.scenery, whole, features = "forest", looks(terrain), terrain.features
    assert [each.kind for each in features] == [
        *["area"] * 2,
        "lake",
        "stream",
        *["road"] * 2,
        *["building"] * 2,
    ]
    for count in reversed(range(len(features))):
        assert terrain.undo() and terrain.features == features[:count]
    assert same(looks(terrain), looks(bare)) and not terrain.undo()
    while terrain.redo():
        terrain.height(100, 100)
    assert same(looks(terrain), whole)


def test_a_removed_feature_leaves_no_trace_and_undo_brings_it_back():
    terrain = village()
    before, house = looks(terrain), terrain.add_building(box(30, 150, 5))
    with_house = looks(terrain)
    terrain.remove(house)
    assert same(looks(terrain), before) and not same(with_house, before) and house not in terrain.features
    with pytest.raises(sim.InputError, match="not on this terrain"):
        terrain.remove(house)
    with pytest.raises(sim.InputError, match="only a feature"):
        terrain.remove("road")
    assert terrain.undo() and same(looks(terrain), with_house)


def test_features_in_gives_those_that_touch_the_box():
    terrain = village()
    _, _, lake, _, main, lane, house, ell = terrain.features
    assert terrain.features_in(99, 135, 101, 137) == [house]
    assert terrain.features_in(141, 101, 149, 109) == []  # in the crook of the L
    assert terrain.features_in(122, 100, 170, 117) == [lake, main, lane, ell]


def test_the_points_are_the_feature_s_own():
    points = np.array([(10.0, 50), (190, 50)])
    road = flat().add_road(points)
    points[:] = 0
    assert road.points.tolist() == [[10, 50], [190, 50]] and not road.points.flags.writeable


@pytest.mark.parametrize("kept", [saved, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_is_the_same_to_the_bit_and_can_be_built_on(kept):
    terrain = village()
    terrain.sculpt("raise", 60, 60, 15, 4)
    cutting = terrain.add_road([(20, 62), (120, 62)])
    twin = kept(terrain)
    assert twin.features == terrain.features and same(looks(twin), looks(terrain))
    for each in (terrain, twin):
        each.remove(cutting)
        each.add_road([(40, 120), (40, 190)], 4, "dirt")
    assert same(looks(twin), looks(terrain))


def test_a_saved_road_keeps_its_heights_whatever_the_grading_becomes(monkeypatch):
    terrain = lumpy()
    terrain.add_road([(120, 20), (120, 220)])
    sim.save_terrain(terrain, "a.hilldrive")
    monkeypatch.setattr("sim.terrain.features.grading.STEEPEST", 0.05)
    again = lumpy()
    again.add_road([(120, 20), (120, 220)])
    assert sim.load_terrain("a.hilldrive").height(120, 30) == terrain.height(120, 30) != again.height(120, 30)


def damaged(member, change):
    sim.save_terrain(village(), "a.hilldrive")
    with zipfile.ZipFile("a.hilldrive") as old, zipfile.ZipFile("bad.hilldrive", "w") as new:
        for name in old.namelist():
            if (data := change(old.read(name)) if name == member else old.read(name)) is not None:
                new.writestr(name, data)
    return Path("bad.hilldrive")


def setting(index, value):
    def change(data):
        numbers = np.frombuffer(data, "<f8").copy()
        numbers[index] = value
        return numbers.tobytes()

    return change


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("feature_table.bin", setting(1, 99)),
        ("feature_table.bin", setting(2, 0)),
        ("feature_table.bin", setting(6, 1e12)),
        ("feature_table.bin", setting(23, np.nan)),  # the lake's level
        ("feature_points.bin", setting(0, np.nan)),
        ("feature_points.bin", setting(0, 9e8)),
        ("feature_lines.bin", setting(7, 1e8)),
        ("feature_lines.bin", setting(3, 0)),
        ("feature_lines.bin", lambda data: data[:-56]),
        ("feature_lines.bin", lambda data: None),
        ("feature_names.json", lambda data: b"{"),
        ("feature_names.json", lambda data: b"[1]"),
        ("manifest.json", lambda data: json.dumps(json.loads(data) | {"features": 10**9})),
    ],
)
def test_a_save_with_damaged_features_is_refused(member, change):
    with pytest.raises(sim.InputError, match=r"damaged|limit"):
        sim.load_terrain(damaged(member, change))


SQUARE, LINE = box(50, 50, 10), [(10, 10), (90, 90)]


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        ("add_road", ([(1, 2)],), "from 2 to"),
        ("add_road", ([(1, 2), (1, 2)],), "at least 1 m long"),
        ("add_road", ([(0, 0), (0.3, 0)] * 9,), "at least 1 m long"),
        ("add_road", ([(1, 2), (np.nan, 4)],), "NaN"),
        ("add_road", ([1, 2, 3],), "rows of x and y"),
        ("add_road", ("north",), "array of numbers"),
        ("add_road", ([(0, 0), (0, 2e5)],), "limit is 100 km"),
        ("add_road", (np.zeros((100_001, 2)),), "to 100,000 points"),
        ("add_road", ([(2e9, 0), (2e9, 9)],), "of the origin"),
        ("add_road", (np.tile(SQUARE, (900, 1)),), "runs over itself too often"),
        ("add_stream", (np.tile(LINE, (400, 1)),), "runs over itself too often"),
        ("add_road", (LINE, 0), "width must be from 1 to 40"),
        ("add_road", (LINE, 6, "cheese"), "choose from dirt, gravel, asphalt"),
        ("add_stream", (LINE, np.inf), "width must be finite"),
        ("add_building", (SQUARE[:2],), "from 3 to"),
        ("add_building", (SQUARE[[0, 2, 1, 3]],), "crosses or touches itself"),
        ("add_building", (SQUARE[[0, 1, 0]],), "encloses no ground"),
        ("add_building", ([(0, 0), (5, 5), (9, 9)],), "encloses no ground"),
        ("add_building", (box(0, 0, 600),), "limit is 1,000 m"),
        ("add_building", (SQUARE, -3), "height must be from"),
        ("add_area", (SQUARE, ["woods"]), "choose from woods"),
        ("add_area", (box(0, 0, 11_000), "woods"), "limit is 20,000 m"),
        ("add_lake", (SQUARE, 9000), "level must be from"),
        ("add_lake", (SQUARE[[0, 2, 1, 3]],), "crosses or touches itself"),
        ("features_in", (9, 0, 0, 9), "west"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, arguments, cause):
    terrain = flat()
    house = terrain.add_building(box(150, 150, 5))
    terrain.undo()
    with pytest.raises(sim.InputError, match=cause):
        getattr(terrain, call)(*arguments)
    assert not terrain.features and terrain.redo() and terrain.features == [house]


def test_a_road_up_a_cliff_is_refused():
    terrain = sim.HeightMap([[0, 0], [3000, 3000]], spacing=500)
    with pytest.raises(sim.InputError, match="lead it round the slope"):
        terrain.add_road([(250, 0), (250, 500)])
    assert not terrain.features


@pytest.mark.parametrize("name", ["village", "countryside"])
def test_version_3_saves_open_to_the_same_ground(name):
    """Users hold such files. If this fails, mend the program and leave the saves and their tables alone."""
    stored = ROOT / "tests" / "terrain" / "formats" / "saves" / f"v3-{name}"
    terrain = sim.load_terrain(stored.with_suffix(".hilldrive"))
    table = np.genfromtxt(stored.with_suffix(".csv"), None, delimiter=",", names=True, encoding="utf-8")
    x, y = table["x"], table["y"]
    assert terrain.height(x, y) == pytest.approx(table["height"], abs=1e-3)
    assert terrain.water_depth(x, y) == pytest.approx(table["water_depth"], abs=1e-3)
    assert terrain.surface(x, y).tolist() == table["surface"].tolist()
    assert terrain.solid(x, y).tolist() == table["solid"].tolist()


def add_anything(terrain, random):
    """On a coarse grid, so that points repeat, lines double back and features share their edges."""
    points = random.integers(-1, 9, (random.integers(2, 6), 2)) * random.choice([1.0, 15, 15]) + 3
    width, choose = random.choice([1, 3, 6, 40]), random.choice
    choose(
        [
            *[lambda: terrain.add_road(points, width, str(choose(["dirt", "asphalt"])))] * 3,
            lambda: terrain.add_stream(points, width),
            lambda: terrain.add_lake(points, choose([None, 0.0, 12.0])),
            lambda: terrain.add_building(points, choose([1, 2.5, 7, 300])),
            lambda: terrain.add_area(points, str(choose(["woods", "field", "snow"]))),
            lambda: terrain.sculpt("raise", *points[0], 10, 3),
            lambda: terrain.features and terrain.remove(terrain.features[0]),
            terrain.undo,
        ]
    )()


@pytest.mark.parametrize("seed", range(8))
def test_any_jumble_of_features_gives_finite_ground_that_a_save_keeps(seed):
    terrain, random = lumpy(110), np.random.default_rng(seed)
    terrain.water_level = random.choice([None, -5.0])
    for _ in range(24):
        with suppress(sim.InputError):
            add_anything(terrain, random)
    assert all(np.isfinite(each).all() for each in terrain.mesh(0, 0, 110, 110))
    assert terrain.features and same(looks(saved(terrain)), looks(terrain))
