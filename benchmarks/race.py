"""A whole frame of a race with three rivals, beside one of free driving along the same way.

Usage: xvfb-run -s "-screen 0 1920x1200x24" python -m benchmarks.race [LANDSCAPE [VEHICLE]]
Each has a window and a process of its own. They take turns, half a second of the drive each, in real time.
"""

import multiprocessing
import sys
import time
from multiprocessing.connection import Connection

import numpy as np

import sim
from sim.app.document.destinations import Destination
from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.profile import Profile
from sim.app.session import Session
from sim.rally.field import COUNTDOWN

TURN, TURNS = 30, 60  # ticks in each, and how many each side has


def play(racing: bool, landscape: str, vehicle: str, referee: Connection) -> None:
    """Sends each turn's frame times."""
    terrain = sim.PerlinTerrain(landscape=landscape)
    session = Session(Destination(terrain), sim.load_vehicle(vehicle), "sprung", Profile.scripted())
    session.settings.rivals, session.stages.autopilot = 3, True
    route = session.stages.start_at_once(1).stage.route
    with Screen((1280, 720), "fast", headless=False, vsync=False) as screen:
        loop, playback = MainLoop(session, screen), session.drive.playback
        for _ in range(COUNTDOWN):
            loop.update()
        if not racing:  # a person's steering costs nothing, so it is worked out beforehand
            session.drive.drive_freely()
            world, pilot = session.drive.free.world, sim.Autopilot(route)
            start, steering = world.state, []
            for _ in range(TURN * (TURNS + 1)):
                steering.append(pilot.controls(world))
                world.step(steering[-1])
            world.restore(start)
            loop.user.controls = iter(steering).__next__
        first, seconds = playback.frame.ticks, sim.TICK
        for turn in range(1, TURNS + 1):
            referee.recv()
            times = []
            while playback.frame.ticks < first + turn * TURN:
                began = time.perf_counter()
                loop.frame(max(seconds, sim.TICK))
                times.append(seconds := time.perf_counter() - began)
            screen.finish()
            seconds = times[-1]
            referee.send(times[1:])  # the first did not have to wait for one before it


def main(landscape: str = "lakeland", vehicle: str = "tank") -> None:
    sides, times = [], ([], [])
    for racing in (False, True):
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=play, args=(racing, landscape, vehicle, theirs)).start()
        sides.append(ours)
    for turn in range(TURNS):
        for side, kept in zip(sides, times, strict=True):
            side.send("your turn")
            kept += side.recv() * (turn > 1)  # at first the driver still compiles shaders
    free, race = (len(each) / np.sum(each) for each in times)
    print(f"Frames a second: {free:.1f} driving freely, {race:.1f} in the race. Ratio {free / race:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
