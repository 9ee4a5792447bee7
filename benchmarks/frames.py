"""Frame time and start-up beside Panda3D's GeoMipTerrain, in turns, on one display.

Usage: xvfb-run -s "-screen 0 1920x1200x24" python -m benchmarks.frames [ROUNDS [CHECKOUT]]
A round takes about two minutes, and needs the machine to itself. CHECKOUT is another version to compare with.
Our source is compiled first, as pip did for Panda3D.
"""

import compileall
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

SECONDS = 8
OURS = [sys.executable, str(ROOT / "main.py"), "--benchmark", "--quality", "fast", "--vehicle", "tank"]
DRIVE = ["--drive", f"W:{SECONDS}"]
LAKELAND = ["--terrain", "lakeland"]  # its start has woods and water in view
# The tour goes far enough to meet new roads, hamlets and streams.
COUNTRYSIDE = ["--terrain", "countryside", "--drive", "I :45"]
# Four sizes up from the first is 32 m. The brush runs ahead of the tank, so it meets new ground all the time.
SCULPT = ["--drive", "E Q Q ] ] ] ] W+Enter:3"]
# Mesa takes the calls and draws nothing. That driver crashes if it has a thread of its own.
NO_DRAWING = {"GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}
SILENT = {"SDL_AUDIODRIVER": "none"}  # as the benchmark of release 1.1 was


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


def village(folder: Path) -> list[str]:
    """`lakeland` with 300 houses on five streets, the middle one straight ahead of its start."""
    terrain = sim.PerlinTerrain(landscape="lakeland")
    x, y, yaw = terrain.start()

    def placed(points: np.ndarray) -> np.ndarray:
        places = complex(x, y) + points * np.exp(1j * yaw)
        return np.column_stack([places.real, places.imag])

    for street in range(-100, 101, 50):
        terrain.add_road(placed(street + np.array([-90j, 370j])))
        for middle in (street + np.array([[-12], [12]]) + 1j * np.arange(-80, 370, 15)).ravel():
            terrain.add_building(placed(middle + np.array([-4 - 5j, 4 - 5j, 4 + 5j, -4 + 5j])), 9)
    sim.save_terrain(terrain, folder / "village.hilldrive")
    return ["--terrain", str(folder / "village.hilldrive"), f"--at={x},{y},{np.degrees(yaw)}"]


def beside(checkout: Path, turns: int) -> None:
    """Each ratio is the median of those of neighbouring runs, since the machine's speed wanders."""
    compileall.compile_dir(checkout / "sim", quiet=1)
    theirs = [OURS[0], str(checkout / "main.py"), *OURS[2:]]
    for name, key, flags, environment in (
        ("Start on `lakeland`", "first_frame_s", ["--drive", ":0.1"], {}),
        ("Python's share in `fast`", "frame_ms_median", DRIVE, NO_DRAWING | SILENT),
    ):
        pairs = np.array(
            [
                [run(each + LAKELAND + flags, **environment)[key] for each in (OURS, theirs)]
                for _ in range(turns)
            ]
        )
        (ours, other), ratio = np.median(pairs, axis=0), np.median(pairs[:, 0] / pairs[:, 1])
        print(f"| {name} | {ours:.3g} | {checkout.name}, {other:.3g} | {ratio:.2f} |")


def main(rounds: int, checkout: Path | None) -> None:
    compileall.compile_dir(ROOT / "sim", quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        peer, in_village = peer_command(Path(folder)), village(Path(folder))
        runs = [
            {
                "panda": run(peer),
                "hills": run(OURS + DRIVE),
                "lakeland": run(OURS + LAKELAND + DRIVE),
                "village": run(OURS + in_village + DRIVE),
                "countryside": run(OURS + COUNTRYSIDE),
                "brush": run(OURS + SCULPT),
                "fast alone": run(OURS + LAKELAND + DRIVE, **NO_DRAWING),
                "high alone": run([*OURS, *LAKELAND, *DRIVE, "--quality", "high"], **NO_DRAWING),
            }
            for _ in range(rounds)
        ]
    # Two starts that differ by a little need more turns than that to be told apart.
    starts = [
        [run([*OURS, *ground[:2], "--drive", ":0.1"])["first_frame_s"] for ground in (COUNTRYSIDE, LAKELAND)]
        for _ in range(4 * rounds)
    ]

    def figure(name: str, key: str) -> float:
        return statistics.median(each[name][key] for each in runs)

    def row(name: str, key: str, ours: str, peer: str) -> None:
        """Against the same figure of the peer's; a 99th percentile, against its own run's median."""
        unit, against = "s" if key == "first_frame_s" else "ms", "Panda3D" if peer == "panda" else f"`{peer}`"
        value, other = figure(ours, key), figure(peer, "frame_ms_median" if peer == ours else key)
        print(f"| {name} | {value:.3g} {unit} | {against}, {other:.3g} {unit} | {value / other:.2f} |")

    print(f"{runs[0]['hills']['renderer']}, median of {rounds} rounds\n")
    print("| Figure | Hilldrive | Against | Ratio |\n|---|---|---|---|")
    for ground in ("hills", "lakeland", "countryside"):
        ours, other = (figure(each, "frames_per_second") for each in (ground, "panda"))
        print(f"| Frames a second on `{ground}` | {ours:.3g} | Panda3D, {other:.3g} | {other / ours:.2f} |")
        row(f"Median frame on `{ground}`", "frame_ms_median", ground, "panda")
        row(f"99th-percentile frame on `{ground}`", "frame_ms_p99", ground, ground)
        row(f"Start to first frame on `{ground}`", "first_frame_s", ground, "panda")
    row("Median frame in the village", "frame_ms_median", "village", "lakeland")
    row("99th-percentile frame in the village", "frame_ms_p99", "village", "village")
    ours, other = np.median(starts, axis=0)
    print(f"| Start on `countryside` | {ours:.3g} s | `lakeland`, {other:.3g} s | {ours / other:.2f} |")
    row("Frame with a 32 m brush held", "frame_ms_median", "brush", "hills")
    for quality in ("fast", "high"):
        median, p99 = (figure(f"{quality} alone", key) for key in ("frame_ms_median", "frame_ms_p99"))
        print(f"| Python's share in `{quality}` | {median:.1f} ms; 99th percentile {p99:.1f} ms | | |")
    if checkout:
        beside(checkout, 4 * rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1, Path(sys.argv[2]) if len(sys.argv) > 2 else None)
