"""A road is cut and filled into the cells: level across, smooth along, and at one height where two meet."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from built import box, gaps_to, grid_over, heights_at, lumpy, slopes_of, stations
from support import drive, flat, rising_north, shaped, world_on

import sim


def assert_drivable(terrain, *roads, share=100, track=2.0):
    grades, across = np.abs(np.hstack([slopes_of(terrain, road, track) for road in roads]))
    assert np.percentile(grades, share) < 0.18 and np.percentile(across, share) < 0.08


@pytest.mark.parametrize("points", [[(20, 120), (220, 120)], [(120, 20), (120, 220)], [(20, 30), (210, 200)]])
def test_a_road_is_level_across_and_smooth_along_on_a_rough_hillside(points):
    terrain = lumpy()
    road = terrain.add_road(points, width=7)
    grades, across = slopes_of(terrain, road, track=7)
    assert np.abs(grades).max() < 0.16 and np.abs(across).max() < 0.005
    assert np.abs(grades[8:] - grades[:-8]).max() < 0.1  # a crest that a car holds at 25 m/s
    assert (road.kind, road.points.tolist()) == ("road", [list(each) for each in points])


def test_a_road_shares_its_cut_and_fill_and_lies_on_gentle_ground():
    terrain, gentle = rising_north(15), rising_north(5)
    for each in (terrain, gentle):
        each.add_road([(100, 50), (100, 150)])
    north = np.arange(50.0, 151)
    moved = terrain.height(100, north) - rising_north(15).height(100, north)
    assert (
        moved[0] == pytest.approx(-moved[-1]) == pytest.approx(50 * (np.tan(np.radians(15)) - 0.155), abs=0.1)
    )
    assert gentle.height(100, north) == pytest.approx(rising_north(5).height(100, north), abs=0.01)


def test_banks_blend_into_the_hillside_and_the_rest_is_untouched():
    terrain, before = rising_north(20), rising_north(20)
    terrain.add_road([(50, 100), (150, 100)])
    x, y = grid_over(terrain)
    far = gaps_to(shapely.LineString([(50, 100), (150, 100)]), x, y) > 23.5
    assert np.array_equal(terrain.height(x, y)[far], before.height(x, y)[far])
    across = np.diff(terrain.height(100, np.arange(70, 131)))
    assert across.min() > -1e-9 and across.max() < 0.65 and np.abs(np.diff(across)).max() < 0.35


def test_the_mesh_and_the_wheels_have_the_road_s_own_cells():
    terrain = lumpy()
    terrain.add_road([(20, 120), (220, 120)])
    x, y, z = terrain.mesh(100, 110, 130, 130).vertices.T
    assert z == pytest.approx(terrain.height(x, y), abs=1e-9)
    pose = sim.settle(terrain, sim.load_vehicle("car"), np.arange(30, 210), 120, np.pi / 2)
    assert np.abs(pose.roll).max() < 1e-3
    assert terrain.raycast((111.3, 121, 90), (0, 0, -1)) == pytest.approx(90 - terrain.height(111.3, 121))


@pytest.mark.parametrize("turn", [90, 55, 25, 10])
def test_roads_that_cross_meet_at_one_height(turn):
    terrain, way = lumpy(), 95 * np.array([np.sin(np.radians(turn)), np.cos(np.radians(turn))])
    assert_drivable(
        terrain, terrain.add_road([(120, 20), (120, 220)]), terrain.add_road([120 - way, 120 + way])
    )


def test_a_crossroads_on_a_slope_is_one_plane():
    terrain = rising_north(3)
    terrain.add_road([(100, 20), (100, 180)])
    terrain.add_road([(20, 100), (180, 100)])
    x, y = np.meshgrid(np.arange(95, 106), np.arange(97, 104))
    assert terrain.height(x, y) == pytest.approx((y - 100) * np.tan(np.radians(3)), abs=0.02)


def test_a_side_road_leaves_without_a_kink():
    terrain = lumpy()
    main = terrain.add_road([(20, 120), (220, 120)])
    side = terrain.add_road([(120, 120), (135, 220)], 4, "dirt")
    onward = terrain.add_road([(220, 120), (238, 125)])
    assert_drivable(terrain, main, side, onward)
    grades = slopes_of(terrain, side)[0]
    assert np.abs(grades[4:] - grades[:-4]).max() < 0.07 < 0.14 < grades.max()


def test_junctions_move_so_that_no_street_of_a_hillside_town_is_steep():
    terrain = lumpy(rise=0.3)
    level = [terrain.add_road([(20, y), (220, y)]) for y in (40, 120, 200)]
    steep = [terrain.add_road([(x, a), (x, b)]) for x in (70, 170) for a, b in pairwise((40, 120, 200))]
    assert_drivable(terrain, *level, *steep, share=99)
    assert terrain.features == [*level, *steep]


@pytest.mark.parametrize("apart", [10, 14])
def test_hairpins_that_lie_close_together_are_all_drivable(apart):
    terrain, points = rising_north(25, 240), []
    for leg in range(4):
        way, y = (-1) ** leg, 80 + apart * leg
        bend = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 9)) * apart / 2
        points += zip(120 + way * (30 + bend.real), y + apart / 2 + bend.imag, strict=True)
    road = terrain.add_road([(90, 80), *points], width=5)
    assert_drivable(terrain, road, share=99)
    middle, ahead = stations(road)
    poses = sim.settle(terrain, sim.load_vehicle("car"), middle.real, middle.imag, np.angle(ahead / 1j))
    assert not poses.scraping.any() and np.abs(poses.roll).max() < 0.1


@pytest.mark.parametrize(
    "points",
    [
        [(120, 20), (120, 200), (200, 200), (200, 110), (30, 110)],  # it crosses itself
        [(60, 60), (180, 60), (180, 180), (60, 180), (60, 60)],
        [(60, 40), (120, 200), (135, 40)],
    ],
)
def test_a_road_may_have_corners_and_meet_itself(points):
    terrain = lumpy()
    assert_drivable(terrain, terrain.add_road(points), share=99)


def test_the_surface_has_a_clean_edge_and_nothing_stands_on_it():
    terrain = lumpy(rise=0)
    terrain.scenery = "forest"
    terrain.add_area(box(120, 120, 110), "woods")
    lines = {"dirt": [(20, 30), (220, 50)], "asphalt": [(20, 100), (120, 130), (220, 110)]}
    lines["gravel"] = [(120, 10), (110, 230)]
    for surface, points in lines.items():
        terrain.add_road(points, 6, surface)
    x, y = np.random.default_rng(1).uniform(12, 228, (2, 30_000))
    gaps = {name: gaps_to(shapely.LineString(points), x, y) - 3 for name, points in lines.items()}
    found, solid = terrain.surface(x, y), terrain.solid(x, y)
    assert np.array_equal(found == "asphalt", gaps["asphalt"] <= 0)
    assert np.array_equal(found == "gravel", (gaps["gravel"] <= 0) & (gaps["asphalt"] > 0))
    assert (found[(gaps["dirt"] <= 0) & (gaps["gravel"] > 0)] == "dirt").all()
    assert solid.sum() > 30 and np.min([*gaps.values()], axis=0)[solid].min() > 1


@pytest.mark.parametrize("scenery", ["plain", "forest"])
def test_asphalt_grips_best_and_gravel_least(scenery):
    stopping = {}
    for surface in ("asphalt", "dirt", "gravel"):
        terrain = flat(300)
        terrain.scenery = scenery
        terrain.add_road([(150, 0), (150, 300)], 8, surface)
        world = world_on(terrain, "car", 150, 10)
        while world.speed < 15:
            world.step(sim.Controls(1))
        states = drive(world, 4, brake=1)
        stopping[surface] = states[-1].pose.position[1] - states[0].pose.position[1]
    assert 1.05 * stopping["asphalt"] < stopping["dirt"] < stopping["gravel"] / 1.05


def test_sculpting_works_on_top_of_a_road_and_a_new_road_cuts_through_it():
    terrain = flat()
    terrain.sculpt("raise", 100, 104, 12, 6)
    hill = terrain.height(*grid_over(terrain))
    road = terrain.add_road([(20, 100), (180, 100)])
    assert_drivable(terrain, road)
    before = terrain.height(60, 100)
    terrain.sculpt("raise", 60, 100, 4, 1.5)
    assert terrain.height(60, 100) == pytest.approx(before + 1.5)
    terrain.undo()
    terrain.remove(road)
    assert terrain.height(*grid_over(terrain)) == pytest.approx(hill, abs=2e-4)


def test_a_road_is_the_same_far_from_the_origin_and_may_leave_a_map():
    terrain = sim.PerlinTerrain(3, "mountains")
    assert_drivable(terrain, terrain.add_road(np.array([(0, 0), (150, 90)]) - 9e8))
    terrain = shaped(lambda x, y: 0.1 * x + 0.1 * y, 60)
    terrain.add_road([(-50, 30), (300, 30)])
    assert np.ptp(heights_at(terrain, 1j * np.arange(27, 34) + np.c_[[0, 30, 60]]), axis=1).max() < 0.01
