"""The rules of the race, for the user and for the rivals."""

import json

import numpy as np
import pytest
from racing import cross, downs, finish, lone_race, put, small_stage, started, wait
from support import play, script_user, tap

import sim
from sim.app import main
from sim.rally.records import medal_for


@pytest.fixture
def race(quick_start):
    race = lone_race(rivals=0)
    wait(race, 5)
    return race


def test_nobody_moves_for_three_seconds_and_the_user_leads_the_grid():
    race = lone_race(rivals=3)
    grid = race.field.fleet.pose.position
    assert race.clock == pytest.approx(-3)
    race.recover()
    wait(race, 180, throttle=1)
    assert abs(race.field.fleet.pose.position - grid).max() < 0.02
    assert (race.clock, race.field.order, race.field.standings.recoveries[0]) == (0, [0, 1, 2, 3], 0)
    wait(race, 60, throttle=1)
    assert (race.field.fleet.speed[:2] > 2).all()


def test_a_gate_counts_only_in_its_turn_forwards_and_between_its_posts(race):
    half = race.stage.course.gates[1, 3] / 2
    for wrong in ({"gate": 2}, {"gate": 1, "backwards": True}, {"gate": 1, "aside": -half - 1.5}):
        cross(race, **wrong)
        assert race.field.standings.next_gate[0] == 1
    cross(race, 1, aside=half - 0.5)  # it came by no track at all, which is allowed
    assert race.field.standings.next_gate[0] == 2
    assert not race.practice


def test_a_split_is_timed_within_its_tick_and_the_clock_stops_at_the_finish(race):
    x, y, yaw, _ = race.stage.course.gates[1]
    beyond, clocks = [], []

    def step(controls):
        race.advance(controls, assisted=False)
        beyond.append((race.frame.first.pose.position[:2] - (x, y)) @ (-np.sin(yaw), np.cos(yaw)))
        clocks.append(race.clock)

    cross(race, 1, step=step)
    assert race.field.standings.splits[0, 1] == pytest.approx(np.interp(0, beyond, clocks), abs=1e-6)
    time = finish(race).clock
    wait(race, 10)
    assert race.clock == time == race.field.standings.splits[0, -1]


def test_r_returns_to_the_last_gate_and_holds_there_while_the_clock_runs(race):
    cross(race, 1)
    put(race, 65, 65, 0)
    race.recover()
    began = race.clock
    wait(race, 119, throttle=1)
    assert race.frame.first.pose.position[:2] == pytest.approx(race.stage.course.gates[1, :2], abs=0.05)
    wait(race, 21, throttle=1)
    assert race.frame.first.speed > 1
    assert race.clock - began == pytest.approx(140 / 60)
    assert (race.field.standings.recoveries[0], race.field.standings.next_gate[0], race.practice) == (
        1,
        2,
        False,
    )


def test_rewinding_takes_back_a_gate_and_makes_the_run_practice(quick_start):
    session = started(script_user).session
    race = session.mode
    wait(race, 5)
    cross(race, 1, step=lambda _: session.update(sim.Controls(1)))
    assert (race.field.standings.next_gate[0], race.practice) == (2, False)
    for _ in range(14):
        session.update(sim.Controls(), rewinding=True)
    assert (race.field.standings.next_gate[0], race.field.standings.splits[0, 1], race.practice) == (
        1,
        np.inf,
        True,
    )


@pytest.mark.parametrize("help", ["O :0.1 O", ". . P"])
def test_slow_motion_or_single_ticks_make_the_run_practice_but_not_in_the_countdown(quick_start, help):
    session = play(started().session, help)
    assert not play(session, ":0.2").mode.practice
    assert play(session, help).mode.practice
    assert finish(session.mode).medal
    assert not session.profile.records.all()


def test_a_result_stands_through_any_rewinding_after_the_finish(quick_start):
    session = started().session
    race, time = finish(session.mode), session.mode.clock
    play(session, "O :0.2 O Backspace:2 :0.1")
    assert (race.finished, race.clock, race.practice) == (True, time, False)


def test_after_a_rewind_the_same_input_gives_the_same_race(quick_start):
    session = play(started(rivals=3).session, "W:0.5")
    first = play(session, "W+A:0.7 R W:0.8").mode.frame
    again = play(session, "Backspace:1.5 W+A:0.7 R W:0.8").mode.frame
    assert (first.speed[1:] > 1).all()
    assert (again is not first, again.time) == (True, first.time)
    assert np.array_equal(again.pose.matrix, first.pose.matrix)


@pytest.mark.parametrize("behind", [0, 6])
def test_r_never_puts_the_user_in_a_rival_or_just_in_front_of_one(quick_start, behind):
    race = lone_race(rivals=1)
    wait(race, 5)
    cross(race, 1)
    put(race, 65, 65, 0)
    x, y, yaw, _ = race.course.gates[1]
    put(race, x + (behind + 2) * np.sin(yaw), y - (behind + 2) * np.cos(yaw), yaw, vehicle=1)
    for _ in range(60 if behind else 0):
        race.field.fleet.step(sim.Controls([0, 1]))
    race.recover()
    user, rival = race.field.places
    way = rival + np.linspace(0, 1, 20) * (race.field.fleet.velocity[1] @ (1, 1j, 0))
    assert abs(way - user).min() > 3
    assert abs(user - complex(x, y)) < 25


def test_escape_pauses_a_race_and_offers_to_go_on_restart_or_leave(quick_start):
    app = started()
    session, race = play(app.session, "W:0.2"), app.session.mode
    session.running = True
    assert [item.label for item in tap(app, "Esc").panel.items] == [
        "Go on",
        "Restart the stage",
        "Leave the race",
    ]
    app.update()
    assert race.frame.ticks == 12
    for keys in ("Esc", "Esc Enter"):
        assert (tap(app, keys).panel, session.mode, session.running) == (None, race, True)
    assert tap(app, "Esc Down Enter").mode is not race
    assert (session.panel, session.mode.stage, session.mode.frame.ticks) == (None, race.stage, 0)
    assert tap(app, "Esc Down Down Enter").drive.is_free
    assert (session.panel, session.running) == (None, True)


def test_a_scripts_escape_quits_in_a_race(quick_start):
    session = play(started(script_user).session, "W:0.1 Esc W:1")
    assert (session.mode.frame.ticks, session.panel) == (6, None)


def test_sculpting_makes_the_run_practice(race):
    race.terrain.sculpt("raise", 65, 65)
    race.terrain.undo()
    wait(race, 1)
    assert race.practice


def test_the_place_is_by_the_way_along_the_track(quick_start):
    race, gates = lone_race(rivals=3), small_stage().gate_points
    wait(race, 5)
    route, at = race.stage.route, np.rint(np.interp([0.3, 0.1, 0.9, 0.6], [0, 1], gates[:2])).astype(int)
    race.field.fleet.place(route.x[at], route.y[at], route.yaw[at])
    assert race.field.order == [2, 3, 0, 1]
    cross(race, 1)
    assert race.field.order == [0, 2, 3, 1]


def test_rivals_get_past_a_user_who_stands_still_and_one_that_misses_a_gate_goes_back(quick_start):
    race = lone_race(rivals=3)
    route, beyond = race.stage.route, race.stage.gate_points[1] + 100
    race.field.fleet.place(route.x[beyond], route.y[beyond], route.yaw[beyond], which=np.arange(4) == 1)
    while not race.field.standings.finished[1:].all() and race.clock < 3 * race.stage.duration:
        race.advance(sim.Controls(brake=1), assisted=False)
    assert race.field.standings.finished.tolist() == [False, True, True, True]
    assert race.field.standings.recoveries.tolist() == [0, 1, 0, 0]
    assert (np.diff(race.field.standings.splits[1:]) > 0).all()
    assert race.field.order[-1] == 0


@pytest.mark.parametrize(("share", "medal"), [(0.8, "gold"), (1, "silver"), (1.3, "bronze"), (1.7, None)])
def test_medals_go_by_the_share_of_the_autopilots_time(share, medal):
    assert medal_for(share * small_stage().duration, small_stage().course.gold_time) == medal


def test_a_headless_race_ends_by_itself_with_a_line_of_json(capsys, tmp_path):
    np.save("downs.npy", downs().heights[::-1])
    flags = "--headless --terrain downs.npy --spacing 1 --vehicle car --rally 1 --autopilot --rivals 0"
    assert not main(flags.split())
    result, stage = json.loads(capsys.readouterr().out.splitlines()[-1]), small_stage()
    assert result["time_s"] == pytest.approx(stage.duration, rel=0.05)
    assert result["length_m"] == pytest.approx(stage.length, abs=0.1)
    expected = {"finished": True, "recoveries": 0, "place": 1, "medal": "silver", "practice": True}
    assert {name: result[name] for name in expected} == expected
    assert not list(tmp_path.rglob("records.json"))


def test_the_json_is_of_the_last_race_even_once_its_ground_is_left(quick_start, capsys):
    np.save("downs.npy", downs().heights[::-1])
    assert not main(["--headless", "--terrain", "downs.npy", "--rally", "1", "--drive", "G W:0.5 T :0.1"])
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (result["stage"], result["time_s"]) == (2, pytest.approx(26 / 60, abs=1e-3))
