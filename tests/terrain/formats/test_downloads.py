"""Tiles, folders and archives."""

import gzip
import io
import shutil

import numpy as np
import pytest
from mapfiles import asc, hillside, notes, png16, refusal, table, write_tiff, zipped
from numpy.testing import assert_allclose, assert_array_equal

import sim
from sim.terrain.formats.downloads import archives

GROUND = hillside(12, 20)
EXTRAS = {
    "readme.txt": "Survey of 2024, 1 m.\nSee licence 2.0\n",
    "index.csv": "tile,year,east,north\nsw,2024,1000,5000\nse,2024,1020,5000\n",
    "preview.png": png16(np.zeros((4, 4, 1))),
    "cloud.laz": "LASF",
    "metadata.xml": "<a/>",
    "empty": "",
}


def tile(row, column, overlap=0, rise=0, shift=0, cellsize=2):
    part = GROUND[6 * row : 6 * row + 6 + overlap, 10 * column : 10 * column + 10 + overlap]
    return asc(part + rise, (1000 + 20 * column + shift, 5000 + 12 * row), cellsize)


def tiles(**options):
    return {f"{row}{column}.asc": tile(row, column, **options) for row, column in np.ndindex(2, 2)}


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, data in files.items():
            (tmp_path / "tiles" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "tiles" / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "tiles"

    return folder


@pytest.mark.parametrize("overlap", [0, 1, 3])
@pytest.mark.parametrize("packing", ["folder", "list", "zip", "gztar", "zips in a zip", "gzipped tiles"])
def test_tiles_join_however_they_come(tmp_path, folder, packing, overlap):
    files = tiles(overlap=overlap)
    if packing == "list":
        source = sorted(folder(files).iterdir(), reverse=True)
    elif packing == "zips in a zip":
        inner = {
            f"{name}.zip": zipped(io.BytesIO(), {"dem.asc": text}).getvalue() for name, text in files.items()
        }
        source = zipped(tmp_path / "download", inner)
    elif packing == "gzipped tiles":
        source = folder({f"{name}.gz": gzip.compress(text.encode()) for name, text in files.items()})
    else:
        source = folder({f"data/{name}": text for name, text in files.items()} | EXTRAS)
        source = (
            source if packing == "folder" else shutil.make_archive(tmp_path / "download", packing, source)
        )
    terrain = sim.load_terrain(source)
    assert_array_equal(terrain.heights, GROUND)
    assert (terrain.spacing, terrain.to_map(0, 0), terrain.voids) == ((2, 2), (1001, 5001), 0)
    assert all(file.is_file() for file in terrain.source.files) and "Joined 4 tiles" in notes(terrain)


def test_tiles_of_different_formats_join_and_a_missing_one_is_a_void(folder):
    points = [[1021 + 2 * i, 5001 + 2 * j, GROUND[j, 10 + i]] for j, i in np.ndindex(6, 10)]
    path = folder({"sw.asc": tile(0, 0), "se.xyz": table(points)})
    write_tiff(path / "nw.tif", GROUND[:5:-1, :10], (2, 0, 1000, 0, -2, 5024), None)
    shares = []
    terrain = sim.load_terrain(path, progress=lambda share, label: shares.append(share))
    assert terrain.voids == 60 and shares == sorted(shares)
    assert_array_equal(terrain.heights[:6], GROUND[:6])
    assert_array_equal(terrain.heights[:, :10], GROUND[:, :10])


def test_scattered_points_in_several_files_are_gridded_together(folder):
    x, y = np.random.default_rng(0).uniform(0, 100, (2, 200))
    points = np.column_stack([x, y + 1000, 0.1 * x + 0.2 * y])
    terrain = sim.load_terrain(folder({"w.xyz": table(points[x < 50]), "e.xyz": table(points[x >= 50])}))
    assert terrain.height(*terrain.from_map(50, 1050)) == pytest.approx(15)


@pytest.mark.parametrize(
    "other, cause",
    [
        (tile(0, 1, cellsize=3), "samples are 2 by 2 and 3 by 3 apart"),
        (tile(0, 1, shift=1), "lie between those of the other"),
        (tile(0, 1, shift=90_000), "far apart"),
        (tile(0, 1, shift=-2, rise=30), "different heights"),
        (tile(0, 0, rise=0.5), "different heights"),
    ],
)
def test_tiles_that_do_not_fit_are_named(folder, other, cause):
    told = refusal(folder({"a.asc": tile(0, 0), "b.asc": other}))
    assert cause in told and ("a.asc and b.asc do not fit" in told or "b.asc and a.asc do not fit" in told)


def test_tiles_in_different_coordinate_systems_are_named(tmp_path):
    write_tiff(tmp_path / "a.tif", GROUND, (2, 0, 500_000, 0, -2, 5e6), "EPSG:32632")
    write_tiff(tmp_path / "b.tif", GROUND, (2, 0, 500_040, 0, -2, 5e6), "EPSG:32633")
    assert "EPSG:32632" in refusal(tmp_path) and "EPSG:32633" in refusal(tmp_path)


def test_several_maps_are_listed_and_one_can_be_picked(tmp_path):
    layers = {f"dtm/{name}": text for name, text in tiles().items()}
    path = zipped(tmp_path / "a.zip", layers | {f"dsm/{name}": text for name, text in tiles(rise=9).items()})
    assert "dsm/00.asc, dsm/01.asc" in refusal(path) and "--pick" in refusal(path)
    for pick in "dtm", "DTM/*":
        assert_array_equal(sim.load_terrain(path, pick=pick).heights, GROUND)
    assert_allclose(sim.load_terrain(path, pick="dsm/00.asc").heights, GROUND[:6, :10] + 9)
    assert "matches none of" in refusal(path, pick="dem")
    unplaced = zipped(tmp_path / "b.zip", {"one.csv": table(GROUND), "two.csv": table(GROUND)})
    assert "several maps: one.csv, two.csv" in refusal(unplaced)


@pytest.mark.parametrize("damaged", ["", "version https://git-lfs.github.com/spec/v1", tile(1, 1)[:-30]])
def test_a_damaged_tile_is_named_and_not_taken_for_a_missing_one(tmp_path, damaged):
    with pytest.raises(sim.InputError, match=r"a\.zip/11\.asc: "):
        sim.load_terrain(zipped(tmp_path / "a.zip", tiles() | {"11.asc": damaged}))


def test_a_download_with_no_map_says_what_it_holds(tmp_path):
    assert "no height map, only readme.txt" in refusal(zipped(tmp_path / "a.zip", {"readme.txt": "Hello"}))
    with pytest.raises(sim.InputError, match=r"cloud\.laz: it is a LAS or LAZ point cloud"):
        sim.load_terrain(zipped(tmp_path / "b.zip", {"readme.txt": "Hello", "cloud.laz": "LASF"}))


def test_the_whole_is_held_to_the_limits_before_it_is_unpacked(tmp_path, monkeypatch):
    def large(corner):
        header = f"ncols 12000\nnrows 12000\nxllcorner {corner}\nyllcorner 0\ncellsize 1\n"
        return header + ("0 " * 12_000 + "\n") * 30

    path = zipped(tmp_path / "a.zip", {"a.asc": large(0), "b.asc": large(12_000)})
    whole = bytearray(path.read_bytes())
    whole[whole.index(b"PK\1\2") + 16] ^= 1  # the checksum, which only a full unpacking would look at
    path.write_bytes(whole)
    assert "24,000 x 12,000 samples is too large" in refusal(path)
    monkeypatch.setattr(archives, "MAX_BYTES", 300_000)
    assert "when unpacked" in refusal(path)
    (tmp_path / "a.asc.gz").write_bytes(gzip.compress(asc(np.zeros((300, 300))).encode()))
    assert "when unpacked" in refusal(tmp_path / "a.asc.gz")


def test_nothing_is_unpacked_outside_the_scratch_folder_or_left_in_it(tmp_path, monkeypatch):
    (scratch := tmp_path / "a" / "b" / "scratch").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    members = {"../../../../../00.asc": tile(0, 0), f"{tmp_path}/01.asc": tile(0, 1)}
    assert_array_equal(sim.load_terrain(zipped(tmp_path / "a.zip", members)).heights, GROUND[:6])
    assert not list(tmp_path.rglob("*.asc")) and not list(scratch.iterdir())


def test_sidecars_count_inside_an_archive_and_when_dropped_with_their_map(tmp_path, folder):
    files = {"a.asc": tile(0, 0), "a.prj": "Projection STATEPLANE\nUnits FEET\nZunits METERS\n"}
    for source in zipped(tmp_path / "a.zip", files), sorted(folder(files).iterdir()):
        assert_allclose(sim.load_terrain(source).spacing, 2 * 0.3048)
