"""Whether a vehicle can follow a line, on ground whose hazards are put there by hand."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from support import BUILT_IN, TALL_TRIKE, flat, run_program, shaped, vehicle_named

import sim
from sim.terrain.georeference import Affine, Georeference

CAR = vehicle_named("car")


def obstacle_course():
    """North along x = 30: a pond at 40, a house at 80, a ridge at 120, a step at 160 and a bank from 200."""
    y = np.arange(261.0)[:, None] + np.zeros(61)
    pond, ridge = np.minimum(abs(y - 40) / 5 - 2, 0), np.maximum(1.2 - 0.6 * abs(y - 120), 0)
    ground = sim.HeightMap(pond + ridge + 3 * (y > 160) + np.clip(y - 200, 0, 20))
    ground.water_level, ground.georeference = -0.2, Georeference(Affine(c=500_000, f=5e6), "EPSG:32633")
    ground.add_building([(25, 76), (35, 76), (35, 84), (25, 84)])
    return ground


def test_it_says_where_and_why():
    check = sim.check_track(obstacle_course(), CAR, [(30, 10), (30, 270)])
    assert check.length == 260 and check.distance == pytest.approx(check.y - 10) and (check.x == 30).all()
    reasons = {20: "", 40: "water", 60: "", 80: "building", 120: "scraping", 140: "", 159: "wall", 180: ""}
    for y, reason in (reasons | {210: "too steep", 240: "", 265: "off the map"}).items():
        assert check.reason[abs(check.y - y).argmin()] == reason, y
    assert np.array_equal(check.ok, check.reason == "")
    (water, house), rest = check.problems[:2], check.problems[2:]
    assert (water["from_m"], water["to_m"]) == pytest.approx((25, 35), abs=1)  # where it is 0.8 m deep
    assert (house["y"], house["to_m"] - house["from_m"]) == pytest.approx((74, 8 + 4), abs=1.2)
    failing = sum(each["to_m"] - each["from_m"] for each in (water, house, *rest))
    assert check.drivable == pytest.approx(260 - failing, abs=1.5) and not check.notes


def test_a_side_slope_tips_a_tall_vehicle_that_could_drive_straight_up_it():
    slope, tall = shaped(lambda x, y: 0.25 * x), vehicle_named(TALL_TRIKE)
    assert set(sim.check_track(slope, tall, [(100, 20), (100, 180)]).reason) == {"tipping"}
    assert sim.check_track(slope, tall, [(20, 100), (180, 100)]).ok.all()


def test_in_a_tight_bend_the_nose_swings_wide():
    """Round 5 m, the rear axle is at 4.8 m and the outer front corner at 6.6. On the tangent it is at 6.2."""
    ground, bend = flat(), 100 + 100j + 5 * np.exp(1j * np.linspace(-2.5, 2.5, 80))
    ground.add_building([(106.4, 97), (110, 97), (110, 103), (106.4, 103)])
    assert "building" in sim.check_track(ground, CAR, np.column_stack([bend.real, bend.imag])).reason
    assert sim.check_track(ground, CAR, [(105, 90), (105, 110)]).ok.all()


def test_trunks_on_a_map_are_said_to_be_invented_and_a_coarse_map_to_mean_little():
    wood = sim.HeightMap(np.zeros((11, 11)), spacing=30, scenery="forest")
    wood.add_area([(0, 0), (300, 0), (300, 300), (0, 300)], "woods")
    check = sim.check_track(wood, CAR, [(150, 10), (150, 290)])
    x, y, radius = wood.obstacles(140, 0, 160, 300).T
    gaps = abs(x - 150) - radius
    assert not check.ok[abs(check.y[:, None] - y[gaps < 0.7]).min(axis=1) < 1].any()
    assert check.ok[abs(check.y[:, None] - y[gaps < 1.3]).min(axis=1) > 3.5].all()
    assert "trunk" in check.reason and set(check.reason) <= {"", "trunk", "boulder"}
    assert "30 m apart" in check.notes[0] and "invented" in check.notes[1]


@pytest.mark.parametrize("vehicle", BUILT_IN)
def test_a_planned_route_through_a_wood_passes_as_it_is(vehicle):
    wood, vehicle = flat(), vehicle_named(vehicle)
    wood.scenery = "forest"
    wood.add_area([(0, 40), (200, 40), (200, 160), (0, 160)], "woods")
    route = sim.plan_route(wood, vehicle, (60, 12), (140, 188), within=9)
    check = sim.check_track(wood, vehicle, np.column_stack([route.x, route.y]).round(2))
    assert check.ok.all() and check.length == pytest.approx(route.length, abs=0.3)
    assert not sim.check_track(wood, vehicle, [(60, 12), (140, 188)]).ok.all()


@pytest.mark.parametrize("stride", [1.2, 5, 15], ids=["walking", "cycling", "driving"])
def test_jitter_repeats_and_a_long_stop_neither_lengthen_a_line_nor_turn_the_vehicle_aside(stride):
    slope, tall = shaped(lambda x, y: 0.25 * x, 800), vehicle_named(TALL_TRIKE)  # it may only face uphill
    x = np.sort(np.append(np.arange(50, 750, stride), np.full(120, 400)))
    points = np.column_stack([x, 400 + 0 * x]) + np.random.default_rng(2).normal(0, 2.5, (len(x), 2))
    check = sim.check_track(slope, tall, points.repeat(2, axis=0))
    assert check.length == pytest.approx(np.ptp(x), rel=0.05) and check.ok.mean() > 0.96
    assert float(check.notes[0].split()[5]) == pytest.approx(2.5, abs=0.4)


def test_a_recording_beside_a_street_is_put_on_it_and_an_exact_line_is_not():
    ground = flat(300)
    ground.add_road([(150, 5), (150, 295)])
    ground.add_building([(154.5, 100), (170, 100), (170, 200), (154.5, 200)])
    points = np.column_stack([np.full(50, 155.0), np.linspace(20, 280, 50)])
    assert "building" in sim.check_track(ground, CAR, points).reason
    assert sim.check_track(ground, CAR, points + np.random.default_rng(0).normal(0, 1, (50, 2))).ok.all()


def test_without_rasterio_it_lacks_only_longitude_and_latitude(monkeypatch):
    monkeypatch.setitem(sys.modules, "rasterio", None)
    check = sim.check_track(obstacle_course(), CAR, [(30, 10), (30, 60)])
    assert set(check.problems[0]) == {"reason", "from_m", "to_m", "x", "y"}
    check.save("where.csv")
    assert Path("where.csv").read_text().startswith("x,y,")
    with pytest.raises(sim.InputError, match="needs rasterio"):
        check.save("where.geojson")


def test_its_files_hold_each_stretch_at_its_place():
    pytest.importorskip("rasterio")
    ground = obstacle_course()
    check = sim.check_track(ground, CAR, [(30, 10), (30, 100)])
    check.save("where.geojson")
    features = json.loads(Path("where.geojson").read_text())["features"]
    assert [each["properties"]["reason"] for each in features] == ["", "water", "", "building", ""]
    lon, lat = np.transpose(features[1]["geometry"]["coordinates"])
    assert ground.from_lonlat(lon, lat)[1][[0, -1]] == pytest.approx([35, 45], abs=1)
    check.save("where.csv")
    rows = list(csv.DictReader(Path("where.csv").read_text().splitlines()))
    assert [row["reason"] for row in rows] == check.reason.tolist() and float(rows[-1]["distance"]) == 90


def test_the_flag_prints_the_check_for_the_chosen_vehicle():
    pytest.importorskip("rasterio")
    sim.save_terrain(obstacle_course(), "course.hilldrive")
    Path("line.csv").write_text("x,y\n30,60\n30,140\n")
    flags = "--terrain", "course.hilldrive", "--track", "line.csv", "--info", "--vehicle"
    car, trike = (json.loads(run_program(*flags, name).stdout)["track"] for name in ("car", "trike"))
    assert car["length_m"] == 80 and car["problems"][0]["reason"] == "building"
    assert car["problems"][0]["lat"] == pytest.approx(45.154, abs=0.001)
    assert 50 < car["drivable_m"] < trike["drivable_m"] < 72


def test_bad_lines_are_named():
    for words, points in {
        "rows of x and y": [1, 2, 3],
        "two different points": [(5, 5), (5, 5)],
        "finite": [(5, 5), (np.nan, 9)],
        "the limit is 1,000 km": [(0, 0), (2e6, 0)],
    }.items():
        with pytest.raises(sim.InputError, match=words):
            sim.check_track(flat(), CAR, points)
    assert "off the map" in sim.check_track(flat(), CAR, [(564_000, 9), (564_050, 9)]).notes[0]
    with pytest.raises(sim.InputError, match="nowhere on Earth"):
        sim.check_track(flat(), CAR, [(50, 50), (60, 60)]).save("where.geojson")
