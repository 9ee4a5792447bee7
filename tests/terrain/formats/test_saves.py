"""The .hilldrive file: it gives back the same ground, in every release, and is never half written."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from mapfiles import hillside, refusal
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT

import sim
from sim.terrain.formats.saves.contents import SavedVehicle
from sim.terrain.formats.saves.reading import load_save
from sim.terrain.formats.saves.writing import take_snapshot, write_save
from sim.terrain.georeference import Affine, Georeference

OLD_SAVES = ROOT / "tests" / "released" / "saves"
GROUNDS = {
    "perlin": lambda: sim.PerlinTerrain(-(2**70), "mountains"),
    "map": lambda: sim.HeightMap(hillside(), (2.5, 4), name="Höhe.tif", start=(3.0, 4.0, 1.0)),
    "float32 map": lambda: sim.HeightMap(hillside().astype(np.float32), 0.5),
}
SAVE_A_LARGE_MAP = """
import sys, numpy, sim
try:
    sim.save_terrain(sim.HeightMap(numpy.random.default_rng(0).random((500, 500))), sys.argv[1])
except sim.InputError as error:
    print(error)
"""
PAUSE_IN_MID_WRITE = """
import time, zipfile
write = zipfile._ZipWriteFile.write
def write_then_pause(member, data):
    write(member, data)
    if len(data) > 100_000:
        print("writing", flush=True)
        time.sleep(60)
zipfile._ZipWriteFile.write = write_then_pause
"""
FILL_THE_DISK = """
import resource, sim
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
"""


@pytest.fixture
def path(tmp_path):
    """A save of a small, sculpted map."""
    terrain = GROUNDS["map"]()
    terrain.sculpt("raise", 9, 9)
    sim.save_terrain(terrain, tmp_path / "mine.hilldrive")
    return tmp_path / "mine.hilldrive"


def saving_process(prelude, path):
    command = [sys.executable, "-B", "-c", prelude + SAVE_A_LARGE_MAP, path]
    return subprocess.Popen(command, cwd=Path(sim.__file__).parent.parent, stdout=subprocess.PIPE, text=True)


def repack(path, members=None, terrain=None, **manifest):
    """Rewrites a save with these members, and these fields of its terrain and its manifest."""
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    fields = json.loads(contents["manifest.json"]) | manifest
    fields["terrain"] |= terrain or {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (contents | {"manifest.json": json.dumps(fields)} | (members or {})).items():
            archive.writestr(name, data)


@pytest.mark.parametrize("kind", GROUNDS)
@pytest.mark.parametrize("sculpted", [False, True])
def test_a_save_gives_back_exactly_the_same_ground(tmp_path, kind, sculpted):
    terrain = GROUNDS[kind]()
    if sculpted:
        terrain.sculpt("raise", 1, 2, radius=12, amount=3)
        terrain.sculpt("lower", -50_000, 31, radius=5)
    sim.save_terrain(terrain, tmp_path / "mine.HILLDRIVE")
    again = sim.load_terrain(tmp_path / "mine.HILLDRIVE")
    x, y = np.r_[-20:80:0.7, -50_010:-49_990], np.r_[-20:95:0.9][:, None]
    assert_array_equal(again.height(x, y), terrain.height(x, y))
    assert (again.name, again.extent, again.start()) == (terrain.name, terrain.extent, terrain.start())


def test_an_opened_save_can_be_sculpted_and_undone(path):
    terrain = sim.load_terrain(path)
    before = terrain.height(9, 9)
    terrain.sculpt("lower", 9, 9, amount=2)
    assert terrain.height(9, 9) == pytest.approx(before - 2)
    assert terrain.undo() and terrain.height(9, 9) == before


def test_the_place_is_kept(path):
    assert load_save(path)[1] is None
    place = SavedVehicle("büggy", -1e7 - 0.1, 5.25, -3.0, 'name = "büggy"\n')
    sim.save_terrain(sim.PerlinTerrain(), path, place)
    assert load_save(path)[1] == place


@pytest.mark.parametrize("name", ["hills", "dunes", "mountains", "map"])
def test_version_1_saves_open_to_the_same_ground(name):
    """Users hold such files. If this fails, mend the program and leave the saves and heights alone."""
    terrain, place = load_save(OLD_SAVES / f"v1-{name}.hilldrive")
    x, y, z = np.loadtxt(OLD_SAVES / f"v1-{name}.csv", delimiter=",", skiprows=1).T
    assert_allclose(terrain.height(x, y), z, rtol=0, atol=1e-3)
    assert place == SavedVehicle("tank", 12.5, 20.25, 0.75)


def test_scenery_and_water_are_kept_and_version_1_has_neither(path):
    for terrain, level in (sim.PerlinTerrain(1, "lakeland"), None), (GROUNDS["map"](), 814.5):
        terrain.scenery, terrain.water_level = "alpine", level
        sim.save_terrain(terrain, path)
        again = sim.load_terrain(path)
        assert (again.scenery, again.water_level) == ("alpine", level)
    for old in map(sim.load_terrain, OLD_SAVES.glob("*.hilldrive")):
        assert (old.scenery, old.water_level, old.crs) == ("plain", None, None)


@pytest.mark.parametrize("name, raised", [("v2-map", 2), ("v2-edits", 5)])
def test_version_2_saves_open_whole(name, raised):
    """Users hold such files. If this fails, mend the program and leave the saves alone."""
    terrain, place = load_save(Path(__file__).parent / "saves" / f"{name}.hilldrive")
    assert_array_equal(terrain.heights, hillside())
    assert terrain.height(10, 12) == pytest.approx(hillside()[3, 4] + raised)
    assert (terrain.scenery, terrain.water_level, terrain.crs) == ("alpine", 812.5, "EPSG:32633")
    assert terrain.to_map(10, 12) == (500_010, 5_000_012)
    assert place == SavedVehicle("tank", 12.5, 20.25, 0.75)


def test_a_map_s_place_on_earth_is_kept(path):
    terrain = GROUNDS["map"]()
    terrain.georeference = Georeference(Affine(1e-5, 0, 7.25, 0, 2e-5, 46.5), "EPSG:4326")
    sim.save_terrain(terrain, path)
    again = sim.load_terrain(path)
    assert again.crs == "EPSG:4326"
    assert_allclose(again.to_lonlat(10, 20), (7.2501, 46.5004), rtol=1e-14)
    assert again.source.files == (path.absolute(),)


def test_a_snapshot_is_untouched_by_later_edits_and_goes_to_a_file_object():
    terrain, file = GROUNDS["map"](), io.BytesIO()
    terrain.sculpt("raise", 9, 9, amount=2)
    snapshot, then = take_snapshot(terrain, SavedVehicle("car", 1, 2, 3)), terrain.height(9, 9)
    terrain.sculpt("raise", 9, 9, amount=5)
    write_save(snapshot, file)
    again, place = load_save(file)
    assert (again.height(9, 9), place) == (then, SavedVehicle("car", 1, 2, 3))


def test_edits_alone_are_written_and_find_their_samples(path):
    terrain, edits = sim.load_terrain(path), path.with_name("edits.hilldrive")
    terrain.sculpt("lower", 30, 40, amount=2)
    write_save(take_snapshot(terrain), edits, samples_in=path.name)
    assert "heights.bin" not in zipfile.ZipFile(edits).namelist()
    x, y = np.r_[0:75], np.r_[0:92][:, None]
    assert_array_equal(sim.load_terrain(edits).height(x, y), terrain.height(x, y))
    path.unlink()
    assert "needs the map that they were made on: 'mine.hilldrive'" in refusal(edits)
    assert_array_equal(load_save(edits, base=GROUNDS["map"]())[0].height(x, y), terrain.height(x, y))
    with pytest.raises(sim.InputError, match="has changed"):
        load_save(edits, base=sim.HeightMap(hillside() + 0.01))


@pytest.mark.parametrize("name", ["../mine.hilldrive", "{path}", "edits.hilldrive"])
def test_samples_come_only_from_a_whole_save_in_the_same_folder(path, name):
    (path.parent / "below").mkdir()
    edits = path.parent / "below" / "edits.hilldrive"
    write_save(take_snapshot(sim.load_terrain(path)), edits, samples_in=name.format(path=path))
    assert "holds only edits" in refusal(edits)


def test_only_the_proving_ground_itself_comes_back_as_the_course(path):
    course = sim.proving_ground()
    course.sculpt("raise", 9, 9)
    sim.save_terrain(course, path)
    again = sim.load_terrain(path)
    assert type(again) is type(course) and again.height(9, 9) == course.height(9, 9)
    sim.save_terrain(sim.HeightMap(hillside(), name="course"), path)
    assert_array_equal(sim.load_terrain(path).heights, hillside())


def test_a_kill_in_mid_save_leaves_the_earlier_file_whole(path):
    earlier = path.read_bytes()
    with saving_process(PAUSE_IN_MID_WRITE, path) as process:
        said = process.stdout.readline()
        process.kill()
    assert said == "writing\n"
    assert sum(each.stat().st_size for each in path.parent.iterdir()) > 500_000
    assert path.read_bytes() == earlier


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of files to set")
def test_a_full_disk_leaves_the_earlier_file_whole_and_no_litter(path):
    earlier = path.read_bytes()
    with saving_process(FILL_THE_DISK, path) as process:
        assert process.stdout.read().startswith(f"cannot write {path}: ")
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]


def test_a_save_cut_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in [*range(1, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert "truncated" in refusal(path)


def test_a_changed_byte_never_gives_other_ground(path):
    whole, original = path.read_bytes(), sim.load_terrain(path)
    x, y = np.r_[0:75:2.5], np.r_[0:92:4][:, None]
    for position in range(0, len(whole), 11):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :])
        try:
            terrain = sim.load_terrain(path)
        except sim.InputError:
            continue
        assert_array_equal(terrain.height(x, y), original.height(x, y))


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"version": 4, "edited_tiles": "laid out anew"}, "newer Hilldrive, in format version 4"),
        ({"terrain": {"to_map": [1, 0, 0, 2, 0, 0]}}, "'to_map' does not place the map"),
        ({"format": "other"}, "not a Hilldrive save"),
        ({"edited_tiles": 2**18 + 1}, "the limit is 262,144"),
        ({"terrain": {"rows": 16_386, "columns": 16_386}}, "too large"),
        ({"terrain": {"rows": "24"}}, "'rows' is missing or of the wrong type"),
        ({"terrain": {"kind": "perlin", "seed": 1, "landscape": "moon"}}, "unknown landscape 'moon'"),
        ({"members": {"heights.bin": bytes(5_000_000)}}, "would unpack to 5,000,000 bytes"),
        ({"members": {"manifest.json": " " * 5_000_000}}, "the limit is 4,194,304"),
        ({"members": {"heights.bin": np.full((24, 31), np.nan).tobytes()}}, "finite"),
        ({"members": {"edit_offsets.bin": np.full(1024, 3e38, "<f4").tobytes()}}, "edits are damaged"),
        ({"place": {"vehicle": "car", "x": "here", "y": 0, "yaw": 0}}, "x must be a number"),
    ],
)
def test_newer_oversized_and_senseless_saves_are_refused(path, change, cause):
    repack(path, **change)
    assert cause in refusal(path)


def test_fields_and_members_from_a_later_release_of_this_version_are_ignored(path):
    repack(
        path,
        {"thumbnail.png": b""},
        weather="rain",
        place={"vehicle": "car", "x": 1, "y": 2, "yaw": 3, "gear": 4},
    )
    assert load_save(path)[1] == SavedVehicle("car", 1, 2, 3)


def test_a_save_needs_its_extension(tmp_path):
    with pytest.raises(sim.InputError, match=r"must end in \.hilldrive"):
        sim.save_terrain(sim.PerlinTerrain(), tmp_path / "map.tif")
