"""What the dashboard and the status line say, read from the text that is really drawn."""

import numpy as np
import pytest
from pixels import fast_only
from support import TALL_TRIKE, flat, play, rising_north, script_user, session_on, shaped

import sim
from sim.terrain.proving_ground import lane_x

pytestmark = [pytest.mark.graphics, fast_only]


def test_the_speed_is_the_true_one_in_a_fall_and_in_the_units_chosen(words_on_screen):
    cliff = shaped(lambda x, y: np.where(y < 4, 80.0, 0.0))
    session = play(session_on(cliff, start=(100, 100, 0), profile=script_user(units="mph")), "W:3.5")
    before = session.world.pose.position
    moved = np.linalg.norm(play(session, ":0.0167").world.pose.position - before)
    assert moved * 60 > 1.5 * session.world.speed
    words = words_on_screen(session)
    assert float(words[words.index("mph") - 1]) == pytest.approx(moved * 60 / 0.44704, abs=1)


def test_it_warns_as_the_tip_margin_runs_out(words_on_screen):
    def warnings(degrees):
        session = session_on(rising_north(degrees), start=(100, 100, np.pi / 2))
        return [word for word in words_on_screen(session) if "tip" in word]

    assert warnings(25) == []
    assert warnings(39)[0].endswith("° from tipping")
    assert warnings(45) == ["It would tip over here"]


def test_a_bend_that_would_tip_the_vehicle_gets_a_word(words_on_screen):
    for vehicle, warned in ((TALL_TRIKE, True), ("trike", False)):
        session = play(session_on(flat(), vehicle, (100, 100, 0)), "W:2 W+A:1")
        assert ("would tip" in words_on_screen(session)) is warned


def test_deep_water_stops_the_car_with_its_roof_dry_and_r_is_offered(words_on_screen):
    lakeland, offer = sim.PerlinTerrain(landscape="lakeland"), "Too deep: back out, or press R"
    session = play(session_on(lakeland), "W:1 W+A:0.9 W:7")
    assert -1 < session.world.pose.position[2] - lakeland.water_level < -0.7
    assert offer in words_on_screen(session)
    assert offer not in words_on_screen(play(session, "R"))


def test_it_says_that_r_frees_a_beached_vehicle(words_on_screen):
    spike = shaped(lambda x, y: 1.5 * ((x == 0) & (y == 0)))
    session = play(session_on(spike, "tank", (100, 100, 0)), "W:0.2")
    assert "Stuck on the belly: R frees it" in words_on_screen(session)
    assert not any("Stuck" in word for word in words_on_screen(play(session, "R")))


def test_a_good_jump_shows_its_length_and_time(words_on_screen):
    session, states = session_on(sim.proving_ground(), start=(lane_x("jump"), 160, 0)), []
    session.playback.listeners.append(lambda mode: states.append(mode.frame.first))
    play(session, "W:8.5")
    flying = np.flatnonzero([not (state.pose.loads.any() or state.pose.scraping) for state in states])
    flight = max(np.split(flying, np.flatnonzero(np.diff(flying) > 1) + 1), key=len)
    length = states[flight[-1]].pose.position[1] - states[flight[0] - 1].pose.position[1]
    assert f"Jump: {length:.1f} m in {len(flight) / 60:.1f} s" in words_on_screen(session)
    assert not any("Jump" in word for word in words_on_screen(play(session, "Space:4")))
