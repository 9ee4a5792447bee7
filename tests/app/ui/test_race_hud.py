"""What the screen says of a race."""

from pixels import fast_only
from racing import cross, finish, new_race, started, wait

from sim.app.ui.units import clock_text
from sim.rally.records import medal_times


@fast_only
def test_the_screen_follows_the_race_from_the_countdown_to_the_finish(words_on_screen, quick_start):
    best = finish(new_race(), dawdling=60)
    session = started(rivals=3).session
    race = session.mode
    gold, gates = clock_text(medal_times(race.stage.gold_time)["gold"]), len(race.stage.gate_points) - 1

    words = words_on_screen(session)
    assert {"1", "1/4", f"0/{gates}", f"Gold {gold}"} <= set(words)
    assert any(f"your best {clock_text(best.clock)}" in each for each in words)
    wait(race, 4)
    assert "GO" in words_on_screen(session)

    cross(race, 1)
    assert {"-1.00", f"1/{gates}"} <= set(words_on_screen(session))

    finish(race)
    panel = {clock_text(race.clock), "Gold, and a new best by 1.00 s", gold, "1.  You", "racing"}
    assert panel <= set(words_on_screen(session))
