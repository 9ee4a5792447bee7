"""The live numbers that X shows. They are compared with the pose, and with sums done here."""

import re

import numpy as np
import pytest
from support import BUILT_IN, flat, play, session_on, shaped

import sim
from sim.app.platform.screen import Screen

pytestmark = pytest.mark.graphics
ROUGH = shaped(lambda x, y: 20 + 0.15 * x + 0.4 * np.sin(1.1 * x + 0.3) * np.cos(0.7 * y) - 0.3 * abs(y), 40)
START = 20.3, 20.2, 0.4


@pytest.fixture(scope="module")
def hidden_screen():
    """The smallest size at which the lesson must be readable."""
    with Screen((640, 360), "fast", headless=True) as screen:
        yield screen


def numbers(words, unit):
    return sorted(
        float(word.split()[0].rstrip("%")) for word in words if re.fullmatch(rf"[-+\d.]+{unit}", word)
    )


def after(words, label):
    return [float(each) for each in re.findall(r"[-+]?[\d.]+", words[words.index(label) + 1])]


def ground_under_wheels(vehicle):
    """Turned on the flat, as the basic method does."""
    places = complex(*START[:2]) + (vehicle.hubs[:, 0] + 1j * vehicle.hubs[:, 1]) * np.exp(1j * START[2])
    return np.column_stack([places.real, places.imag, ROUGH.height(places.real, places.imag)])


@pytest.mark.parametrize("vehicle", BUILT_IN)
def test_the_overview_gives_every_wheels_height_in_every_camera(words_on_screen, vehicle):
    session = play(session_on(ROUGH, vehicle, START), "F2 M X")
    heights = [*ground_under_wheels(session.world.vehicle)[:, 2], session.world.pose.position[2]]
    for camera in "137":
        assert numbers(words_on_screen(play(session, camera)), " m") == pytest.approx(
            sorted(heights), abs=0.0051
        )


@pytest.mark.parametrize("place", [(20.3, 20.2), (20.7, 20.5), (20.1, 20.9), (19.8, 20.4), (20.3, 20.7)])
def test_the_inset_works_out_the_height_in_the_cell_under_the_front_wheel(words_on_screen, place):
    session = play(session_on(ROUGH, "car", (*place, 0.4)), "F2 X")
    hubs = session.world.vehicle.hubs
    x, y, _ = session.world.pose.contact_points[(hubs[:, 0] + hubs[:, 1]).argmax()]
    (west, u), (south, v) = divmod(x, 1), divmod(y, 1)
    u, v, corners = (
        u - 0.5,
        v - 0.5,
        ROUGH.height(west + np.array([0, 1, 1, 0]), south + np.array([0, 0, 1, 1])),
    )
    words = words_on_screen(session)
    assert [word for word in words if re.fullmatch(r"[\d.]+", word)] == [
        f"{z:.2f}" for z in (*corners, corners.mean())
    ]
    assert {f"v + u = {v + u:+.2f}", f"v - u = {v - u:+.2f}", f"= {ROUGH.height(x, y):.2f} m"} <= set(words)
    nearest_side = max({"east": u, "west": -u, "north": v, "south": -v}.items(), key=lambda side: side[1])[0]
    signs = ["plus" if each >= 0 else "minus" for each in (v + u, v - u)]
    assert f"{signs[0]} and {signs[1]}: {nearest_side} triangle" in words
    formula = next(word for word in words if word.startswith("height =")).replace(" ", "")
    terms = [float(each) for each in re.findall(r"[-+]?[\d.]+", formula)]
    assert np.dot(terms, (1, u, v)) == pytest.approx(ROUGH.height(x, y), abs=0.01)


def test_the_card_gives_the_moving_cars_pose_and_points_to_the_lesson(words_on_screen):
    session = play(session_on(ROUGH, "car", START), "X W:0.4")
    pose, words = session.world.pose, words_on_screen(session)
    assert after(words, "pitch (nose up)") + after(words, "roll (right side down)") == pytest.approx(
        np.degrees([pose.pitch, pose.roll]), abs=0.051
    )
    assert words[words.index("lesson") - 1] == "J"


@pytest.mark.parametrize("camera", "1375")
def test_no_label_lies_on_another_or_off_the_picture(screen, camera, monkeypatch):
    from sim.app.ui.explain import sketch

    boxes = []
    monkeypatch.setattr(screen.compositor, "overlays", True)
    monkeypatch.setattr(screen.compositor.renderer, "draw", lambda _, when_prepared: when_prepared())
    monkeypatch.setattr(
        sketch,
        "draw_label",
        lambda canvas, text, x, y, _: boxes.append((x, y, canvas.width_of(text, 13), 13)),
    )
    for vehicle in BUILT_IN:
        session = play(session_on(sim.PerlinTerrain(7), vehicle), f"F2 X {camera}")
        for key in "MM":
            boxes.clear()
            screen.compositor.draw(play(session, key).look(screen.size))
            if camera != "5":  # the driver sees no wheels, but nothing may fail
                middles, sizes = np.hsplit(np.array(boxes), 2)
                assert ((middles > 0) & (middles < screen.size)).all()
                apart = (abs(middles[:, None] - middles) >= (sizes[:, None] + sizes) / 2).any(axis=2)
                assert (apart | np.eye(len(boxes), dtype=bool)).all(), (vehicle, session.world.contact)


def test_the_tank_is_not_green_under_the_numbers_and_only_its_near_wheels_are_marked(screen):
    session = play(session_on(flat(), "tank"), "3 F2 X")
    screen.compositor.overlays = True
    pixels, pose = session.picture(screen).astype(int), session.world.pose
    view = screen.compositor.view
    column, row = view.to_pixels(pose.position + np.array([1.6, -1.0, 1.2])).astype(int)
    assert pixels[row, column].argmax() == 2
    assert pixels[row, column].sum() < 400
    columns, rows = view.to_pixels(pose.contact_points).astype(int).T
    marked = abs(pixels[rows, columns] - (255, 77, 191)).sum(axis=1) < 20
    assert (marked == (session.world.vehicle.hubs[:, 0] > 0)).all()


def test_no_height_hides_behind_the_inset(screen, monkeypatch):
    from sim.app.ui.explain import inset, sketch

    edges, labels = [], []
    monkeypatch.setattr(screen.compositor, "overlays", True)
    monkeypatch.setattr(inset, "draw_inset", lambda canvas, *given: edges.append(given[2:4]))
    monkeypatch.setattr(
        sketch,
        "draw_label",
        lambda canvas, text, x, y, _: labels.append((x + canvas.width_of(text, 13) / 2, y)),
    )
    play(session_on(shaped(lambda x, y: 4000), "tank", (100, 100, -0.5)), "X 7").picture(screen)
    assert len(labels) == 12
    assert max(right for right, y in labels if y < 200) < edges[0][0]


def test_a_pause_shows_the_tick(words_on_screen):
    assert "Paused at tick 29" in words_on_screen(play(session_on(flat()), "W:0.5 ,"))
