"""Maps that could land in the wrong place or face the wrong way, and sound files that cannot be read."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pytest
from mapfiles import asc, hillside, notes, refusal, write_tiff, zipped
from PIL import Image

import sim
from sim.app import main
from sim.runs.reading import read_run
from sim.terrain.formats.loading import earlier_readings

rasterio = pytest.importorskip("rasterio")
warp = pytest.importorskip("rasterio.warp")

GROUND = hillside()
UTM = "Projection UTM\nZone 55\nDatum {}\nZunits NO\nUnits METERS\nXshift {}\nYshift {}\nParameters\n"
STATE_PLANE = (
    "Projection STATEPLANE\nFipszone 3200\nDatum NAD83\nUnits 3.280839895\nZunits METERS\nParameters\n"
)


def with_prj(text, corner=(255_000, 1_485_000), cellsize=10):
    Path("map.prj").write_text(text, newline="\r\n")
    Path("map.asc").write_text(asc(GROUND, corner, cellsize))
    return sim.load_terrain("map.asc")


@pytest.mark.parametrize(
    ("text", "corner", "cellsize", "system", "scale"),
    [
        (UTM.format("NAD83", 0, 0), (255_000, 1_485_000), 10, "EPSG:32655", 1),
        (UTM.format("WGS84", 0.0, 10_000_000.0), (500_000, 6_100_000), 10, "EPSG:32755", 1),
        ("Projection GEOGRAPHIC\nDatum EUR\nUnits DD\nParameters\n", (7, 46), 1e-4, "EPSG:4230", 1),
        (STATE_PLANE, (2_000_000, 500_000), 30, "EPSG:32119", 0.3048),
    ],
    ids=["a far zone", "southern", "another datum", "feet"],
)
def test_a_prj_of_keywords_puts_the_map_where_its_system_does(text, corner, cellsize, system, scale):
    terrain = with_prj(text, corner, cellsize)
    east, north = (
        scale * (each + cellsize * np.array([0.5, count - 0.5]))
        for each, count in zip(corner, (31, 24), strict=True)
    )
    wanted = np.array(warp.transform(system, "EPSG:4326", east, north))
    assert np.array(terrain.to_lonlat(*np.transpose([(0, 0), terrain.extent]))) == pytest.approx(
        wanted, abs=3e-5
    )
    assert terrain.spacing[1] == pytest.approx(scale * cellsize if cellsize > 1 else 11.1, rel=0.01)
    assert not terrain.notes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (UTM.format("MOON", 0, 0), "Datum MOON in map.prj is not understood"),
        (UTM.format("WGS84", 100_000, 0), "Xshift in map.prj"),
        ("Projection HOMEMADE\nUnits METERS\n", "map.prj is not understood"),
    ],
)
def test_what_a_prj_says_and_is_not_understood_is_named(text, words):
    assert words in notes(with_prj(text))


def test_without_rasterio_a_prj_of_keywords_still_gives_the_unit(monkeypatch):
    monkeypatch.setitem(sys.modules, "rasterio", None)
    terrain = with_prj(STATE_PLANE)
    assert terrain.spacing == pytest.approx((3.048, 3.048)) and terrain.crs is None
    assert "not understood" in notes(terrain) and "pip install rasterio" in notes(terrain)


@pytest.mark.parametrize(
    ("crs", "lon", "lat", "words"),
    [
        ("EPSG:2065", 15, 50, "turned to put north up"),
        ("EPSG:2048", 18.9, -33.9, "turned to put north up"),
        ("EPSG:3031", 166, -77.5, "turned or sheared up to 14 degrees"),
        ("EPSG:3413", 40, 80, "turned to put north up"),
        ("EPSG:3035", -19, 64.5, "turned or sheared up to 2"),
    ],
)
def test_north_is_up_and_nothing_is_mirrored(crs, lon, lat, words):
    (east,), (north,) = warp.transform("EPSG:4326", crs, [lon], [lat])
    terrain = sim.load_terrain(path := write_tiff(Path("map.tif"), GROUND, (8, 0, east, 0, -12, north), crs))
    with rasterio.open(path) as file:
        x, y = terrain.from_lonlat(*warp.transform(crs, "EPSG:4326", *file.xy([0, 23, 5], [0, 30, 17])))
    assert terrain.height(x, y) == pytest.approx(GROUND[[0, 23, 5], [0, 30, 17]], abs=0.02)
    x, y = terrain.from_lonlat([lon, lon + 1e-3 / np.cos(np.radians(lat)), lon], [lat, lat, lat + 1e-3])
    eastward, northward = (x + 1j * y)[1:] - complex(x[0], y[0])
    assert abs(np.angle([eastward, northward / 1j])).max() < 0.5 and words in notes(terrain)
    assert abs(northward) == pytest.approx(111.4, rel=0.02)


def test_a_map_round_the_pole_gets_a_note():
    terrain = sim.load_terrain(write_tiff(Path("map.tif"), GROUND, (10, 0, -100, 0, -10, 100), "EPSG:3031"))
    assert "turned or sheared" in notes(terrain)


def test_a_run_on_a_large_map_that_was_read_upside_down_still_opens(monkeypatch):
    heights = np.random.default_rng(0).normal(0, 0.01, (800, 800)).astype(np.float32)
    write_tiff(Path("cape.tif"), heights, (1, 0, 9000, 0, -1, 3_752_000), "EPSG:2048")
    with monkeypatch.context() as release_1_1:
        release_1_1.setattr("sim.terrain.formats.loading.turn_north_up", lambda *_: None)
        assert main(["--headless", "--terrain", "cape.tif", "--drive", "W:0.1", "--record", "a.hillrun"]) == 0
    assert np.array_equal(sim.load_terrain("cape.tif").heights, heights[:, ::-1])
    assert np.array_equal(read_run(Path("a.hillrun")).grounds[0].terrain.heights, heights[::-1])


def test_a_run_on_a_large_packed_map_whose_sidecar_was_missed_still_opens():
    heights = np.random.default_rng(0).integers(0, 2, (740, 740))
    Path("map.asc.gz").write_bytes(gzip.compress(asc(heights).encode(), 1))
    assert main(["--headless", "--terrain", "map.asc.gz", "--drive", "W:0.1", "--record", "a.hillrun"]) == 0
    band = '<PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand>'
    Path("map.asc.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    assert np.array_equal(read_run(Path("a.hillrun")).grounds[0].terrain.heights, heights)


def earlier_heights(path):
    return [each.heights for each in earlier_readings(sim.load_terrain(path).source)]


def test_a_turned_picture_reads_as_release_1_1_did_with_its_guessed_relief():
    Image.fromarray(np.rint(GROUND * 20).astype(np.uint16)).save("map.png")
    Path("map.pgw").write_text("10\n0\n0\n-10\n9000\n3752000\n")
    as_it_lies = sim.load_terrain("map.png").heights
    Path("map.prj").write_text(rasterio.crs.CRS.from_epsg(2048).to_wkt())
    assert not np.array_equal(sim.load_terrain("map.png").heights, as_it_lies)
    assert np.array_equal(earlier_heights("map.png")[0], as_it_lies)


def test_a_packed_map_reads_as_release_1_1_did_without_its_sidecars():
    Path("map.asc.gz").write_bytes(gzip.compress(asc(GROUND).encode()))
    band = '<PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand>'
    Path("map.asc.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    assert sim.load_terrain("map.asc.gz").heights == pytest.approx(GROUND / 10)
    assert earlier_heights("map.asc.gz")[0] == pytest.approx(GROUND)


def test_without_rasterio_a_map_in_feet_reads_as_release_1_1_did_in_metres(monkeypatch):
    monkeypatch.setitem(sys.modules, "rasterio", None)
    assert with_prj(STATE_PLANE.replace("METERS", "NO")).heights == pytest.approx(GROUND * 0.3048)
    assert earlier_heights("map.asc")[-1] == pytest.approx(GROUND)


def test_a_packed_map_keeps_the_sidecar_beside_it():
    plain = with_prj(STATE_PLANE, (2_000_000, 500_000), 30)
    Path("map.asc.gz").write_bytes(gzip.compress(Path("map.asc").read_bytes()))
    Path("map.asc").unlink()
    packed = sim.load_terrain("map.asc.gz")
    assert (packed.spacing, packed.georeference) == (plain.spacing, plain.georeference) and plain.spacing[
        0
    ] < 10
    assert Path("map.prj").absolute() in packed.source.files


def test_a_zip_whose_folders_end_in_a_backslash():
    path = zipped(Path("a.zip"), {"maps\\": b"", "maps\\dem\\": b"", "maps\\dem\\a.asc": asc(GROUND)})
    assert sim.load_terrain(path).heights == pytest.approx(GROUND)


@pytest.mark.parametrize(
    ("offset", "value", "words"), [(10, 9, "Deflate64"), (10, 93, "Zstandard"), (8, 1, "password")]
)
def test_a_zip_that_python_cannot_unpack_is_named_and_not_called_damaged(offset, value, words):
    data = bytearray(zipped(path := Path("a.zip"), {"a.asc": asc(GROUND)}).read_bytes())
    data[data.index(b"PK\x01\x02") + offset] = data[offset - 2] = value
    path.write_bytes(data)
    assert words in refusal(path) and "7z x a.zip" in refusal(path) and "damaged" not in refusal(path)


def test_an_image_that_gdal_does_not_know_is_not_called_damaged():
    GROUND[::-1].astype("<f4").tofile(path := Path("old.img"))
    assert "damaged" not in refusal(path) and "GeoTIFF" in refusal(path)
    Path("old.doc").write_text("file title  : ramp\ndata type   : real\ncolumns     : 31\nrows        : 24\n")
    for told in refusal(path), refusal(Path("old.doc")):
        assert "IDRISI" in told and "damaged" not in told
        assert all(words in told for words in ("old.img", "--first-row north", "--spacing"))
    path.rename("old.raw")  # as it advises
    terrain = sim.load_terrain("old.raw", raw_size=(31, 24), raw_type="float32", first_row="north", spacing=5)
    assert terrain.heights == pytest.approx(GROUND)


def test_an_array_finer_than_the_cells_says_what_it_loses_as_a_file_does():
    heights = np.zeros((100, 100))
    heights[40:44, 20:70] = 0.4
    np.save("log.npy", heights[::-1])
    (note,) = sim.HeightMap(heights, spacing=0.1).notes
    assert "lost up to 0.3" in note and note in sim.load_terrain("log.npy", spacing=0.1).notes
    assert sim.HeightMap(heights).notes == ()
