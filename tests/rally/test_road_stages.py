"""Stages on ground with roads, stages near the driver, and what is said of them."""

from functools import cache

import numpy as np
import pytest
import shapely
from support import flat, shaped, vehicle_named

import sim
from sim.rally.bends import bends_of
from sim.rally.courses import lay_course
from sim.rally.importing import course_along
from sim.rally.laying import district_of, lay_stage
from sim.terrain.labels import Label
from sim.vehicles.traversability import passable

CAR = vehicle_named("car")


@cache
def countryside():
    return sim.PerlinTerrain(2, "countryside")


@cache
def stage_numbered(number):
    return lay_stage(countryside(), CAR, number)


@pytest.mark.parametrize(
    ("number", "kind"), list(enumerate(["hill climb", "forest sprint", "circuit", "descent"], 1))
)
def test_the_kinds_take_turns_and_each_is_what_it_is_called(number, kind):
    terrain, stage = countryside(), stage_numbered(number)
    route, (start, finish) = stage.route, stage.course.gates[[0, -1], :2]
    rise, (x, y) = terrain.height(*finish) - terrain.height(*start), (route.x[::10], route.y[::10])
    trees = shapely.points(terrain.obstacles(x.min() - 30, y.min() - 30, x.max() + 30, y.max() + 30)[:, :2])
    beside = shapely.dwithin(trees, shapely.LineString(np.column_stack([x, y])), 30).sum()
    is_so = {
        "hill climb": rise > 50,
        "forest sprint": beside > 0.25 * stage.length,
        "circuit": np.allclose(start, finish) and stage.course.laps == 2,
        "descent": rise < -50,
    }
    assert stage.course.name.endswith(kind)
    assert is_so[kind]
    assert 60 < stage.duration < 125
    assert passable(terrain, CAR, route.x, route.y, route.yaw).all()

    roads = terrain.features_in(x.min(), y.min(), x.max(), y.max())
    middles = shapely.MultiLineString([each.points for each in roads if each.kind == "road"])
    assert 0.3 < shapely.dwithin(shapely.points(x, y), middles, 3).mean() < 0.95


def test_one_short_road_is_enough_for_a_circuit():
    terrain = shaped(lambda x, y: 2 * np.sin(x / 40), 600)
    terrain.add_road([(150, 300), (450, 320)])
    stage = lay_stage(terrain, CAR, 1)
    assert (stage.course.laps, np.mean(terrain.surface(*stage.course.track.T) == "asphalt") > 0.3) == (
        2,
        True,
    )


def test_a_stage_on_roads_is_the_same_every_time():
    assert lay_stage(sim.PerlinTerrain(2, "countryside"), CAR, 3).key == stage_numbered(3).key


def test_on_a_large_map_a_stage_starts_within_two_kilometres():
    x, y = np.meshgrid(*2 * [100.0 * np.arange(600)])
    terrain = sim.HeightMap(20 * np.sin(x / 300) * np.cos(y / 370), spacing=100)
    for number, here in enumerate([51_000 + 3_000j, 20 + 59_800j, 30_000 + 30_000j], 1):
        stage = lay_stage(terrain, vehicle_named("tank"), number, district=district_of(terrain, here))
        assert abs(complex(*stage.grid[0, :2]) - here) < 2000


def test_landscapes_and_small_maps_have_the_same_stages_from_everywhere_until_a_road_is_built():
    hills = sim.PerlinTerrain(2)
    assert [district_of(each, 300j) for each in (hills, flat(), countryside())] == [None] * 3
    hills.add_road([(0, 0), (0, 500)])
    assert abs(district_of(hills, 300j) - 300j) < 600
    assert district_of(hills, 9000j) is None


def test_a_stage_takes_the_name_of_the_village_beside_it():
    terrain = shaped(lambda x, y: np.sin(x / 19), 130)
    terrain.labels = Label("Farawayton", "town", 9000, 0), Label("Nearby", "village", 100, 140)
    assert lay_stage(terrain, CAR, 1).course.name == "Nearby circuit"


def test_bends_are_called_by_their_side_and_radius():
    radii_and_turns = [(70, 0.9), (30, -1.2), (14, 1.6), (12, -3.0), (200, 0.5)]
    turns = np.concatenate(
        [[*np.zeros(70), *np.full(int(r * abs(a)), np.sign(a) / r)] for r, a in radii_and_turns]
    )
    terrain, line = flat(900), 200 + 200j + np.exp(1j * turns.cumsum()).cumsum()
    stage = lay_course(terrain, CAR, course_along(terrain, "Bends", line), lambda *_: None, {}).stage
    called = [f"{each.grade} {each.side}" for each in bends_of(stage)]
    assert list(dict.fromkeys(called)) == ["easy left", "medium right", "sharp left", "hairpin right"]
