"""The frame while a 10,000 x 10,000 map is sculpted, with and without the recovery file being written.

Usage: python -m benchmarks.recovery
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

import sim
from sim.app.document import edit_saver
from sim.app.document.destinations import Destination
from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.profile import Profile
from sim.app.session import Session
from sim.world import TICK

SIDE, SECONDS = 10_000, 8


def sculpt(loop, folder):
    """Each frame's milliseconds, and the seconds at which the recovery file was renewed."""
    start = time.perf_counter()
    ends, renewals, last = [start], [], []
    while ends[-1] < start + SECONDS:
        loop.frame(TICK)
        ends.append(time.perf_counter())
        facts = [path.stat() for path in folder.glob("*/recovered-*")]
        if (now := [each.st_mtime_ns for each in facts if each.st_size]) != last:
            renewals.append(ends[-1] - start)
        last = now
    return np.diff(ends) * 1000, renewals


def main():
    wave = 20 * np.sin(np.arange(SIDE, dtype=np.float32) / 90)
    start = Destination(sim.HeightMap(wave + wave[:, None]), start=(SIDE / 2, SIDE / 2, 0))
    with tempfile.TemporaryDirectory() as folder, Screen((1280, 720), "fast", headless=True) as screen:
        os.environ["XDG_DATA_HOME"] = folder
        loop = MainLoop(Session(start, sim.load_vehicle("car"), "sprung", Profile.scripted()), screen)
        loop.session.drive.toggle_sculpting()
        loop.session.drive.sculptor.tool = "smooth"  # so that the picture stays much the same
        for _ in range(30):
            loop.frame(TICK)
        loop.user.press("Enter")
        for name, interval in ("without", np.inf), ("with", edit_saver.INTERVAL):
            edit_saver.INTERVAL = interval
            frames, renewals = sculpt(loop, Path(folder))
            median, p99, worst = np.percentile(frames, [50, 99, 100])
            print(f"{name:8} median {median:.1f} ms, 99th percentile {p99:.1f} ms, worst {worst:.1f} ms")
        print("written after", ", ".join(f"{seconds:.1f}" for seconds in renewals), "s")
        loop.session.document.close()


if __name__ == "__main__":
    main()
