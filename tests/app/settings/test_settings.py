"""Settings last between runs, and no fault in their file stops the program."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import read_trace

from sim.app import loop, main
from sim.app.settings import Settings, settings_path
from sim.terrain.source import Source


def stored(content):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def opened():
    warnings = []
    return Settings.of_user(warnings.append), warnings


@pytest.fixture
def started(monkeypatch):
    """The session that a person's window would open with these flags."""
    sessions = []
    monkeypatch.setattr("sim.app.launch._open_screen", lambda *_: None)
    monkeypatch.setattr(loop.MainLoop, "run_in_real_time", lambda app: sessions.append(app.session))

    def start(*flags):
        assert main(flags) == 0
        world = sessions[-1].drive.free.world
        return world.terrain.name, world.terrain.seed, world.terrain.scenery, world.vehicle.name

    return start


def test_a_version_1_file_opens_whole():
    stored(Path(__file__).with_name("v1-settings.json").read_bytes())
    settings, warnings = opened()
    expected = json.loads(settings_path().read_text())
    assert {"format": 1} | {
        name: getattr(settings, name) for name in expected if name != "format"
    } == expected
    assert not warnings


def test_flags_win_over_settings_and_are_not_stored(started):
    assert started() == ("lakeland", 2, "forest", "car")
    assert started("--terrain", "dunes") == ("dunes", 2, "desert", "car")
    assert started("--seed", "9")[:2] == ("hills", 9)
    assert started("--at", "9,9")[0] == "hills"
    assert not settings_path().exists()
    stored({"vehicle": "tank", "landscape": "mountains", "seed": 4, "scenery": "plain"})
    assert started() == ("mountains", 4, "plain", "tank")
    assert started("--vehicle", "trike", "--scenery", "desert") == ("mountains", 4, "desert", "trike")


def test_a_scripted_run_reads_and_writes_no_settings():
    stored({"vehicle": "tank", "keys": {"forward": ["K"]}})
    before = settings_path().read_bytes()
    assert main(["--headless", "--drive", "W:1 Tab Down Left Tab :0.1", "--trace", "t.csv"]) == 0
    rows = read_trace("t.csv")
    assert (rows[0]["vehicle"], rows[-1]["vehicle"]) == ("car", "trike")
    assert rows[59]["speed"] > 2
    assert settings_path().read_bytes() == before


def test_two_programs_keep_each_others_changes_and_unknown_keys():
    stored({"format": 1, "from_a_later_release": [1]})
    (first, _), (second, _) = opened(), opened()
    first.change(units="mph")
    second.change(volume=0.3)
    second.remember(Source((Path("caf\udce9.tif"),)))
    settings, warnings = opened()
    assert (settings.units, settings.volume, settings.recent, warnings) == ("mph", 0.3, second.recent, [])
    assert json.loads(settings_path().read_bytes())["from_a_later_release"] == [1]


def test_two_programs_keep_each_others_keys_and_maps():
    for number, (settings, _) in enumerate([opened(), opened()]):
        settings.bind(("forward", "back")[number], [str(number)])
        settings.remember(Source((Path(f"{number}.tif"),)))
    settings, _ = opened()
    assert settings.keys == {"forward": ["0"], "back": ["1"]}
    assert [each["files"] for each in settings.recent] == [["1.tif"], ["0.tif"]]


def test_two_writers_in_a_loop_lose_nothing():
    def write(name):
        settings, warnings = opened()
        for number in range(40):
            settings.bind(f"{name}{number}", ["K"])
        return warnings

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(write, "ab")) == [[], []]
    assert len(opened()[0].keys) == 80


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_like_a_clean_one(encoding):
    stored('{\r\n"units": "mph"\r\n}\r\n'.encode(encoding))
    assert opened()[0].units == "mph"


@pytest.mark.parametrize(
    "content",
    [b"", b'{"units": "mp', b"\xff\xfe\xfd", b"[1]", b"[" * 100_000, b" " * 5_000_000 + b"{}"],
    ids=["empty", "cut", "binary", "list", "deep", "huge"],
)
def test_a_damaged_file_is_set_aside_with_a_notice(content):
    stored(content)
    settings, (warning,) = opened()
    assert "settings-damaged.json" in warning
    assert settings_path().with_name("settings-damaged.json").read_bytes() == content
    settings.change(units="mph")
    assert opened()[0].units == "mph"


@pytest.mark.parametrize(
    "bad", [{"volume": 7}, {"vehicle": ["car"]}, {"seed": 1.5}, {"keys": {"forward": "W"}}, {"recent": [[]]}]
)
def test_a_bad_value_is_named_and_the_others_are_kept(bad):
    stored({"units": "mph", **bad})
    settings, (warning,) = opened()
    assert next(iter(bad)) in warning
    assert (settings.units, opened()[0].units, opened()[1]) == ("mph", "mph", [])


def test_a_newer_file_is_left_as_it_is():
    stored({"format": 2, "units": "furlongs"})
    before = settings_path().read_bytes()
    settings, warnings = opened()
    settings.change(units="mph")
    assert ["newer" in warning for warning in warnings] == [True]
    assert settings_path().read_bytes() == before


def test_a_folder_that_cannot_be_written_only_gets_a_notice():
    Path("config").write_text("a file in the folder's way")
    settings, warnings = opened()
    settings.change(units="mph")
    assert ["cannot write" in warning for warning in warnings] == [True]
    assert settings.units == "mph"
