"""Going through the lesson from every kind of drive, which must not notice."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from racing import downs, started
from support import ROOT, finish_jobs, flat, person, play, read_trace, script_user, session_on, tap

import sim
from sim.app import main
from sim.app.loop import MainLoop, ending_safely
from sim.app.ui.lesson.panel import Lesson

RUN = str(ROOT / "tests" / "app" / "runs" / "v1.hillrun")
ORDER = "steps board diagonal centre height trike car tank springs rims weight".split()  # noqa: SIM905
SIZE = 1280, 720


def run_for(app, updates):
    """As the window does."""
    for _ in range(updates):
        app.update()
        app.session.look(SIZE, 1.0, 1 / 60)


def drop(app, name):
    app.commands.open_files(name)
    finish_jobs(app.session)


@pytest.mark.parametrize(("opens", "on", "back", "leaves"), [
    ("J", "J", "Shift+J", "Esc"),
    ("PadStart PadUp PadUp PadUp PadA", "PadA", "PadLB", "PadB"),
])  # fmt: skip
def test_keys_or_a_gamepad_go_through_the_pages_both_ways_and_leave(opens, on, back, leaves):
    app, seen = MainLoop(session_on(flat()), None), []
    tap(app, f"{opens} {back}")
    while app.session.panel:
        seen.append(app.session.panel.page.name)
        tap(app, on)
    assert seen == ORDER
    tap(app, f"{opens} {on} {on} {back}")
    assert app.session.panel.page.name == "board"
    tap(app, leaves)
    assert (app.session.panel, app.session.running) == (None, True)


def test_the_lesson_follows_keys_that_were_bound_anew():
    app = MainLoop(session_on(flat(), profile=script_user(keys={"next step": ["K"], "quit": ["B"]})), None)
    tap(app, "K J K")
    assert app.session.panel.page.name == "board"
    tap(app, "B")
    assert (app.session.panel, app.session.running) == (None, True)


def in_mid_drive(kind):
    app = started(script_user, rivals=1) if kind == "race" else MainLoop(session_on(downs()), None)
    if kind == "replay":
        drop(app, RUN)
    elif kind == "route":
        app.session.navigator.go_to((20.0, 20.0))
        tap(app, "I")
    elif kind == "sculpting":
        tap(app, "V M F X 3 E Enter Enter Ctrl+Z")
    if kind != "route":
        app.user.press("W")
    app.user.scroll(2)  # the camera is still gliding when the lesson opens
    run_for(app, 20)
    app.user.release("W")
    if kind == "paused":
        tap(app, ", ,")
    return app


def all_about(session):
    mode, view, playback, navigator = session.mode, session.view, session.playback, session.navigator
    return pickle.dumps([
        (id(mode), mode.frame.time, mode.frame.pose.matrix, id(mode.terrain), mode.terrain.revision),
        (view.cameras, view.camera.name, view.wireframe, view.explain, view.hud, session.sculptor.active),
        (playback.paused, playback.slow, mode.seconds_back, mode.frame.contact),
        (id(navigator.leg), navigator.driving, getattr(mode, "practice", None)),
    ])  # fmt: skip


@pytest.mark.parametrize("kind", ["free", "paused", "sculpting", "route", "race", "replay"])
def test_whatever_is_pressed_in_the_lesson_the_drive_goes_on_as_if_it_had_never_opened(kind, quick_start):
    app, twin = in_mid_drive(kind), in_mid_drive(kind)
    app.session.look(SIZE)
    before, user = all_about(app.session), app.user
    for _ in ORDER:
        tap(app, "J V M F X 7 C T N R P O E Enter Ctrl+Z Ctrl+Y G Shift+G I Z , . F2 PadY PadUp")
        assert isinstance(app.session.panel, Lesson)
        for key in ("Backspace", "A", "LeftButton", "RightButton"):
            user.press(key)
        user.look = 1.0, 0.5
        user.point((0.5, 0.05), (0.1, 0.1))
        user.scroll(3)
        run_for(app, 3)
        user.release_all()
    user.look = 0.0, 0.0
    tap(app, "J")
    assert app.session.panel is None
    assert all_about(app.session) == before

    for each in (app, twin):
        tap(each, ". P Ctrl+Y")  # the ticks and the stroke that were undone come again
        run_for(each, 20)
    ours, theirs = app.session.mode, twin.session.mode
    assert (ours.frame.pose.matrix == theirs.frame.pose.matrix).all()
    assert ours.terrain.revision == theirs.terrain.revision


def test_a_search_that_ends_during_the_lesson_does_not_move_the_vehicle():
    app = MainLoop(session_on(downs(), profile=person()), None)
    navigator, state = app.session.navigator, app.session.world.state
    navigator.jump_to((30.0, 30.0))
    app.commands.run("next step")
    navigator.search.result()
    run_for(app, 2)
    assert app.session.world.state is state
    assert tap(app, "Esc").world.pose.position[:2] == pytest.approx((30, 30), abs=1)


def test_a_save_and_a_recovery_file_made_in_the_lesson_hold_the_users_ground(tmp_path):
    session = session_on(downs())
    with ending_safely(session):
        play(session, "E Enter:0.2 J W:0.6 Ctrl+S")
        saved = session.world.terrain.height(*(grid := np.mgrid[0:130, 0:130]))
        play(session, "J " * len(ORDER) + "Enter:0.2 J W:0.6")
    assert session.panel
    (save,), (recovered,) = Path().glob("*.hilldrive"), (tmp_path / "data").rglob("recovered-*.hilldrive")
    assert sim.load_terrain(save).height(*grid) == pytest.approx(saved)
    assert sim.load_terrain(recovered).height(*grid) == pytest.approx(session.world.terrain.height(*grid))


def test_a_dropped_map_takes_the_lessons_place():
    np.save("plateau.npy", np.full((40, 40), 7.0))
    app = MainLoop(session_on(flat()), None)
    tap(app, "J")
    drop(app, "plateau.npy")
    assert (app.session.panel, app.session.world.terrain.height(5, 5)) == (None, 7.0)


def test_the_flag_opens_the_lesson_and_traces_and_runs_hold_only_the_drive():
    visit = "W:0.5 " + "J :0.1 " * len(ORDER)
    for name, flags in (
        ("plain", ["--drive", ":0.1 W:1"]),
        ("visit", ["--lesson", "--drive", f"{visit} W:1"]),
    ):
        assert main(["--headless", "--trace", f"{name}.csv", "--record", f"{name}.hillrun", *flags]) == 0
    assert read_trace("visit.csv") == read_trace("plain.csv")
    assert Path("visit.hillrun").stat().st_size == Path("plain.hillrun").stat().st_size


def test_a_headless_task_that_would_wait_for_ever_is_refused(capsys):
    assert main(["--headless", "--lesson", "--replay", RUN]) == 2
    assert "--lesson" in capsys.readouterr().err
