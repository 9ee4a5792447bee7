"""Each format, read back by Pillow or by ffmpeg."""

import gc
import os
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from sim.app.clips import mp4
from sim.app.clips.clip import SUFFIXES, Clip
from sim.jobs import Jobs


def scene(number, size=(96, 54)):
    """A still sky over a ground that changes colour, with a small pink square that moves."""
    y, x = np.mgrid[: size[1], : size[0]]
    pixels = np.dstack([60 + x * 120 // size[0], 120 + y * 100 // size[1], 0 * x + 230])
    pixels[size[1] // 2 :] = np.roll((40, 160, 60), number // 5)
    pixels[32:44, 4 * number : 4 * number + 12] = 255, 77, 191
    return pixels.astype(np.uint8)


def filmed(suffix, frames):
    with closing(Clip(suffix, Path(), Jobs())) as clip:
        for frame in frames:
            clip.add(frame)
        assert not list(Path().iterdir())
        clip.save(path := Path(f"-a:b c{suffix}"))
    return path


def read_back(path):
    """The frames, and the milliseconds of each."""
    if path.suffix != ".mp4":
        with Image.open(path) as clip:
            assert clip.info["loop"] == 0
            read = [
                (np.array(each.convert("RGB")), each.info["duration"])
                for each in ImageSequence.Iterator(clip)
            ]
        return np.array([frame for frame, _ in read], int), [time for _, time in read]
    command = ["ffmpeg", "-v", "error", "-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, 54, 96, 3)
    probe = "ffprobe -v error -show_entries packet=duration_time -of csv=p=0".split()  # noqa: SIM905
    times = subprocess.check_output([*probe, f"file:{path}"], text=True).split()
    return frames.astype(int), [round(1000 * float(time)) for time in times]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_frame_comes_back_in_its_colours_and_lasts_as_long_as_the_others(suffix):
    frames = [scene(number) for number in [*range(14), 13, 13]]
    read, times = read_back(filmed(suffix, [*frames[:-1], np.kron(frames[-1], np.ones((2, 2, 1), np.uint8))]))
    assert times == [40] * 16
    assert abs(read - frames).mean(axis=(1, 2, 3)).max() < 5
    for number in range(14):
        assert read[number, 38, 4 * number + 6] == pytest.approx((255, 77, 191), abs=25)


def test_an_mp4_with_odd_sides_is_made_even():
    assert len(read_back(filmed(".mp4", [scene(0, (95, 53))] * 3))[0]) == 3


OTHER_FFMPEG = """#!{python}
import os, sys
words = sys.argv[1:]
for tag in {{"-colorspace", "-color_primaries", "-color_trc"}} & set(words):
    del words[words.index(tag) : words.index(tag) + 2]
if "-c:v" in words:
    at = words.index("-c:v") + 1
    words[at] = {encoders}.get(words[at], "missing")
os.execv({real!r}, ["ffmpeg", *words])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for ffmpeg is a script")
@pytest.mark.parametrize("encoder", ["libx264", "libopenh264", "h264_videotoolbox", None])
def test_an_mp4_is_tagged_h264_by_any_encoder_that_works_or_else_warns(
    encoder, tmp_path_factory, monkeypatch, capsys, request
):
    """The stand-in has one H.264 encoder or none. As ffmpeg 7.1 does, it ignores colour tags in options."""
    command = ["ffmpeg", "-v", "error", "-encoders"]
    h264 = "libx264" if b"libx264" in subprocess.check_output(command) else "libopenh264"
    encoders, script = {encoder: h264, "mpeg4": "mpeg4"}, tmp_path_factory.mktemp("bin") / "ffmpeg"
    script.write_text(
        OTHER_FFMPEG.format(python=sys.executable, encoders=encoders, real=shutil.which("ffmpeg"))
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    mp4.find_codec.cache_clear()
    request.addfinalizer(mp4.find_codec.cache_clear)

    path = filmed(".mp4", frames := [scene(number) for number in range(8)])
    wanted = "stream=codec_name,pix_fmt,color_range,color_space,color_transfer,color_primaries"
    command = ["ffprobe", "-v", "error", "-show_entries", wanted, "-of", "csv=p=0", f"file:{path}"]
    codec, *colours = subprocess.check_output(command, text=True).strip().split(",")[:6]
    assert codec == ("h264" if encoder else "mpeg4")
    assert colours == ["yuv420p", "tv", "bt709", "bt709", "bt709"]
    assert ("browsers do not play" in capsys.readouterr().err) == (encoder is None)
    assert abs(read_back(path)[0] - frames).mean() < 5


def test_what_stands_still_in_a_gif_does_not_flicker_when_the_palette_changes():
    frames = [scene(number) for number in range(12)]
    for number, frame in enumerate(frames):
        frame[27:] = np.random.default_rng(number).integers(0, 20 * number + 20, frame[27:].shape)
    read, _ = read_back(filmed(".gif", frames))
    assert (read[:, :27] == read[0, :27]).all()
    assert abs(read - frames)[-1].mean() < 15


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_longer_clip_takes_no_more_memory(suffix):
    noise, held = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), []
    with closing(Clip(suffix, Path(), Jobs())) as clip:
        tracemalloc.start()
        for _ in range(2):
            for number in range(60):
                clip.add(np.roll(noise, number, axis=0))
            clip._wait()
            gc.collect()  # Pillow makes a small class for each GIF frame
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert held[1] - held[0] < 40_000  # 60 frames are over 100 kB in any format
