"""Lakes at their own levels, streams that run downhill, and the roads that cross them."""

import numpy as np
import pytest
import shapely
from built import box, gaps_to, grid_over, heights_at, lumpy, slopes_of, stations
from support import drive, flat, rising_north, shaped, world_on

import sim


def surface_of(terrain, x, y):
    return terrain.height(x, y) + terrain.water_depth(x, y)


def test_each_lake_is_as_high_as_its_shore_allows_and_has_a_bed():
    terrain, bare = lumpy(), lumpy()
    x, y = grid_over(terrain, 0.7)
    outlines = box(60, 60, 25), np.array([(150, 150), (220, 160), (200, 215), (185, 180), (150, 200)])
    lakes = [shapely.Polygon(terrain.add_lake(each).points) for each in outlines]
    depth = terrain.water_depth(x, y)
    for lake in lakes:
        inside = shapely.contains_xy(lake.buffer(-1.5), x, y)
        shore = bare.height(*shapely.get_coordinates(lake.exterior.segmentize(0.2)).T).min()
        assert depth[inside].min() > 0 and depth[inside].max() > 3
        assert surface_of(terrain, x[inside], y[inside]) == pytest.approx(shore - 0.05, abs=0.05)
    assert not depth[gaps_to(shapely.MultiPolygon(lakes), x, y) > 1].any()
    differing = (terrain.surface(x, y) == "water") != (depth > 0)
    assert gaps_to(shapely.MultiPolygon(lakes).boundary, x, y)[differing].max(initial=0) < 1e-6
    assert terrain.water_level is None


def test_a_high_lake_is_held_by_a_dam_and_the_sea_stays_where_it_is():
    terrain = rising_north(5)
    terrain.water_level = -6
    terrain.add_lake(box(100, 130, 20), level=5)
    assert surface_of(terrain, 100, [130, 112, 10]) == pytest.approx([5, 5, -6])
    ring = shapely.get_coordinates(shapely.Polygon(box(100, 130, 20)).buffer(2).exterior.segmentize(0.5))
    assert terrain.height(*ring.T).min() > 5 and not terrain.water_depth(*ring.T).any()


def test_deep_water_in_a_lake_stops_a_vehicle_as_the_sea_does():
    terrain = rising_north(3)
    terrain.add_lake(box(100, 140, 30))
    states = drive(world_on(terrain, "car", 100, 90), 8, throttle=0.6)
    assert states[-1].pose.position[1] < 118 and 0.2 < max(state.water_depth for state in states) < 1.5
    with pytest.raises(sim.NoRoute) as refusal:
        sim.plan_route(terrain, states[0].vehicle, (100, 90, 0), (100, 140))
    assert refusal.value.reason == "water"


@pytest.mark.parametrize("way", [1, -1])
def test_a_stream_runs_downhill_whichever_end_is_given_first(way):
    terrain = lumpy(rise=0.06)
    stream = terrain.add_stream([(100, 220), (130, 120), (110, 20)][::way])
    middle = stations(stream)[0][::way]
    depth = terrain.water_depth(middle.real, middle.imag)
    assert depth.min() > 0.15 and depth.max() < 0.45
    assert np.diff(heights_at(terrain, middle) + depth).max() < 0.005
    assert (lumpy(rise=0.06).height(middle.real, middle.imag) - heights_at(terrain, middle)).max() < 5
    x, y = grid_over(terrain, 0.7)
    assert not terrain.water_depth(x, y)[gaps_to(shapely.LineString(stream.points), x, y) > 2.5].any()


@pytest.mark.parametrize("vehicle", ["trike", "car", "tank"])
def test_every_vehicle_fords_a_stream(vehicle):
    terrain = shaped(lambda x, y: 0.02 * x)
    terrain.add_stream([(10, 100), (190, 100)])
    states = drive(world_on(terrain, vehicle, 100, 92), 7, throttle=0.5)
    assert states[-1].pose.position[1] > 108 and max(state.water_depth for state in states) > 0.1


@pytest.mark.parametrize("water_first", [True, False])
@pytest.mark.parametrize("water", ["lake", "stream", "sea"])
def test_a_road_crosses_water_on_a_causeway_with_parapets(water, water_first):
    terrain = shaped(lambda x, y: 3 * np.tanh((y / 30) ** 2) + 0.01 * x)
    steps = [
        {
            "lake": lambda: terrain.add_lake(box(100, 100, 50, 15), level=0.8),
            "stream": lambda: terrain.add_stream([(10, 100), (190, 100)], 5),
            "sea": lambda: setattr(terrain, "water_level", 0.8),
        }[water],
        lambda: terrain.add_road([(100, 20), (100, 180)]),
    ]
    for step in steps if water_first or water == "sea" else steps[::-1]:
        step()
    (road,) = (each for each in terrain.features if each.kind == "road")
    x, y = np.meshgrid(np.linspace(97, 103, 13), np.arange(20, 180, 0.5))
    assert (terrain.surface(x, y) == "asphalt").all() and not terrain.solid(x, y).any()
    assert terrain.water_depth([88, 112], 100).min() > 0.1
    assert terrain.solid([96.35, 103.65], 100).all() and not terrain.solid([96.35, 103.65], 40).any()
    grades = slopes_of(terrain, road)[0]
    assert np.abs(grades).max() < 0.18 and np.abs(grades[4:] - grades[:-4]).max() < 0.12


def test_a_parapet_keeps_a_car_on_the_causeway():
    terrain = flat()
    terrain.add_lake(box(100, 100, 40, 80))
    terrain.add_road([(100, 5), (100, 195)])
    states = drive(world_on(terrain, "car", 100, 40, yaw=-0.3), 5, throttle=1)
    assert max(state.pose.position[0] for state in states) < 103 and max(state.impact for state in states) > 1
    assert states[-1].water_depth == 0


@pytest.mark.parametrize("water_first", [True, False])
def test_a_track_dips_through_a_ford(water_first):
    terrain = shaped(lambda x, y: 0.05 * x + 0.02 * y)
    steps = [
        lambda: terrain.add_stream([(10, 100), (190, 100)], 4),
        lambda: terrain.add_road([(90, 20), (110, 180)], 5, "gravel"),
    ]
    for step in steps if water_first else steps[::-1]:
        step()
    across = terrain.water_depth(np.linspace(98, 102, 9), 100)
    assert across.min() > 0.05 and across.max() < 0.3 and np.ptp(across) < 0.05
    assert not terrain.solid(*np.meshgrid(np.arange(90, 110, 0.2), np.arange(95, 105, 0.2))).any()
    assert not terrain.water_depth([98.75, 101.25], [90, 110]).any()


@pytest.mark.parametrize("surface", ["dirt", "asphalt"])
def test_a_road_that_follows_a_steep_stream_stays_above_it(surface):
    terrain = lumpy(rise=0.1)
    terrain.add_stream([(120, 230), (124, 120), (118, 10)])
    road = terrain.add_road([(130, 220), (112, 20)], 4, surface)
    middle = stations(road)[0]
    assert np.abs(slopes_of(terrain, road)).max() < 0.18
    assert not terrain.water_depth(middle.real, middle.imag).any()


def test_a_junction_that_is_flooded_rises_whole():
    terrain = lumpy(rise=0.03)
    roads = [terrain.add_road(each) for each in ([(10, 120), (230, 120)], [(120, 10), (120, 230)])]
    terrain.add_lake(box(120, 120, 30), level=3)
    middle = np.hstack([stations(road)[0] for road in roads])
    assert (
        np.percentile(np.abs(np.hstack([slopes_of(terrain, r) for r in roads])), 99, axis=1) < (0.18, 0.08)
    ).all()
    assert set(terrain.surface(middle.real, middle.imag)) == {"asphalt"}
    assert not terrain.solid(middle.real, middle.imag).any()
