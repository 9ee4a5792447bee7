"""Going through the lesson from every kind of drive, which must not notice."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from racing import downs, started
from support import ROOT, flat, play, read_trace, session_on

import sim
from sim.app import main
from sim.app.loop import MainLoop, ending_safely
from sim.app.settings.settings import Settings
from sim.app.ui.lesson.panel import Lesson

RUN = str(ROOT / "tests" / "app" / "runs" / "v1.hillrun")
ORDER = "steps board diagonal centre height trike car tank springs rims weight".split()  # noqa: SIM905
SIZE = 1280, 720


def tap(app, text):
    for chord in text.split():
        for act in (app.user.press, app.user.release):
            for key in chord.split("+"):
                act(key)


def run_for(app, beats):
    """As the window does."""
    for _ in range(beats):
        app.user.beat()
        app.session.beat(app.user, app.user.holds("rewind"))
        app.session.look(1.0, 1 / 60, SIZE)


def drop(app, name):
    app.user.drop(name)
    app.session.document.loading.wait()
    app.session.travel(app.session.document.take_loaded())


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
    app = MainLoop(session_on(flat(), settings=Settings(keys={"next step": ["K"], "quit": ["B"]})), None)
    tap(app, "K J K")
    assert app.session.panel.page.name == "board"
    tap(app, "B")
    assert (app.session.panel, app.session.running) == (None, True)


def in_mid_drive(kind):
    app = started(personal=False, rivals=1) if kind == "race" else MainLoop(session_on(downs()), None)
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
    world, view, playback, navigator = session.world, session.view, session.playback, session.navigator
    return pickle.dumps([
        (id(world), id(world.state), id(world.terrain), world.terrain.revision, world.contact),
        (view.cameras, view.camera.name, view.wireframe, view.explain, view.hud, session.sculptor.active),
        (playback.paused, playback.slow, playback.timeline.seconds_left),
        (id(navigator.leg), navigator.driving, getattr(world, "practice", None)),
    ])  # fmt: skip


@pytest.mark.parametrize("kind", ["free", "paused", "sculpting", "route", "race", "replay"])
def test_whatever_is_pressed_in_the_lesson_the_drive_goes_on_as_if_it_had_never_opened(kind, quick_start):
    app, twin = in_mid_drive(kind), in_mid_drive(kind)
    app.session.look(1.0, 0.0, SIZE)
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
    ours, theirs = app.session.world, twin.session.world
    assert (ours.pose.matrix == theirs.pose.matrix).all()
    assert ours.terrain.revision == theirs.terrain.revision


def test_a_search_that_ends_during_the_lesson_does_not_move_the_vehicle():
    app = MainLoop(session_on(downs(), settings=Settings.of_user(pytest.fail)), None)
    navigator, state = app.session.navigator, app.session.world.state
    navigator.jump_to((30.0, 30.0))
    tap(app, "J")
    navigator.search.job.wait()
    run_for(app, 2)
    assert app.session.world.state is state
    assert app.session.panel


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


def test_a_headless_errand_that_would_wait_for_ever_is_refused(capsys):
    assert main(["--headless", "--lesson", "--replay", RUN]) == 2
    assert "--lesson" in capsys.readouterr().err
