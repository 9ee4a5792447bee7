"""Frame time and start-up beside Panda3D's GeoMipTerrain, in turns, on one display.

Usage: xvfb-run -s "-screen 0 1920x1200x24" python benchmarks/frames.py [ROUNDS]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import sim  # noqa: E402

SECONDS = 20
OURS = [sys.executable, str(ROOT / "main.py"), "--benchmark", "--quality", "fast", "--vehicle", "tank"]
DRIVE = ["--drive", f"H W:{SECONDS}"]
# Six sizes up from the first is 32 m. The brush runs ahead of the tank, so it meets new ground all the time.
SCULPT = ["--drive", "E Q Q ] ] ] ] ] ] W+Enter:8"]
# Mesa takes the calls and draws nothing. That driver crashes if it has a thread of its own.
NO_DRAWING = {"GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}


def run(command: list[str], **environment: str) -> dict[str, float]:
    """The command's JSON figures, with the time to its first line measured from outside."""
    with tempfile.TemporaryDirectory() as data:  # for the sculpting run's recovery file
        environment = {**os.environ, "XDG_DATA_HOME": data, **environment}
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
            assert process.stdout
            process.stdout.readline()
            first_frame = time.perf_counter() - started
            figures: dict[str, float] = json.loads(process.stdout.read().splitlines()[-1])
    return figures | {"first_frame_s": first_frame}


def peer_command(folder: Path) -> list[str]:
    """Panda3D gets 2 km of the same hills, and a texture coloured by height, with a texel a cell."""
    x, y = np.meshgrid(np.arange(2049.0), np.arange(2049.0))
    heights = sim.PerlinTerrain().survey(x, y, 1.0)
    relief = np.ptp(heights)
    share = (heights - heights.min()) / relief
    Image.fromarray((share * 65535).astype(np.uint16)).save(folder / "heights.png")
    colours = np.array([70, 120, 50]) + share[:2048, :2048, None] * np.array([110, 60, 40])
    Image.fromarray(colours.astype(np.uint8)).save(folder / "texture.png")
    files = [
        str(ROOT / "benchmarks" / "panda_terrain.py"),
        str(folder / "heights.png"),
        str(folder / "texture.png"),
    ]
    return [sys.executable, *files, str(relief), str(SECONDS * 60)]


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        peer = peer_command(Path(folder))
        runs = [
            {
                "panda": run(peer),
                "ours": run(OURS + DRIVE),
                "brush": run(OURS + SCULPT),
                "fast alone": run(OURS + DRIVE, **NO_DRAWING),
                "high alone": run([*OURS, *DRIVE, "--quality", "high"], **NO_DRAWING),
            }
            for _ in range(rounds)
        ]

    def figure(name: str, key: str) -> float:
        return statistics.median(each[name][key] for each in runs)

    ours = figure("ours", "frame_ms_median")
    print(f"{runs[0]['ours']['renderer']}, median of {rounds} rounds\n")
    print("| Figure | Hilldrive | Against | Ratio |\n|---|---|---|---|")
    for name, value, other, against, unit in (
        ("Median frame", ours, figure("panda", "frame_ms_median"), "Panda3D", "ms"),
        ("99th-percentile frame", figure("ours", "frame_ms_p99"), ours, "our median", "ms"),
        (
            "Start to first frame",
            figure("ours", "first_frame_s"),
            figure("panda", "first_frame_s"),
            "Panda3D",
            "s",
        ),
        ("Frame with a 32 m brush held", figure("brush", "frame_ms_median"), ours, "our median", "ms"),
    ):
        print(f"| {name} | {value:.3g} {unit} | {against}, {other:.3g} {unit} | {value / other:.2f} |")
    for quality in ("fast", "high"):
        median, p99 = (figure(f"{quality} alone", key) for key in ("frame_ms_median", "frame_ms_p99"))
        print(f"| Python's share in `{quality}` | {median:.1f} ms; 99th percentile {p99:.1f} ms | | |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
