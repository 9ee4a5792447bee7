"""`sim.viewer.picture`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import ROOT, environment, flat, rising_north, world_on

import sim
import sim.viewer
from sim.app.sdl import pygame
from sim.viewer import picture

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
