"""What a real place adds to the picture: its skyline, its far lakes and woods, its names and its credits."""

import numpy as np
import pytest
from built import box
from pixels import at_points, draw, fast_only, scene_pixels
from support import flat, play, session_on

import sim
from sim.render.camera.view import View, looking, perspective
from sim.terrain.backdrop import Backdrop
from sim.terrain.features.feature import Feature
from sim.terrain.labels import Label

pytestmark = pytest.mark.graphics


def looking_north(session, up):
    return View(
        session.world.pose.position,
        np.array([0, 0, up]),
        looking(0, 0),
        perspective(1.0, 1.6, 0.3),
        (480, 300),
    )


def test_the_skyline_is_the_backdrop_s_and_it_meets_the_map_s_edge(screen):
    terrain, north = flat(400), np.arange(-20_000, 20_401, 200.0)
    ridge = 30 + 3000 * np.exp(-(((north - 15_000) / 3000) ** 2))
    terrain.backdrop = (Backdrop(np.tile(ridge[:, None], len(north)), -20_000, -20_000, 200.0),)
    session = session_on(terrain, start=(200, 380, 0))
    _, y, z = draw(screen, session, looking_north(session, 20.0))[:, 240].T
    # In `fast` the cells out there are 1 km wide, and cut off the very top.
    assert np.nanmax(z) == pytest.approx(3030, abs=250) and y[np.nanargmax(z)] == pytest.approx(
        15_000, abs=1000
    )
    assert abs(z[abs(y - 425) < 8]).max() < 4  # it does not step up by the 30 m that the two differ


@fast_only
def test_a_lake_and_a_wood_show_from_kilometres_away(screen):
    terrain = sim.HeightMap(np.zeros((3, 3)), 4000)
    session = session_on(terrain, start=(4000, 500, 0))
    view, places = looking_north(session, 900.0), [(3000, 4500, 0), (5000, 4500, 0), (4000, 6500, 0)]
    before = at_points(scene_pixels(screen, session, view), view, places)
    terrain.add_lake(box(3000, 4500, 600, 900), 0.0)
    terrain.add_area(box(5000, 4500, 600, 900), "woods")
    lake, wood, neither = at_points(scene_pixels(screen, session, view), view, places) - before
    assert lake[2] - lake[0] > 25 and wood.sum() < -25 and abs(neither).max() < 4


@fast_only
def test_credits_show_even_with_no_hud_and_names_on_the_map_and_the_dashboard(screen):
    screen.compositor.overlays = True

    def changed(script, change):
        pictures = []
        for with_it in (False, True):
            terrain = flat(400)
            road = terrain.add_road([(200, 100), (200, 300)])
            if with_it:
                change(terrain, road)
            session = play(session_on(terrain, start=(200, 150, 0)), script, screen)
            pictures.append(session.picture(screen).astype(int))
        rows, columns = np.nonzero(abs(pictures[1] - pictures[0]).max(axis=2) > 30)
        return len(rows) > 40 and (rows.mean() / 300, columns.mean() / 480)

    def name_it(terrain, road):
        terrain.edits.put(
            1, Feature("road", road.points, 1, "asphalt", 6.0, name="High Street", line=road.line)
        )

    def credit(terrain, _):
        terrain.credits = ("© Those who measured it",)

    assert changed("F2 :0.1", credit)[0] > 0.95 and changed("Z :0.1", credit)[0] > 0.95
    down, across = changed(":0.1", name_it)
    assert down > 0.7 and across < 0.2
    down, across = changed(
        "Z :0.1", lambda terrain, _: setattr(terrain, "labels", (Label("Talheim", "town", 300, 300),))
    )
    assert (down, across) == pytest.approx((0.5 - 100 / 448, 0.5 + 100 / 448 / 1.6), abs=0.02)
