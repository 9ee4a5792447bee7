"""Files with no header: Unity and Unreal RAW, and SRTM tiles."""

import gzip
import zipfile

import numpy as np
import pytest
from mapfiles import as_levels, hillside, levels, metres_per_degree, notes, refusal
from numpy.testing import assert_allclose, assert_array_equal

import sim

SQUARE = hillside(66, 66)  # an even side, so that its length also fits other types
TILE = hillside(1201, 1201).astype(np.int16)
TILE_BYTES = TILE[::-1].astype(">i2").tobytes()


@pytest.mark.parametrize("top", [65_535, 1500])
@pytest.mark.parametrize("dtype, order", [("<u2", "little"), (">u2", "big")])
@pytest.mark.parametrize("name, rows", [("unity.raw", np.s_[:]), ("unreal.R16", np.s_[::-1])])
def test_size_and_byte_order_are_guessed_and_stated(tmp_path, name, rows, dtype, order, top):
    levels(SQUARE, top)[rows].astype(dtype).tofile(tmp_path / name)
    terrain = sim.load_terrain(tmp_path / name)
    assert_allclose(as_levels(terrain, 0, top), levels(SQUARE, top), atol=0.05)
    for guess in (
        "66x66 samples (--raw-size",
        f"{order}-endian bytes (--byte-order",
        "--first-row",
        "--raw-type",
    ):
        assert guess in notes(terrain)


def test_bytes_and_floats_of_the_same_length_are_told_apart(tmp_path):
    path = tmp_path / "map.raw"
    levels(SQUARE, 255).astype(np.uint8).tofile(path)
    assert_allclose(sim.load_terrain(path, relief=255).heights, levels(SQUARE, 255), atol=0.5)
    SQUARE[:33, :33].astype("<f4").tofile(path)
    assert_allclose(sim.load_terrain(path).heights, SQUARE[:33, :33], atol=1e-4)


def test_signed_samples_have_voids_too(tmp_path):
    stored = (levels(SQUARE, 900) - 300).astype("<i2")
    stored[30:33, 30:34] = -32_768
    stored.tofile(tmp_path / "map.raw")
    terrain = sim.load_terrain(tmp_path / "map.raw", raw_type="int16", relief=900)
    assert terrain.voids == 12
    assert_allclose(terrain.heights, levels(SQUARE, 900), atol=20)


def test_keywords_override_every_guess(tmp_path):
    oblong = levels(hillside(), 65_535)
    path = tmp_path / "map.raw"
    oblong[::-1].astype(">u2").tofile(path)
    assert "--raw-size" in refusal(path)
    assert "do not make 31x25 samples" in refusal(path, raw_size=(31, 25))
    layout = {"raw_size": (31, 24), "raw_type": "uint16", "byte_order": "big", "first_row": "north"}
    terrain = sim.load_terrain(path, spacing=2, relief=65_535, **layout)
    assert_allclose(terrain.heights, oblong, atol=0.01)
    assert terrain.notes == ()


def test_noise_gets_a_warning(tmp_path):
    (tmp_path / "map.r16").write_bytes(np.random.default_rng(0).bytes(2 * 65 * 65))
    assert "Warning: this looks like noise" in notes(sim.load_terrain(tmp_path / "map.r16"))


@pytest.mark.parametrize(
    "name, latitude", [("N46E007.hgt", 46.5), ("s34w071.HGT", -33.5), ("N00E009 (1).hgt", 0.5)]
)
def test_an_srtm_tile_s_name_gives_its_scale(tmp_path, name, latitude):
    (tmp_path / name).write_bytes(TILE_BYTES)
    terrain = sim.load_terrain(tmp_path / name)
    assert_array_equal(terrain.heights, TILE)
    assert_allclose(terrain.extent, metres_per_degree(latitude), rtol=1e-5)


def test_packed_srtm_tiles(tmp_path):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        archive.writestr("N46E007.hgt", TILE_BYTES)
        archive.writestr("__MACOSX/._N46E007.hgt", "")
    (tmp_path / "N46E007.hgt.gz").write_bytes(gzip.compress(TILE_BYTES, 1))
    for path in tmp_path.iterdir():
        terrain = sim.load_terrain(path)
        assert_array_equal(terrain.heights, TILE)
        assert_allclose(terrain.extent, metres_per_degree(46.5), rtol=1e-5)


def test_a_tile_of_half_seconds(tmp_path):
    with (tmp_path / "N46E007.hgt").open("wb") as file:
        file.truncate(2 * 7201**2)
    terrain = sim.load_terrain(tmp_path / "N46E007.hgt")
    assert_allclose(terrain.spacing, metres_per_degree(46.5) / 7200, rtol=1e-5)


def test_srtm_voids_are_filled(tmp_path):
    holed = TILE.copy()
    holed[600:603, 500:504] = -32_768
    holed[::-1].astype(">i2").tofile(tmp_path / "N46E007.hgt")
    terrain = sim.load_terrain(tmp_path / "N46E007.hgt")
    assert terrain.voids == 12
    assert_allclose(terrain.heights, TILE, atol=1.5)


def test_a_renamed_or_cut_srtm_tile_is_refused(tmp_path):
    (tmp_path / "alps.hgt").write_bytes(TILE_BYTES)
    assert "rename it or give --spacing" in refusal(tmp_path / "alps.hgt")
    assert sim.load_terrain(tmp_path / "alps.hgt", spacing=90).spacing == (90, 90)
    (tmp_path / "N46E007.hgt").write_bytes(TILE_BYTES[:-2])
    assert "truncated" in refusal(tmp_path / "N46E007.hgt")
