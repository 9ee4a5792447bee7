"""The ground, as real OpenGL draws it."""

from dataclasses import replace

import numpy as np
import pytest
from pixels import draw, picture, render
from support import Shifted, play, session_on, shaped

import sim
from sim.render.camera.view import View, orthographic
from sim.render.quality import QUALITIES
from sim.terrain.scenery import cover
from sim.terrain.scenery.patterns import clouds

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize("ground", ["checkerboard", "twisted", "dunes"])
def test_the_drawn_ground_is_the_one_driven_on_for_24_m(screen, ground):
    terrain, x, y = {
        "checkerboard": (shaped(lambda x, y: (x + y) % 2 * 2 - 1), 100.3, 100.6),
        "twisted": (sim.HeightMap(np.random.default_rng(0).uniform(-1, 1, (200, 200))), 103.9, 96.1),
        "dunes": (sim.PerlinTerrain(7, "dunes"), -1234.5, -77.7),
    }[ground]
    session = session_on(terrain, "trike", (x, y, 0))
    origin = session.world.pose.position
    points = draw(
        screen, session, View(origin, np.array([0, 0, 30.0]), np.eye(3), orthographic(24, 1, 60), (701, 701))
    )
    points = points[np.hypot(*(points[..., :2] - origin[:2]).T).T > 2.5]
    # The rasteriser moves vertices by up to 1/512 of a pixel, and a multisampled depth lies off the centre.
    limit = 1e-3 if screen.quality == "fast" else 0.1
    assert np.abs(points[:, 2] - terrain.height(points[:, 0], points[:, 1])).max() < limit


@pytest.mark.parametrize("landscape", ["dunes", "mountains"])
def test_no_sky_shows_through_the_ground_also_after_sculpting(screen, landscape):
    terrain = sim.PerlinTerrain(7, landscape)
    session = session_on(terrain)
    session.view.wireframe = True
    x, y, _ = session.world.pose.position
    for step in range(8):
        terrain.sculpt("raise" if step % 2 else "lower", x + 30 * (step - 3), y + 40, 20 + 9 * step, 12)
        session.world.place(x + 13.7 * step, y - 5.3 * step, 0.8 * step)
        session.playback.hold_still()
        if screen.quality == "high" and step % 3 != 1:  # it leaves out no vertex, so its views differ little
            continue
        view = replace(session.look(screen.size).view, size=(900, 500))
        sky = np.isnan(draw(screen, session, view)[..., 0])
        # Under the skyline, a column of pixels is all ground. A cliff's edge may overhang in perspective.
        enclosed = sky[1:] & np.logical_or.accumulate(~sky, axis=0)[:-1]
        open_to_a_side = (
            np.logical_and.accumulate(sky, axis=1) | np.logical_and.accumulate(sky[:, ::-1], axis=1)[:, ::-1]
        )
        assert not (enclosed & ~open_to_a_side[1:])[:, np.r_[:380, 520:900]].any()


def test_ground_reaches_past_2_km_and_edits_show_at_every_level(screen):
    terrain = sim.PerlinTerrain()
    session = session_on(terrain, start=(0, 0, 0))
    origin = session.world.pose.position
    view = View(origin, np.array([0, 0, 900.0]), np.eye(3), orthographic(2100, 1, 1800), (421, 421))
    strip = replace(view, projection=orthographic(2100 * 3 / 421, 421 / 3, 1800), size=(421, 3))  # its middle
    before = draw(screen, session, view)[..., 2]
    assert np.isfinite(before).all()
    for distance in (20, 60, 110, 220, 450, 900, 1700):
        terrain.sculpt("raise", distance, 0, 12 + 0.28 * distance, 20)
        assert (draw(screen, session, strip)[1, :, 2] - before[210])[210 + distance // 10] > 12
        terrain.undo()
    assert draw(screen, session, view)[..., 2] == pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize(
    ("hidden_screen", "way"),
    [("fast", (1, 0)), ("fast", (-1, -1)), ("high", (-1, -1))],
    indirect=["hidden_screen"],
    scope="module",
)
def test_streaming_does_not_pop(screen, way, monkeypatch):
    """A window moves when the vehicle is halfway between two strips. That must show nothing."""
    monkeypatch.setattr("sim.render.ground.clipmap.STREAMING_BUDGET", np.inf)
    session = session_on(sim.PerlinTerrain(7, "mountains"), start=(0, 0, 0))
    # The first three lines move the windows with cells of 1, 4 and 8 m. At 0 all the drawn borders move.
    for line, step in ((2, 1), (8, 4), (16, 8), (0, 8)):
        heights, windows = [], []
        for distance in (line - 0.002, line + 0.002):
            origin = np.append(np.multiply(way, distance), 0.0)
            view = View(
                origin, (0, 0, 900.0) - origin, np.eye(3), orthographic(44 * step, 1, 1800), (320, 320)
            )
            heights.append(draw(screen, session, view)[..., 2])
            level = screen.compositor.renderer.clipmap.levels[step.bit_length() - 1]
            windows.append((level.west, level.south))
        assert (windows[0] != windows[1]) == (line != 0)
        assert np.percentile(np.abs(heights[1] - heights[0]), 99.9) < 0.05


def test_the_drawn_ground_is_known_exactly_at_every_level_of_detail(screen):

    session = session_on(sim.PerlinTerrain(7, "mountains"), "trike", (301.3, 197.8, 0))
    origin = session.world.pose.position
    view = View(origin, np.array([0, 0, 300.0]), np.eye(3), orthographic(150, 1, 600), (301, 301))
    x, y, z = draw(screen, session, view).reshape(-1, 3).T
    clipmap, off_the_vehicle = screen.compositor.renderer.clipmap, np.hypot(x - 301, y - 198) > 3
    heights = clipmap.drawn_fields(origin, x, y)[:, 0]
    # A centre point blends a little apart from its corners, and a multisampled depth lies off the centre.
    limit = 0.06 if screen.quality == "fast" else 0.8
    assert np.abs(heights - z)[off_the_vehicle].max() < limit


def test_a_hill_shades_the_ground_east_of_it(screen):
    def brightness(x):
        ridge = shaped(lambda x, y: np.maximum(30 - abs(x), 0), 300)
        return picture(screen, session_on(ridge, start=(x, 150, 0)), "top").mean()

    assert brightness(195) < 0.8 * brightness(105)


def test_the_picture_is_the_same_10_000_km_away(screen, monkeypatch):
    terrain, far = sim.PerlinTerrain(7), 610 * 16_384  # whole periods of the ground's patterns
    pictures = []
    for shift in (0, far):
        # The cover's patches belong to the place, so they are moved along with the ground.
        monkeypatch.setattr(cover, "clouds", lambda x, y, *rest, by=shift: clouds(x - by, y + by, *rest))
        session = play(session_on(Shifted(terrain, shift, -shift), start=(shift + 3, 3 - shift, 1)), "F W:1")
        pictures.append(picture(screen, session))
    assert np.mean(np.abs(pictures[0] - pictures[1]).max(axis=2) > 8) < 0.002


def test_the_light_has_no_seam_where_two_levels_meet(screen):
    session = session_on(sim.PerlinTerrain(7, "dunes"), start=(0, 0, 0))
    origin, reach = session.world.pose.position, QUALITIES[screen.quality].far_reach
    # A close look at the south border of the 4 m level, which crosses the middle of the picture.
    view = View(origin, np.array([0, -4.0 * reach, 200]), np.eye(3), orthographic(2, 60, 400), (900, 60))
    render(screen, session, view)
    pixels = screen.compositor.renderer.target.pixels().astype(int)
    assert np.abs(pixels[29] - pixels[30]).max() <= np.abs(np.diff(pixels[:28], axis=0)).max() + 1
