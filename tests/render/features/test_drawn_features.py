"""What is drawn is what the wheels meet."""

import numpy as np
import pytest
import shapely
from built import box, gaps_to, lumpy, village
from pixels import at_noon, at_points, drawn_points, fast_only, from_above, picture, scene_pixels
from support import flat, play, session_on

from sim.render.camera.view import View, looking, perspective

pytestmark = pytest.mark.graphics


def seen_from(session, x, y, up, yaw, pitch=0.0):
    origin = session.world.pose.position
    eye = np.array([x, y, session.world.terrain.height(x, y) + up]) - origin
    return View(origin, eye, looking(yaw, pitch), perspective(1.0, 1.6, 0.3), (480, 300))


def points_in(screen, session, view):
    scene_pixels(screen, session, view, wireframe=True)
    points = drawn_points(screen, view).reshape(-1, 3)
    return points[~np.isnan(points[:, 0])].T


def test_every_wall_that_is_drawn_is_solid_and_every_solid_wall_is_drawn(screen):
    terrain = flat(240)
    outlines = [
        box(104, 136, 6, 4),
        np.array([(128, 96), (146, 99), (146, 107), (136, 106), (135, 114), (127, 113)]),
    ]
    walls = shapely.multipolygons(
        [shapely.Polygon(terrain.add_building(each, 8).points) for each in outlines]
    )
    session, seen = session_on(terrain, start=(120, 120, 0)), []
    for middle in (104 + 136j, 136 + 105j):
        for turn in np.arange(8) * np.pi / 4:
            eye = middle - 17j * np.exp(1j * turn)
            x, y, z = points_in(screen, session, seen_from(session, eye.real, eye.imag, 1.5, turn))
            standing = (z > 0.1) & (z < 2.2) & (np.hypot(x - 120, y - 120) > 3) & (abs(x + 1j * y - eye) < 25)
            seen.append(np.column_stack([x, y])[standing])
    seen = np.vstack(seen)
    assert gaps_to(walls.boundary, *seen.T).max() < 0.12  # a window stands 7 cm out
    x, y = np.meshgrid(*2 * [np.arange(90, 150, 0.1)])
    solid = terrain.solid(x, y)
    edge = solid & ~(
        np.roll(solid, 1, 0) & np.roll(solid, -1, 0) & np.roll(solid, 1, 1) & np.roll(solid, -1, 1)
    )
    assert edge.sum() > 800 and gaps_to(shapely.multipoints(seen[::5]), x[edge], y[edge]).max() < 0.3


def test_from_above_parapets_and_roofs_stand_where_it_is_solid(screen):
    terrain = village("plain")
    session = session_on(terrain, start=(160, 120, 0))
    x, y, z = points_in(screen, session, from_above(session, 30, 600))
    standing = (z > terrain.height(x, y) + terrain.water_depth(x, y) + 0.4) & (np.hypot(x - 160, y - 120) > 3)
    solid, by_the_lake = terrain.solid(x, y), x > 155
    assert standing[solid].mean() > 0.97 and (solid & by_the_lake).sum() > 1000
    assert solid[standing & by_the_lake].mean() > 0.85  # the rest are pixels on their edges


def test_the_ground_and_the_road_are_drawn_at_the_wheels_heights(screen):
    terrain = lumpy()
    terrain.add_road([(20, 100), (220, 140)], 7)
    terrain.add_road([(120, 120), (110, 220)], 4, "dirt")
    session = session_on(terrain, start=(118, 119, -1.4))
    x, y, z = points_in(screen, session, from_above(session, 16, 480))
    off = (z - terrain.height(x, y))[np.hypot(x - 118, y - 119) > 3]
    assert np.abs(off[terrain.surface(x, y)[np.hypot(x - 118, y - 119) > 3] == "grass"]).max() < 0.2
    assert np.percentile(np.abs(off), 60) < 0.02 and off.min() > -0.03


def colours_at(screen, session, view, x, y):
    points = np.stack([x, y, session.world.terrain.height(x, y)], axis=-1)
    return at_points(at_noon(screen, session, view), view, points)


def is_green(colours):
    return (colours[..., 1] > colours[..., 0] + 6) & (colours[..., 1] > colours[..., 2] + 25)


@pytest.mark.parametrize(("away", "reach", "blur"), [(0, 14, 0.4), (24, 14, 0.5), (130, 14, 0.8)])
def test_a_road_is_painted_where_its_surface_is_near_and_far(screen, away, reach, blur):
    terrain = flat(400)
    points = [(20, 195 + 0.04 * away), (200 + away, 203), (380, 212)]
    terrain.add_road(points, 5)
    session = session_on(terrain, start=(200, 190, 0))
    x, y = np.random.default_rng(1).uniform((187 + away, 194), (213 + away, 213), (6000, 2)).T
    green = is_green(colours_at(screen, session, from_above(session, reach, 400, (away, 10)), x, y))
    gaps = gaps_to(shapely.LineString(points), x, y) - 2.5
    assert not green[gaps < -blur].any() and green[gaps > blur].mean() > 0.97


def test_no_grass_shows_through_a_road_in_a_view_from_afar(screen):
    """From there the ground is simplified, and so rises above the road's cells in their hollows."""
    terrain = flat()
    terrain.add_road([(100, 20), (100, 180)], 5)
    for y in range(84, 118, 3):
        terrain.sculpt("lower", 100, y, 1.5, 0.05)
    session = session_on(terrain, start=(100, 100, 0))
    x, y = np.meshgrid(np.linspace(98.5, 101.5, 13), [*np.arange(84, 96, 0.2), *np.arange(106, 118, 0.2)])
    assert not is_green(colours_at(screen, session, seen_from(session, 100, 60, 45, 0, 0.85), x, y)).any()


@fast_only
def test_each_surface_has_its_own_colour_and_only_wide_asphalt_has_lines(screen):
    terrain = flat()
    roads = {80: (7, "asphalt"), 92: (4, "asphalt"), 108: (7, "gravel"), 120: (7, "dirt")}
    for y, (width, surface) in roads.items():
        terrain.add_road([(20, y), (180, y)], width, surface)
    session = session_on(terrain, start=(100, 100, 0))
    x, y = np.meshgrid(np.arange(80, 120, 0.25), list(roads))
    wide, narrow, gravel, dirt = colours_at(screen, session, from_above(session, 25, 900), x, 1.0 * y)
    assert 0.25 < (wide.min(axis=1) > 150).mean() < 0.5 and narrow.max() < 130
    assert gravel.mean() > narrow.mean() + 30 and dirt[:, 0].mean() > dirt[:, 2].mean() + 50


def test_each_lake_is_drawn_at_its_own_level_and_comes_and_goes_with_undo(screen):
    terrain = lumpy(rise=0.1)
    session = session_on(terrain, start=(120, 120, 0))
    view = from_above(session, 60, 360)
    x, y = np.array([(95.0, 92), (145, 150)]).T
    assert is_green(colours_at(screen, session, view, x, y)).all()
    for each in zip(x, y, strict=True):
        terrain.add_lake(box(*each, 16))
    red, _, blue = colours_at(screen, session, view, x, y).T
    levels = terrain.height(x, y) + terrain.water_depth(x, y)
    drawn = at_points(drawn_points(screen, view), view, np.column_stack([x, y, levels]))
    assert (blue > red + 30).all() and drawn[:, 2] == pytest.approx(levels, abs=0.05) and np.ptp(levels) > 3
    terrain.undo()
    assert is_green(colours_at(screen, session, view, x, y)).tolist() == [False, True]


@fast_only
def test_a_building_comes_and_goes_and_the_side_camera_shows_none_of_it_below_the_cut(screen):
    terrain = flat()
    terrain.add_area(box(10, 10, 5), "clearing")
    session = session_on(terrain, start=(100, 100, 0))
    session.settings.time = "noon"  # or its shadow would fall across the cut
    before = picture(screen, session, "side")
    terrain.add_building(box(94, 102, 3, 6))
    changed = np.abs(picture(screen, session, "side") - before).max(axis=2) > 40
    cut = int(session.look(screen.size).view.to_pixels(np.array([101.0, 100, 0]))[1])
    assert changed[:130].mean() > 0.2 and not changed[cut:].any()
    terrain.undo()
    terrain.add_building(box(108, 102, 4, 6))  # in front of the cut
    assert np.abs(picture(screen, session, "side") - before)[: cut // 2].max() < 8


def test_the_chase_camera_stays_out_of_buildings():
    terrain = flat()
    house = shapely.Polygon(terrain.add_building(box(100, 90, 12, 5), 12).points)
    session = session_on(terrain, start=(100, 99, 0))
    for _ in range(4):
        view = play(session, ":0.2").look((480, 300)).view
        assert house.distance(shapely.Point((view.origin + view.eye)[:2])) > 0.1


@pytest.mark.parametrize("above", [False, True])
def test_a_route_shows_on_a_road_at_every_distance(screen, above):
    from sim.render.props.items import Ribbon

    terrain = flat(240)
    terrain.add_road([(120, 20), (120, 220)])
    session, north = session_on(terrain, start=(120, 100, 0)), np.arange(105.0, 135.0)
    view = from_above(session, 40, 480) if above else seen_from(session, 123, 92, 4.0, 0.0)
    route = Ribbon(np.array([(121.5, 30), (121.5, 210)]), "route")
    places = np.column_stack([121.5 + 0 * north, north, 0 * north])
    red, _, blue = at_points(scene_pixels(screen, session, view, ribbons=[route]), view, places).T
    assert (blue - red > 30).mean() > 0.8 and blue.min() > 150  # some points are on its white arrows
