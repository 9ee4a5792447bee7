"""The side camera's cut, and the country behind it and before it."""

import numpy as np
import pytest
from pixels import at_noon, at_points, drawn_points, fast_only, scene_pixels
from support import flat, session_on, shaped

import sim
from sim.render.camera.side import SideCamera
from sim.render.props.items import Ribbon

pytestmark = pytest.mark.graphics


def side_view(session, speed, size=(640, 360)):
    world, camera = session.world, SideCamera()
    camera.follow(world.terrain, world.vehicle, world.pose, speed, 0.0)
    return camera.view(world.terrain, world.vehicle, world.pose, size)


@pytest.mark.parametrize("speed", [0, 22])
def test_the_profile_is_exact_and_under_it_lie_a_strip_of_earth_and_more_ground(screen, speed):
    terrain = shaped(lambda x, y: 0.3 * y + 0.25 * np.sin(y) * (abs(y) > 2))
    session = session_on(terrain, start=(100, 100, 0))
    view = side_view(session, speed)
    pixels = at_noon(screen, session, view)
    x, y = view.origin[0] + view.cut[3], 100 + np.linspace(-3, 3 + 0.8 * speed, 40)
    columns, rows = view.to_pixels(np.column_stack([x + 0 * y, y, terrain.height(x, y)])).astype(int).T
    around = pixels[rows[:, None] + np.arange(-1, 3), columns[:, None]]
    assert around.min(axis=2).max(axis=1).min() > 170  # the pale line
    (red, green, _), (lower_red, lower_green, _) = (pixels[rows + down, columns].T for down in (9, 40))
    assert (red > green).all() and np.mean(lower_green > lower_red) > 0.9
    earth = (pixels[..., 0] > 1.1 * pixels[..., 1])[rows.min() :]
    assert earth.sum() < 0.08 * pixels[..., 0].size


@fast_only
def test_no_sky_shows_between_the_face_and_the_ground(screen):
    session = session_on(sim.PerlinTerrain(7, "dunes"))
    view = side_view(session, 22)
    scene_pixels(screen, session, view)
    sky = np.isnan(drawn_points(screen, view)[..., 0])
    assert sky[0].all() and not sky[200:].any()


@fast_only
def test_far_hills_and_woods_stand_behind_the_profile_and_no_tree_before_it(screen):
    terrain = sim.HeightMap(np.array([[150.0, 0, 0, 0]] * 4), 1000)
    terrain.scenery = "forest"
    session = session_on(terrain, start=(1500, 1500, 0))
    view = side_view(session, 22)
    scene_pixels(screen, session, view)
    x, y, z = drawn_points(screen, view).reshape(-1, 3).T
    seen = np.isfinite(z)
    x, z, trees = x[seen], z[seen], (z[seen] > terrain.height(x[seen], y[seen]) + 4)
    assert np.sum((x < 700) & (z > 40)) > 500
    assert np.histogram(1500 - x[trees], [0, 100, 300, 1000])[0].min() > 200
    assert len(terrain.obstacles(1510, 1500, 1550, 1550)) > 3 and x[trees].max() < 1508


@fast_only
def test_a_ridge_in_front_of_the_cut_hides_nothing(screen):
    pictures = []
    for ridge in (0, 45):
        ground = shaped(lambda x, y, top=ridge: np.clip(2 * (np.minimum(x, 70 - x) - 12), 0, top), 400)
        session = session_on(ground, start=(200, 200, 0))
        view = side_view(session, 22)
        pictures.append(scene_pixels(screen, session, view)[: int(view.to_pixels(view.origin)[1])])
    assert np.mean(np.abs(pictures[0] - pictures[1]).max(axis=2) > 25) < 0.002


@fast_only
def test_a_route_that_turns_right_goes_on_in_front_of_the_cut(screen):
    session = session_on(flat(), start=(100, 100, 0))
    view = side_view(session, 10)
    route = Ribbon(np.array([(90.0, 110.0), (150.0, 110.0)]), "route")
    pixels = scene_pixels(screen, session, view, ribbons=[route])
    blue = pixels[..., 2] > pixels[..., 0] + 80
    assert at_points(blue, view, (95, 110, 0)) and blue[-20].any()
