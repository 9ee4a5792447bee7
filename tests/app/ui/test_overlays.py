"""The HUD and the overlays, as real OpenGL draws them."""

import numpy as np
import pytest
from pixels import drawn_points, picture
from support import play, session_on

import sim

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_the_brush_lands_on_the_pixel_under_the_mouse_also_on_hidpi(screen, camera, pixel_ratio, monkeypatch):
    monkeypatch.setattr(screen, "pixel_ratio", pixel_ratio)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "trike"), "E F")
    session.sculptor.point((0.2, 0.55))
    assert picture(screen, session, camera).shape == (300 * pixel_ratio, 480 * pixel_ratio, 3)
    shown = drawn_points(screen, screen.frame_renderer.view)[165 * pixel_ratio, 96 * pixel_ratio]
    assert session.sculptor.spot == pytest.approx(shown[:2], abs=0.6)


@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_the_explain_overlay_marks_each_contact_point(screen, contact, monkeypatch):
    monkeypatch.setattr(screen.frame_renderer, "overlays", True)
    monkeypatch.setattr(screen, "pixel_ratio", 3)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "car"), "H X M" if contact == "basic" else "H X")
    pixels = picture(screen, session, "side")
    for column, row in screen.frame_renderer.view.to_pixels(session.world.pose.contact_points).astype(int):
        assert (
            np.abs(pixels[row - 4 : row + 5, column - 4 : column + 5] - (255, 77, 191)).sum(axis=2).min() < 20
        )
