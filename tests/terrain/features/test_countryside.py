"""The landscape that comes with roads."""

import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import shapely
from built import countryside, made, slopes_of, stations
from scipy.sparse.csgraph import connected_components
from support import ROOT, drive, world_on

import sim

SEEDS = pytest.mark.parametrize("seed", [7, -(10**30)])


@SEEDS
def test_its_roads_are_gentle_level_and_clear(seed):
    terrain = countryside(seed)
    roads = made(terrain, "road", 900)
    grades, across = np.abs(np.hstack([slopes_of(terrain, road) for road in roads]))
    assert len(grades) > 7000 and np.percentile(grades, 99) < 0.18 and across.max() < 0.08
    middle, ahead = np.hstack([stations(road) for road in roads])
    lanes = middle + 2.3j * ahead * np.c_[[-1, 0, 1]]
    assert not terrain.solid(lanes.real, lanes.imag).any()
    assert terrain.water_depth(lanes.real, lanes.imag).max() < 0.4
    assert (
        {"asphalt"} < set(terrain.surface(middle.real, middle.imag)) <= {"asphalt", "gravel", "dirt", "water"}
    )


@SEEDS
def test_a_road_always_leads_on(seed):
    roads = made(countryside(seed), "road")
    ends = np.array([road.points[[0, -1]] @ (1, 1j) for road in roads]).round(3)
    arms = Counter(end for end in ends.ravel() if max(abs(end.real), abs(end.imag)) < 1300)
    assert len(arms) >= 6 and set(arms.values()) == {3, 4}
    lines = np.array([shapely.LineString(road.points) for road in roads])
    meeting = (ends[:, None, :, None] == ends[:, None]).any(axis=(2, 3))
    near = shapely.dwithin(*np.meshgrid(lines, lines), 10)
    assert np.array_equal(near, meeting), "roads meet only at junctions"
    assert shapely.is_simple(lines).all() and connected_components(meeting)[0] <= 3  # a corner may be cut off


@SEEDS
def test_houses_keep_off_the_roads_the_water_and_each_other(seed):
    terrain = countryside(seed)
    houses = np.array([shapely.Polygon(each.points) for each in made(terrain, "building")])
    roads = shapely.union_all(
        [shapely.LineString(f.points).buffer(f.width / 2) for f in made(terrain, "road")]
    )
    assert len(houses) > 50 and shapely.distance(houses, roads).min() > 2
    assert not terrain.water_depth(*shapely.get_coordinates(houses).T).any()
    overlaps = shapely.area(shapely.intersection(*np.meshgrid(houses, houses)))
    assert np.triu(overlaps, 1).max() < 0.5
    assert made(terrain, "signpost") and made(terrain, "lake") and len(made(terrain, "area")) > 50


def test_its_streams_run_down_to_ponds_and_the_ground_beside_a_road_is_rough():
    terrain = countryside()
    ponds = shapely.MultiPolygon([shapely.Polygon(each.points) for each in made(terrain, "lake", 2500)])
    for stream in made(terrain, "stream"):
        x, y = stream.points.T
        depth = terrain.water_depth(x, y)
        assert ponds.contains(shapely.Point(x[-1], y[-1])) and (depth > 0).mean() > 0.75
        assert np.diff((terrain.height(x, y) + depth)[depth > 0]).max() < 0.02
    middle, ahead = stations(made(terrain, "road")[0])
    bumps = [np.diff(terrain.height(p.real, p.imag), 2).std() for p in (middle, middle + 30j * ahead)]
    assert bumps[1] > 8 * bumps[0]


def test_it_is_the_same_whichever_way_you_arrive():
    """Another process asks about the same places backwards and one by one, after a look elsewhere."""
    terrain = countryside()
    x, y = np.vstack([each.points[::40] + 2.5 for each in terrain.features_in(300, 300, 1000, 900)]).T
    program = (
        "import pickle, sys, sim; terrain = sim.PerlinTerrain(7, 'countryside'); terrain.height(-900, 2000);"
        "ask = terrain.height, terrain.surface, terrain.solid, terrain.water_depth;"
        "pickle.dump([[f(*p) for f in ask] for p in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"
    )
    places = pickle.dumps(np.column_stack([x, y])[::-1].tolist())
    output = subprocess.run([sys.executable, "-c", program], input=places, capture_output=True, cwd=ROOT)
    heights, surfaces, solid, depths = zip(*pickle.loads(output.stdout)[::-1], strict=True)
    assert terrain.height(x, y).tolist() == list(heights) and terrain.water_depth(x, y).tolist() == list(
        depths
    )
    assert terrain.surface(x, y).tolist() == list(surfaces) and terrain.solid(x, y).tolist() == list(solid)


@pytest.mark.parametrize("seed", [2, 7, 11, 12345])
def test_it_starts_on_the_right_of_a_road_with_a_straight_ahead(seed):
    terrain = countryside(seed)
    x, y, yaw = terrain.start()
    left, right = (terrain.surface(x + by * np.cos(yaw), y + by * np.sin(yaw)) for by in (-3, 3))
    assert left == "asphalt" != right
    track = np.array([state.pose.position for state in drive(world_on(terrain, "car", x, y, yaw), 4, 1)])
    assert (terrain.surface(*track[:, :2].T) == "asphalt").all() and np.ptp(track, axis=0).max() > 25


def test_a_made_house_can_be_removed_and_a_made_road_joined_and_a_save_remembers():
    terrain = sim.PerlinTerrain(7, "countryside")
    house, road = made(terrain, "building", 600)[0], made(terrain, "road", 600)[0]
    terrain.remove(house)
    middle, ahead = (each[300] for each in stations(road))
    ends = middle + np.array([0, 80j * ahead])
    lane = terrain.add_road(np.column_stack([ends.real, ends.imag]), 4, "dirt")
    sim.save_terrain(terrain, "a.hilldrive")
    for each in (terrain, sim.load_terrain("a.hilldrive")):
        assert each.features == [lane] and not each.solid(*house.points.mean(axis=0))
        assert house not in made(each, "building", 600) and made(each, "road", 600).count(road) == 1
        assert np.abs([*slopes_of(each, lane)[0], *slopes_of(each, road)[0]]).max() < 0.185
    assert countryside().solid(*house.points.mean(axis=0)) and countryside().features == []


def test_a_made_house_gives_way_to_a_new_road_until_that_is_undone():
    terrain = sim.PerlinTerrain(7, "countryside")
    houses = made(terrain, "building", 600)
    middle = houses[0].points.mean(axis=0)
    road = terrain.add_road(middle + np.array([(-30, -30), (30, 30)]))
    places = stations(road)[0]
    assert not terrain.solid(places.real, places.imag).any()
    assert len(houses) - 6 < len(made(terrain, "building", 600)) < len(houses)
    assert terrain.undo() and made(terrain, "building", 600) == houses


def test_it_goes_on_far_from_the_origin_and_refuses_a_vast_box():
    terrain = countryside()
    road = next(each for each in terrain.features_in(9e8, -9e8, 9e8 + 900, 900 - 9e8) if each.kind == "road")
    assert np.abs(slopes_of(terrain, road)[1]).max() < 0.08
    assert np.isfinite(terrain.height([1e13, -1e300], 0)).all()
    with pytest.raises(sim.InputError, match="ask for it in parts"):
        terrain.features_in(0, 0, 1e6, 1e6)
