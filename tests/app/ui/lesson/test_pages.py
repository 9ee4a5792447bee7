"""The lesson's pages on real OpenGL. Their numbers and pixels are compared with sums done here."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import flat, play, session_on

from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.ui.lesson.layout import CARD_HEIGHT, MARGIN, unit_of
from sim.app.ui.lesson.pages import PAGES

pytestmark = pytest.mark.graphics
NAMES = [page.name for page in PAGES]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])  # SW, SE, NE, NW
CORNERS = 0.4, 0.16, 0.7, 0.3


@pytest.fixture(scope="module")
def hidden_screen():
    """The smallest size at which the lesson must be readable."""
    with Screen((800, 500), "fast", headless=True) as screen:
        yield screen


def opened(name, seconds=0.0):
    return play(session_on(flat()), "J " * (NAMES.index(name) + 1) + f":{seconds}")


def drag(session, screen, corner, height):
    """With the mouse, from a little beside the corner's dot."""
    session.look(screen.size)
    user, lesson = MainLoop(session, None).user, session.panel
    places = np.array([(*SQUARE[corner], z) for z in (lesson.corners[corner], height)])
    start, end = (lesson.views[0].to_pixels(places) + np.array([5, -8])) / screen.size
    user.point(tuple(start), (0, 0))
    user.press("LeftButton")
    user.point(tuple(end), (0, 0))
    user.release("LeftButton")
    user.point((end[0], end[1] + 0.2), (0, 0))


def shaped_cell(screen, name, seconds=0.0):
    session = opened(name, seconds)
    for corner, height in enumerate(CORNERS):
        drag(session, screen, corner, height)
    return session


def value(words, label):
    """The number on the card beside this label."""
    return float(re.match(r"-?[\d.]+", words[words.index(label) + 1])[0])


def labelled(words, start):
    return [float(re.search(r"[\d.]+", word)[0]) for word in words if re.match(rf"{start} \d", word)]


def depth_at(screen, view, point):
    """Metres by which what is drawn at a point's pixel lies in front of it."""
    from OpenGL import GL

    column, row = view.to_pixels(np.array(point)).astype(int).tolist()
    depth = GL.glReadPixels(column, screen.size[1] - 1 - row, 1, 1, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT).item()
    own = view.matrix[2] @ np.append(point - view.origin, 1)
    return (2 * depth - 1 - own) / view.projection[2, 2]


def on_triangles(triangles, x, y):
    """The height of whichever of these triangles (n, 3, 3) lies over a place, by barycentric weights."""
    for triangle in triangles:
        weights = np.linalg.solve(np.vstack([triangle[:, :2].T, np.ones(3)]), (x, y, 1))
        if weights.min() > -1e-9:
            return weights @ triangle[:, 2]
    raise AssertionError((x, y))


def expected_triangles(kind):
    sw, se, _, nw = CORNERS
    heights = {"steps": [np.mean(CORNERS)] * 4, "board": [sw, se, se + nw - sw, nw]}.get(kind, CORNERS)
    points = np.vstack([np.column_stack([SQUARE, heights]), (0.5, 0.5, np.mean(heights))])
    fans = {"ridge": [(0, 1, 2), (0, 2, 3)], "valley": [(0, 1, 3), (1, 2, 3)]}
    return points[np.array(fans.get(kind, [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]))]


def test_the_mouse_keys_and_a_gamepad_move_the_corners_and_each_page_starts_afresh(screen):
    session = shaped_cell(screen, "steps")
    assert session.panel.corners == pytest.approx(CORNERS)
    drag(session, screen, 1, 3.0)
    user = MainLoop(play(session, "A W W"), None).user
    for button in ("PadLeft", "StickDown"):
        user.press(button)
    assert session.panel.corners == pytest.approx([0.44, 0.86, 0.7, 0.28])
    assert (play(session, "J").panel.corners == opened("board").panel.corners).all()


@pytest.mark.parametrize(
    ("name", "seconds", "kind"),
    [
        ("steps", 2.4, "steps"),
        ("board", 2.4, "board"),
        ("diagonal", 2.4, "ridge"),
        ("diagonal", 7.4, "valley"),
        ("centre", 2.4, "centre"),
    ],
)
def test_the_cell_is_drawn_as_its_page_says_and_the_wheel_touches_it(screen, name, seconds, kind):
    session, triangles = shaped_cell(screen, name, seconds), expected_triangles(kind)
    session.picture(screen)
    lesson, (view,) = session.panel, session.panel.views
    for x, y in ((0.5, 0.1), (0.3, 0.2), (0.9, 0.4), (0.9, 0.8), (0.1, 0.3)):
        assert depth_at(screen, view, (x, y, on_triangles(triangles, x, y))) == pytest.approx(0, abs=0.015)

    axle, _ = lesson.page.exhibit.at(lesson.seconds, lesson.corners).wheel
    way = np.array([(x, 0.5, on_triangles(triangles, x, 0.5)) for x in np.linspace(0.2, 0.8, 301)])
    assert np.linalg.norm(way - axle, axis=1).min() == pytest.approx(0.15, abs=0.001)
    for rise, on_tyre in ((0.135, True), (0.19, False)):
        assert (abs(depth_at(screen, view, axle + np.array([0, 0, rise]))) < 0.04) == on_tyre


def test_the_cells_pages_give_the_numbers_of_the_dragged_corners(screen, words_on_screen):
    sw, se, ne, nw = CORNERS
    mean = (sw + se + ne + nw) / 4
    steps = abs(mean - (sw + nw) / 2), abs(mean - (se + ne) / 2)
    assert labelled(words_on_screen(shaped_cell(screen, "steps")), "step") == pytest.approx(
        np.multiply(steps, 100)
    )
    assert value(words_on_screen(shaped_cell(screen, "board")), "gap") == pytest.approx(
        100 * (ne + sw - se - nw)
    )
    words = words_on_screen(shaped_cell(screen, "diagonal"))
    assert labelled(words, "ridge") + labelled(words, "valley") == pytest.approx(
        [(sw + ne) / 2, (se + nw) / 2]
    )
    assert labelled(words_on_screen(shaped_cell(screen, "centre")), "centre") == pytest.approx([mean])
    words = words_on_screen(shaped_cell(screen, "height", 4))
    u, v = map(float, re.findall(r"[-+][\d.]+", next(word for word in words if word.startswith("u ="))))
    height = on_triangles(expected_triangles("centre"), u + 0.5, v + 0.5)
    assert value(words, "where the wheel touches") == pytest.approx(height, abs=0.01)
    assert f"= {value(words, 'where the wheel touches'):.2f} m" in words


def test_the_wheel_whose_height_is_worked_out_crosses_three_triangles(words_on_screen):
    words = [word for seconds in (0, 2.5, 5) for word in words_on_screen(opened("height", seconds))]
    assert re.findall(r": (\w+) triangle", "|".join(words)) == ["west", "south", "east"]


def under_wheels(session):
    """The ground under each wheel of a vehicle that faces east, and the wheels' places on the vehicle."""
    exhibit = session.panel.page.exhibit
    x, y, _ = exhibit.at(session.panel.seconds)[0].pose.position
    right, forward, _ = exhibit.vehicle.hubs.T
    return exhibit.terrain.height(x + forward, y - right), right, forward


def test_the_trike_stands_on_the_plane_through_three_different_heights(words_on_screen):
    session = opened("trike", 2)
    (heights, right, forward), words = under_wheels(session), words_on_screen(session)
    assert {f"{height:.2f} m" for height in heights} <= set(words)
    assert np.diff(np.sort(heights)).min() > 0.05
    _, rise, height = np.linalg.solve(np.column_stack([right, forward, np.ones(3)]), heights)
    assert value(words, "height") == pytest.approx(height, abs=0.0051)
    assert value(words, "pitch (nose up)") == pytest.approx(np.degrees(np.arctan(rise)), abs=0.051)


def test_the_car_has_four_midpoints_on_ground_that_no_plane_fits(words_on_screen):
    session = opened("car")
    (heights, right, forward), words = under_wheels(session), words_on_screen(session)
    for name, side in (
        ("front", forward > 0),
        ("back", forward < 0),
        ("left", right < 0),
        ("right", right > 0),
    ):
        assert labelled(words, name) == pytest.approx([heights[side].mean()], abs=0.0051)
    assert value(words, "height") == pytest.approx(heights.mean(), abs=0.0051)
    assert abs(heights @ np.sign(right * forward)) > 0.4


def test_the_tank_is_drawn_in_the_hill_without_the_belly_rule_and_on_it_with(screen, words_on_screen):
    session = opened("tank")
    (heights, _, forward), words = under_wheels(session), words_on_screen(session)
    line, top = (
        heights[abs(forward) == forward.max()].mean(),
        session.panel.page.exhibit.terrain.heights.max(),
    )
    assert labelled(words, "sinks") == pytest.approx([100 * (top - line)], abs=0.51)
    assert top - line > 0.5
    for view, base in zip(session.panel.views, (line, top), strict=True):
        on_turret, over_it = (depth_at(screen, view, (5.0, 2.0, base + rise)) for rise in (2.2, 2.8))
        assert on_turret > 0 > over_it


@pytest.mark.parametrize("name", ["springs", "rims"])
def test_the_simple_pose_misses_the_ground_all_the_way_and_the_springs_never_do(words_on_screen, name):
    session = opened(name)
    for _ in range(4):
        words = words_on_screen(session)
        assert value(words, "simple pose: worst miss") >= 4
        assert value(words, "with springs: worst miss") == 0
        play(session, ":4")


def test_the_gaps_on_the_humps_are_a_quarter_of_their_twist(words_on_screen):
    session = opened("springs")
    (heights, right, forward), words = under_wheels(session), words_on_screen(session)
    twist = abs(heights @ np.sign(right * forward))
    assert labelled(words, "(sinks|floats)") == pytest.approx([25 * twist] * 2, abs=2)  # the tyres are round


def test_on_the_bank_the_pushes_balance_the_weight_and_the_springs_lean_further(words_on_screen):
    session = opened("weight")
    (heights, right, _), words = under_wheels(session), words_on_screen(session)
    slope = np.degrees(np.arctan((heights[right < 0].mean() - heights[right > 0].mean()) / np.ptp(right)))
    assert value(words, "simple pose: leans") == pytest.approx(slope, abs=0.051)
    assert value(words, "with springs: leans") > slope + 3
    exhibit = session.panel.page.exhibit
    pose = exhibit.at(0)[1].pose
    weight = pose.position[1] + exhibit.vehicle.mass_height * pose.rotation[1, 2]
    low, high = (pose.contact_points[side, 1].mean() for side in (right > 0, right < 0))
    assert labelled(words, "push")[0] == pytest.approx(100 * (high - weight) / (high - low), abs=3)  # a lever


def test_the_pause_key_stops_the_models_and_a_right_drag_turns_them(screen):
    session = opened("trike", 1)
    first = play(session, "P").picture(screen)
    assert (play(session, ":1").picture(screen) == first).all()
    user = MainLoop(session, None).user
    user.press("RightButton")
    user.point((0.5, 0.5), (0.1, 0.0))
    assert (session.picture(screen) != first).any(axis=2).mean() > 0.1


@pytest.mark.parametrize("size", [(800, 500), (500, 800), (3840, 2160)])
def test_every_word_is_whole_and_in_the_picture_and_none_covers_another(screen, size, monkeypatch):
    from sim.app.ui.lesson.draw import ModelPass
    from sim.app.ui.text_canvas import TextCanvas
    from sim.render.gpu.canvas import ATLAS

    boxes, unit, session = [], unit_of(size), session_on(flat())

    def note(canvas, text, x, y, points, ink=None, align=0.0):
        width = canvas.width_of(text, points)
        boxes.append((text, x - align * width, x + (1 - align) * width, y))
        return width

    monkeypatch.setattr(TextCanvas, "text", note)
    monkeypatch.setattr(ModelPass, "draw", lambda *_, **__: None)
    monkeypatch.setattr(screen.compositor.hud, "gamepad", True)  # which makes the keys' line longest
    for keys in ["J", ":4"] * len(PAGES):
        boxes.clear()
        screen.compositor.draw(play(session, keys).look(size))
        for text, left, right, y in boxes:
            assert 0 < left < right < min(size[0], left + ATLAS - 2), text
            assert abs(y - (MARGIN + CARD_HEIGHT) * unit) > 9 * unit, text
            assert y < size[1] - 6 * unit, text
            assert not re.search(r"origin|hull|solver|moment|\b0\.00 m", text)
        for one, other in combinations(boxes, 2):
            assert one[2] <= other[1] or other[2] <= one[1] or abs(one[3] - other[3]) > 12 * unit, (
                one,
                other,
            )


def test_screenshots_and_clips_show_the_lesson_and_the_drive_comes_back_as_it_was(screen):
    session = play(session_on(flat()), "W:0.5 P", screen)
    before = session.picture(screen)
    play(session, "J F9 :0.2 F9 F12", screen)
    (shot,), (clip,) = Path().glob("*.png"), Path().glob("*.gif")
    for picture in (shot, clip):
        assert Image.open(picture).convert("RGB").getpixel((20, 300)) == pytest.approx((84, 110, 138), abs=6)
    session.notices.showing.clear()
    MainLoop(session, screen).user.press("Esc")
    # The drive's picture is not cleared, so a pinhole between two triangles keeps the last frame's colour.
    assert (session.picture(screen) != before).any(axis=2).sum() < 5
