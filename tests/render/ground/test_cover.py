"""The look of grass, dirt, sand, rock and snow, and the light on them."""

import numpy as np
import pytest
from pixels import at_points, drawn_points, fast_only, from_above, scene_pixels
from support import flat, session_on, shaped

import sim
from sim.render.camera.view import View, looking, orthographic, perspective

pytestmark = pytest.mark.graphics


def test_the_picture_shows_the_surface_that_the_wheels_feel(screen):
    # From the south: a beach, a meadow, a cliff, and a snowfield.
    terrain = shaped(lambda x, y: np.interp(y, [-20, -8, 2, 8], [0, 1.5, 2.5, 60]))
    terrain.scenery, terrain.water_level = "alpine", -0.2
    session = session_on(terrain, start=(100, 96, 0))
    view = from_above(session, 22)
    x, y = (each.ravel() for each in np.meshgrid(np.arange(104.5, 120, 1), np.arange(77.5, 117, 1)))
    pixels = scene_pixels(screen, session, view, see_through=True, time_of_day="noon")
    red, green, blue = at_points(pixels, view, np.column_stack([x, y, 0 * x])).T
    looks = {
        "grass": green > 1.1 * np.maximum(red, blue),
        "sand": (red > 1.05 * blue) & (red > 0.95 * green) & (green > 175),
        "rock": (np.ptp([red, green, blue], axis=0) < 30) & (green < 175),
        "snow": np.minimum(red, blue) > 195,
    }
    felt = terrain.surface(x, y)
    for name, seen in looks.items():
        assert (felt == name).sum() > 30
        assert seen[felt == name].mean() > 0.8, name  # the rest lie on ragged edges
        assert seen[(felt != name) & (felt != "dirt")].mean() < 0.1, name


def test_a_cliff_has_level_strata(screen):
    session = session_on(shaped(lambda x, y: np.clip(3 * (x - 4), 0, 60)), start=(100, 100, 0))
    origin = session.world.pose.position
    view = View(origin, np.array([0, 0, 20.0]), looking(-np.pi / 2, 0), orthographic(8, 1, 60), (160, 160))
    grey = scene_pixels(screen, session, view).mean(axis=2)[:, 60:100]
    assert grey.mean(axis=1).std() > max(4, 3 * grey.mean(axis=0).std())


def test_grass_has_no_weave_from_above(screen):
    session = session_on(flat(), start=(100, 100, 0))
    view = from_above(session, 3.2, size=256, middle=(-7, 5))
    green = scene_pixels(screen, session, view, see_through=True)[..., 1]
    window = np.outer(*[np.hanning(256)] * 2)
    power = np.abs(np.fft.rfft2((green - green.mean()) * window))[8:-8, 8:] ** 2
    assert green.std() > 1
    assert power.max() < 0.02 * power.sum()  # a regular pattern puts its power in a few waves


@pytest.mark.parametrize(("time", "away"), [("morning", (-1, 0)), ("noon", (0, 1)), ("evening", (1, 0))])
def test_shadows_fall_away_from_the_sun_also_those_of_a_new_hill(screen, time, away):
    terrain = flat()
    session = session_on(terrain, start=(100, 100, 0))
    view, sides = from_above(session, 24), np.array([[(*away, 0)], [(-away[0], -away[1], 0)]])
    bare = scene_pixels(screen, session, view, time_of_day=time, see_through=True)
    terrain.sculpt("raise", 110, 110 - 24 * away[1], 4, 40)
    with_tower = scene_pixels(screen, session, view, time_of_day=time, see_through=True)
    foot = np.array([110.0, 110 - 24 * away[1], 0])
    behind, before = (
        at_points(with_tower / np.maximum(bare, 1), view, foot + reach * side).mean()
        for reach, side in zip((13, 7), sides, strict=True)
    )
    assert behind < 0.8
    assert before == pytest.approx(1, abs=0.03)

    near, far = (
        at_points(bare, view, (100, 100, 0) + (1.3 + 1.0 * abs(away[1])) * side).mean() for side in sides
    )
    assert near < 0.85 * far  # the vehicle's own


def test_the_zoomed_out_top_view_is_as_sharp_at_its_edge_as_in_the_middle(screen):
    def stripes(x, y):
        return 4 * np.sin(x * (2 * np.pi / 48)) + 0 * y

    x, y = np.meshgrid(np.arange(0, 1601.0, 4), np.arange(0, 1601.0, 4))
    terrain = sim.HeightMap(stripes(x, y), 4.0)
    session = session_on(terrain, start=(800, 800, 0))
    view = from_above(session, 480, size=160)
    pixels = scene_pixels(screen, session, view)[..., 1]
    waves = [abs(np.fft.rfft(pixels[row])[20]) / 80 for row in (2, 70)]  # twenty stripes fit the picture
    assert waves[0] > max(0.8 * waves[1], 10)

    terrain.sculpt("raise", 1200, 1200, 60, 80)
    changed = np.abs(scene_pixels(screen, session, view)[..., 1] - pixels) > 10
    assert changed[5:22, 138:155].mean() > 0.3
    assert not changed[40:].any()


@fast_only
def test_leaving_out_hidden_ground_changes_no_pixel(screen, monkeypatch):
    from sim.render.ground import visibility

    terrain, saved = sim.PerlinTerrain(7, "mountains"), []
    session = session_on(terrain)
    for x, y, yaw in np.random.default_rng(1).uniform(-900, 900, (6, 3)):
        session.world.place(x, y, yaw)
        session.playback.hold_still()
        session.view.camera.snap()
        view = session.look((240, 150)).view
        pictures, triangles = [], []
        for horizon_for in (visibility.horizon_for, lambda *_: None):
            with monkeypatch.context() as patch:
                patch.setattr(visibility, "horizon_for", horizon_for)
                patch.setattr(visibility, "_MOVE", -1e-9)  # so that it looks again
                pictures.append(scene_pixels(screen, session, view, see_through=True))
            triangles.append(sum(part.triangles[1].sum() for part in screen.compositor.renderer._blocks.far))
        assert np.abs(pictures[0] - pictures[1]).max() <= 1
        saved.append(1 - triangles[0] / triangles[1])
    assert np.mean(saved) > 0.2


@fast_only
def test_evening_is_golden_and_morning_is_cool_and_misty(screen):
    session = session_on(sim.PerlinTerrain(2, "lakeland"))
    view, warmth, mist = session.look(screen.size).view, {}, {}
    for time in ("morning", "noon", "evening"):
        pixels = scene_pixels(screen, session, view, time_of_day=time)
        ranges = np.linalg.norm(drawn_points(screen, view) - view.origin, axis=-1)
        red, _, blue = pixels[ranges < 100].mean(axis=0)
        warmth[time], mist[time] = red / blue, pixels[(ranges > 400) & (ranges < 900), 2].mean()
    assert warmth["morning"] < 0.85 * warmth["noon"] < 0.75 * warmth["evening"]
    assert mist["morning"] > 1.4 * max(mist["noon"], mist["evening"])  # the blue of far green hills


def test_a_curved_wall_shows_its_strata_and_no_quilt_of_facets(screen):
    terrain = shaped(lambda x, y: np.clip(2.5 * (y - 330 + 25 * np.sin(x / 30)), 0, 400), size=1200)
    terrain.scenery = "desert"
    session = session_on(terrain, start=(600, 600, 0))
    axes, eye = looking(0, -0.35), np.array([0, 0, 3.0])
    view = View(session.world.pose.position, eye, axes, perspective(0.4, 1.6, 1), (240, 150))
    red = scene_pixels(screen, session, view, time_of_day="noon")[..., 0]
    up, across = (np.mean(abs(np.diff(red, axis=axis)) > 7) for axis in (0, 1))
    assert up > 0.03 and across < 0.3 * up
