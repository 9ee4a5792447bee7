"""`--record` and F9."""

import io
import json
import os
import signal
import struct
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import PROGRAM, ROOT, Blind, environment, flat, play, read_trace, script_user, session_on

from sim.app import main
from sim.app.clips import mp4
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen

pytestmark = pytest.mark.graphics
SMALL = ["--headless", "--size", "64x36", "--quality", "fast", "--terrain", "course"]
RUN = ROOT / "tests" / "app" / "runs" / "v1.hillrun"


def frames_in(path):
    with Image.open(path) as clip:
        return clip.n_frames


@pytest.mark.parametrize("frame_times", [[0.004], [0.21, 0.013, 3.0, 0.03]])
def test_frames_are_evenly_spaced_in_the_drive_however_long_each_takes_to_draw(frame_times, monkeypatch):
    class Stopwatch(Blind):
        """Stands for the screen, and notes the moment that each frame of the clip shows."""

        def show(self, shot, filming):
            if filming and filming.due:
                shown.append(shot.frame.time)
                filming.take(np.zeros((4, 4, 3), np.uint8))

    shown, session, times = [], session_on(flat()), cycle(frame_times)
    drive = MainLoop(session, Stopwatch(), parse_script("W:1"))
    with drive.session.filming.to(Path("a.gif")):
        while session.running:
            drive.frame(next(times))
    assert shown == pytest.approx(np.arange(25) / 25, abs=1e-6)
    assert frames_in("a.gif") == 25


def test_filming_leaves_the_drive_as_it_is_and_reports_its_progress(capsys):
    assert main([*SMALL, "--drive", "W:0.4", "--trace", "a.csv", "--record", "a.WEBP"]) == 0
    assert "Recording a.WEBP: 0.0 of 0.4 s" in capsys.readouterr().err
    assert main([*SMALL, "--drive", "W:0.4", "--trace", "b.csv"]) == 0
    assert read_trace("a.csv") == read_trace("b.csv")
    assert frames_in("a.WEBP") == 10


def test_f9_starts_and_stops_clips_the_end_saves_the_last_and_f2_clears_the_picture():
    session = session_on(flat())
    with Screen((160, 90), "fast", headless=True) as screen:
        drive = MainLoop(session, screen, parse_script(":0.1 F9 :0.2 F9 F9 F9 F2 :0.1 F9 :0.4"))
        with drive.session.filming.to(None):
            drive.run_headless()
        screen.compositor.overlays = False
        bare = session.picture(screen).astype(int)
    clips = sorted(Path().glob("*.gif"))
    assert [frames_in(clip) for clip in clips] == pytest.approx([5, 10], abs=1)
    with_hud, without = (abs(np.array(Image.open(clip).convert("RGB")) - bare).mean() for clip in clips)
    assert without < 4 < with_hud / 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--record a.avi --drive W:9000", ".gif, .webp, .mp4, .glb"),
        ("--record no/a.gif --drive W:9000", "does not exist"),
        ("--record no/a.glb --drive W:9000", "does not exist"),
        ("--record a.mp4 --drive W:9000", "needs ffmpeg"),
        ("--record a.gif", "something to show"),
    ],
)
def test_what_cannot_be_recorded_is_refused_before_the_drive(flags, cause, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    mp4.find_codec.cache_clear()
    assert main(["--headless", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_with_no_ffmpeg_f9_says_so_and_the_drive_goes_on(monkeypatch):
    monkeypatch.setenv("PATH", "")
    mp4.find_codec.cache_clear()
    session = session_on(flat())
    filming = session.filming
    session.settings.change(clips="mp4")
    filming.toggle()
    assert not filming.active
    assert "needs ffmpeg" in session.notices.showing[-1].text


class SmallDisk(io.RawIOBase):
    room = 0  # bytes

    def readable(self):
        return True

    writable = seekable = readable

    def seek(self, *_):
        return 0

    def readinto(self, _):
        return 0

    def write(self, data):
        self.room -= len(data)
        if self.room < 0:
            raise OSError(28, "No space left on device")
        return len(data)


@pytest.mark.parametrize("kind", ["gif", "webp"])
@pytest.mark.parametrize("room", [0, 1500, 6000, 20_000])
def test_a_disk_that_fills_under_f9_gives_a_notice_and_the_drive_goes_on(kind, room, monkeypatch):
    """A buffer fails late: at a later frame, at the save, or only when it is closed."""
    monkeypatch.setattr(SmallDisk, "room", room)
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: io.BufferedRandom(SmallDisk()))
    session, noise = session_on(flat(), profile=script_user(clips=kind)), np.random.default_rng(0)
    session.filming.toggle()
    for _ in range(2 + room // 800):
        if session.filming.active:
            session.filming.take(noise.integers(0, 256, (36, 64, 3), np.uint8))
    with session.filming.to(None):
        play(session, "W:0.1")
    assert "No space left" in session.told
    assert (session.filming.active, list(Path().glob("*.*"))) == (False, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
@pytest.mark.parametrize(("stop", "left"), [("SIGINT", ["a.mp4"]), ("SIGKILL", [])])
def test_a_clip_that_is_cut_short_is_whole_or_absent(stop, left):
    command = [*PROGRAM, *SMALL, "--drive", "W:9000", "--record", "a.mp4"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env=environment(), start_new_session=True
    ) as process:
        assert process.stderr.readline().startswith(b"Recording")
        time.sleep(0.5)  # so that ffmpeg is at work
        os.killpg(process.pid, getattr(signal, stop))  # the whole group, as a terminal does
    assert [path.name for path in Path().iterdir()] == left
    for name in left:
        assert subprocess.check_output(["ffmpeg", "-v", "error", "-i", name, "-f", "rawvideo", "-"])


def test_a_replay_is_filmed_and_exported_to_its_end():
    assert main([*SMALL[:5], "--replay", str(RUN), "--explain", "--record", "a.gif"]) == 0
    assert frames_in("a.gif") == 38  # 90 ticks
    assert main(["--headless", "--replay", str(RUN), "--record", "a.glb"]) == 0
    assert seconds_in("a.glb") == pytest.approx(1.5)


def test_an_export_over_several_grounds_keeps_the_longest_drive(capsys):
    assert main(["--headless", "--drive", "W:0.1 T W:0.5 T W:0.2", "--record", "a.glb"]) == 0
    assert "only the drive on" in capsys.readouterr().err
    assert seconds_in("a.glb") == pytest.approx(0.5, abs=0.02)


def seconds_in(path):
    data = Path(path).read_bytes()
    tree = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return max(tree["accessors"][each["input"]]["max"][0] for each in tree["animations"][0]["samplers"])
