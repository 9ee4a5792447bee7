"""The real program in a real window, under keys and a mouse from xdotool."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, environment, read_trace, run_program
from xvfb import virtual_screen

import sim

pytestmark = [pytest.mark.graphics, pytest.mark.window]

# X key codes, which name physical keys whatever the layout.
CODES = {
    "W": 25, "S": 39, "A": 38, "D": 40, "V": 55, "C": 54, "F": 41, "X": 53, "M": 58, "T": 28, "N": 57,
    "R": 27, "P": 33, "O": 32, "E": 26, "H": 43, "U": 30, "Z": 52, "Y": 29, "1": 10, "3": 12, "7": 16,
    "KP7": 79, "Up": 111, "Space": 65, "Backspace": 22, "F1": 67, "F11": 95, "F12": 96, "Ctrl": 37,
    "Shift": 50, "5": 14, "L": 46, "Enter": 36,
}  # fmt: skip


class Player:
    def __init__(self, process, display):
        self.process, self._display = process, display

    def do(self, *words):
        subprocess.run(
            ["xdotool", *map(str, words)], env=environment(**self._display), check=True, timeout=20
        )

    def tap(self, *names):
        self.do("key", "+".join(str(CODES[name]) for name in names))

    @contextmanager
    def holding(self, name):
        self.do("keydown", CODES[name])
        try:
            yield
        finally:
            self.do("keyup", CODES[name])

    def sees(self, condition=lambda state: True, **expected):
        """Wait for a frame that fits, and return its state."""
        state, deadline = None, time.monotonic() + 30
        while time.monotonic() < deadline and self.process.poll() is None:
            if Path("state.json").exists():
                state = json.loads(Path("state.json").read_text())
                if all(state[name] == value for name, value in expected.items()) and condition(state):
                    return state
            time.sleep(0.01)
        raise AssertionError(f"never saw {expected or condition}; the last frame had {state}")

    def quits(self):
        self.do("key", "Escape", "Escape", "Escape")  # the first ones close the keys and the brush
        assert self.process.wait(30) == 0
        assert self.process.stderr.read() == ""


@contextmanager
def playing(display, *flags, layout="us", size=("--size", "400x300")):
    Path("state.json").unlink(missing_ok=True)
    env = environment(**display)
    # The server takes the layout of whichever keyboard typed last, so xdotool's must have typed first.
    subprocess.run(["xdotool", "key", "Shift_L", "mousemove", "512", "384"], env=env, check=True)
    subprocess.run(["setxkbmap", layout], env=env, check=True)
    command = [sys.executable, ROOT / "tests" / "watched.py", "state.json", *size, "--seed", "2", *flags]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            player = Player(process, display)
            player.sees()
            player.do("search", "--sync", "--class", "Hilldrive", "windowfocus", "--sync")
            yield player
        finally:
            process.kill()


def test_on_a_french_keyboard_keys_go_by_their_place_and_chords_by_their_letter(x_display):
    with playing(x_display, layout="fr") as player:
        assert player.sees()["labels"]["W"] == "Z"
        for key, state in ("3", {"camera": "side"}), ("M", {"contact": "basic"}):
            player.tap(key)
            player.sees(**state)
        with player.holding("W"), player.holding("A"):
            player.sees(controls=[1, 1, 0])
        player.tap("Ctrl", "W")
        player.sees(notice="Nothing to undo")


def test_a_place_is_typed_in_the_layout_s_own_letters_and_then_they_drive_again(x_display):
    with playing(x_display, layout="fr") as player:
        player.do("key", "Tab", "Next", "Next", "Next")
        player.sees(typed="")
        time.sleep(0.3)  # the window asks for letters at the end of that frame
        player.do("key", CODES["W"], 11, CODES["Space"], CODES["S"], CODES["V"], CODES["Backspace"])
        player.sees(typed="zé s", vehicle="car")
        player.do("key", "Tab")
        with player.holding("W"):
            player.sees(typed=None, controls=[1, 0, 0])


def test_keys_drive_and_work_every_toggle_even_with_no_latin_letters(x_display):
    with playing(x_display, "--trace", "t.csv", layout="ru") as player:
        assert player.sees(help=True, quality="fast")["labels"]["W"] == "Ц"
        for key, state in [
            ("H", {"all_keys": True}), ("F1", {"help": False}), ("V", {"vehicle": "tank"}),
            ("V", {"vehicle": "trike"}),
            ("3", {"camera": "side"}), ("7", {"camera": "top"}), ("1", {"camera": "chase"}),
            ("5", {"camera": "driver"}), ("C", {"camera": "chase"}),
            ("C", {"camera": "side"}), ("KP7", {"camera": "top"}), ("F", {"wireframe": True}),
            ("F", {"wireframe": False}), ("X", {"explain": True}), ("M", {"contact": "basic"}),
            ("U", {"muted": True}), ("O", {"slow": True}), ("O", {"slow": False}), ("E", {"sculpting": True}),
            ("T", {"terrain": "dunes"}), ("R", {"notice": "Back on safe ground"}), ("P", {"paused": True}),
            ("P", {"paused": False}),
        ]:  # fmt: skip
            player.tap(key)
            player.sees(**state)
        seed = player.sees()["seed"]
        player.tap("N")
        player.sees(lambda state: state["seed"] != seed)

        with player.holding("W"), player.holding("A"):
            player.sees(lambda state: state["speed"] > 2, controls=[1, 1, 0])
        with player.holding("S"), player.holding("D"):
            player.sees(lambda state: state["speed"] < -1, controls=[-1, -1, 0])
        with player.holding("Space"):
            ticks = player.sees(speed=0)["ticks"]
        with player.holding("Backspace"):
            player.sees(lambda state: state["ticks"] < ticks - 20)
        player.tap("F12")
        player.sees(lambda state: state["notice"].endswith(".png"))
        player.tap("Ctrl", "S")
        player.tap("Enter")
        player.sees(lambda state: state["notice"].endswith(".hilldrive"))
        player.quits()
    assert {row["vehicle"] for row in read_trace("t.csv")} == {"car", "tank", "trike"}


def test_losing_focus_lets_go_of_the_keys(x_display):
    with playing(x_display) as player, player.holding("Up"):
        player.sees(controls=[1, 0, 0])
        player.do("search", "--class", "Hilldrive", "windowunmap", "--sync")
        player.sees(controls=[0, 0, 0])


def test_the_mouse_orbits_and_zooms_and_the_window_resizes(x_display):
    with playing(x_display, "--terrain", "course") as player:
        player.do("mousedown", 3, "mousemove_relative", 40, 0, "mousemove_relative", 40, 0, "mouseup", 3)
        far = np.linalg.norm(player.sees(lambda state: state["eye"][0] < -5)["eye"])
        player.do("click", "--repeat", 3, 4)
        player.sees(lambda state: np.linalg.norm(state["eye"]) < 0.7 * far)
        player.do("search", "--class", "Hilldrive", "windowsize", 613, 217)
        player.sees(size=[613, 217])
        player.tap("F11")
        player.sees(size=[1024, 768])
        player.tap("F11")
        player.sees(lambda state: state["size"] != [1024, 768])
        player.quits()


def test_the_mouse_sculpts_and_the_edits_are_undone_saved_and_reopened(x_display):
    with playing(x_display, "--camera", "top", "--vehicle", "tank", "--at", "30,40") as player:
        player.tap("E")
        player.do("mousemove", 640, 384)
        spot = player.sees(lambda state: state["spot"] and state["spot"][0] > 35)["spot"]
        with player.holding("Shift"):
            player.do("click", 5)
            player.sees(radius=6)
        player.do("mousedown", 1)
        player.sees(lambda state: state["raised"] > 12)  # m³, which is over 0.3 m in the middle
        player.do("mouseup", 1)
        raised = player.sees(painting=False)["raised"]
        player.tap("Ctrl", "Z")
        player.sees(raised=0)
        player.tap("Ctrl", "Y")
        player.sees(raised=raised)
        player.tap("Ctrl", "S")
        player.tap("Enter")
        player.sees(lambda state: "hills.hilldrive" in state["notice"], speed=0)
        player.quits()
    assert not list(Path("data").rglob("*.hilldrive"))  # no recovery file outlives the save
    assert sim.load_terrain("hills.hilldrive").height(*spot) > sim.PerlinTerrain().height(*spot) + 0.2
    with playing(x_display, "--terrain", "hills.hilldrive") as player:
        assert player.sees(vehicle="tank")["raised"] == pytest.approx(raised)


def recovered_height():
    whole = [path for path in Path("data").rglob("recovered-*") if path.stat().st_size]
    return sum(float(tile.sum()) for path in whole for tile in sim.load_terrain(path).edits.tiles.values())


def test_the_window_fits_a_small_desktop_and_edits_outlive_the_x_server(x_display):
    with virtual_screen("640x360") as (display, server), playing(display, size=()) as player:
        width, height = player.sees()["size"]
        assert width < 640 and 280 < height < 320 and width / height == pytest.approx(16 / 9, abs=0.01)
        player.tap("E")
        with player.holding("Enter"):
            player.sees(lambda state: state["raised"] > 3)
        raised = player.sees(painting=False)["raised"]
        deadline = time.monotonic() + 5  # a recovery file is never older than that
        while time.monotonic() < deadline and recovered_height() != pytest.approx(raised):
            time.sleep(0.1)
        server.terminate()
        assert player.process.wait(30) != 0
    with playing(x_display, "--terrain", "dunes") as player:
        player.sees(lambda state: "Press L" in state["notice"], raised=0)
        player.tap("L")
        assert player.sees(terrain="hills")["raised"] == pytest.approx(raised)


def test_a_script_gives_the_same_trace_in_the_window_as_headless(x_display):
    flags = "--size", "200x150", "--drive", "W:0.5 V W+D:0.5", "--trace"
    run_program("--headless", *flags, "headless.csv")
    run_program(*flags, "window.csv", **x_display, SDL_AUDIODRIVER="none-at-all")
    result = run_program("--benchmark", *flags, "timed.csv", **x_display)
    assert len(read_trace("headless.csv")) == 60
    assert read_trace("headless.csv") == read_trace("window.csv") == read_trace("timed.csv")
    figures = json.loads(result.stdout.splitlines()[-1])
    assert 1 < figures["frames"] <= 60  # a slow frame holds several ticks
    assert {"first_frame_s", "frame_ms_median", "frame_ms_p99", "frames_per_second", "renderer"} <= set(
        figures
    )


def test_a_short_monkey_finds_no_fault():
    command = [sys.executable, ROOT / "tests" / "monkey.py", "0"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_the_monkey_stops_when_told():
    command = [sys.executable, ROOT / "tests" / "monkey.py"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as monkey:
        try:
            assert b"begins" in monkey.stdout.readline()
            monkey.terminate()
            assert monkey.wait(30) == 143
        finally:
            monkey.kill()
