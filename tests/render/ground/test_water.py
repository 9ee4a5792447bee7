"""Lakes and sea, as real OpenGL draws them."""

import numpy as np
import pytest
from pixels import at_noon, at_points, from_above, picture, scene_pixels
from support import drive, flat, session_on, shaped

from sim.render.camera.view import View, looking, perspective

pytestmark = pytest.mark.graphics


def beach(level=0.0):
    """The shore runs east and west through the middle, and the water deepens northwards."""
    terrain = shaped(lambda x, y: np.clip(-0.2 * y, -8, 3))
    terrain.water_level = level
    return terrain


def is_blue(colours):
    return colours[..., 2] > 1.15 * colours[..., 0]


@pytest.mark.parametrize("level", [0.0, -2.0])
def test_water_begins_at_its_level_and_darkens_with_depth(screen, level):
    terrain = beach(level)
    session = session_on(terrain, start=(100, 95, 0))
    view, north = from_above(session, 24, middle=(0, 20)), np.arange(96.0, 135.0)
    points = np.column_stack([0 * north + 110, north, 0 * north])
    colours, depth = (
        at_points(scene_pixels(screen, session, view), view, points),
        level - terrain.height(110, north),
    )
    assert not is_blue(colours[depth < -0.2]).any()
    assert is_blue(colours[depth > 0.9]).all()
    assert (colours[depth > 4, 2] > 1.1 * colours[depth > 4, 1]).all()  # unlike the green of shallows
    assert colours[depth > 4].sum(axis=1).max() < colours[(depth > 0.3) & (depth < 1.1)].sum(axis=1).min()


def test_digging_below_the_level_makes_a_pond_and_undoing_drains_it(screen):
    terrain = flat()
    terrain.water_level = -1.0
    session = session_on(terrain, start=(100, 100, 0))
    view, spot = from_above(session, 20), np.array([[110.0, 108.0, 0.0]])
    wet = []
    for change in (lambda: None, lambda: terrain.sculpt("lower", 110, 108, 6, 4), terrain.undo):
        change()
        wet.append(bool(is_blue(at_points(scene_pixels(screen, session, view), view, spot))[0]))
    assert wet == [False, True, False]


def test_the_sea_runs_to_the_horizon_from_high_on_an_island(screen):
    island = shaped(lambda x, y: 400 * (np.hypot(x, y) < 12) - 5.0, 60)
    island.water_level = 0.0
    session = session_on(island, start=(30, 39, 0))
    lens = perspective(0.8, 1.0, 1.0)
    view = View(session.world.pose.position, np.array([0, 0, 5.0]), looking(0, 0), lens, (200, 200))
    column = scene_pixels(screen, session, view)[:, 20].sum(axis=1)
    # The horizon is between rows 99 and 100. From 400 m up, the clipmap's own edge lies 12 to 31 rows lower.
    assert column[97] > column[108:140].max() + 40
    # Just under the horizon, `high` fades the sea into the sky: row 102 is 35 darker, against 119 in `fast`.
    assert column[97] > column[102:108].max() + 25


def test_a_fording_vehicle_is_under_water_up_to_the_level(screen):
    terrain = flat()
    session = session_on(terrain, start=(100, 100, 0))
    dry = picture(screen, session, "side")
    terrain.water_level = 0.75
    wet, view = picture(screen, session, "side"), screen.compositor.view
    door = np.array([[100.9, 100.0, 0.62], [100.9, 100.0, 0.95]])
    (below, above), (dry_below, dry_above) = at_points(wet, view, door), at_points(dry, view, door)
    assert below[0] < 0.8 * dry_below[0]
    assert below[2] > below[0] - 30
    assert above == pytest.approx(dry_above, abs=3)


def test_cells_stay_visible_under_deep_water(screen):
    session = session_on(beach(), start=(100, 95, 0))
    view = from_above(session, 3, middle=(5, 14))
    pixels = at_noon(screen, session, view, wireframe=True)
    diagonal, inside = at_points(pixels, view, np.array([[105.3, 109.3, 0], [105.22, 109.5, 0]]))
    assert diagonal[0] > inside[0] + 25
    assert is_blue(inside)
    assert inside[1] > inside[0] + 10  # the sand under it would be redder


def test_ripples_move_and_the_water_mirrors_a_hill(screen):
    def lake(hill):
        terrain = shaped(lambda x, y: np.clip(-0.3 * y, -6, 0.5) + hill * np.clip((y - 120) / 80, 0, 1), 500)
        terrain.water_level = 0.0
        return session_on(terrain, start=(250, 247, 0))

    def water(session):
        pixels, view = picture(screen, session), screen.compositor.view
        x, y = np.meshgrid(np.arange(262.0, 272.0), np.arange(275.0, 300.0))
        return at_points(pixels, view, np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]))

    session = lake(hill=0)
    open_water = water(session)
    drive(session.world, 0.7, brake=1.0)
    session.playback.hold_still()
    assert np.abs(water(session) - open_water).mean() > 0.5
    assert water(lake(hill=70))[:, 2].mean() < open_water[:, 2].mean() - 15  # green hill, not blue sky
