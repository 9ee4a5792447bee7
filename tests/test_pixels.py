"""What real OpenGL draws, with no display."""

from dataclasses import replace

import numpy as np
import pytest
from support import BUILT_IN, Shifted, flat, play, session_on, shaped

import sim
from sim.app.commands import choose_camera
from sim.render.quality import QUALITIES
from sim.render.view import View, orthographic

pytestmark = pytest.mark.graphics
SIZE = 480, 300


@pytest.fixture(scope="module", params=["fast", "high"])
def screen(request):
    from sim.app.screen import Screen

    with Screen(SIZE, request.param, headless=True) as screen:
        screen.painter.overlays = False
        yield screen


@pytest.fixture(autouse=True)
def no_opengl_error(screen):
    from OpenGL import GL

    yield
    assert GL.glGetError() == GL.GL_NO_ERROR


def picture(screen, session, camera="chase"):
    choose_camera(session, camera)
    return screen.picture(session).astype(int)


def drawn_points(screen, view):
    """The world point that each pixel of the last frame shows, from the depth buffer; NaN for sky."""
    from OpenGL import GL

    from sim.render.target import Target

    source, plain = screen.painter.renderer.target, Target(1, offscreen=True)
    source.begin(view.size)
    drawn_in = int(GL.glGetIntegerv(GL.GL_FRAMEBUFFER_BINDING))
    plain.begin(view.size)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, drawn_in)
    GL.glBlitFramebuffer(0, 0, *view.size, 0, 0, *view.size, GL.GL_DEPTH_BUFFER_BIT, GL.GL_NEAREST)
    plain.begin(view.size)
    depth = np.empty(view.size[::-1], np.float32)
    GL.glReadPixels(0, 0, *view.size, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, depth)
    x, y = np.meshgrid(*((np.arange(side) + 0.5) / side * 2 - 1 for side in view.size))
    clip = np.dstack([x, y, np.where(depth < 1, depth.astype(float) * 2 - 1, np.nan), np.ones_like(x)])
    points = clip @ np.linalg.inv(view.matrix).T
    return (points[..., :3] / points[..., 3:] + view.origin)[::-1]


def render(screen, session, view):
    """The scene from any view, with the wireframe on so that no scatter stands on the ground."""
    from sim.render.scene import Scene

    screen.painter.renderer.draw(Scene(session.world.terrain, session.stance(1), session.trail, view, True))


def draw(screen, session, view):
    render(screen, session, view)
    return drawn_points(screen, view)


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
    session.wireframe = True
    x, y, _ = session.world.pose.position
    for step in range(8):
        terrain.sculpt("raise" if step % 2 else "lower", x + 30 * (step - 3), y + 40, 20 + 9 * step, 12)
        session.world.place(x + 13.7 * step, y - 5.3 * step, 0.8 * step)
        session.hold_still()
        picture(screen, session)
        view = replace(screen.painter.view, size=(900, 500))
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
    before = draw(screen, session, view)[..., 2]
    assert np.isfinite(before).all()
    for distance in (20, 60, 110, 220, 450, 900, 1700):
        terrain.sculpt("raise", distance, 0, 12 + 0.28 * distance, 20)
        assert (
            draw(screen, session, view)[210, 210 + distance // 10, 2] - before[210, 210 + distance // 10]
        ) > 12
        terrain.undo()
    assert draw(screen, session, view)[..., 2] == pytest.approx(before, abs=1e-3)


def test_streaming_does_not_pop(screen):
    """A small move across the line where every level shifts changes no height by more than a sliver."""
    session = session_on(sim.PerlinTerrain(7, "mountains"), start=(0, 0, 0))
    heights = []
    for x in (-0.01, 0.01):
        origin = np.array([x, x, 0.0])
        view = View(origin, np.array([-x, -x, 900.0]), np.eye(3), orthographic(700, 1, 1800), (400, 400))
        heights.append(draw(screen, session, view)[..., 2])
    assert np.abs(heights[1] - heights[0]).max() < 0.3  # in a picture of 3.5 m pixels


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
def test_no_hill_hides_the_vehicle(screen, camera):
    pit = shaped(lambda x, y: np.clip(2.5 * (np.hypot(x, y) - 4), 0, 40))
    ledge = shaped(lambda x, y: np.clip(-4 * (y + 3), 0, 60) + np.clip(3 * (x - 2), 0, 60))
    steep = sim.PerlinTerrain(7, "mountains")
    random = np.random.default_rng(0)
    places = [(pit, (100, 100, 1)), (ledge, (100, 100, 0))] + [
        (steep, random.uniform(-900, 900, 3)) for _ in range(6)
    ]
    for terrain, start in places:
        session = session_on(terrain, "car", tuple(start))
        red, green, blue = picture(screen, session, camera).transpose(2, 0, 1)
        assert np.sum((red > 1.9 * green) & (red > 1.6 * blue)) > 150  # the car's paint
        eye = screen.painter.view.origin + screen.painter.view.eye
        assert camera == "side" or eye[2] > terrain.height(*eye[:2])


def test_the_side_views_cut_is_filled_up_to_the_ground_under_the_wheels(screen):
    session = session_on(shaped(lambda x, y: 0.3 * y + np.clip(x - 1, 0, 9)), start=(100, 100, 0))
    pixels = picture(screen, session, "side")
    x, y = screen.painter.view.to_pixels(np.array([101.0, 104, 1.2])).astype(int)
    (red, green, _), (above_red, above_green, _) = pixels[y + 25, x], pixels[y - 12, x]
    assert red > 1.15 * green  # earth
    assert above_green > above_red  # grass


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
def test_the_wireframe_shows_borders_diagonals_and_centres(screen, camera):
    session = session_on(flat(), "trike", (100, 100, 0.3))
    session.wireframe = True
    session.cameras[camera].zoom(9 * (camera != "side"))
    pixels = picture(screen, session, camera)

    south = 102 if camera == "side" else 100  # a cell that the trike does not hide

    def ink_at(x, y):
        column, row = screen.painter.view.to_pixels(np.array([x, y, 0.0])).astype(int)
        return pixels[row - 1 : row + 2, column - 1 : column + 2].reshape(-1, 3)

    assert ink_at(98, south + 0.5).min(axis=1).max() > 170  # white
    assert (ink_at(98.25, south + 0.25) @ (-1, 0, 1)).max() > 0  # blue
    assert (ink_at(98.5, south + 0.5) @ (1, -1, 0)).max() > 40  # red


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_shadow_lies_east_of_the_vehicle_and_marks_lie_behind_it(screen, name):
    session = play(session_on(flat(), name, (100, 100, 0)), "W:1.6 Space:1")
    pixels, (x, y, _) = picture(screen, session, "top"), session.world.pose.position
    wheel = session.world.vehicle.wheels[-1]

    def brightness(east, north):
        column, row = screen.painter.view.to_pixels(np.array([x + east, y + north, 0.0])).astype(int)
        return np.median(pixels[row - 3 : row + 4, column].sum(axis=1))

    assert brightness(abs(wheel.x) + 0.9, -0.3) < 0.8 * brightness(-abs(wheel.x) - 0.9, -0.3)
    behind = -session.world.vehicle.reach - 0.5
    assert brightness(-abs(wheel.x), behind) < 0.96 * brightness(-abs(wheel.x) - 0.6, behind)


def test_a_hill_shades_the_ground_east_of_it(screen):
    def brightness(x):
        ridge = shaped(lambda x, y: np.maximum(30 - abs(x), 0), 300)
        return picture(screen, session_on(ridge, start=(x, 150, 0)), "top").mean()

    assert brightness(195) < 0.8 * brightness(105)


def test_the_picture_is_the_same_10_000_km_away(screen):
    terrain, far = sim.PerlinTerrain(7), 610 * 16_384  # whole periods of the ground's patterns
    pictures = []
    for shift in (0, far):
        session = play(session_on(Shifted(terrain, shift, -shift), start=(shift + 3, 3 - shift, 1)), "F W:1")
        pictures.append(picture(screen, session))
    assert np.mean(np.abs(pictures[0] - pictures[1]).max(axis=2) > 8) < 0.002


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_the_brush_lands_on_the_pixel_under_the_mouse_also_on_hidpi(screen, camera, pixel_ratio, monkeypatch):
    monkeypatch.setattr(screen, "pixel_ratio", pixel_ratio)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "trike"), "E F")
    session.sculptor.point((0.2, 0.55))
    assert picture(screen, session, camera).shape == (300 * pixel_ratio, 480 * pixel_ratio, 3)
    shown = drawn_points(screen, screen.painter.view)[165 * pixel_ratio, 96 * pixel_ratio]
    assert session.sculptor.spot == pytest.approx(shown[:2], abs=0.6)


@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_the_explain_overlay_marks_each_contact_point(screen, contact, monkeypatch):
    monkeypatch.setattr(screen.painter, "overlays", True)
    monkeypatch.setattr(screen, "pixel_ratio", 3)
    session = play(session_on(sim.PerlinTerrain(7, "dunes"), "car"), "H X M" if contact == "basic" else "H X")
    pixels = picture(screen, session, "side")
    for column, row in screen.painter.view.to_pixels(session.world.pose.contact_points).astype(int):
        assert (
            np.abs(pixels[row - 4 : row + 5, column - 4 : column + 5] - (255, 77, 191)).sum(axis=2).min() < 20
        )


def test_the_light_has_no_seam_where_two_levels_meet(screen):
    session = session_on(sim.PerlinTerrain(7, "dunes"), start=(0, 0, 0))
    origin, reach = session.world.pose.position, QUALITIES[screen.quality].far_reach
    # A close look at the south border of the 4 m level, which crosses the middle of the picture.
    view = View(origin, np.array([0, -4.0 * reach, 200]), np.eye(3), orthographic(2, 60, 400), (900, 60))
    render(screen, session, view)
    pixels = screen.painter.renderer.target.pixels().astype(int)
    assert np.abs(pixels[29] - pixels[30]).max() <= np.abs(np.diff(pixels[:28], axis=0)).max() + 1


def test_the_context_is_one_that_macos_gives_and_no_audio_was_started_for_it(screen):
    from OpenGL import GL

    from sim.app.sdl import pygame

    assert GL.glGetIntegerv(GL.GL_CONTEXT_PROFILE_MASK) == GL.GL_CONTEXT_CORE_PROFILE_BIT
    assert GL.glGetIntegerv(GL.GL_CONTEXT_FLAGS) & GL.GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
    assert pygame.mixer.get_init() is None
