"""Places and their features as a person gets them: by flags, the menu or a drop, and in runs and exports."""

import json
import shutil
import struct
import threading
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import valley
from PIL import Image
from support import finish_jobs, flat, person, session_on, tap

import sim
from sim.app import main
from sim.app.loop import MainLoop
from sim.files import user_cache_folder
from sim.runs.reading import read_run

pytest.importorskip("pyogrio")
ROWS = [
    (valley.STREET, {"highway": "primary", "name": "High Street"}),
    (valley.HOUSES[0], {"building": "yes"}),
]


@pytest.fixture
def services(serve):
    return serve(valley.heights_at(), valley.tiles_at(), valley.TOWNS, pixels=64)


def at_the_place_row():
    app = MainLoop(session_on(flat(), profile=person()), None)
    tap(app, "Tab PageDown PageDown PageDown")
    assert app.user.wants_text
    return app


def test_the_flag_drives_a_place_and_its_run_outlives_the_cache(services, capsys, monkeypatch):
    monkeypatch.setattr("sim.runs.grounds.LARGEST_MAP", 0)
    flags = [
        "--place",
        "Talheim",
        "--place-size",
        "900",
        "--headless",
        "--drive",
        "W:2",
        "--record",
        "a.hillrun",
    ]
    assert main(flags) == 0
    assert "Talheim, Upper Vale, Nowhere, at 46.5000° N, 11.0200° E: 0.9 km" in capsys.readouterr().out
    assert main([*flags[:4], "--info"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["size_m"] == pytest.approx([900, 900]) and "OpenStreetMap" in facts["credits"][1]

    services.__exit__()
    shutil.rmtree(user_cache_folder())
    run = read_run(Path("a.hillrun"))
    terrain, end = run.grounds[0].terrain, run.segments[0].frame(119).first.pose.position
    assert terrain.surface(*end[:2]) == "asphalt" and np.hypot(*(end[:2] - terrain.start()[:2])) > 5
    assert terrain.height(*end[:2]) == pytest.approx(end[2], abs=0.6) and terrain.backdrop and terrain.credits


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--place Talheim --terrain hills", "give one"),
        ("--place-size 900", "needs --place"),
        ("--place Talheim --place-size 5", "size"),
        ("--place Talheim --spacing 2", "for a map file"),
        ("--place Atlantis", "no place called 'Atlantis'"),
        ("--features a.osm", "knows where it is"),
        ("--replay a.hillrun --place Talheim", "leave out --place"),
    ],
)
def test_flags_that_cannot_work_say_why(services, flags, words, capsys):
    assert main(["--headless", *flags.split()]) == 2
    assert words in capsys.readouterr().err and not services.paths("/heights")


def test_the_menu_searches_on_enter_lists_the_matches_and_remembers_the_choice(services):
    app = at_the_place_row()
    for key, letter in zip(
        ["T", "A", "L", "H", "S", "Space", "W"], "Talhs w", strict=True
    ):  # S and W would move the row
        tap(app, key)
        app.user.type(letter)
    session = tap(app, "Backspace Backspace Backspace")
    assert session.panel.typed == "Talh" and not services.asked
    menu = tap(app, "Enter").panel
    rows = [(each.label, each.value) for each in menu.items[2:4]]
    assert rows == [("Talheim", "Upper Vale, Nowhere"), ("Talhof", "")]
    assert services.paths("/") == ["/search?q=Talh&limit=7"] and not app.user.wants_text
    terrain = tap(app, "Enter").world.terrain
    assert session.panel is None and terrain.surface(*session.world.pose.position[:2]) == "asphalt"

    services.__exit__()
    assert tap(at_the_place_row(), "Down Enter").world.terrain.features == terrain.features


def test_a_failed_search_keeps_the_text_and_escape_cancels_a_download(services):
    app, reached, release = at_the_place_row(), threading.Event(), threading.Event()
    app.user.type("Atlantis")
    session = tap(app, "Enter")
    assert "no place called" in session.told and tap(app, "").panel.typed == "Atlantis"
    tap(app, "Esc")
    app.user.type("46.5, 11.02")
    before = tap(app, "Enter").world.terrain
    services.mischief = lambda handler: reached.set() or not release.wait(20)
    app.user.press("Enter")
    assert reached.wait(20)
    job = session.panel.job
    tap(app, "Esc")
    assert job.wait(5) and session.running and session.panel is None
    release.set()
    assert finish_jobs(session).world.terrain is before


def test_dropped_features_go_on_the_open_map_as_one_step_of_undo():
    Path("roads.geojson").write_text(valley.geojson(ROWS))
    app = MainLoop(session_on(flat(), profile=person()), None)
    app.commands.open_files("roads.geojson")
    assert "does not know where on Earth" in finish_jobs(app.session).told

    app.commands.open_files(valley.write_map("map.tif"))
    assert tap(app, "Esc").running and app.session.world.terrain.name == "map"
    app.commands.open_files("map.tif")
    terrain = finish_jobs(app.session).world.terrain
    terrain.sculpt("raise", 100, 100, 10, 5)
    for _ in range(2):
        app.commands.open_files("roads.geojson")
        session = finish_jobs(app.session)
        assert session.world.terrain is terrain and sum(f.kind == "building" for f in terrain.features) == 1
    assert (
        terrain.land.road_name(*session.world.pose.position[:2]) == "High Street"
        and "nothing new" in session.told
    )
    tap(app, "Ctrl+Z")
    assert not terrain.features and terrain.edits.tiles


def test_a_map_dropped_with_its_features_is_remembered_with_them_and_its_run_needs_only_the_map(monkeypatch):
    Path("roads.geojson").write_text(valley.geojson(ROWS))
    app = MainLoop(session_on(flat(), profile=person()), None)
    app.commands.open_files("roads.geojson", valley.write_map("map.tif"))
    features = finish_jobs(app.session).world.terrain.features
    assert features and tap(at_the_place_row(), "Down Enter").world.terrain.features == features

    monkeypatch.setattr("sim.runs.grounds.LARGEST_MAP", 0)
    assert (
        main(
            [
                "--terrain",
                "map.tif",
                "--features",
                "roads.geojson",
                "--headless",
                "--drive",
                "W:0.1",
                "--record",
                "a.hillrun",
            ]
        )
        == 0
    )
    Path("roads.geojson").unlink()
    assert b"roads.geojson" not in zipfile.ZipFile("a.hillrun").read("run.json")
    assert read_run(Path("a.hillrun")).grounds[0].terrain.features == features


def test_every_export_carries_the_credits():
    import rasterio

    terrain, car, credit = (
        sim.load_terrain(valley.write_map("map.tif", size=300)),
        sim.load_vehicle("car"),
        '© A & "B"',
    )
    terrain.credits = (credit,)
    for name in ("a.png", "a.tif", "a.obj", "a.r16", "a.npy"):
        assert credit in sim.export_terrain(terrain, name, centre=(99, 99), size=8)[-1]
    route = sim.plan_route(terrain, car, (100, 100, 0), (100, 130))
    route.save("a.gpx"), route.save("a.geojson")
    sim.export_drive(terrain, [sim.World(terrain, car, 100, 100).state], "a.glb", margin=2)
    glb = Path("a.glb").read_bytes()
    with rasterio.open("a.tif") as tiff, Image.open("a.png") as png:
        assert {
            tiff.tags()["TIFFTAG_COPYRIGHT"],
            png.text["Copyright"],
            Path("a.obj").read_text("utf-8").splitlines()[2][2:],
            ElementTree.parse("a.gpx").find("{*}metadata/{*}copyright").get("author"),
            *json.loads(Path("a.geojson").read_text())["features"][0]["properties"]["credits"],
            json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])["asset"]["copyright"],
        } == {credit}
