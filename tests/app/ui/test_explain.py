"""The lesson. The numbers that it draws are compared with the pose, and with sums done here."""

import math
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


def lesson(vehicle, keys):
    return play(session_on(ROUGH, vehicle, START), f"F2 {keys}")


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


@pytest.mark.parametrize(
    ("vehicle", "keys", "steps"),
    [
        ("car", "", "rims springs weight balance"),
        ("trike", "M", "rays triangles midpoints axes body"),
        ("tank", "M", "rays triangles midpoints axes belly body"),
    ],
)
def test_j_opens_the_lesson_and_goes_round_its_steps_both_ways(vehicle, keys, steps):
    session = play(session_on(flat(), vehicle), f"{keys} :0")
    assert [play(session, "J").view.step for _ in range(len(steps.split()) + 1)] == [
        *steps.split(),
        "overview",
    ]
    assert session.view.explain
    assert play(session, "Shift+J").view.step == steps.split()[-1]


@pytest.mark.parametrize("vehicle", BUILT_IN)
def test_the_overview_gives_every_wheels_height_in_every_camera(words_on_screen, vehicle):
    session = lesson(vehicle, "M X")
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


def test_the_basic_steps_build_the_pose_that_the_tank_has(words_on_screen):
    session = lesson("tank", "M J J")
    pose, hubs = session.world.pose, session.world.vehicle.hubs
    samples, ends = (
        ground_under_wheels(session.world.vehicle),
        np.isin(hubs[:, 1], (hubs[:, 1].min(), hubs[:, 1].max())),
    )
    sides = {
        "F, front": hubs[:, 1] > 0,
        "B, back": hubs[:, 1] < 0,
        "L, left": hubs[:, 0] < 0,
        "R, right": hubs[:, 0] > 0,
    }
    middles = {name: samples[ends & side].mean(axis=0) for name, side in sides.items()}
    words = words_on_screen(play(session, "J"))
    for name, middle in middles.items():
        assert after(words, name) == pytest.approx([middle[2]], abs=0.0051)

    words = words_on_screen(play(session, "J"))
    axes = [after(words, name) for name in ("X, right", "Y, forward", "Z, up")]
    assert np.transpose(axes) == pytest.approx(pose.rotation, abs=0.0051)

    words = words_on_screen(play(session, "J"))
    front, back = middles["F, front"], middles["B, back"]
    line = np.interp(0, (hubs[:, 1].min(), hubs[:, 1].max()), (back[2], front[2]))
    assert after(words, "line from B to F") == pytest.approx([line], abs=0.0051)
    assert line + 0.3 < after(words, "ground under the belly")[0] == round(pose.position[2], 2)

    words = words_on_screen(play(session, "J"))
    assert after(words, "pitch") + after(words, "roll") == pytest.approx(
        np.degrees([pose.pitch, pose.roll]), abs=0.051
    )
    soles = pose.position + (hubs * (1, 1, 0)) @ pose.rotation.T
    gaps = 100 * (soles[:, 2] - ROUGH.height(soles[:, 0], soles[:, 1]))
    assert numbers(words, " cm") == pytest.approx(sorted(gaps), abs=0.051)


def test_the_sprung_steps_give_the_travel_and_loads_of_the_moving_car(words_on_screen):
    session = lesson("car", "W:0.4 P J")
    pose, car = session.world.pose, session.world.vehicle
    assert after(words_on_screen(session), "rims that touch") == [(pose.loads > 0).sum(), 4]
    travel = 100 * (((pose.wheel_centers - pose.position) @ pose.rotation)[:, 2] - car.hubs[:, 2])
    shown = numbers(words_on_screen(play(session, "J")), " cm")
    limits = 100 * car.wheels[0].bump, -100 * car.wheels[0].droop
    assert shown == pytest.approx(sorted([*travel, travel.min(), travel.max(), *limits]), abs=0.051)
    words = words_on_screen(play(session, "J"))
    tilt = math.degrees(math.acos(math.cos(pose.pitch) * math.cos(pose.roll)))
    assert after(words, "tilt of the body") == pytest.approx([tilt], abs=0.051)
    loads = 100 * np.array([*pose.loads[pose.loads > 0], pose.loads.sum(), pose.skid_loads.sum()])
    assert numbers(words_on_screen(play(session, "J")), "%") == pytest.approx(sorted(loads), abs=0.51)


@pytest.mark.parametrize("camera", "1375")
def test_no_step_puts_a_label_on_another_or_off_the_picture(screen, camera, monkeypatch):
    from sim.app.ui.explain import sketch

    boxes = []
    monkeypatch.setattr(screen.frame_renderer, "overlays", True)
    monkeypatch.setattr(screen.frame_renderer.renderer, "draw", lambda _, when_prepared: when_prepared())
    monkeypatch.setattr(
        sketch,
        "draw_label",
        lambda canvas, text, x, y, _: boxes.append((x, y, canvas.width_of(text, 13), 13)),
    )
    for vehicle in BUILT_IN:
        session = play(session_on(sim.PerlinTerrain(7), vehicle), f"F2 X {camera}")
        for key in "JJJJMJJJJJJ":
            boxes.clear()
            screen.frame_renderer.draw(session, play(session, key).look(1.0, 0.0, screen.size))
            if camera != "5":  # the driver sees no wheels, but nothing may fail
                middles, sizes = np.hsplit(np.array(boxes), 2)
                assert ((middles > 0) & (middles < screen.size)).all()
                apart = (abs(middles[:, None] - middles) >= (sizes[:, None] + sizes) / 2).any(axis=2)
                assert (apart | np.eye(len(boxes), dtype=bool)).all(), (vehicle, session.view.step)


def test_the_tank_is_not_green_in_the_lesson_and_only_its_near_wheels_are_marked(screen):
    session = play(session_on(flat(), "tank"), "3 F2 X")
    screen.frame_renderer.overlays = True
    pixels, pose = screen.picture(session).astype(int), session.world.pose
    view = screen.frame_renderer.view
    column, row = view.to_pixels(pose.position + np.array([1.6, -1.0, 1.2])).astype(int)
    assert pixels[row, column].argmax() == 2
    assert pixels[row, column].sum() < 400
    columns, rows = view.to_pixels(pose.contact_points).astype(int).T
    marked = abs(pixels[rows, columns] - (255, 77, 191)).sum(axis=1) < 20
    assert (marked == (session.world.vehicle.hubs[:, 0] > 0)).all()


def test_no_height_hides_behind_the_inset(screen, monkeypatch):
    from sim.app.ui.explain import inset, sketch

    edges, labels = [], []
    monkeypatch.setattr(screen.frame_renderer, "overlays", True)
    monkeypatch.setattr(inset, "draw_inset", lambda canvas, *given: edges.append(given[2:]))
    monkeypatch.setattr(
        sketch,
        "draw_label",
        lambda canvas, text, x, y, _: labels.append((x + canvas.width_of(text, 13) / 2, y)),
    )
    screen.picture(play(session_on(shaped(lambda x, y: 4000), "tank", (100, 100, -0.5)), "X 7"))
    assert len(labels) == 12
    assert max(right for right, y in labels if y < 200) < edges[0][0]


def test_a_pause_shows_the_tick(words_on_screen):
    assert "Paused at tick 29" in words_on_screen(play(session_on(flat()), "W:0.5 ,"))
