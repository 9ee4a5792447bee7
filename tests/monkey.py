"""A seeded monkey at the real window: random keys, mouse, focus, drops, gamepad and resizes.

In turn it is set down in free driving, the menu, the map, a stage, a replay and the lesson.

Usage: python tests/monkey.py [EVENTS] [SEED]. It needs a display; `scripts/endure` gives it one.
"""

import io
import os
import random
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from sim.app.session.waiting import Waiting
from support import ROOT, session_on

import sim
from sim.app.document.destinations import open_file
from sim.app.input import keys
from sim.app.loop import MainLoop, ending_safely
from sim.app.platform.screen import Screen
from sim.app.platform.sdl import pygame
from sim.app.settings import Settings

EVENTS_A_FRAME = 8
EPISODE = 660  # events; the short run of 4,000 has one in each place
PLACES = ("World", "Menu", "Map", "Attempt", "Replay", "Lesson")  # the classes of the panel or the world
LEAVING = ("V", "M", "T", "N", "Esc", "Tab", "Z", "J")  # rarer still where they would end an episode
SIZES = [(1, 1), (1, 400), (500, 1), (2, 2), (37, 23), (320, 200), (320, 200), (200, 360), (640, 400)]
RARE = {
    ",": 0.1,
    ".": 0.1,
    "Backspace": 0.3,
    "Space": 0.3,
    "T": 0.1,
    "N": 0.1,
    "F11": 0.1,
    "F12": 0.1,
    "F9": 0.05,
    "Esc": 0.3,
    "Tab": 0.1,
    "Z": 0.2,
    "J": 0.3,
    "G": 0.02,
    "P": 0.3,
    "O": 0.3,
    "Cmd": 0,
    "RightCmd": 0,
    "RightCtrl": 0.1,
    "W": 6,
}


def files_to_drop():
    """Maps good and bad, and a save."""
    random = np.random.default_rng(0)
    np.save("tiny.npy", np.eye(2))
    np.save("strip.npy", random.normal(0, 2, (2, 900)))
    np.save("spikes.npy", random.choice([0.0, 400.0], (40, 40), p=[0.9, 0.1]))
    np.save("level.npy", np.full((300, 300), 8000.0))
    sim.save_terrain(sim.HeightMap(random.normal(0, 99, (30, 20)), 90), "coarse.hilldrive")
    shutil.copy(ROOT / "tests" / "app" / "runs" / "v1.hillrun", "run.hillrun")
    for name in ("empty.png", "words.csv", "cut.hilldrive", "cut.hillrun"):
        Path(name).write_text(name * ("empty" not in name))
    return [*map(str, Path().iterdir()), ".", "gone.tif", "", "\U0001f697\n\u200b" * 150]


def random_event(chance, files, staying):
    """Its type and attributes."""

    def point():
        return chance.randint(-50, 700), chance.randint(-50, 450)

    names = [*keys.SCANCODES, "unbound"]
    (name,) = chance.choices(
        names, [RARE.get(name, 1) / (1 + 9 * (staying and name in LEAVING)) for name in names]
    )
    key = {"scancode": keys.SCANCODES.get(name, 300), "key": chance.choice([0, 0x446, ord(name[0].lower())])}
    mouse, pad = (
        {"pos": point(), "button": chance.randint(1, 5)},
        {"button": chance.choice([0, 1, 2, 4, 9, 13, 14, 20] + [3, 6] * (not staying))},
    )
    weights, events = zip(
        (30, (pygame.KEYDOWN, key)),
        (30, (pygame.KEYUP, key)),
        (12, (pygame.MOUSEMOTION, {"pos": point(), "rel": point()})),
        (6, (pygame.MOUSEBUTTONDOWN, mouse)),
        (6, (pygame.MOUSEBUTTONUP, mouse)),
        (6, (pygame.MOUSEWHEEL, {"x": chance.randint(-1, 1), "y": chance.choice([-1, 1, 0, -9, 9, 10**6])})),
        (1.5, (pygame.WINDOWFOCUSLOST, {})),
        (0.1, (pygame.WINDOWFOCUSGAINED, {})),
        (0.1, (pygame.WINDOWMINIMIZED, {})),
        (2, (pygame.WINDOWRESTORED, {})),
        (0.05 if staying else 0.3, (pygame.DROPFILE, {"file": chance.choice(files)})),
        (0.4, (pygame.WINDOWRESIZED, {"size": chance.choice(SIZES)})),
        (
            2,
            (
                pygame.CONTROLLERAXISMOTION,
                {"axis": chance.randint(0, 5), "value": chance.randint(-32768, 32767)},
            ),
        ),
        (0.5, (pygame.CONTROLLERBUTTONDOWN, pad)),
        (0.5, (pygame.CONTROLLERBUTTONUP, pad)),
        (0.1, (pygame.CONTROLLERDEVICEADDED, {"device_index": 0})),
        (0.3, (pygame.CONTROLLERDEVICEREMOVED, {"instance_id": 0})),
        strict=True,
    )
    return chance.choices(events, weights)[0]


def set_down_in(place, app, first_time):
    """By the keys that a user would press."""
    session, user = app.session, app.user
    user.release_all()
    session.bindings.reset()
    session.playback.paused = session.playback.slow = False
    while session.close_something():
        pass
    if place == "Attempt" and first_time:  # the ground that it has wandered to may have no stage
        session.travel.go(open_file("level.npy"))
    if place == "Replay":
        user.drop("run.hillrun")
    if key := {"Menu": "Tab", "Map": "Z", "Attempt": "G", "Lesson": "J"}.get(place):
        user.press(key), user.release(key)


def run(events, seed):
    chance, files = random.Random(seed), files_to_drop()
    session = session_on(sim.PerlinTerrain(seed, "lakeland"), settings=Settings.of_user(print))
    ticks, sizes, frames = [], set(), Counter()
    session.playback.listeners.append(lambda state: ticks.append(np.isfinite(state.pose.wheel_centers).all()))
    with Screen((320, 200), "fast", headless=False, vsync=False) as screen, ending_safely(session):
        from OpenGL import GL

        app = MainLoop(session, screen)
        screen.start_devices()
        for number in range(events):
            place = PLACES[number // EPISODE % len(PLACES)]
            if number % EPISODE == 0:
                set_down_in(place, app, first_time=number < EPISODE * len(PLACES))
            kind, attributes = random_event(chance, files, staying=place != "World")
            if kind == pygame.WINDOWRESIZED:
                screen.window.display.handle.size = attributes["size"]
            else:
                pygame.event.post(pygame.event.Event(kind, attributes))
            if number % EVENTS_A_FRAME == 0:
                if job := session.panel.job if isinstance(session.panel, Waiting) else session.travel.loading:
                    job.ended()  # waiting keeps the run nearly the same every time
                app.frame(chance.choice([0, 1 / 144, 1 / 60, 1 / 30, 0.1]))
                session.running = True  # Esc and the menu may have quit
                sizes.add(screen.size)
                frames[type(session.panel or session.world).__name__] += 1
                assert GL.glGetError() == GL.GL_NO_ERROR, f"OpenGL error after {number} events"
                view = screen.compositor.view
                assert view is None or np.isfinite(view.matrix).all(), (
                    f"NaN in the view after {number} events"
                )
        if app.session.filming.active:
            app.session.filming.toggle()
    assert all(ticks), "NaN in a pose"
    assert set(PLACES) <= set(frames), f"it reached only {frames}"
    counts = f"{events} events, {len(ticks)} ticks and {len(sizes)} window sizes"
    return f"{counts}, with no fault. Frames: {dict(frames)}"


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    events, seed = (int(word) for word in [*sys.argv[1:], *("100000", "1")[len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"XDG_DATA_HOME": folder, "XDG_CONFIG_HOME": folder, "SDL_AUDIODRIVER": "dummy"}
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            summary = run(events, seed)
        os.chdir(Path(folder).parent)
    print(summary)
