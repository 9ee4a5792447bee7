"""What wheels leave on each surface, and what they throw up from it."""

from dataclasses import replace

import numpy as np
import pytest
from pixels import at_points, fast_only, from_above, scene_pixels
from scipy import ndimage
from support import flat, session_on

import sim
from sim.render.camera.view import View, looking, orthographic
from sim.render.vehicle.trail import Trail
from sim.terrain.scenery.surfaces import SURFACES

fast_only = fast_only


def driven(session, *stages):
    """Each stage is seconds and controls."""
    for seconds, controls in stages:
        for _ in range(round(60 * seconds)):
            session.world.step(controls)
            session.playback.trail.record(session.world.state)
    session.playback.hold_still()
    return session


def thrown_up(screen, session, view, later=0.0):
    """The picture `later` seconds on, and a mask of the pixels that dust changes in it."""
    from sim.render.scene import Scene

    frame, renderer = session.playback.frame, screen.compositor.renderer
    frame = replace(frame, time=frame.time + later)
    scene, pictures = Scene(session.world.terrain, frame, session.playback.trail, view), []
    with pytest.MonkeyPatch.context() as patch:
        for _ in range(2):
            renderer.draw(scene)
            pictures.append(renderer.target.pixels().astype(int))
            patch.setattr("sim.render.scene.raises_dust", lambda *_: False)
    return pictures[0], abs(pictures[0] - pictures[1]).max(axis=2) > 3


def from_the_side(session, middle=(-9, 1.5), half_height=2.0, size=(1200, 200)):
    """Looking west, so north is to the right. `middle` is north and up from the vehicle."""
    projection = orthographic(half_height, size[0] / size[1], 12)
    return View(session.world.pose.position, np.array([6, *middle]), looking(np.pi / 2, 0), projection, size)


def speeding_on(terrain):
    return driven(session_on(terrain, "car", (100, 100, 0)), (2.5, sim.Controls(1)))


def all_of(surface, monkeypatch):
    terrain = flat()
    terrain.scenery = "forest"
    index = SURFACES.index(surface)
    monkeypatch.setattr(type(terrain.land), "surfaces", lambda _, x, y, height=None: np.full(x.shape, index))
    return terrain


@pytest.mark.graphics
@fast_only
def test_each_surface_throws_up_its_own_stuff_behind_the_car(screen, monkeypatch):
    session, areas, colours = speeding_on(flat()), {}, {}
    for surface in SURFACES:
        session.world.terrain = all_of(surface, monkeypatch)
        pixels, dusty = thrown_up(screen, session, from_the_side(session))
        areas[surface] = dusty.sum()
        if surface != "asphalt":
            rows, columns = np.nonzero(dusty)
            assert -21 + columns.max() / 50 < 0  # m north of the car's middle
            assert 0.3 < 3.5 - rows.min() / 50 < 3.4  # m up
            colours[surface] = pixels[dusty].mean(axis=0)
    assert areas["asphalt"] == 0
    assert len({tuple(colour) for colour in colours.values()}) == 7
    assert colours["snow"].min() > colours["dirt"].min() + 15
    for surface in ("grass", "rock"):
        assert 100 < areas[surface] < areas["dirt"] / 2


@pytest.mark.graphics
@fast_only
def test_dust_rises_and_dies_away_with_no_new_print(screen, monkeypatch):
    session = speeding_on(flat())
    session.world.terrain = all_of("dirt", monkeypatch)
    view = from_the_side(session, middle=(-3, 1.5), size=(200, 200))
    now, soon, late = (thrown_up(screen, session, view, later)[1] for later in (0, 0.5, 1.4))
    assert np.nonzero(soon)[0].mean() < np.nonzero(now)[0].mean() - 10
    assert not late.any()


@pytest.mark.graphics
@fast_only
def test_turf_flies_as_much_grit_and_a_few_clods_that_fall_again(screen, monkeypatch):
    from sim.render.vehicle import dust

    monkeypatch.setitem(dust._THROWN, "grass", (0.0, *dust._THROWN["grass"][1:]))  # without its puffs
    monkeypatch.setattr(dust, "_looks", dust._looks.__wrapped__)
    session = speeding_on(flat())
    session.world.terrain = all_of("grass", monkeypatch)
    view = from_the_side(session, middle=(-4, 0.5), half_height=0.5, size=(1600, 400))
    pixels, flying = thrown_up(screen, session, view)
    lumps, count = ndimage.label(flying)
    radii = np.sqrt(np.bincount(lumps.ravel())[1:] / np.pi) / 400
    assert count > 20
    assert np.median(radii) < 0.025 < 0.04 < radii.max() < 0.08
    rows, columns = np.nonzero(
        lumps == np.bincount(lumps[:340].ravel())[1:].argmax() + 1
    )  # clear of the ground
    upper, red = rows < rows.mean(), pixels[rows, columns, 0]
    assert red[upper].mean() > 1.15 * red[~upper].mean()  # it is lit from above
    assert not thrown_up(screen, session, view, later=0.9)[1].any()


@pytest.mark.graphics
@fast_only
def test_plain_grass_throws_up_nothing(screen):
    session = speeding_on(flat())
    assert not thrown_up(screen, session, from_the_side(session))[1].any()


@pytest.mark.graphics
@fast_only
def test_marks_fade_away_with_no_new_print(screen):
    from sim.render.scene import Scene

    session, renderer = speeding_on(flat()), screen.compositor.renderer
    view, frame, greens = from_above(session, 8), session.playback.frame, []
    for trail, seconds in [(None, 0), *((session.playback.trail, each) for each in (0, 24, 29.9))]:
        later = replace(frame, time=frame.time + seconds)
        renderer.draw(Scene(session.world.terrain, later, trail, view))
        greens.append(renderer.target.pixels()[170:220, :, 1].astype(int))
    fresh, old, gone = ((greens[0] - each).sum() for each in greens[1:])
    assert old / fresh == pytest.approx(2.5 * (1 - 24.4 / 30), abs=0.06)
    assert gone < 0.02 * fresh


@pytest.mark.graphics
@fast_only
def test_a_ford_throws_white_spray_above_the_water_and_leaves_a_wake(screen):
    ford = flat()
    ford.water_level = 0.25
    session = driven(session_on(ford, "car", (100, 100, 0)), (3, sim.Controls(1)))
    origin = session.world.pose.position
    behind = View(
        origin, np.array([9, -4.5, 1.1]), looking(np.pi / 2, 0), orthographic(0.7, 3, 20), (300, 100)
    )
    above = from_above(session, 8)
    wet = [scene_pixels(screen, session, view) for view in (behind, above)]
    session.playback.trail = Trail(session.world.vehicle)
    dry = [scene_pixels(screen, session, view) for view in (behind, above)]
    assert (np.abs(wet[0] - dry[0]).max(axis=2) > 10).sum() > 300
    assert at_points(wet[1] - dry[1], above, np.add(origin, (0.83, -3, 0))).min() > 30


@pytest.mark.graphics
@fast_only
def test_a_handbrake_slide_leaves_darker_marks_than_a_turn_and_raises_dust(screen):
    darkest, dust = [], []
    for handbrake in (0, 1):
        session = session_on(flat(), "car", (100, 40, 0))
        driven(session, (3.5, sim.Controls(1)), (0.8, sim.Controls(0, 1, 0, handbrake)))
        view = from_above(session, 9)
        dust.append(thrown_up(screen, session, view)[1].sum())
        marked = scene_pixels(screen, session, view, see_through=True).sum(
            axis=2
        )  # which leaves out the dust
        session.playback.trail = Trail(session.world.vehicle)
        darkest.append(
            np.percentile(marked / scene_pixels(screen, session, view, see_through=True).sum(axis=2), 0.3)
        )
    assert 1 - darkest[1] > 1.4 * (1 - darkest[0]) > 0.1
    assert dust[0] == 0 < dust[1]
