"""What wheels leave on each surface, and what they throw up from it."""

import numpy as np
import pytest
from pixels import at_points, fast_only, from_above, scene_pixels
from support import flat, session_on

import sim
from sim.render.camera.view import View, looking, orthographic
from sim.render.vehicle.particles import thrown_up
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


@pytest.fixture(scope="module")
def run():
    """The states of a car that speeds north over level ground."""
    world = sim.World(flat(), sim.load_vehicle("car"), 100, 100, 0)
    return [(world.step(sim.Controls(1)), world.state)[1] for _ in range(150)]


def particles(run, terrain):
    trail = Trail(run[0].vehicle)
    for state in run:
        trail.record(state)
    return thrown_up(trail, terrain, run[-1].time)


def all_of(surface, monkeypatch):
    terrain = flat()
    terrain.scenery = "forest"
    index = SURFACES.index(surface)
    monkeypatch.setattr(type(terrain.land), "surfaces", lambda _, x, y, height=None: np.full(x.shape, index))
    return terrain


def test_each_surface_throws_up_its_own_stuff_behind_the_car(run, monkeypatch):
    puffs, colours = {}, {}
    assert not any(map(len, particles(run, all_of("asphalt", monkeypatch))[1:]))
    for surface in set(SURFACES) - {"asphalt"}:
        puffs[surface], bits = particles(run, all_of(surface, monkeypatch))
        assert len(bits) > 10
        assert (bits[:, 1] < run[-1].pose.position[1]).all()
        assert 0 < bits[:, 2].min() < bits[:, 2].max() < 2.5
        colours[surface] = bits[:, 4:7].mean(axis=0)
    assert len({tuple(colour) for colour in colours.values()}) == 7
    assert colours["grass"].argmax() == colours["dirt"].argmax() == 0  # turf is mostly earth
    assert min(*colours["snow"], *colours["water"]) > 0.8
    for surface in ("grass", "rock"):
        assert 0 < puffs[surface][:, 7].sum() < puffs["dirt"][:, 7].sum() / 2


def test_turf_flies_as_much_grit_and_a_few_clods(run, monkeypatch):
    radii = particles(run, all_of("grass", monkeypatch))[1][:, 3]
    assert np.median(radii) < 0.025 < 0.05 < radii.max() < 0.08


@pytest.mark.graphics
@fast_only
def test_a_clod_is_a_lump_that_is_lit_from_above(screen, monkeypatch):
    session = session_on(flat(), "car", (100, 100, 0))
    clod = np.array([[100, 90, 2, 0.05, 0.2, 0.12, 0.06, 1]])
    view = View(clod[0, :3], np.array([1, 0, 0.0]), looking(np.pi / 2, 0), orthographic(0.1, 1, 2), (80, 80))
    empty = scene_pixels(screen, session, view)
    monkeypatch.setattr("sim.render.scene.thrown_up", lambda *_: (clod[:0], clod))
    pixels = scene_pixels(screen, session, view)
    rows, columns = np.nonzero((pixels != empty).any(axis=2))
    assert len(rows) > 0.53 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1)  # a triangle fills half at most
    upper, red = rows < rows.mean(), pixels[rows, columns, 0]
    assert red[upper].mean() > 1.15 * red[~upper].mean()


def test_plain_grass_throws_up_nothing(run):
    assert [len(each) for each in particles(run, flat())] == [0, 0]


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
        view, trail = from_above(session, 9), session.playback.trail
        dust.append(len(thrown_up(trail, session.world.terrain, session.world.state.time)[0]))
        marked = scene_pixels(screen, session, view, see_through=True).sum(
            axis=2
        )  # which leaves out the dust
        session.playback.trail = Trail(session.world.vehicle)
        darkest.append(
            np.percentile(marked / scene_pixels(screen, session, view, see_through=True).sum(axis=2), 0.3)
        )
    assert 1 - darkest[1] > 1.4 * (1 - darkest[0]) > 0.1
    assert dust[0] == 0 < dust[1]
