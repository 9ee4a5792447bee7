"""The HUD and the overlays, as real OpenGL draws them."""

import pickle
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from pixels import drawn_points, fast_only, picture
from support import flat, play, session_on

import sim

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize(
    ("hidden_screen", "camera", "pixel_ratio"),
    [*product(["fast"], ["chase", "side", "top"], [1, 2]), ("high", "top", 2)],  # aiming knows no quality
    indirect=["hidden_screen"],
    scope="module",
)
def test_the_brush_lands_on_the_pixel_under_the_mouse_also_on_hidpi(screen, camera, pixel_ratio, monkeypatch):
    monkeypatch.setattr(screen, "pixel_ratio", pixel_ratio)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "trike"), "E F")
    session.view.choose_camera(camera)
    session.look(screen.size)
    column, row = 96 * pixel_ratio, 165 * pixel_ratio
    session.sculptor.point(((column + 0.5) / screen.size[0], (row + 0.5) / screen.size[1]))
    assert picture(screen, session, camera).shape == (300 * pixel_ratio, 480 * pixel_ratio, 3)
    shown = drawn_points(screen, screen.compositor.view)[row, column]
    assert session.sculptor.spot == pytest.approx(shown[:2], abs=0.3)


@pytest.mark.parametrize("contact", ["sprung", "basic"])
@fast_only
def test_the_explain_overlay_marks_each_contact_point(screen, contact, monkeypatch):
    monkeypatch.setattr(screen.compositor, "overlays", True)
    monkeypatch.setattr(screen, "pixel_ratio", 3)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "car"), "X M" if contact == "basic" else "X")
    pixels = picture(screen, session, "side")
    near_side = session.world.pose.contact_points[session.world.vehicle.hubs[:, 0] > 0]
    for column, row in screen.compositor.view.to_pixels(near_side).astype(int):
        assert (
            np.abs(pixels[row - 4 : row + 5, column - 4 : column + 5] - (255, 77, 191)).sum(axis=2).min() < 20
        )


def test_each_part_of_the_hud_is_drawn_and_the_middle_stays_clear(screen):
    session = play(session_on(flat()), "W:1")
    session.notices.showing.clear()
    bare = session.picture(screen).astype(int)
    screen.compositor.overlays = True
    covered = np.abs(session.picture(screen) - bare).max(axis=2) > 8
    parts = {
        "keys": covered[10:40, 10:60],
        "compass": covered[8:16, 200:280],
        "dashboard": covered[-45:-10, 10:120],
        "minimap": covered[-65:-10, -65:-10],
    }
    assert {name for name, part in parts.items() if part.mean() > 0.5} == set(parts)
    assert not covered[100:200, 150:330].any()


@fast_only
def test_below_the_side_cameras_profile_the_brush_lands_on_the_profile(screen):
    session = play(session_on(flat(), "car", (100, 100, 0)), "E")
    session.sculptor.point((0.5, 0.9))
    picture(screen, session, "side")
    assert session.sculptor.spot == pytest.approx((101, 100), abs=0.1)


def hud_pixels(screen, session, size):
    """A mask of what the overlays cover, and the picture with them."""
    pictures = []
    for screen.compositor.overlays in (False, True):
        screen.compositor.draw(session.look(size))
        pictures.append(screen.compositor.renderer.target.pixels().astype(int))
    return np.abs(pictures[1] - pictures[0]).max(axis=2) > 8, pictures[1]


@fast_only
@pytest.mark.parametrize("size", [(1280, 720), (880, 660)])
@pytest.mark.parametrize("explain", [False, True])
def test_the_wireframes_legend_covers_no_other_panel_and_hides_with_the_hud(screen, size, explain):
    session = session_on(flat())
    session.view.explain = explain
    others, _ = hud_pixels(screen, session, size)
    session.view.wireframe = True
    covered, pixels = hud_pixels(screen, session, size)
    columns = slice(size[0] - 180, size[0] - 20)
    (rows,) = np.nonzero((covered & ~others)[:, columns].mean(axis=1) > 0.7)
    assert len(rows) == np.ptp(rows) + 1 == pytest.approx(110 * size[1] / 720, abs=2)
    for ink in ((255, 219, 51), (255, 51, 31)):  # of a diagonal, and of the centre
        assert np.abs(pixels[rows, columns] - ink).max(axis=2).min() < 3
    session.view.hud = False
    assert not hud_pixels(screen, session, size)[0][rows, columns].any()


@fast_only
def test_on_a_large_map_the_minimap_shows_the_ground_nearby_and_the_maps_edge(screen):
    terrain = sim.HeightMap(np.zeros((2, 2)), 20_000)
    terrain.water_level = -1.0
    terrain.sculpt("lower", 228, 9128, radius=50, amount=9)
    minimap = hud_pixels(screen, session_on(terrain, "car", (100, 9000, 0)), (1280, 720))[1][
        558:706, 1118:1266
    ]

    def at(east, north):
        return minimap[int(74 - north * 148 / 512), int(74 + east * 148 / 512)]

    assert (at(128, 128).argmax(), at(128, -128).argmax()) == (2, 1)  # the pond, and grass
    assert at(-100, 60)[0] > 200 and at(-100, 60).argmax() == 0
    assert at(-85, 60).argmax() == 1 and at(-115, 60).sum() < 0.5 * at(-85, 60).sum()


@fast_only
def test_the_minimap_shows_an_edit_when_its_stroke_ends(screen):
    terrain = flat()
    terrain.water_level = -1.0
    session = play(session_on(terrain), "E")

    def pond():
        return hud_pixels(screen, session, (880, 660))[1][547, 833].argmax() == 2  # at about (150, 150)

    assert not pond()
    terrain.sculpt("lower", 150, 150, radius=30, amount=9)
    with patch.object(type(session.sculptor), "painting", property(lambda _: True), create=True):
        assert not pond()
    assert pond()


@fast_only
def test_drawing_changes_no_state(screen):
    session = play(session_on(flat()), "E X W:1")
    session.sculptor.point((0.3, 0.7))
    shot = session.look(screen.size, 0.5, 0.1)
    parts = session.view, session.sculptor.spot, session.world.pose, session.playback.breadcrumbs
    before = pickle.dumps(parts)
    screen.compositor.overlays = True
    screen.compositor.draw(shot)
    assert pickle.dumps((session.view, session.sculptor.spot, *parts[2:])) == before
