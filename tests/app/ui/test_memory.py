"""Ground that was left is freed at once, with no help from the garbage collector."""

import gc
import weakref
from dataclasses import replace

import pytest
from pixels import fast_only
from support import finish_jobs, play, script_user, session_on, shaped

import sim
from sim.app.document.destinations import Destination
from sim.jobs import Jobs

pytestmark = pytest.mark.graphics


@pytest.fixture(autouse=True)
def no_collector():
    gc.disable()
    yield
    gc.enable()


def wooded_map():
    terrain = shaped(lambda x, y: 0.01 * x, 200)
    terrain.scenery, terrain.water_level, terrain.clearing = "forest", -0.8, (40, 20, 190, 180)
    terrain.kind = "hills"  # or it would be kept, to come back to
    return terrain


def watched(session):
    """Its ground, and the samples that copies of that share."""
    return [weakref.ref(each) for each in (session.world.terrain, session.world.terrain.heights)]


def leave(session, screen):
    session.travel.go(Destination(sim.PerlinTerrain(), start=(0, 0, 0)))
    play(session, ":0.02").picture(screen)


def test_after_every_camera_the_map_a_route_and_a_race(screen, monkeypatch):
    monkeypatch.setattr(screen, "pixel_ratio", 0.25)
    screen.compositor.overlays = True
    session = session_on(wooded_map(), start=(100, 100, 0))
    left = watched(session)
    session.view.choose_camera("top")
    session.view.camera.zoom(-15)
    cameras = (":0.5", "1 W:1", "3 X", "5 X") if screen.quality == "fast" else ("1 X",)  # for its shadows
    for script in (*cameras, "Z T", "T Z"):
        play(session, script, screen).picture(screen)
    session.navigator.go_to((130, 130))
    for script in ("I :0.2", "G :0.2"):
        play(session, script).picture(screen)
    assert session.stages.number
    leave(session, screen)
    assert all(each() is None for each in left)


@fast_only
def test_while_the_map_hides_the_scene(screen):
    session = session_on(wooded_map(), start=(100, 100, 0))
    left = watched(session)
    for script in (":0.02", "Z"):
        play(session, script).picture(screen)
    leave(session, screen)
    assert session.panel
    assert all(each() is None for each in left)


@fast_only
def test_after_a_search_that_failed_and_one_that_was_cancelled(screen):
    session = session_on(wooded_map(), start=(100, 100, 0), profile=replace(script_user(), jobs=Jobs()))
    left = watched(session)
    session.navigator.go_to((900, 900))
    assert "off the map" in finish_jobs(session).told
    session.navigator.go_to((150, 150))
    search = session.navigator.search
    search.cancel()
    assert search.wait(30)
    del search
    leave(session, screen)
    assert all(each() is None for each in left)
