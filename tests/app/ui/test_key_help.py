"""The keys that stay in view until they have been used."""

import json

import pytest
from support import flat, person, play, script_user, session_on

from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.settings import settings_path

pytestmark = pytest.mark.graphics
LINES = {"trike, car, tank": "V", "cameras": "1 3 7", "wireframe": "F", "lesson": "J"}


@pytest.fixture(scope="module")
def hidden_screen():
    with Screen((800, 500), "fast", headless=True) as screen:
        yield screen


@pytest.fixture
def reminders(words_on_screen):
    """A function that drives until the first card has gone, and gives the lines left, with their keys."""

    def after_driving(session):
        session.view.help_seconds = 0.1
        words = words_on_screen(play(session, "W:0.2"))
        return {line: words[words.index(line) - 1] for line in LINES if line in words}

    return after_driving


def persons_session():
    return session_on(flat(), profile=person())


@pytest.mark.parametrize(
    ("keys", "used"),
    [
        ("1 R", None),
        ("V", "trike, car, tank"),
        ("Tab Down Right Tab", "trike, car, tank"),
        ("7", "cameras"),
        ("PadX", "cameras"),
        ("F F", "wireframe"),
        ("J Esc", "lesson"),
    ],
)
def test_a_line_goes_once_it_is_used_and_stays_away_in_the_next_run(reminders, keys, used):
    session = persons_session()
    user = MainLoop(session, None).user
    for key in keys.split():
        user.press(key), user.release(key)
    left = {line: key for line, key in LINES.items() if line != used}
    assert reminders(session) == reminders(persons_session()) == left
    assert not used or json.loads(settings_path().read_text())["format"] == 1


def test_a_script_remembers_nothing_and_the_lines_follow_the_bindings(reminders):
    play(session_on(flat()), "V 3 F J")
    assert not settings_path().exists()
    session = session_on(flat(), profile=script_user(keys={"side camera": ["K"]}))
    assert reminders(play(session, "X")) == LINES | {"cameras": "1 K 7"}


def test_the_first_card_names_the_lesson(words_on_screen):
    words = words_on_screen(session_on(flat()))
    assert words[words.index("lesson: how it works") - 1] == "J"
