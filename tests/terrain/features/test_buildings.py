"""Buildings stand on a level plot and are solid within their outline. Areas change the land cover."""

import numpy as np
import pytest
import shapely
from built import box, gaps_to, grid_over, lumpy
from support import BUILT_IN, drive, flat, vehicle_named, world_on

import sim

TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
OUTLINES = {
    "house": box(0, 0, 6, 4) @ np.array([[0.8, 0.6], [-0.6, 0.8]]),
    "clockwise and closed": box(0, 0, 5, 4)[[3, 2, 1, 0, 3]],
    "L": np.array([(-8, -8), (9, -8), (9, -1), (-1, -1), (-1, 9), (-8, 9)]),
    "U": np.array([(-12, -9), (12, -9), (12, 9), (5, 9), (5, -2), (-5, -2), (-5, 9), (-12, 9)]),
    "round": 8 * np.column_stack([np.cos(TURNS), np.sin(TURNS)]),
    "wedge": np.array([(-10, -2), (12, 0), (-10, 3)]),
    "hall": box(0, 0, 45, 38),
}


@pytest.fixture(params=OUTLINES)
def outline(request):
    return OUTLINES[request.param] + (120.3, 119.6)


def test_it_is_solid_within_its_outline_on_a_level_plot(outline):
    terrain = lumpy()
    terrain.add_building(outline)
    x, y = np.random.default_rng(2).uniform(60, 180, (2, 40_000))
    inside = shapely.contains_xy(shapely.Polygon(outline), x, y)
    assert np.array_equal(terrain.solid(x, y), inside)
    assert np.ptp(terrain.height(x[inside], y[inside])) < 0.03
    assert terrain.height(x[inside], y[inside]).mean() == pytest.approx(
        lumpy().height(*outline.T).mean(), abs=0.5
    )


def test_its_mesh_has_walls_on_the_outline_and_a_roof_over_all_of_it(outline):
    terrain, polygon = flat(240), shapely.Polygon(outline)
    terrain.add_building(outline, height=8)
    vertices, triangles, normals, colours = terrain.mesh(60, 60, 180, 180)
    corners = vertices[triangles][vertices[triangles][..., 2].max(axis=1) > 0.1]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    low = corners[corners[..., 2] < 2.2]  # where a vehicle could touch it
    assert gaps_to(polygon.exterior, low[:, 0], low[:, 1]).max() < 0.07
    roofs = shapely.union_all(shapely.polygons(corners[faces[:, 2] > 0.1][..., :2]))
    assert roofs.buffer(1e-6).contains(polygon) and polygon.buffer(0.45, join_style="mitre").area > roofs.area
    assert ((faces[:, 2] > 0.5) & (faces[:, 2] < 0.95)).any(), "no pitched roof"
    assert corners[faces[:, 2] > 0.1][..., 2].max() == pytest.approx(8, abs=0.36)  # a chimney is higher
    assert (colours[vertices[:, 2] > 0.5] == np.array([0x3A, 0x4C, 0x60]) / 255).all(axis=1).sum() >= 16, (
        "windows"
    )
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1)


def hull_of(state):
    """From above, without what is higher than a wall's foot could ever touch."""
    points = state.vehicle.mesh().vertices[::7] @ state.pose.rotation.T + state.pose.position
    return shapely.convex_hull(shapely.multipoints(points[:, :2]))


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("shape", ["house", "U", "wedge"])
def test_no_vehicle_gets_through_a_wall_from_any_side(name, shape):
    terrain, polygon = flat(), shapely.Polygon(OUTLINES[shape] + 100)
    terrain.add_building(OUTLINES[shape] + 100)
    fleet = sim.Fleet(terrain, vehicle_named(name), 100 + 32 * np.sin(TURNS), 100 - 32 * np.cos(TURNS), TURNS)
    wheels, blows = [], np.zeros(len(TURNS))
    for _ in range(330):
        fleet.step(sim.Controls(1))
        wheels.append(fleet.pose.wheel_centers[..., :2])
        blows = np.maximum(blows, fleet.state.impact)
    assert (blows > 0.5).all()
    assert not shapely.contains_xy(polygon, *np.reshape(wheels, (-1, 2)).T).any()


def test_a_car_stops_at_the_wall_that_is_drawn_and_backs_away():
    terrain = flat()
    terrain.add_building(box(100, 130, 8, 5))
    world = world_on(terrain, "car")
    assert hull_of(drive(world, 5, throttle=1)[-1]).bounds[3] == pytest.approx(125, abs=0.25)
    assert drive(world, 2, throttle=-1)[-1].pose.position[1] < 120


def test_recovery_and_passability_keep_out_of_buildings(outline):
    terrain, car = flat(240), vehicle_named("car")
    world = world_on(terrain, "car", *shapely.point_on_surface(shapely.Polygon(outline)).coords[0])
    terrain.add_building(outline)
    assert sim.passability(terrain, car, *world.pose.position[:2]) == 0
    world.recover()
    assert not hull_of(world.state).intersects(shapely.Polygon(outline))


def test_no_tree_stands_in_a_building_or_a_lake():
    terrain = flat(240)
    terrain.add_area(box(120, 120, 110), "woods")
    taken = [terrain.add_building(box(70, 70, 15)), terrain.add_lake(box(160, 160, 30))]
    x, y, radius = terrain.obstacles(0, 0, 240, 240).T
    gaps = gaps_to(shapely.MultiPolygon([shapely.Polygon(each.points) for each in taken]), x, y)
    assert len(x) > 300 and (gaps - radius).min() > 0.5


@pytest.mark.parametrize("scenery", ["plain", "forest", "alpine", "desert"])
def test_areas_put_woods_clearings_and_surfaces_where_they_are_asked_for(scenery):
    terrain = lumpy(rise=0.05)
    terrain.scenery, before = scenery, lumpy(rise=0.05)
    terrain.add_area(box(120, 120, 118), "woods")
    middles = {
        "clearing": (40, 60),
        "field": (120, 60),
        "rock": (200, 60),
        "sand": (60, 170),
        "snow": (170, 170),
    }
    for kind, middle in middles.items():
        terrain.add_area(box(*middle, 25), kind)
    for kind, (x, y) in middles.items():
        assert not len(terrain.obstacles(x - 24, y - 24, x + 24, y + 24))
        if kind in ("rock", "sand", "snow"):
            east, north = np.meshgrid(*2 * [np.arange(-28, 29)])
            found, out = terrain.surface(x + east, y + north) == kind, np.maximum(abs(east), abs(north))
            assert found[out < 24].all() and (scenery != "plain" or not found[out > 26].any())
    assert len(terrain.obstacles(5, 95, 235, 135)) > (10 if scenery == "desert" else 25)
    assert np.array_equal(terrain.height(*grid_over(terrain)), before.height(*grid_over(terrain)))


def test_snow_that_is_laid_is_slippery_even_in_the_plain_scenery():
    terrain = flat()
    terrain.add_area(box(50, 100, 30, 95), "snow")
    on_snow, on_grass = (drive(world_on(terrain, "car", x, 20), 2, throttle=1)[-1].speed for x in (50, 150))
    assert on_snow < 0.8 * on_grass == 0.8 * drive(world_on(flat(), "car", 150, 20), 2, throttle=1)[-1].speed
