"""Trees, boulders and undergrowth, as real OpenGL draws them.

Both qualities share all but their models and distances, and woods in `high` are slow without a GPU.
"""

from dataclasses import replace

import numpy as np
import pytest
from pixels import drawn_points, fast_only, picture
from support import TALL_TRIKE, flat, session_on

import sim
from sim.render.camera.view import View, looking, orthographic, perspective
from sim.terrain.scenery.biomes import BOULDER

pytestmark = pytest.mark.graphics
SIZE = (320, 200)


def level_ground(scenery, size=600):
    terrain = sim.HeightMap(np.zeros((2, 2)), size)
    terrain.scenery = scenery
    return terrain


def show(screen, session, view, wireframe=False):
    """The picture and the world point of each pixel."""
    from sim.render.scene import Scene

    renderer = screen.compositor.renderer
    renderer.draw(
        Scene(session.world.terrain, session.playback.frame, session.playback.trail, view, wireframe)
    )
    return renderer.target.pixels().astype(int), drawn_points(screen, view)


def level_view(origin, yaw=0.0, eye=(0, 0, 4.0), angle=1.0):
    return View(
        np.array(origin, float), np.array(eye, float), looking(yaw, 0), perspective(angle, 1.6, 0.5), SIZE
    )


def heart_of_a_wood(terrain):
    """A place between the trunks."""
    x, y = (each.ravel() for each in np.meshgrid(*2 * [np.arange(200.0, 400, 3)]))
    close, around = (
        np.bincount(terrain.land.solids_near(x, y, reach)[0], minlength=len(x)) for reach in (2.6, 12)
    )
    best = np.argmax(around * (close == 0))
    return x[best], y[best]


@pytest.mark.parametrize("scenery", ["forest", "desert"])
def test_what_is_drawn_is_what_is_solid(screen, scenery):
    terrain = level_ground(scenery)
    solids = terrain.land.solids_in(100, 100, 500, 500)
    for kind in set(solids.kind):
        x, y, radius = (each[np.argmax(solids.radius * (solids.kind == kind))] for each in solids[:3])
        # From 4 m away, with the vehicle out of sight behind the eye.
        session = session_on(terrain, "trike", (x, y - radius - 7, 0))
        view = level_view(session.world.pose.position * (1, 1, 0), eye=(0, 3, 0.55), angle=0.75)
        points = show(screen, session, view)[1][SIZE[1] // 2]
        from_axis = np.hypot(points[:, 0] - x, points[:, 1] - y)
        on_it = abs(from_axis - radius) < 0.08 * radius + 0.015
        angles = np.arctan((np.arange(SIZE[0]) + 0.5 - SIZE[0] / 2) / (SIZE[0] / 2) / view.projection[0, 0])
        missed_by = abs(np.sin(angles)) * (radius + 4) / radius
        assert on_it[missed_by < 0.85].mean() > 0.9, kind  # a tuft or a fern may stand before it
        assert not np.any(from_axis[missed_by > 1.15] < radius + 0.05), kind


@fast_only
def test_all_that_is_tall_is_solid_and_all_that_is_solid_is_drawn(screen):
    terrain = level_ground("forest")
    x, y = heart_of_a_wood(terrain)
    view = View(np.array([x, y, 0]), np.array([0, 0, 60.0]), np.eye(3), orthographic(28, 1, 99), (224, 224))
    points = show(screen, session_on(terrain, "trike", (x, y, 0)), view)[1]
    solids = terrain.land.solids_in(x - 34, y - 34, x + 34, y + 34)
    tall = points[points[..., 2] > 2.6]
    assert np.hypot(tall[:, :1] - solids.x, tall[:, 1:2] - solids.y).min(axis=1).max() < 6.5
    inner = (np.maximum(abs(solids.x - x), abs(solids.y - y)) < 27) & (
        np.hypot(solids.x - x, solids.y - y) > 9
    )
    columns, rows = view.to_pixels(np.column_stack([solids.x, solids.y, solids.z])[inner]).astype(int).T
    assert inner.sum() > 20 and np.all(points[rows, columns, 2] > 0.75 * solids.height[inner])


@fast_only
def test_tufts_stones_and_shrubs_are_drawn_on_plain_ground_but_never_over_the_cells(screen):
    session = session_on(flat(), "trike")
    view = replace(level_view(session.world.pose.position, eye=(0, 2, 1.2)), size=(640, 400))
    heights = show(screen, session, view)[1][..., 2][:, 200:440]
    reach = np.hypot(*(drawn_points(screen, view)[:, 200:440, :2] - view.origin[:2]).T).T
    assert np.sum((heights > 0.08) & (reach < 12)) > 30 and np.sum((heights > 0.6) & (reach < 70)) > 10
    points = show(screen, session, view, wireframe=True)[1]
    assert np.nanmax(points[np.hypot(*(points[..., :2] - view.origin[:2]).T).T < 70, 2]) < 0.05


@fast_only
def test_a_shrub_gives_way_to_the_vehicle(screen):
    terrain = flat()

    def heights_around(x, y, vehicle_at):
        session = session_on(terrain, TALL_TRIKE, (*vehicle_at, 0))
        origin = session.world.pose.position
        eye = np.array([x - origin[0], y - origin[1], 30])
        return show(screen, session, View(origin, eye, np.eye(3), orthographic(16, 1, 60), (256, 256)))[1]

    points = heights_around(100, 100, (100, 120))
    x, y, top = points.reshape(-1, 3)[points[..., 2].argmax()]
    points = heights_around(x, y, (x + 0.9, y))
    beside = (np.hypot(points[..., 0] - x, points[..., 1] - y) < 1.2) & (points[..., 0] < x)
    assert top > 0.6 and points[beside, 2].max() < 0.5 * top


@pytest.mark.parametrize("camera", ["chase", "top", "side"])
@fast_only
def test_no_tree_hides_the_vehicle(screen, camera):
    terrain = level_ground("forest")
    x, y = heart_of_a_wood(terrain)
    solids = terrain.land.solids_in(x - 12, y - 12, x + 12, y + 12)
    # Just past a trunk, or alongside it, and under its crown.
    offset = (0.0, 3.2) if camera == "chase" else (1.6, 0.0)
    for tree in np.flatnonzero(solids.kind != BOULDER)[:2]:
        start = solids.x[tree] + offset[0], solids.y[tree] + offset[1], 0
        red = []
        for ground in (terrain, level_ground("plain")):
            image = picture(screen, session_on(ground, "car", start), camera)
            red.append(image[..., 0] > 1.5 * image[..., 1] + 10)
        assert red[1].sum() > 100 and (red[0] & red[1]).sum() > 0.85 * red[1].sum()


@fast_only
def test_the_wireframe_has_whole_trees_with_plain_trunks_and_the_cells_show_through_their_crowns(screen):
    terrain = level_ground("forest")
    x, y = heart_of_a_wood(terrain)
    view = View(np.array([x, y, 0]), np.array([0, 0, 60.0]), np.eye(3), orthographic(12, 1, 99), (720, 720))
    image, points = show(screen, session_on(terrain, "car", (x, y, 0)), view, wireframe=True)
    in_cell, crowned = abs(points[..., :2] % 1 - 0.5), points[..., 2] > 3
    centres, between = in_cell.max(axis=2) < 0.04, abs(in_cell[..., 0] - in_cell[..., 1]) > 0.2
    warm = image[..., 0] - image[..., 1]
    assert crowned.mean() > 0.2
    assert np.median(warm[crowned & centres]) > np.median(warm[crowned & between]) + 50
    solids = terrain.land.solids_in(x - 11, y - 11, x + 11, y + 11)
    for east, north, radius in np.transpose(solids[:3])[solids.kind != BOULDER]:
        apart = np.hypot(points[..., 0] - east, points[..., 1] - north) - radius
        assert np.median(warm[apart < -0.03]) > np.median(warm[(apart > 0.1) & (apart < 0.6)]) + 20


@fast_only
def test_woods_stand_on_the_horizon(screen):
    terrain = level_ground("forest", 6000)
    view = level_view((3000, 3000, 0), eye=(0, 0, 150.0))
    points = show(screen, session_on(terrain, "trike", (3000, 3000, 0)), view)[1]
    distances = np.hypot(*(points[points[..., 2] > 3, :2] - 3000).T)
    assert np.histogram(distances, [300, 500, 700, 900, 1100])[0].min() > 30


@fast_only
def test_nothing_pops_in_and_the_picture_is_the_same_whichever_way_you_arrive(screen):
    """After a drive with turns, each frame is drawn from choices and chunks that were made some way back."""
    terrain = level_ground("forest", 3000)
    session = session_on(terrain, "trike", (1500, 1500, 0))
    for step in range(50):
        view = replace(level_view((1500, 1500 + 1.9 * step, 0), 0.03 * step, (0, -9, 22.0)), size=(240, 150))
        _, driven = show(screen, session, view)
    _, direct = show(screen, session_on(level_ground("forest", 3000), "trike", (1500, 1500, 0)), view)
    assert np.sum(direct[..., 2] > 3) > 1000
    assert np.sum(abs(driven - direct)[..., 2] > 1) <= 2


@fast_only
def test_trees_grow_in_and_change_their_detail_gradually(screen):
    """The eye stays while the origin moves, so only the levels of detail can change the picture."""
    terrain = level_ground("forest", 3000)
    session, covered = session_on(terrain, "trike", (1500, 1500, 0)), []
    for step in range(6):
        view = level_view((1500, 1500 + 2.0 * step, 0), eye=(0, -2.0 * step, 90.0), angle=0.7)
        covered.append(show(screen, session, view)[1][..., 2] > 2)
    changes = np.sum(np.diff(covered, axis=0), axis=(1, 2))
    assert 0 < changes.max() < 0.04 * covered[0].sum()


@fast_only
def test_drawn_trees_follow_sculpting_and_a_change_of_scenery(screen):
    terrain = level_ground("forest")
    x, y = heart_of_a_wood(terrain)
    session = session_on(terrain, "trike", (x, y - 25, 0))
    view = View(
        np.array([x, y - 25, 0]), np.array([0, 25, 60.0]), np.eye(3), orthographic(8, 1, 99), (64, 64)
    )

    def tallest():
        points = show(screen, session, view)[1]
        return (points[..., 2] - terrain.height(points[..., 0], points[..., 1])).max()

    assert tallest() > 8
    terrain.sculpt("raise", x, y, radius=40, amount=12)
    assert 8 < tallest() < 19
    terrain.scenery = "plain"
    assert tallest() < 2.5


@fast_only
def test_in_a_window_distant_woods_come_after_the_first_frame_and_grow_in(screen, monkeypatch):
    from sim.render.scenery import draw, streams

    session, renderer, now = session_on(level_ground("forest", 3000)), screen.compositor.renderer, [0.0]
    view = View(
        session.world.pose.position, np.array([0, 0, 60.0]), looking(0, 0.1), perspective(0.2, 2, 1), SIZE
    )
    monkeypatch.setattr(streams.time, "perf_counter", lambda: now[0])
    whole, prepare = show(screen, session, view)[0], draw.SceneryPass.prepare
    monkeypatch.setattr(draw.SceneryPass, "prepare", lambda *given: prepare(*given[:-1], complete=False))
    renderer.clipmap, missing = None, []
    for frame in range(70):
        now[0] = frame / 30
        missing.append((abs(show(screen, session, view)[0] - whole).max(axis=2) > 30).mean())
    assert missing[0] > 0.1 and missing[-1] == 0
    assert abs(np.diff(missing)).max() < 0.3 * missing[0]
