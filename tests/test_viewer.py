"""`sim.viewer`: pictures, and a window for a program's own loop."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import ROOT, environment, flat, rising_north, world_on

import sim
import sim.viewer
from sim.app.sdl import pygame
from sim.viewer import Viewer, picture

pytestmark = pytest.mark.graphics
SIZE = 120, 80


@pytest.fixture(scope="module", autouse=True)
def closed_afterwards():
    yield
    pygame.quit()


def red(pixels):
    return pixels[..., 0] > 1.8 * pixels[..., 1:].max(axis=2)


def test_it_shows_the_world_as_it_is_now_and_the_right_way_up():
    world = world_on(flat(), "car")
    first = picture(world, size=SIZE)
    assert (first.shape, first.dtype) == ((80, 120, 3), np.uint8)
    assert (first[2].mean(axis=0).argmax(), first[-2].mean(axis=0).argmax()) == (2, 1)  # sky, and grass
    assert red(first)[40:, 45:75].sum() > 30
    assert not red(picture(world_on(world.terrain, "tank"), "top", SIZE)).sum() > 5

    rows, columns = np.nonzero(red(picture(world_on(rising_north(20), "car"), "side", (201, 99))))
    assert np.degrees(np.arctan(-np.polyfit(columns, rows, 1)[0])) == pytest.approx(20, abs=6)
    assert (picture(world, size=SIZE) == first).all()
    world.terrain.sculpt("raise", 100, 125, radius=12.0, amount=15.0)
    assert abs(picture(world, size=SIZE).astype(int) - first)[:30].max() > 60


def test_of_a_fleet_it_follows_one_and_shows_its_neighbours():
    terrain, car = flat(), sim.load_vehicle("car")
    fleet = sim.Fleet(terrain, car, [*range(10, 50, 4), 100, 104], 100, 0)
    alone, among = (
        picture(*each, "top", SIZE, **more)
        for *each, more in ((world_on(terrain, "car"), {}), (fleet, {"follow": 10}))
    )
    changed = abs(among.astype(int) - alone).max(axis=2) > 40
    assert changed[:, 66:].sum() > 50
    assert not changed[:, :62].any()


def test_repeated_pictures_make_no_further_opengl_objects_and_survive_the_end_of_pygame():
    world = world_on(flat(), "car")
    first = picture(world, size=SIZE)
    from OpenGL import GL

    def objects():
        kinds = GL.glIsTexture, GL.glIsBuffer, GL.glIsFramebuffer, GL.glIsRenderbuffer, GL.glIsProgram
        return [sum(map(exists, range(1, 2000))) for exists in kinds]

    made = objects()
    for side in range(30, 40):
        picture(world, size=(side, side))
    assert objects() == made
    with pytest.raises(sim.InputError, match="one thread"):
        ThreadPoolExecutor().submit(picture, world).result()
    pygame.quit()
    assert (picture(world, size=SIZE) == first).all()


@pytest.mark.parametrize(
    "bad",
    [{"world": None}, {"camera": "rear"}, {"camera": []}, {"quality": "best"}, {"time": 12}, {"follow": 1}]
    + [{"size": size} for size in (640, (0, 5), (5.5, 5), (9000, 5), (1, 2, 3), "ab")],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(sim.InputError, match=f"^{next(iter(bad))} must"):
        picture(**{"world": world_on(flat(20), "car"), **bad})


@pytest.mark.skipif(sys.platform == "win32", reason="it sends itself SIGTERM")
def test_with_no_display_it_leaves_the_callers_environment_and_signals_alone():
    code = (
        "import os, sys, sim; assert not {'pygame', 'OpenGL'} & set(sys.modules); import sim.viewer;"
        "world = sim.World(sim.HeightMap([[0] * 9] * 9), sim.load_vehicle('car'), 4, 4, 0);"
        "sim.viewer.picture(world, size=(8, 8));"
        "assert 'SDL_VIDEODRIVER' not in os.environ; os.kill(os.getpid(), 15)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment()).returncode == -15


def hue_masks(pixels):
    """Where it is plainly red, and plainly blue."""
    return red(pixels.astype(int)), red(pixels[..., ::-1].astype(int))


def test_a_picture_of_a_fleet_has_no_limit_of_eight():
    fleet = sim.Fleet(
        flat(), sim.load_vehicle("car"), np.append(100, 64 + 4 * np.arange(19)), [100] + [150] * 19
    )
    alone, among = (
        picture(each, size=(640, 360)).astype(int) for each in (world_on(fleet.terrain, "car"), fleet)
    )
    changed = (abs(among - alone).max(axis=2) > 60).sum(axis=0) > 5
    assert np.count_nonzero(np.diff(1 * changed) == 1) >= 15


@pytest.mark.parametrize("height", [25, 90, 400], ids=["joints", "blocks", "specks"])
def test_each_vehicle_of_each_fleet_is_drawn_at_its_place_in_its_colour(height):
    terrain, (rows, columns) = flat(800), np.mgrid[-2:3, -3:4].reshape(2, -1) * height / 7
    west = columns < 0
    tanks = sim.Fleet(
        terrain, sim.load_vehicle("tank"), 400 + 1.5 * columns[west][::2], 400 + rows[west][::2], 0.3
    )
    cars = sim.Fleet(terrain, sim.load_vehicle("car"), 403 + columns[~west], 400 + rows[~west])
    odd = np.arange(len(cars)) % 2 == 1
    with Viewer(terrain, (900, 600), headless=True, time="noon") as viewer:
        paints = np.where(odd[:, None], (1.0, 0, 0), (0, 0, 1.0))
        viewer.draw(
            [tanks, cars.state], eye=(400, 400, height), target=(400, 400, 0), colours=["blue", paints]
        )
        reds, blues = hue_masks(viewer.pixels())
        for fleet, is_red in (tanks, np.zeros(len(tanks), bool)), (cars, odd):
            # Looking straight down with north up, through a field of view of 50 degrees.
            x, y, z = (fleet.pose.position + np.array([-400, -400, 1.0])).T
            pixels = np.column_stack([x, -y]) * (300 / np.tan(np.radians(25)) / (height - z))[:, None] + (
                449.5,
                299.5,
            )
            assert viewer.project(np.add(fleet.pose.position, (0, 0, 1))) == pytest.approx(pixels)
            for (column, row), wanted in zip(pixels.round().astype(int), is_red, strict=True):
                near = np.s_[
                    max(row - (side := 450 // height + 1), 0) : row + side,
                    max(column - side, 0) : column + side,
                ]
                assert (reds[near].sum() > blues[near].sum()) == wanted and (reds | blues)[near].any()
        viewer.draw([tanks.state[:0]], eye=(400, 400, height), target=(400, 400, 0))
        assert not np.any(hue_masks(viewer.pixels()))


def test_a_marker_stands_where_a_pixel_was_picked_and_two_viewers_keep_their_own_pictures():
    terrain = rising_north(10)
    first, second = (Viewer(terrain, (320, 200), headless=True) for _ in range(2))
    camera = {"eye": (100, 40, 15), "target": (110, 100, 8)}
    first.draw(**camera)
    point = first.pick(80, 150)
    assert point[2] == pytest.approx(terrain.height(*point[:2])) and first.project(point) == pytest.approx(
        (80, 150)
    )
    assert first.pick(160, 0) is None
    second.draw(**camera, markers=[point[:2]])
    rows, columns = np.nonzero(abs(second.pixels().astype(int) - first.pixels()).max(axis=2) > 40)
    assert columns[rows.argmax()] == pytest.approx(second.project(np.add(point, (0, 0, 3)))[0], abs=4)
    assert 120 < rows.max() <= 152

    route = sim.plan_route(terrain, sim.load_vehicle("car"), (110, 70), (110, 120))
    second.draw(**camera, routes=[route])
    column, row = second.project((route.x[20], route.y[20], route.z[20])).round().astype(int)
    assert second.pixels()[row, column, 2] > first.pixels()[row, column, 2] + 30


def test_a_followed_vehicle_is_drawn_once_and_the_camera_glides_after_it():
    world, viewer = world_on(flat(), "car"), Viewer(flat(), SIZE, headless=True)
    viewer.draw([world], follow=world, colours=["blue"])
    assert (viewer.pixels() == picture(world, size=SIZE)).all()
    for _ in range(6):
        for _ in range(15):
            world.step(sim.Controls(1.0, 1.0))
        viewer.draw(follow=world)
    assert (
        red(viewer.pixels())[30:, 35:85].sum() > 30
        and (viewer.pixels() != picture(world, size=SIZE)).mean() > 0.2
    )


def test_a_viewers_mistakes_are_named():
    world, viewer = world_on(flat(20), "car"), Viewer(flat(20), SIZE, headless=True)
    pair = sim.Fleet(world.terrain, world.vehicle, [5, 15], 10)
    for words, mistake in {
        "terrain must be": lambda: Viewer("hills"),
        "nothing has been drawn": viewer.pixels,
        "either eye and target, or follow": lambda: viewer.draw([world], eye=(0, 0, 9)),
        "eye must be": lambda: viewer.draw([world], eye=(0, 9), target=(0, 0, 0)),
        "must differ": lambda: viewer.draw(eye=(0, 0, 9), target=(0, 0, 9)),
        "each fleet must be": lambda: viewer.draw([world.vehicle], follow=world),
        "follow must be one": lambda: viewer.draw(follow=pair),
        "one for each fleet": lambda: viewer.draw([world, pair], follow=world, colours=["red"]),
        "a colour must be": lambda: viewer.draw([pair], follow=world, colours=["reddish"]),
        "for each vehicle": lambda: viewer.draw([pair], follow=world, colours=[np.ones((3, 3))]),
        "markers must be": lambda: viewer.draw(follow=world, markers=(3, 4)),
        "routes must be": lambda: viewer.draw(follow=world, routes=[None]),
        "is closed": lambda: (viewer.close(), viewer.draw(follow=world)),
    }.items():
        with pytest.raises(sim.InputError, match=words):
            mistake()


GAME = """
import json, subprocess, time, numpy as np, pygame, sim
from PIL import ImageGrab
world = sim.World(sim.HeightMap(np.zeros((99, 99))), sim.load_vehicle("car"), 50, 50)
first, facts = sim.viewer.picture(world, size=(400, 300)), {}
pygame.init()
with sim.viewer.Viewer(world.terrain, (400, 300)) as viewer:
    find = "xdotool search --onlyvisible --class Hilldrive"
    viewer.draw(follow=world)
    subprocess.run(f"{find} windowmove --sync 0 0 mousemove 200 250 click 1".split(), check=True)
    deadline = time.time() + 20
    while "picked" not in facts and time.time() < deadline:
        viewer.draw(follow=world)
        for event in viewer.events():
            if event.type == pygame.MOUSEBUTTONDOWN:
                facts["picked"] = viewer.pick(*event.pos).tolist()
    viewer.draw(follow=world)
    facts["shown"] = abs(np.asarray(ImageGrab.grab((0, 0, 400, 300)), int) - first).mean()
    facts["picture"] = sim.viewer.picture(world, size=(40, 30)).shape
    subprocess.run(f"{find} windowsize --sync 300 320".split(), check=True)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    facts["open"] = viewer.open
    viewer.draw(follow=world)
    facts["resized"] = viewer.pixels().shape

screen = pygame.display.set_mode((400, 300))  # the caller's own window, with ours hidden beside it
with sim.viewer.Viewer(world.terrain, (400, 300), headless=True) as viewer:
    for _ in range(2):
        viewer.draw(follow=world)
        screen.blit(pygame.surfarray.make_surface(viewer.pixels().swapaxes(0, 1)), (0, 0))
        pygame.display.flip()
facts["blitted"] = abs(pygame.surfarray.array3d(screen).swapaxes(0, 1).astype(int) - first).mean()
print(json.dumps(facts | {"fonts": pygame.font.get_init(), "driver": pygame.display.get_driver()}))
"""


@pytest.mark.window
def test_a_window_shows_the_picture_takes_clicks_and_leaves_the_callers_pygame_working(x_display):
    display = {"DISPLAY": x_display["DISPLAY"]}
    printed = subprocess.check_output(
        [sys.executable, "-c", GAME], cwd=ROOT, env=environment(**display), timeout=90
    )
    facts = json.loads(printed.splitlines()[-1])
    x, y, z = facts.pop("picked")
    assert (x, z) == pytest.approx((50, 0), abs=0.1) and 42 < y < 50
    assert facts.pop("shown") < 1 and facts.pop("blitted") < 1
    assert facts == {
        "picture": [30, 40, 3],
        "open": False,
        "resized": [320, 300, 3],
        "fonts": True,
        "driver": "x11",
    }
