"""What the screen says of a race."""

from dataclasses import replace

import numpy as np
import pytest
from pixels import fast_only
from racing import cross, finish, new_race, put, started, wait
from support import flat, person, session_on, tap

import sim
from sim.app.loop import MainLoop
from sim.app.sound import RATE
from sim.app.sound.cues import Cues
from sim.app.ui.units import clock_text
from sim.jobs import Jobs
from sim.rally.challenge import challenge_in
from sim.rally.records import medal_times
from sim.terrain.courses import CoursePlan


def on_a_course(*gates, laps=0, rivals=0):
    session = session_on(
        flat(300), profile=replace(person(rivals=rivals, scenery="plain"), jobs=Jobs(inline=True))
    )
    session.stages.race_course(CoursePlan("Trial", gates, laps))
    return session


@fast_only
def test_the_screen_follows_the_race_from_the_countdown_to_the_finish(words_on_screen, quick_start):
    best = finish(new_race(), dawdling=60)
    session = started(rivals=3).session
    race = session.mode
    gold, gates = clock_text(medal_times(race.gold_time)["gold"]), len(race.stage.gate_points) - 1

    before = {"1", "1/4", f"0/{gates}", "Gold", gold, "Winding circuit", clock_text(best.clock), "Badger"}
    assert before <= set(words_on_screen(session))
    wait(race, 4)
    assert "GO" in words_on_screen(session)

    wait(race, 90)
    cross(race, 1)
    assert {"+0.50", f"1/{gates}"} <= set(words_on_screen(session))

    assert f"FINISH  {clock_text(finish(race).clock)}" in words_on_screen(session)
    wait(race, 100)
    session.update(sim.Controls())
    card = {clock_text(race.clock), "Gold, 0.50 s behind your best", gold, "1.  You", "racing", "Race again"}
    assert card <= set(words_on_screen(session))


@fast_only
def test_a_challengers_name_is_over_the_ghost(words_on_screen, quick_start):
    session = started().session
    wait(session.mode, 150, throttle=1)
    challenge = challenge_in(replace(session.mode.run(), driver="Ann"))
    race = session.stages.begin(challenge.stage, challenge)
    assert "Ann" not in words_on_screen(session)
    wait(race, 100)
    assert "Ann" in words_on_screen(session)


@pytest.mark.parametrize(("camera", "ahead"), [("chase", -1j), ("side", -1j), ("top", 1)])
def test_the_arrow_bends_as_the_track_does_in_every_camera(quick_start, camera, ahead):
    from sim.app.ui.race.arrow import on_screen, way_ahead

    session = on_a_course(40 + 50j, 200 + 50j, 200 + 200j)  # east, and then left
    race = session.mode
    wait(race, 5)

    def seen_from(x, y, yaw):
        put(race, x, y, yaw)
        session.view.choose_camera(camera)
        shot = session.look((1280, 720))
        line, words, _ = way_ahead(race, race.frame.first)
        return on_screen(line, shot.view, race.frame.first)[-1] / ahead, words

    tip, words = seen_from(50, 50, -np.pi / 2)
    assert (np.angle(tip), words.split()[:2]) == (pytest.approx(0, abs=0.02), ["Sharp", "left"])
    assert np.angle(seen_from(188, 44, -np.pi / 2)[0]) < -0.5  # the screen's y runs down
    assert seen_from(80, 50, np.pi / 2)[1] == "Wrong way"
    assert seen_from(225, 60, 0)[1] == "You missed the gate"


def test_a_loop_shows_one_laps_gates_and_a_road_no_worn_track(quick_start):
    from sim.app.ui.race.props import CourseProps, gates_of

    race = on_a_course(40 + 50j, 200 + 50j, 120 + 200j, laps=2).mode
    wait(race, 5)
    shown = []
    for gate in range(1, 7):
        gates, following = gates_of(race)
        assert (len(gates), [gates[following].x, gates[following].y]) == (
            3,
            race.course.gates[gate, :2].tolist(),
        )
        shown += {each.kind for each in gates} - {"ordinary"}
        cross(race, gate)
    assert shown == ["start", "lap", "lap", "finish", "finish", "finish"]

    race.terrain.add_road([(100, 50), (140, 50)], width=12)
    track, guide = (each.points[np.isfinite(each.points[:, 0])] for each in CourseProps().ribbons(race))
    assert len(track) + len(guide) == pytest.approx(race.stage.length / 2 / 1.2, rel=0.03)
    assert (abs(guide - (120, 50)) < (27, 6)).all()
    assert not (abs(track - (120, 50)) < (18, 6)).all(axis=1).any()


def test_the_menu_lists_ten_stages_with_their_names_and_medals(quick_start):
    app = started()
    finish(app.session.mode)
    rows = tap(app, "Tab PageDown").panel.items[2:12]
    assert [(each.label, each.medal) for each in rows[:2]] == [
        ("Stage 1  ·  Winding circuit", "gold"),
        ("Stage 2", None),
    ]
    for _ in range(10):
        app.update()
        tap(app, "")
    assert app.session.panel.items[11].label == "Stage 10  ·  Winding circuit"
    assert tap(app, "1 5 Enter").panel.items[2].label == "Stage 11"


def test_g_stays_near_on_a_large_map_even_where_a_far_stage_of_that_number_has_a_record():
    session = session_on(sim.HeightMap(np.zeros((9, 9)), 5000), "tank", (500, 500, 0), person(rivals=0))
    app = MainLoop(session, None)
    first = finish(tap(app, "G").mode).stage
    assert (first.vehicle.name, abs(first.points[0] - (500 + 500j)) < 2000) == ("tank", True)
    session.drive.drive_freely()
    session.drive.put((30_000, 30_000, 0))
    session.stages.start(1)
    assert abs(tap(app, "").mode.stage.points[0] - (30_000 + 30_000j)) < 2000


def test_a_race_is_heard_from_the_pips_to_the_fanfare():
    race, cues, heard = new_race(), Cues(), []

    def step(controls):
        race.advance(controls, assisted=False)
        cues.hear(race)
        heard.extend(round(abs(np.fft.rfft(wave[:2205], RATE)).argmax(), -1) for wave in cues.take())

    for _ in range(185):
        step(sim.Controls())
    for gate in range(1, 4):
        cross(race, gate, step=step)
    assert heard == [440, 440, 880, 1320, 1320, 520]
