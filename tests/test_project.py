"""The project as a whole: its docs, its examples and its package."""

import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from itertools import islice
from pathlib import Path

import pytest
from PIL import Image
from soak import soak, visit_the_rest
from support import ROOT, flat, run_program, session_on

import sim
from sim.app import main
from sim.vehicles.spec.files import parse_vehicle

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_in_the_docs_runs(page):
    exec("".join(blocks(page, "python")), {})


@pytest.mark.graphics
def test_the_commands_in_the_docs_run(serve):
    serve(lambda lon, lat: 1300 + 0 * lon, towns=[((1.5335, 42.556), {"name": "Ordino"})], pixels=64)
    shutil.copytree(ROOT / "examples", "examples")
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[2:] for line in lines if line.startswith("python main.py")]
    assert len(commands) > 3
    for flags in commands:
        assert main([*flags, "--headless", "--size", "64x64", "--quality", "fast"]) == 0, flags


def test_the_vehicle_in_the_docs_loads():
    (text,) = blocks(ROOT / "docs" / "vehicles.md", "toml")
    assert len(parse_vehicle(text).wheels) == 4


def test_the_docs_links_lead_somewhere_and_every_flag_and_public_name_is_in_them():
    text = {page: page.read_text(encoding="utf-8") for page in PAGES}
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#]+)", text[page]):
            assert (page.parent / link).exists(), (page, link)
    everything = "".join(text.values())
    for name in (*set(re.findall(r"--[a-z-]+", run_program("--help").stdout)), *sim.__all__):
        assert name in everything
    # The README's one clip has 3 MB of its own, so that the page still loads quickly. The stills share 2 MB.
    sizes = {path.name: path.stat().st_size for path in (ROOT / "docs" / "pictures").iterdir()}
    assert sizes.pop("drive.webp") < 3e6
    assert sum(sizes.values()) < 2e6


@pytest.mark.graphics
def test_the_army_example_drives_its_units():
    printed = subprocess.check_output([sys.executable, "-m", "examples.army", "0.5"], cwd=ROOT, text=True)
    assert "Drove 1,000 tanks for 0.5 s" in printed
    assert "They went 0.4 m" in printed  # half of 3.4 m/s², times the square of the time


def test_the_rover_example_gets_to_its_goal_within_its_margin():
    printed = subprocess.check_output([sys.executable, "-m", "examples.rover_mpc"], cwd=ROOT, text=True)
    miss, margin = map(float, re.findall(r"\d+\.\d+", printed))
    assert miss < 0.2 and margin >= 23  # straight over the mound it would keep 20


def test_a_short_soak_drives_every_vehicle_on_every_landscape():
    legs = [
        (session.world.terrain.name, session.world.vehicle.name) for *_, session in islice(soak(0.25), 15)
    ]
    assert len(set(legs)) == 15
    visit_the_rest(session_on(flat(130)), 4, screen=None)


@pytest.mark.graphics
def test_the_source_archive_is_whole_and_its_wheel_has_its_assets_and_its_command():
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
    wanted = {path.relative_to("source").as_posix() for path in Path("source").glob("*/**/*.*")}
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", ".", "source"]
    built = subprocess.run(build, check=True, capture_output=True, text=True)
    assert "Warning" not in built.stdout + built.stderr
    with tarfile.open(*Path().glob("*.tar.gz")) as archive:
        assert {"main.py", *wanted} <= {name.partition("/")[2] for name in archive.getnames()}
    with zipfile.ZipFile(*Path().glob("*.whl")) as wheel:
        wheel.extractall("installed")
    assert "hilldrive = sim.app:main" in next(Path("installed").glob("*/entry_points.txt")).read_text()
    flags = ["--headless", "--size", "64x64", "--screenshot", "../a.png"]
    code = f"import sim.app; sim.app.main({flags}); print(sim.__file__)"
    assert "installed" in subprocess.check_output([sys.executable, "-c", code], cwd="installed", text=True)
    assert Image.open("a.png").size == (64, 64)
