"""A seeded monkey at the real window, with a person's settings, records and background jobs.

In each round it drives, sculpts, builds, races, downloads a place, and visits a replay, the menu, the map and
the lesson, under a hail of SDL's events. It fails if it did not really do those things.

Usage: python tests/monkey.py [ROUNDS] [SEED]. With 0 rounds it runs one short one. It starts its own Xvfb,
and its own web services on loopback.
"""

import io
import math
import os
import random
import signal
import sys
import tempfile
import time
import warnings
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from random_events import files_to_drop, random_event
from services import Services
from support import person, session_on
from xvfb import virtual_screen

import sim
from sim.app.input import keys
from sim.app.loop import MainLoop, ending_safely
from sim.app.modes.race import Race
from sim.app.platform.screen import Screen
from sim.app.sdl import pygame
from sim.places.search import Match

SIZE = 320, 200
PANELS = {"Menu": "Tab", "Map": "Z", "Lesson": "J"}
COUNTS = "events", "ticks", "metres", "raced", "strokes", "gates", "finishes", "ghosts", "courses", "places"
VILLAGE = Match("Talheim", "", 11.02, 46.5)


def web_services():
    """A valley with a village. Without the `geo` extra a place has no roads, so a bare slope does."""
    if not (find_spec("rasterio") and find_spec("pyogrio")):
        return Services(lambda lon, lat: 800 + 2000 * (lat - VILLAGE.lat), pixels=64)
    import valley

    return Services(valley.heights_at(), valley.tiles_at(), valley.TOWNS, pixels=64)


def post(kind, **attributes):
    pygame.event.post(pygame.event.Event(kind, attributes))


def hold(key, down=True):
    post(pygame.KEYDOWN if down else pygame.KEYUP, scancode=keys.SCANCODES[key], key=0, mod=0)


class Monkey:
    def __init__(self, session, screen, seed):
        self.session, self.screen, self.app = session, screen, MainLoop(session, screen)
        self.chance, self.files, self.done = random.Random(seed), files_to_drop(), Counter()
        session.playback.listeners.append(self.count_tick)

    def count_tick(self, mode):
        assert np.isfinite(mode.frame.pose.wheel_centers).all(), "NaN in a pose"
        self.done["ticks"] += 1
        if mode.driven and not self.session.playback.rewinding:
            metres = abs(float(mode.frame.speed[0])) * sim.TICK
            self.done.update(metres=metres, raced=metres * mode.timed)

    def frame(self, seconds=None, events=0, leaving=0.0):
        """As the main loop runs one, after so many random events."""
        from OpenGL import GL

        session, screen = self.session, self.screen
        for kind, attributes in (random_event(self.chance, self.files, leaving) for _ in range(events)):
            if kind == pygame.WINDOWRESIZED:
                screen.window.display.handle.size = attributes["size"]
            else:
                post(kind, **attributes)
        with session.jobs.held():
            self.app.frame(
                self.chance.choice([0, 1 / 144, 1 / 60, 1 / 30, 0.1]) if seconds is None else seconds
            )
        session.jobs.lend(0.05 if session.drive.halted else 0.005)
        session.running = True  # Esc and the menu may have quit
        if screen.quality == "high" and self.chance.random() < 0.3:  # it is tried, but is too slow to stay in
            session.settings.change(quality="fast")
        self.done.update({"events": events, type(session.panel or session.mode).__name__: 1})
        assert GL.glGetError() == GL.GL_NO_ERROR, "OpenGL error"
        assert screen.compositor.view is None or np.isfinite(screen.compositor.view.matrix).all(), (
            "NaN in a view"
        )

    def tap(self, *names):
        for name in names:
            hold(name), hold(name, down=False)
        self.wait()

    def wait(self):
        self.frame(sim.TICK)
        while self.session.jobs.busy:
            self.frame(sim.TICK)

    def drop(self, name):
        post(pygame.DROPFILE, file=name)
        self.wait()

    def calm_down(self):
        """Undo whatever the random events have done to get in the way, but stay in the mode."""
        session = self.session
        self.app.user.release_all()
        session.bindings.reset()
        for pad in 0, 1:
            post(pygame.CONTROLLERDEVICEREMOVED, instance_id=pad)
        post(pygame.WINDOWRESTORED)
        self.frame(0)
        session.drive.panels.close()
        session.navigator.clear()
        session.playback.paused = session.playback.slow = session.mode.autopilot = False
        if session.filming.active:
            session.filming.toggle()

    def start_afresh(self):
        self.calm_down()
        self.wait()
        self.session.drive.drive_freely()
        if self.session.sculptor.active:
            self.tap("E")
        self.screen.window.display.handle.size = SIZE

    def steer_for(self, goal):
        """With keys alone, at a speed that it can turn at."""
        frame = self.session.playback.frame
        ahead = 1j * np.exp(1j * (frame.pose.yaw + 0.15 * frame.yaw_rate))
        error = np.angle((goal - frame.pose.position @ (1, 1j, 0)) / ahead)
        (
            hold("W", frame.speed < (11 if abs(error) < 0.3 else 5)),
            hold("A", error > 0.1),
            hold("D", error < -0.1),
        )

    def tour(self, frames):
        """The landscapes take turns, so that a few rounds see them all."""
        rounds = self.done["rounds"]
        self.session.travel.go_to_named(("lakeland", "countryside", "dunes", "hills")[rounds % 4], rounds)
        self.drive(frames)

    def travel(self, frames):
        """To a place, from the services at first and later from the cache."""
        self.session.travel.load_place(VILLAGE, 1500)
        self.wait()
        self.done["places"] += self.session.mode.terrain.name == VILLAGE.name
        self.drive(frames)

    def drive(self, frames):
        for number in range(frames):
            if number % 20 == 0:
                self.calm_down()
                goal = 1e6 * np.exp(1j * self.chance.uniform(0, math.tau))
                self.tap(*["R"] * (abs(self.session.world.speed) < 1))
            self.steer_for(goal)
            self.frame(0.1, events=2, leaving=0.1)

    def sculpt(self, strokes):
        self.tap("E", self.chance.choice("137"))
        for _ in range(strokes):
            self.calm_down()
            self.tap(*["Q"] * self.chance.randint(0, 1), *["E"] * (not self.session.sculptor.active))
            terrain, (width, height) = self.session.mode.terrain, self.screen.window.size
            revision, x = terrain.revision, self.chance.uniform(0.2, 0.6)
            post(pygame.MOUSEBUTTONDOWN, pos=(x * width, 0.6 * height), button=1)
            for step in range(6):
                post(pygame.MOUSEMOTION, pos=((x + step / 30) * width, 0.6 * height), rel=(1, 0))
                self.frame(0.05, events=2)
            post(pygame.MOUSEBUTTONUP, pos=(0, 0), button=1)
            self.frame()
            self.done["strokes"] += terrain.revision != revision

    def race(self, frames, events):
        """With no random events it is on a small map, where it can finish, and then meets its own ghost."""
        if not events:
            self.drop("downs.hilldrive")
        self.tap("G")
        if not isinstance(race := self.session.mode, Race):  # it has wandered to ground with no stage
            return
        route, gate_points = race.stage.route, race.stage.gate_points
        line, still = route.x + 1j * route.y, 0
        for number in range(frames):
            if self.session.mode is not race or race.finished:
                break
            if events and number % 15 == 0:
                self.calm_down()
            frame, gate = self.session.playback.frame, max(race.next_gate, 1)
            leg = np.arange(gate_points[gate - 1], gate_points[gate] + 1)
            at = leg[abs(line[leg] - frame.pose.position @ (1, 1j, 0)).argmin()]
            self.steer_for(line[min(at + 20, len(line) - 1)])
            still = still + 1 if race.clock > 0 and (abs(frame.speed) < 1 or at == leg[-1]) else 0
            if still > 30:
                still = 0
                self.tap("R")
            self.frame(0.1, events)
        self.done.update(gates=max(race.next_gate - 1, 0), finishes=race.finished, ghosts=bool(race.best))

    def build(self, clicks):
        """Gates near the vehicle among random events, and then a moment of the race."""
        self.drop("downs.hilldrive")
        for _ in range(clicks):
            if self.session.panel is not self.session.map:
                self.calm_down()
                self.tap("Z")
            self.tap(*["B"] * (not self.session.editor.plan))
            spot = [side * self.chance.uniform(0.3, 0.7) for side in self.screen.window.size]
            post(pygame.MOUSEBUTTONDOWN, pos=spot, button=1), post(pygame.MOUSEBUTTONUP, pos=spot, button=1)
            self.frame(events=2)
            self.wait()
        self.tap("G")
        self.done["courses"] += isinstance(self.session.mode, Race)
        for name in ("line.csv", "challenge.hillrun"):
            self.frame(0.1, events=4)
            self.calm_down()
            self.drop(name)
            self.tap("Enter")

    def visit(self, name, frames):
        for number in range(frames):
            if number % (frames // 4) == 0 and type(self.session.panel or self.session.mode).__name__ != name:
                self.calm_down()
                self.drop("run.hillrun") if name == "Replay" else self.tap(PANELS[name])
            self.frame(events=8, leaving=0.1)

    def wander(self, frames):
        for _ in range(frames):
            self.frame(events=8, leaving=1.0)

    def play_round(self, short):
        episodes = [
            lambda: self.tour(40 if short else 250),
            lambda: self.sculpt(3 if short else 12),
            lambda: short or self.race(150, events=2),
            lambda: self.travel(20 if short else 100),
            lambda: short or self.sculpt(4),
            lambda: short or self.race(150, events=2),
            lambda: self.race(60 if short else 700, events=0),
            lambda: self.build(4 if short else 12),
            *(lambda each=each: self.visit(each, 20 if short else 80) for each in ("Replay", *PANELS)),
            lambda: self.wander(40 if short else 200),
        ]
        for episode in episodes:
            self.start_afresh()
            episode()
        self.done["rounds"] += 1


def run(rounds, seed, report):
    session = session_on(sim.PerlinTerrain(seed, "lakeland"), profile=person())
    with session.jobs, Screen(SIZE, "fast", headless=False, vsync=False) as screen, ending_safely(session):
        for each in signal.SIGTERM, signal.SIGINT:  # the program's own handlers would only end its main loop
            signal.signal(each, lambda number, _: sys.exit(128 + number))
        monkey, began = Monkey(session, screen, seed), time.monotonic()
        screen.start_devices()
        report(f"The monkey begins {rounds or 'one short'} round{'s' * (rounds > 1)}")
        for number in range(max(rounds, 1)):
            monkey.play_round(short=not rounds)
            so_far = ", ".join(f"{monkey.done[name]:,.0f} {name}" for name in COUNTS)
            report(f"Round {number + 1} at {time.monotonic() - began:.0f} s: {so_far}")
        monkey.calm_down()
    least = {"metres": 300 * rounds or 10, "strokes": 4 * rounds or 1, "raced": 200 * rounds or 10}
    least |= {"finishes": rounds // 2, "ghosts": int(rounds > 3), "courses": rounds // 3}
    least |= {"places": max(rounds, 1)} | dict.fromkeys(("Replay", *PANELS), 5)
    assert all(monkey.done[name] >= count for name, count in least.items()), f"it did only {monkey.done}"
    report("The monkey found no fault")


def main(rounds=5, seed=1):
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    terminal = sys.stdout
    with tempfile.TemporaryDirectory() as folder, chdir(folder), virtual_screen("640x400") as (display, _):
        os.environ |= display | {f"XDG_{kind}_HOME": folder for kind in ("DATA", "CONFIG", "CACHE")}
        with web_services() as services, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            os.environ |= services.variables | {"no_proxy": "127.0.0.1", "SDL_AUDIODRIVER": "dummy"}
            run(rounds, seed, lambda line: print(line, file=terminal, flush=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
