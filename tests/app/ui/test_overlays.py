"""The HUD and the overlays, as real OpenGL draws them."""

import pickle

import numpy as np
import pytest
from pixels import drawn_points, picture
from support import flat, play, session_on

import sim

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_the_brush_lands_on_the_pixel_under_the_mouse_also_on_hidpi(screen, camera, pixel_ratio, monkeypatch):
    monkeypatch.setattr(screen, "pixel_ratio", pixel_ratio)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "trike"), "E F")
    picture(screen, session, camera)
    column = 96 * pixel_ratio  # the side camera draws a narrow slice of ground, so take a row just inside it
    top = int(np.isfinite(drawn_points(screen, screen.frame_renderer.view)[:, column, 0]).argmax())
    row = top + 4 * pixel_ratio if camera == "side" else 165 * pixel_ratio
    session.sculptor.point(((column + 0.5) / screen.size[0], (row + 0.5) / screen.size[1]))
    assert picture(screen, session, camera).shape == (300 * pixel_ratio, 480 * pixel_ratio, 3)
    shown = drawn_points(screen, screen.frame_renderer.view)[row, column]
    assert session.sculptor.spot == pytest.approx(shown[:2], abs=0.3)


@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_the_explain_overlay_marks_each_contact_point(screen, contact, monkeypatch):
    monkeypatch.setattr(screen.frame_renderer, "overlays", True)
    monkeypatch.setattr(screen, "pixel_ratio", 3)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "car"), "X M" if contact == "basic" else "X")
    pixels = picture(screen, session, "side")
    near_side = session.world.pose.contact_points[session.world.vehicle.hubs[:, 0] > 0]
    for column, row in screen.frame_renderer.view.to_pixels(near_side).astype(int):
        assert (
            np.abs(pixels[row - 4 : row + 5, column - 4 : column + 5] - (255, 77, 191)).sum(axis=2).min() < 20
        )


def test_each_part_of_the_hud_is_drawn_and_the_middle_stays_clear(screen):
    session = play(session_on(flat()), "W:1")
    session.notices.showing.clear()
    bare = screen.picture(session).astype(int)
    screen.frame_renderer.overlays = True
    covered = np.abs(screen.picture(session) - bare).max(axis=2) > 8
    parts = {
        "keys": covered[10:40, 10:60],
        "compass": covered[8:16, 200:280],
        "dashboard": covered[-45:-10, 10:120],
        "minimap": covered[-65:-10, -65:-10],
    }
    assert {name for name, part in parts.items() if part.mean() > 0.5} == set(parts)
    assert not covered[100:200, 150:330].any()


def test_drawing_changes_no_state(screen):
    session = play(session_on(flat()), "E X W:1")
    session.sculptor.point((0.3, 0.7))
    shot = session.look(0.5, 0.1, screen.size)
    parts = session.view, session.sculptor.spot, session.world.pose, session.playback.breadcrumbs
    before = pickle.dumps(parts)
    screen.frame_renderer.overlays = True
    screen.frame_renderer.draw(session, shot)
    assert pickle.dumps((session.view, session.sculptor.spot, *parts[2:])) == before
