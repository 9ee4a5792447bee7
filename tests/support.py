"""Made ground, and ways to drive, that several test files use."""

import csv
import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import sim
from sim.app.document.destinations import Destination
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop
from sim.app.profile import Profile
from sim.app.session import Session
from sim.app.settings import Settings

ROOT = Path(__file__).resolve().parent.parent
TRUCK = str(ROOT / "examples" / "truck.toml")
TALL_TRIKE = str(ROOT / "tests" / "released" / "v1-trike.toml")  # it tips at 16 degrees
BUILT_IN = ("trike", "car", "tank")
LANDSCAPES = ("hills", "dunes", "mountains")
PROGRAM = [sys.executable, str(ROOT / "main.py")]
_built_in = cache(sim.load_vehicle)


def vehicle_named(name):
    """A built-in one is shared, so that its meshes and constants are worked out once."""
    return _built_in(name) if name in BUILT_IN else sim.load_vehicle(name)


def shaped(height, size=200):
    """A map of height(x, y), with x and y measured from its middle, which is at (size / 2, size / 2)."""
    x, y = np.meshgrid(*2 * [np.arange(size + 1.0) - size / 2])
    return sim.HeightMap(height(x, y) + 0 * x)


def flat(size=200):
    return shaped(lambda x, y: 0, size)


def rising_north(degrees, size=200):
    return shaped(lambda x, y: y * np.tan(np.radians(degrees)), size)


def slopes_under(terrain, pose):
    """In degrees, of the plane that best fits the ground under each pose's wheels."""
    x, y, _ = np.moveaxis(pose.contact_points, -1, 0)
    places = np.stack([x - x[:, :1], y - y[:, :1], np.ones_like(x)], axis=-1)
    east, north, _ = (np.linalg.pinv(places) @ terrain.height(x, y)[..., None])[..., 0].T
    return np.degrees(np.arctan(np.hypot(east, north)))


def plane_of(surface, degrees, size=120):
    """A slope that rises north, all of snow or of rock, with nothing standing on it."""
    north = np.arange(size + 1.0)[:, None] + np.zeros(size + 1)
    heights = north * np.tan(np.radians(degrees)) + 4000
    heights[0, 0] = 0 if surface == "snow" else 20_000  # the snow line follows the map's range
    terrain = sim.HeightMap(heights, scenery="alpine")
    terrain.clearing = 0, 0, size, size
    return terrain


class Shifted(sim.Terrain):
    """Another terrain, moved by whole metres."""

    name = "hills"

    def __init__(self, terrain, east, north):
        super().__init__()
        self.terrain, self.east, self.north = terrain, east, north

    def survey(self, x, y, step=1.0):
        return self.terrain.survey(x - self.east, y - self.north, step)

    def start(self):
        return self.east, self.north, 0.0

    def _natural_corners(self, i, j):
        return self.terrain.corners(i - self.east, j - self.north)


def world_on(terrain, vehicle, x=None, y=None, yaw=0.0, contact="sprung"):
    """By default in the middle of a map."""
    middle = np.divide(terrain.extent or (0, 0), 2)
    x, y = middle[0] if x is None else x, middle[1] if y is None else y
    return sim.World(terrain, vehicle_named(vehicle), x, y, yaw, contact)


def drive(world, seconds, throttle=0.0, steer=0.0, brake=0.0):
    """The state after each tick."""
    states = []
    for _ in range(round(seconds * 60)):
        world.step(sim.Controls(throttle, steer, brake))
        states.append(world.state)
    return states


def run(fleet, seconds, **controls):
    """The pose at the end."""
    for _ in range(round(seconds * 60)):
        fleet.step(sim.Controls(**controls))
    return fleet.pose


class Program(Session):
    """With short names for the parts that tests often look at."""

    world = property(lambda self: self.drive.free.world)
    mode = property(lambda self: self.drive.mode)
    playback = property(lambda self: self.drive.playback)
    view = property(lambda self: self.drive.view)
    sculptor = property(lambda self: self.drive.sculptor)
    panel = property(lambda self: self.drive.panels.current)
    told = property(lambda self: " ".join(notice.text for notice in self.notices.showing))

    def picture(self, screen):
        return screen.picture(self.look(screen.size))


def person(**settings):
    """The profile that a window gets, with these settings on top of the stored ones."""
    profile = Profile.interactive()
    return replace(profile, settings=replace(profile.settings, **settings))


def script_user(**settings):
    return replace(Profile.scripted(), settings=Settings(**{"seed": 5, **settings}))


def session_on(terrain, vehicle="car", start=None, profile=None):
    destination = Destination(terrain, start=start)
    return Program(destination, vehicle_named(vehicle), "sprung", profile or script_user())


def finish_jobs(session):
    """Wait for the slow work that is under way, and take its results."""
    while session.jobs.busy:
        time.sleep(0.002)
        session.jobs.deliver()
    return session


def tap(app, text):
    """Press and release keys as a person does, and wait for any work that they start."""
    for chord in text.split():
        for act in (app.user.press, app.user.release):
            for key in chord.split("+"):
                act(key)
    return finish_jobs(app.session)


def play(session, script, screen=None):
    session.running = True
    MainLoop(session, screen, parse_script(script)).run_headless()
    return session


class Blind:
    """In place of a screen, to run the loop's clock alone."""

    size, awake, window = (64, 36), True, None

    def listen(self, inputs):
        pass

    def play(self, playback, volume):
        pass

    def show(self, shot, filming):
        pass

    def picture(self, shot):
        return np.zeros((36, 64, 3), np.uint8)


def environment(**changes):
    """This one's, without any display, and with the changes."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYOPENGL_PLATFORM")
    return {name: value for name, value in os.environ.items() if name not in hidden} | changes


def run_program(*flags, **changes):
    command = [*PROGRAM, *map(str, flags)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(**changes), timeout=120)


def read_trace(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    words = ("vehicle", "contact")
    return [
        {name: cell if name in words else float(cell) for name, cell in row.items() if cell} for row in rows
    ]
