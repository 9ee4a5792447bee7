"""The table of actions, and bindings other than the standard ones."""

from pathlib import Path

from support import drive, flat, play, script_user, session_on

from scripts.key_table import PAGE, key_table
from sim.app.input import keys
from sim.app.input.actions import ACTIONS, GROUPS
from sim.app.input.bindings import Bindings
from sim.app.loop import MainLoop


def test_every_action_has_its_own_name_and_real_keys_that_no_other_has():
    assert len(ACTIONS) == sum(map(len, GROUPS.values()))
    bound = [key for action in ACTIONS.values() for key in action.keys.split()]
    assert len(set(bound)) == len(bound)
    parts = {part for key in bound for part in key.split("+") if not part.startswith("Pad")}
    assert parts <= {*keys.SCANCODES, "LeftButton", "RightButton"}


def test_the_manual_lists_the_keys_as_they_are():
    assert key_table() in PAGE.read_text(encoding="utf-8"), "run: python -m scripts.key_table"


def test_the_bindings_that_are_passed_in_decide_what_keys_do():
    session = session_on(flat(), profile=script_user(keys={"forward": ["K"], "wireframe": ["Shift+W"]}))
    assert play(session, "W:1 F").world.speed == 0
    assert not session.view.wireframe
    assert play(session, "K:1 Shift+W").world.speed > 2
    assert session.view.wireframe


def test_a_brake_on_ctrl_makes_no_chords_and_the_other_ctrl_still_does():
    session = play(session_on(flat(), profile=script_user(keys={"brake": ["Ctrl"]})), "Ctrl+S:0.1")
    assert (session.playback.controls.throttle, session.playback.controls.brake) == (-1, 1)
    assert not list(Path().glob("*.hilldrive"))
    play(session, "RightCtrl+S")
    assert list(Path().glob("*.hilldrive"))


def test_keys_are_labelled_as_the_layout_prints_them():
    bindings = Bindings({"wireframe": ["Shift+W"], "mute": []})
    bindings.layout = {"W": "Z", "M": ","}
    labels = map(bindings.label, ("forward", "contact", "wireframe", "undo", "mute"))
    assert list(labels) == ["Z", "Comma", "Shift+Z", "Ctrl+Z", "(no key)"]


def test_held_comma_and_dot_repeat_after_a_moment():
    session = play(session_on(flat()), "W:2")
    assert play(session, ",:0.3").world.state.ticks == 119
    assert play(session, ",:1").world.state.ticks == 119 - 11
    assert play(session, ".:1").world.state.ticks == 119


def test_escape_closes_what_is_open_before_it_quits_but_always_ends_a_script():
    session = play(session_on(flat()), "E H")
    session.running, user, seen = True, MainLoop(session, None).user, []
    for _ in range(3):
        user.press("Esc"), user.release("Esc")
        seen.append((session.view.help_seconds > 0, session.sculptor.active, session.running))
    assert seen == [(False, True, True), (False, False, True), (False, False, False)]
    assert play(session, "E H Esc W:1").world.time == 0


def test_space_with_steering_slides_the_tail_and_the_program_has_true_gravity():
    session = play(session_on(flat(400), start=(200, 50, 0)), "W:3")
    moment = session.world.state
    braked = drive(session.world, 0.7, steer=1, brake=1)[-1]
    session.world.restore(moment)
    assert play(session, "A+Space:0.7").world.state.slip > 2 * braked.slip > 0
    assert session.world.gravity == "vertical"
