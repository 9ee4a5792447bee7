"""Ribbons on the ground, as real OpenGL draws them."""

import numpy as np
import pytest
from pixels import at_points, drawn_points, fast_only, from_above, picture, scene_pixels
from support import flat, session_on, shaped

import sim
from sim.render.props.drape import sample_line
from sim.render.props.items import Ribbon

pytestmark = pytest.mark.graphics


def is_route(pixels):
    """Its blue, or the white of its arrows."""
    return (pixels[..., 2] > pixels[..., 0] + 25) & (pixels[..., 2] > 110) | (pixels.min(axis=-1) > 170)


def test_a_route_covers_exactly_the_ground_near_its_line_on_a_checkerboard_and_after_sculpting(screen):
    terrain = shaped(lambda x, y: (x + y) % 2 * 0.8)
    session = session_on(terrain, "trike", (100, 100, 0))
    session.view.hold_orbit(0.4, 0.9, 0.5)
    turn = np.linspace(0, 2 * np.pi, 200)
    ring = np.column_stack([100 + 7 * np.cos(turn), 100 + 7 * np.sin(turn)])
    route = Ribbon(np.vstack([ring, [(np.nan, np.nan), (190, 10), (190, 12)]]), "route")
    for _ in range(2):
        picture(screen, session)
        view = screen.compositor.view
        bare = scene_pixels(screen, session, view)
        painted = np.abs(scene_pixels(screen, session, view, ribbons=[route]) - bare).max(axis=2) > 12
        x, y, z = np.moveaxis(drawn_points(screen, view), -1, 0)
        off_line, on_ground = (
            abs(np.hypot(x - 100, y - 100) - 7),
            abs(z - terrain.height(*np.nan_to_num([x, y]))) < 0.03,
        )
        assert painted[on_ground & (off_line < 0.33)].mean() > 0.995
        assert painted[on_ground & (off_line > 0.55) & (off_line < 5)].mean() < 0.002
        terrain.sculpt("lower", 100, 107, 5, 1.5)


@fast_only
def test_a_route_that_crosses_itself_and_turns_back_is_whole_and_has_no_false_lines(screen):
    session = session_on(flat(), "trike", (100, 100, 0))
    corners = np.array(
        [(90, 106), (110, 106), (110, 107.5), (96, 107.5), (104, 112), (104, 94), (104, 99), (104.1, 99)]
    )
    view = from_above(session, 14, 280)
    painted = is_route(scene_pixels(screen, session, view, ribbons=[Ribbon(corners, "route")]))
    points = drawn_points(screen, view)[::2, ::2]
    line = np.linspace(corners[:-1], corners[1:], 60).reshape(-1, 2) @ (1, 1j)
    off_line = abs((points[..., :2] @ (1, 1j))[..., None] - line).min(axis=-1)
    ground = (points[..., 2] < 0.01) & (
        np.hypot(points[..., 0] - 104, points[..., 1] - 99) > 2.5
    )  # not the goal
    assert painted[::2, ::2][ground & (off_line < 0.25)].mean() > 0.97
    assert not painted[::2, ::2][ground & (off_line > 1.2)].any()  # the point of a sharp corner reaches 1 m
    assert not at_points(painted, view, np.linspace((105, 106.75, 0), (109, 106.75, 0))).any()


@fast_only
@pytest.mark.parametrize("reach", [45, 1200])
def test_a_route_of_10_km_shows_without_a_gap_near_and_far(screen, reach):
    session = session_on(sim.PerlinTerrain(7), start=(5e6, 0, 0))
    y = np.arange(-5000, 5000.0, 5)
    view = from_above(session, reach, 720)
    route = Ribbon(np.column_stack([5e6 + 8 + 0.5 * y, y]), "route")
    pixels = scene_pixels(screen, session, view, ribbons=[route])
    y = np.linspace(-0.98, 0.98, 300) * reach
    assert is_route(at_points(pixels, view, np.column_stack([5e6 + 8 + 0.5 * y, y, 0 * y]))).all()
    assert is_route(pixels).mean() < 0.02


def test_a_track_is_brown_with_two_ruts_and_soft_edges_and_takes_the_vehicles_shadow(screen):
    session = session_on(flat(), "car", (97, 94, 0))
    view = from_above(session, 9, 360, middle=(3, 6))
    bare = scene_pixels(screen, session, view)
    pixels = scene_pixels(screen, session, view, ribbons=[Ribbon(np.array([(100, 0), (100, 200)]), "track")])

    def along(pixels, east, y=(99, 108)):
        return at_points(pixels, view, [(100 + east, each, 0) for each in np.linspace(*y, 60)]).mean(axis=0)

    def redness(east):
        return (along(pixels, east) - along(bare, east)) @ (1, -1, 0)

    for side in (-1, 1):
        assert redness(side * 1.3) > redness(side * 2.0) + 4 > redness(side * 2.7) + 8
        assert redness(side * 2.7) == 0
        assert along(pixels, side * 0.86).sum() < 0.94 * along(pixels, side * 1.35).sum()
    assert along(pixels, -1.3, y=(93.5, 94)).sum() < 0.8 * along(pixels, -1.3).sum()


@fast_only
@pytest.mark.parametrize(
    "points", [np.zeros((0, 2)), [(101, 101)], [(101, 101), (101, 101)], [(9e4, 0), (9e4, 9)]]
)
def test_a_line_with_nothing_to_show_draws_nothing(screen, points):
    session = session_on(flat(), start=(100, 100, 0))
    view = from_above(session, 9, 60)
    bare = scene_pixels(screen, session, view)
    assert (scene_pixels(screen, session, view, ribbons=[Ribbon(np.array(points), "track")]) == bare).all()


@pytest.mark.parametrize("points", [[1, 2, 3], [(0, 0), (np.inf, 0)], [(0, 0), (1e9, 0)]])
def test_a_line_that_cannot_be_drawn_is_refused(points):
    with pytest.raises(sim.InputError, match="ribbon"):
        sample_line(np.array(points), 1.0)


def test_neither_ground_nor_undergrowth_shows_through_a_track(screen):
    terrain = sim.PerlinTerrain(2, "hills", scenery="forest")
    terrain.clearing = -200, -200, 200, 200
    session = session_on(terrain, "trike", (0, 0, 0))
    session.view.hold_orbit(0, 0.45, 0.4)
    picture(screen, session)
    view, y = screen.compositor.view, np.arange(-30.0, 150)
    track = Ribbon(np.column_stack([4 * np.sin(y / 15), y]), "track")
    bare, pixels = scene_pixels(screen, session, view), scene_pixels(screen, session, view, ribbons=[track])
    x, y, z = np.moveaxis(np.nan_to_num(drawn_points(screen, view)), -1, 0)
    on_it = (abs(x - 4 * np.sin(y / 15)) < 1.2) & (y > 3) & (y < 120)
    assert on_it.sum() > 1500
    assert (
        (pixels[on_it, 0] > pixels[on_it, 1]).mean() > 0.997 > 0.5 > (bare[on_it, 0] > bare[on_it, 1]).mean()
    )
    assert abs(z - terrain.height(x, y))[on_it & (y < 15)].max() < 0.1


@fast_only
def test_a_guide_is_a_row_of_arrowheads_that_point_along_it(screen):
    session = session_on(flat(), "trike", (100, 100, 0))
    view, guide = from_above(session, 10, 300), Ribbon(np.array([(105, 80), (105, 120)]), "guide")
    bare = scene_pixels(screen, session, view)
    painted = abs(scene_pixels(screen, session, view, ribbons=[guide]) - bare).max(axis=2) > 25
    middle, edge = (painted[:, column] for column in (225, 231))  # x = 105 and 105.4
    assert np.count_nonzero(np.diff(middle, prepend=False, append=False)) == 2 * 4
    assert np.flatnonzero(middle).mean() < np.flatnonzero(edge).mean() - 3
