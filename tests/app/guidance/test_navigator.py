"""The route in hand, the autopilot as the driver, and the tour."""

import math
import threading

import numpy as np
import pytest
from racing import downs
from support import flat, person, play, session_on, shaped

import sim
from sim.app.guidance import navigator as navigator_module
from sim.app.guidance.tour import next_leg
from sim.app.loop import MainLoop

GOAL = (100.0, 55.0)


def bound_for(goal=GOAL, terrain=None):
    session = session_on(terrain or flat(), start=(100, 30, 0))
    session.navigator.go_to(goal)
    return session


def place(session):
    return tuple(session.world.pose.position[:2])


def run(session, seconds):
    return play(session, f":{seconds}")


def test_the_autopilot_drives_only_when_asked_and_stops_at_the_goal():
    session = run(bound_for(), 0.3)
    navigator = session.navigator
    assert place(session) == pytest.approx((100, 30))
    assert navigator.leg.left == pytest.approx(25, abs=0.6)
    play(session, "I :2")
    assert navigator.leg.left == pytest.approx(GOAL[1] - place(session)[1], abs=1)
    run(session, 5)
    assert math.dist(place(session), GOAL) < 0.5
    assert (navigator.driving, navigator.leg, session.world.speed) == (False, None, 0)


@pytest.mark.parametrize("key", ["W", "S", "A", "Right", "Space"])
def test_any_driving_key_takes_over_and_the_route_stays(key):
    session = play(bound_for(), "I :0.1")
    assert session.navigator.driving
    assert not play(session, f"{key}:0.02").navigator.driving
    assert session.navigator.leg


def test_the_stick_takes_over_but_a_key_that_is_still_held_has_a_moment_to_be_let_go():
    session = bound_for()
    user = MainLoop(session, None).user
    user.press("W"), session.update(user.controls()), user.press("I"), session.update(user.controls())
    assert session.navigator.driving
    user.release("W"), session.update(user.controls())
    user.wheel = 0.3
    session.update(user.controls())
    assert not session.navigator.driving


def test_the_autopilot_is_asked_once_a_tick_in_slow_motion_and_in_a_pause(monkeypatch):
    times, ask = [], sim.Autopilot.controls
    monkeypatch.setattr(
        sim.Autopilot, "controls", lambda it, world: times.append(world.time) or ask(it, world)
    )
    play(bound_for(), "I :0.1 O :0.5 O P :0.3 P :0.1")
    assert len(times) == len(set(times)) > 15


def test_the_route_is_planned_again_for_another_vehicle_an_edit_or_a_stray_and_dropped_on_other_ground():
    session = bound_for((100, 90))
    navigator, first = session.navigator, session.navigator.leg
    assert run(session, 0.2).navigator.leg is first
    assert play(session, "V :0.1").navigator.leg not in (first, None)

    session.world.terrain.sculpt("raise", 100, 60, radius=6, amount=15)
    route = run(session, 0.1).navigator.leg.route
    assert np.hypot(route.x - 100, route.y - 60).min() > 4

    session.world.place(160, 30, 0)
    route = run(session, 0.2).navigator.leg.route
    assert (route.x[0], route.y[0], route.x[-1]) == pytest.approx((160, 30, 100), abs=0.5)

    play(session, "I T :0.1")
    assert (navigator.leg, navigator.journey, navigator.driving) == (None, None, False)


def test_no_route_gives_its_reason():
    lake = shaped(lambda x, y: -0.1 * y)
    lake.water_level = 0
    session = bound_for((100, 180), lake)
    assert "in water 8.0 m deep" in session.notices.showing[-1].text
    assert session.navigator.journey is None


def test_a_route_may_begin_where_the_user_has_broken_the_rule():
    session = session_on(flat(), start=(0.5, 30, 0))
    session.navigator.go_to((30, 60))
    assert session.navigator.leg


def test_a_person_drives_on_while_it_plans_and_escape_or_another_goal_cancels(monkeypatch):
    ended, plan = {}, navigator_module.route_from

    def slow(start, goal, within, terrain, vehicle, progress):
        try:
            while goal != GOAL:
                progress(0.5, "Searching")
                threading.Event().wait(0.001)
            return plan(start, goal, within, terrain, vehicle, progress)
        finally:
            ended[goal] = True

    monkeypatch.setattr(navigator_module, "route_from", slow)
    session = session_on(flat(), start=(100, 30, 0), profile=person(scenery="plain"))
    navigator = session.navigator
    navigator.go_to((1, 1))
    assert play(session, "W:0.2").world.speed > 0
    job = navigator.search
    MainLoop(session, None).user.press("Esc")
    assert job.wait(10)
    assert not navigator.waiting

    navigator.go_to((2, 2))
    job = navigator.search
    navigator.go_to(GOAL)
    assert job.wait(10)
    assert navigator.search.wait(60)
    assert run(session, 0.02).navigator.leg.end[:2] == pytest.approx(GOAL, abs=0.5)


def test_a_stuck_autopilot_recovers_and_in_the_end_gives_up(monkeypatch):
    monkeypatch.setattr(sim.Autopilot, "stuck", True)
    session = bound_for()
    journey = session.navigator.journey
    play(session, "I :0.5")
    assert (journey.recoveries, journey.finished_at, session.navigator.driving) == (4, None, False)
    assert "given up" in session.notices.showing[-1].text


def test_the_tour_goes_on_from_leg_to_leg_on_a_small_map_and_repeats_exactly():
    session, legs = play(session_on(flat(50)), "I"), []
    while len(legs) < 3 and session.world.time < 40:
        if session.navigator.leg not in legs:
            legs.append(run(session, 0.02).navigator.leg)
        run(session, 0.5)
    assert len({leg.end for leg in legs}) == 3
    assert session.navigator.journey.recoveries == 0
    assert play(session_on(flat(50)), "I").navigator.leg.end == legs[0].end
    assert play(session, "I").navigator.leg is None


def test_a_tour_seeks_high_ground_and_low_by_turns():
    ground = shaped(lambda x, y: 6 * np.sin(x / 30) * np.sin(y / 30), 300)
    car, start = sim.load_vehicle("car"), (150.0, 150.0, 0.0)
    legs = [next_leg(start, [150 + 150j], number, ground, car, lambda *_: None) for number in range(3, 12)]
    ends = np.array([leg.z[-1] for leg in legs])
    assert ends[1::4].min() > 1
    assert ends[::2].max() < -1


def test_in_a_race_the_key_gives_the_race_its_autopilot(quick_start):
    session = bound_for((100, 110), downs())
    race = session.stages.start_at_once(1)
    assert play(session, "I :0.1").navigator.leg is None
    assert race.autopilot
    play(session, "W:0.02")
    assert not race.autopilot
