"""Routes, the autopilot and the tour keep to the right of roads, and leave them where that pays."""

import numpy as np
import pytest
import shapely
from built import box, countryside, gaps_to, lumpy, made
from support import BUILT_IN, flat, play, session_on, vehicle_named

import sim

CAR = vehicle_named("car")
BOW = np.column_stack([np.linspace(20, 380, 40), 100 + 90 * np.sin(np.linspace(0, np.pi, 40))])


def driven(terrain, vehicle, start, route):
    world, pilot, track = sim.World(terrain, vehicle, *start, gravity="vertical"), sim.Autopilot(route), []
    while not pilot.arrived:
        world.step(pilot.controls(world))
        assert not pilot.stuck and world.state.impact < 1 and world.time < 1.4 * route.duration + 2
        track.append(world.pose.position[:2])
    return np.transpose(track)


@pytest.mark.parametrize("way", [1, -1])
def test_a_route_takes_a_longer_way_by_road_in_the_right_hand_lane(way):
    terrain, points = flat(400), BOW[::way]
    terrain.add_road(BOW, 7)
    start = *points[0], np.angle(np.diff(points[:2] @ (1, 1j))[0] / 1j)
    route = sim.plan_route(terrain, CAR, start, points[-1])
    lane = shapely.LineString(points).offset_curve(-1.75)
    assert np.percentile(gaps_to(lane, route.x, route.y), 90) < 0.3
    assert np.percentile(gaps_to(lane, *driven(terrain, CAR, start, route)), 60) < 0.5


def test_a_route_turns_at_junctions_and_cuts_across_where_the_road_goes_far_round():
    terrain = flat(400)
    terrain.add_road([(20, 50), (380, 50)])
    terrain.add_road([(200, 50), (200, 390), (240, 390), (240, 100)], 5, "gravel")
    by_road = sim.plan_route(terrain, CAR, (30, 49, -np.pi / 2), (200, 200))
    assert (terrain.surface(by_road.x, by_road.y) != "grass").mean() > 0.98
    across = sim.plan_route(terrain, CAR, (30, 49, -np.pi / 2), (240, 120))
    assert across.y.max() < 130 and 0.6 < (terrain.surface(across.x, across.y) != "grass").mean() < 0.95


@pytest.mark.parametrize("block", ["building", "wall"])
def test_a_route_gets_round_what_blocks_its_road(block):
    terrain = flat(300)
    terrain.add_road([(20, 150), (280, 150)])
    if block == "building":
        terrain.add_building(box(150, 150, 9, 14))
    else:
        terrain.sculpt("raise", 150, 150, 9, 25)
    route = sim.plan_route(terrain, CAR, (30, 149, -np.pi / 2), (270, 149))
    assert gaps_to(shapely.Point(150, 150), *driven(terrain, CAR, (30, 149, -np.pi / 2), route)).min() > 8


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_route_threads_between_buildings_and_round_a_lake_with_no_road(name):
    terrain = lumpy(rise=0)
    houses = [box(x, 100, 17, 5) for x in range(20, 240, 42)]
    for house in houses:
        terrain.add_building(house)
    terrain.add_lake(box(110, 150, 30, 15))
    route = sim.plan_route(terrain, vehicle_named(name), (104, 70, 0), (104, 190))
    assert gaps_to(shapely.multipolygons(shapely.polygons(houses)), route.x, route.y).min() > 0.7
    assert terrain.water_depth(route.x, route.y).max() <= 0.8 and route.length < 220


def test_the_tour_stays_on_the_countryside_s_roads():
    terrain, track = countryside(), []
    session = session_on(terrain)
    session.playback.listeners.append(lambda mode: track.append(mode.world.pose.position[:2]))
    play(session, "I :45")
    roads = shapely.union_all(
        [shapely.LineString(f.points).buffer(f.width / 2) for f in made(terrain, "road")]
    )
    assert shapely.LineString(track).length > 350 and shapely.contains_xy(roads, track).mean() > 0.97
