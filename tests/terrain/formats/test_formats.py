"""What every height-map format shares: voids, scale, the start, progress and bad input."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mapfiles import asc, hillside, levels, notes, png16, refusal, table, write_tiff, zipped
from numpy.testing import assert_allclose, assert_array_equal

import sim
from sim.terrain.formats.loading import describe

GROUND = hillside()


def write_npy(path, ground):
    with path.open("wb") as file:  # given a name, NumPy would add .npy to .NPY
        np.save(file, ground[::-1])


WRITERS = {
    ".npy": write_npy,
    ".csv": lambda path, ground: path.write_text(table(ground[::-1])),
    ".asc": lambda path, ground: path.write_text(asc(ground)),
    ".tif": lambda path, ground: write_tiff(path, ground[::-1]),
    ".png": lambda path, ground: path.write_bytes(png16(levels(ground, 65_535)[::-1, :, None])),
}


@pytest.fixture
def load(tmp_path):
    """Opens heights, row 0 south, by way of a .npy file."""

    def load(heights, **options):
        np.save(tmp_path / "map.npy", heights[::-1])
        return sim.load_terrain(tmp_path / "map.npy", **options)

    return load


@pytest.mark.parametrize("suffix", WRITERS)
def test_north_is_up_whatever_the_case_of_the_extension(tmp_path, suffix):
    path = tmp_path / f"Höhe 1{suffix.upper()}"
    WRITERS[suffix](path, GROUND)
    terrain = sim.load_terrain(str(path), spacing=(3, 5), relief=np.ptp(GROUND))
    y, x = np.mgrid[:24, :31]
    assert_allclose(terrain.height(3 * x, 5 * y) - terrain.heights.min(), GROUND - GROUND.min(), atol=1e-3)
    assert terrain.notes == ()


@pytest.mark.parametrize("suffix", WRITERS)
def test_first_row_overrides_the_file(tmp_path, suffix):
    path = tmp_path / f"map{suffix}"
    WRITERS[suffix](path, GROUND)
    flipped = sim.load_terrain(path, first_row="south", relief=9)
    assert_allclose(flipped.heights[::-1], sim.load_terrain(path, relief=9).heights)


@pytest.mark.parametrize("suffix", WRITERS)
def test_truncated_and_one_row_files_are_refused(tmp_path, suffix):
    path = tmp_path / f"map{suffix}"
    WRITERS[suffix](path, GROUND)
    path.write_bytes(path.read_bytes()[:-100])
    assert "truncated" in refusal(path)
    WRITERS[suffix](path, GROUND[:1])
    assert "at least 2 rows" in refusal(path)


def test_missing_empty_and_unknown_files_are_refused(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent.png")
    (tmp_path / "folder.png").mkdir()
    assert "folder" in refusal(tmp_path / "folder.png")
    (tmp_path / "empty.csv").touch()
    assert "empty" in refusal(tmp_path / "empty.csv")
    (tmp_path / "map.foo").write_bytes(bytes(range(256)))
    assert "unknown format .foo" in refusal(tmp_path / "map.foo")


@pytest.mark.parametrize(
    "keyword, value",
    [
        ("spacing", 0),
        ("spacing", (1, 2, 3)),
        ("spacing", "wide"),
        ("relief", -1),
        ("relief", np.nan),
        ("raw_size", (3.5, 4)),
        ("encoding", "rgb"),
        ("nodata", "none"),
    ],
)
def test_a_bad_keyword_is_named(load, keyword, value):
    with pytest.raises(sim.InputError, match=keyword):
        load(GROUND, **{keyword: value})


@pytest.mark.parametrize("mark", [np.nan, np.inf, -3.4e38, -3.4028235e38, -1.79e308, -32_768, -9999, 32_767])
def test_undeclared_voids_are_filled_smoothly_and_counted(load, mark):
    y, x = np.mgrid[:80, :90]
    plane = 400 + 0.2 * x - 0.1 * y
    lake = np.hypot(x - 50, y - 35) < 14
    terrain = load(np.where(lake, mark, plane))
    assert terrain.voids == lake.sum()
    assert_array_equal(terrain.heights[~lake], plane[~lake])
    assert_allclose(terrain.heights, plane, atol=0.1)


def test_a_void_at_the_edge_is_neither_pit_nor_spike(load):
    holed = GROUND.copy()
    holed[:, 20:] = holed[:6] = np.nan
    heights = load(holed).heights
    assert np.nanmin(holed) <= heights.min() <= heights.max() <= np.nanmax(holed)
    for axis in 0, 1:
        assert np.abs(np.diff(heights, axis=axis)).max() < 1.5 * np.abs(np.diff(GROUND, axis=axis)).max()


def test_a_sea_bed_that_reaches_a_usual_mark_keeps_it(load):
    sea_bed = np.round(GROUND - GROUND.min()) - 9999
    assert_array_equal(load(sea_bed).heights, sea_bed)


def test_nodata_overrides_the_guess(load):
    holed = GROUND.copy()
    holed[3, 4], holed[9, 9] = -9999, 0
    assert "-9999 marks a void (--nodata" in notes(load(holed))
    assert load(holed, nodata=np.nan).heights[3, 4] == -9999
    assert load(holed, nodata=0).heights[9, 9] == pytest.approx(GROUND[9, 9], abs=0.1)


@pytest.mark.parametrize("mark", [np.nan, -32_768])
def test_a_map_of_voids_alone_is_refused(load, mark):
    with pytest.raises(sim.InputError, match="every sample is a void"):
        load(np.full((5, 5), mark))


def test_the_start_is_on_real_ground_when_the_middle_is_void(load):
    y, x = np.mgrid[:200, :200]
    real = np.hypot(x - 160, y - 40) < 25
    east, north, _ = load(np.where(real, 100 + 0.2 * x, np.nan)).start()
    assert np.hypot(east - 160, north - 40) < 20


def test_the_start_is_on_the_gentle_ground_near_the_middle(load):
    y, x = np.mgrid[:301, :301]
    crater = 0.8 * np.maximum(np.hypot(x - 180, y - 130) - 15, 0)
    east, north, _ = load(crater, spacing=1).start()
    assert np.hypot(east - 180, north - 130) < 15


def test_metres_keep_their_values_and_only_cliffs_change_the_spacing(load):
    assert load(GROUND).spacing == (1, 1)
    steep = load(GROUND * 40)
    assert_array_equal(steep.heights, GROUND * 40)
    assert np.median(np.hypot(*np.gradient(steep.heights, steep.spacing[0]))) < 0.6
    assert f"{steep.spacing[0]:g} m between samples (--spacing" in notes(steep)


def test_walls_on_level_ground_do_not_change_the_spacing_but_a_small_island_does(load):
    y, x = np.mgrid[:101, :101]
    from_middle = np.hypot(x - 50, y - 50)
    assert load(np.where(from_middle < 11, -10.0, 0)).spacing == (1, 1)
    assert load(np.maximum(200 - 10 * from_middle, 0)).spacing == (20, 20)


@pytest.mark.parametrize(
    "ground, warning",
    [
        (GROUND * 100, "which no ground on Earth does"),
        ((GROUND - 800) * 100, "half of the ground is steeper than 8"),
        (np.where(GROUND > 819, -8888, GROUND), "to a sample of -8888"),
    ],
)
def test_impossible_ground_gets_a_warning(load, ground, warning):
    assert warning in notes(load(ground, spacing=2))


def test_what_the_1_m_grid_loses_is_stated(load):
    ground = np.zeros((201, 201))
    assert load(ground + np.arange(201) / 50, spacing=0.05).notes == ()
    ground[:, 98:102] = 1  # a wall 20 cm thick, which a metre's average lowers to 0.2 m
    assert "lost up to 0.8" in notes(load(ground, spacing=0.05))


@pytest.mark.parametrize(
    "name, start, told",
    [
        ("map.r16", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer.*git lfs pull"),
        ("my cloud.laz", b"LASF", "LAZ point cloud.*pdal translate 'my cloud.laz' map.tif"),
        ("cloud.dat", b"LASF", "LAZ point cloud"),
        ("map.tif", b"<!DOCTYPE html><p>Log in", "web page.*download it again"),
        ("tiles.7z", b"7z\xbc\xaf\x27\x1c", "7-Zip archive.*7z x tiles.7z"),
        ("heights.xlsx", b"PK\3\4", "spreadsheet.*soffice --convert-to csv"),
    ],
)
def test_a_file_that_is_no_map_is_named_with_a_command(tmp_path, name, start, told):
    (tmp_path / name).write_bytes(start + bytes(200))
    assert re.search(told, refusal(tmp_path / name))


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("name", ["map", "map.dat", "H\udcf6he.grd"], ids=["bare", "dat", "Latin-1"])
def test_a_map_is_known_by_its_content(tmp_path, suffix, name):
    if not name.isascii() and sys.platform != "linux":
        name = "Höhe.grd"  # other systems have no names that are not Unicode
    WRITERS[suffix](tmp_path / f"a{suffix}", GROUND)
    expected = sim.load_terrain(tmp_path / f"a{suffix}").heights
    terrain = sim.load_terrain((tmp_path / f"a{suffix}").rename(tmp_path / name))
    assert_array_equal(terrain.heights, expected)
    assert terrain.name == name.replace("\udcf6", "ö")


def test_a_sea_is_filled_and_the_start_is_on_land_that_is_no_void(load):
    y, x = np.mgrid[:101, :101]
    island = np.maximum(12 - 0.5 * np.hypot(x - 75, y - 30), 0)
    island[28:33, 73:78] = np.nan
    terrain = load(island, spacing=10, scenery="forest")
    east, north, _ = terrain.start()
    assert terrain.water_level == 0 and island[round(north / 10), round(east / 10)] > 0
    again = sim.load_terrain(terrain.source.paths, **terrain.source.keywords)
    assert_array_equal(again.heights, terrain.heights)


def test_heights_in_feet(load):
    assert_allclose(load(GROUND, height_unit="foot").heights, GROUND * 0.3048)


@pytest.mark.parametrize("dtype", ["float16", ">f4", ">i2", "uint8", "int64"])
@pytest.mark.parametrize("order", "CF")
def test_npy_of_any_type_and_order(tmp_path, dtype, order):
    stored = np.array(GROUND * 70 if dtype == "float16" else GROUND - 700, dtype, order=order)
    np.save(tmp_path / "map.npy", stored)
    terrain = sim.load_terrain(tmp_path / "map.npy", spacing=1)
    assert_array_equal(terrain.heights, stored[::-1])
    assert terrain.height(0.5, 0.5) == pytest.approx(stored[-2:, :2].astype(float).mean())


def test_a_pickle_in_a_npy_is_refused_and_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(tmp_path / "map.npy", np.full((2, 2), Trap()))
    assert "pickled" in refusal(tmp_path / "map.npy")
    assert not (tmp_path / "ran").exists()


def test_an_oversized_map_is_refused_from_its_header(tmp_path):
    with (tmp_path / "map.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (16_386,) * 2}
        )
    (tmp_path / "map.png").write_bytes(png16(np.zeros((2, 2, 1)), claimed_size=(16_386, 16_386)))
    (tmp_path / "map.asc").write_text(asc(GROUND).replace("ncols 31\nnrows 24", "ncols 16386\nnrows 16386"))
    for path in tmp_path.iterdir():
        assert "the limit is 16,385 x 16,385" in refusal(path)


def test_progress_rises_to_one(load):
    holed = hillside(600, 600)
    holed[100:200, 100:200] = np.nan
    seen = []
    load(holed, progress=lambda share, label: seen.append((share, label)))
    shares = [share for share, _ in seen]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).max() < 0.3
    assert {"Reading", "Filling voids"} <= {label for _, label in seen}


def test_describe_gives_the_facts_as_json(load):
    holed = GROUND.copy()
    holed[5, 5:8] = -9999
    assert json.loads(json.dumps(describe(load(holed, spacing=(2, 3))))) == {
        "name": "map.npy",
        "endless": False,
        "rows": 24,
        "columns": 31,
        "spacing_m": [2, 3],
        "size_m": [60, 69],
        "height_range_m": [GROUND.min(), GROUND.max()],
        "crs": None,
        "voids_filled": 3,
        "guesses": ["Guessed that -9999 marks a void (--nodata overrides)."],
        "edited_tiles": 0,
        "features": 0,
    }


def test_without_rasterio_only_tiff_is_refused_and_the_message_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rasterio", None)
    (tmp_path / "map.tif").write_bytes(b"II*\0")
    assert "pip install rasterio" in refusal(tmp_path / "map.tif")
    (tmp_path / "map.asc").write_text(asc(GROUND))
    assert_array_equal(sim.load_terrain(tmp_path / "map.asc").heights, GROUND)
    (tmp_path / "map.asc.aux.xml").write_text("<PAMDataset><Scale>2</Scale></PAMDataset>")
    assert "Warning: its .aux.xml" in notes(sim.load_terrain(tmp_path / "map.asc"))
    tile = np.zeros((1201, 1201), ">i2").tobytes()
    terrain = sim.load_terrain(
        zipped(tmp_path / "a.zip", {"S34W071.hgt": tile, "S34W070.hgt": tile, "notes": "Hi"})
    )
    assert_allclose(terrain.to_lonlat(*terrain.extent), (-69, -33))
    assert_allclose(terrain.from_lonlat(-71, -34), (0, 0), atol=1e-6)


def test_a_format_s_library_is_imported_only_when_needed():
    program = "import sim, sys; print(sorted({'PIL', 'rasterio', 'scipy'} & set(sys.modules)))"
    root = Path(sim.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True).strip() == "[]"
