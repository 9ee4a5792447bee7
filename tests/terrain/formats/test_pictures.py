"""Height maps as PNG, JPEG and BMP."""

import numpy as np
import pytest
from mapfiles import as_levels, hillside, levels, metres_per_degree, notes, png16, refusal
from numpy.testing import assert_allclose
from PIL import Image

import sim

GREY = levels(hillside(), 255).astype(np.uint8)
MOUNTAIN = (hillside() - 800) * 90


def load(path, pixels, **options):
    """Opens pixels, row 0 south, by way of a picture."""
    Image.fromarray(np.ascontiguousarray(pixels[::-1])).save(path, quality=95)
    return sim.load_terrain(path, **options)


def tile(heights, encoding):
    packed = np.rint((heights + 32_768) * 256 if encoding == "terrarium" else (heights + 10_000) * 10)
    return (packed.astype(np.int64)[..., None] >> [16, 8, 0]).astype(np.uint8)


@pytest.mark.parametrize("channels", [1, 2, 3, 4], ids=["grey", "grey+alpha", "rgb", "rgba"])
def test_all_65536_levels_survive(tmp_path, channels):
    every_level = np.arange(65_536).reshape(256, 256)
    pixels = np.repeat(every_level[::-1, :, None], channels, axis=2)
    if channels in (2, 4):
        pixels[..., -1] = 65_535
    (tmp_path / "map.png").write_bytes(png16(pixels))
    assert_allclose(sim.load_terrain(tmp_path / "map.png", relief=65_535).heights, every_level, atol=0.01)


@pytest.mark.parametrize("name", ["L.png", "LA.png", "RGB.png", "RGBA.png", "L.bmp", "RGB.bmp"])
def test_grey_in_any_mode(tmp_path, name):
    Image.fromarray(GREY[::-1]).convert(name[:-4]).save(tmp_path / name)
    terrain = sim.load_terrain(tmp_path / name, relief=255)
    assert_allclose(terrain.heights, GREY, atol=0.5)
    assert terrain.notes == ("Guessed 1 m between samples (--spacing overrides).",)


@pytest.mark.parametrize("name", ["map.png", "map.bmp"])
def test_a_palette_gives_its_greys_and_not_its_indices(tmp_path, name):
    greys = np.random.default_rng(1).permutation(256).astype(np.uint8)
    picture = Image.fromarray(np.argsort(greys).astype(np.uint8)[GREY[::-1]])
    picture.putpalette(np.repeat(greys, 3).tobytes())
    picture.save(tmp_path / name)
    assert_allclose(sim.load_terrain(tmp_path / name, relief=255).heights, GREY, atol=0.5)


def test_a_jpeg_is_read_the_way_up_that_viewers_show_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise to view
    Image.fromarray(np.rot90(GREY[::-1])).convert("RGB").save(tmp_path / "map.jpeg", quality=98, exif=exif)
    terrain = sim.load_terrain(tmp_path / "map.jpeg")
    assert_allclose(as_levels(terrain, 0, 255), GREY, atol=4)
    assert "Warning" not in notes(terrain)


@pytest.mark.parametrize("encoding, precision", [("terrarium", 1 / 256), ("mapbox", 0.1)])
@pytest.mark.parametrize("ground", [MOUNTAIN, -MOUNTAIN, hillside() - 815], ids=["alps", "sea bed", "coast"])
def test_tiles_are_told_apart_and_give_metres(tmp_path, encoding, precision, ground):
    terrain = load(tmp_path / "tile.png", tile(ground, encoding))
    assert_allclose(terrain.heights, ground, atol=precision * 0.6)
    assert f"{encoding.title()} tile" in notes(terrain)


def gsi_tile(heights):
    packed = np.where(np.isnan(heights), 2**23, np.rint(np.nan_to_num(heights) * 100) % 2**24)
    return (packed.astype(np.int64)[..., None] >> [16, 8, 0]).astype(np.uint8)


@pytest.mark.parametrize("scale, base", [(0.4, -3), (20, 100), (120, 100), (90, 2000)])
@pytest.mark.parametrize("sea", [0, 20])
def test_gsi_tiles_give_metres_and_their_sea_is_a_void(tmp_path, scale, base, sea):
    ground = np.round((hillside() - 812) * scale + base, 2)
    ground[:sea] = np.nan
    terrain = load(tmp_path / "tile.png", gsi_tile(ground))
    assert terrain.voids == 31 * sea
    assert_allclose(terrain.heights[sea:], ground[sea:], atol=1e-3)


def test_levels_in_red_and_green(tmp_path):
    shades = levels(hillside(), 65_535)
    terrain = load(tmp_path / "map.png", np.dstack([shades >> 8, shades, 0 * shades]).astype(np.uint8))
    assert_allclose(as_levels(terrain, 0, 65_535), shades, atol=0.05)


def test_a_world_file_places_a_picture(tmp_path):
    (tmp_path / "map.pgw").write_text("5\r\n0\r\n0\r\n-4\r\n500000\r\n4100000\r\n")
    terrain = load(tmp_path / "map.png", GREY)
    assert terrain.spacing == (5, 4) and terrain.to_map(0, terrain.extent[1]) == (500_000, 4_100_000)


def test_web_tiles_join_by_their_addresses(tmp_path):
    ground = hillside(16, 32)
    for column in 0, 1:
        (tmp_path / "12" / f"220{column}").mkdir(parents=True)
        load(
            tmp_path / "12" / f"220{column}" / "1024.png", tile(ground[:, 16 * column :][:, :16], "terrarium")
        )
    terrain = sim.load_terrain(tmp_path)
    assert_allclose(terrain.heights, ground, atol=0.01)
    assert terrain.to_lonlat(terrain.extent[0] / 2, 0)[0] == pytest.approx(2201 / 4096 * 360 - 180)


def test_encoding_overrides_the_guess(tmp_path):
    pixels = tile(MOUNTAIN, "mapbox")
    red, green, blue = np.moveaxis(pixels.astype(float), 2, 0)
    terrain = load(tmp_path / "tile.png", pixels, encoding="terrarium")
    assert_allclose(terrain.heights, 256 * red + green + blue / 256 - 32_768, atol=0.01)
    with pytest.raises(sim.InputError, match="red, green and blue"):
        load(tmp_path / "grey.png", GREY, encoding="mapbox")


def test_a_tile_s_address_gives_its_spacing(tmp_path):
    # Row 1024 of 4096 begins at Mercator y = pi / 2, which is 66.513 degrees north.
    terrain = load(tmp_path / "12-2200-1024.png", tile(hillside(256, 256), "terrarium"))
    assert_allclose(terrain.spacing, metres_per_degree(66.496)[0] * 360 / 4096 / 256, rtol=2e-3)


def test_transparent_pixels_and_a_tile_s_black_ones_are_voids(tmp_path):
    alpha = np.full_like(GREY, 255)
    alpha[5:8, 5:9] = 0
    assert load(tmp_path / "map.png", np.dstack([GREY * (alpha > 0), alpha])).voids == 12
    terrain = load(tmp_path / "tile.png", tile(hillside(), "terrarium") * (alpha[..., None] > 0))
    assert terrain.voids == 12
    assert_allclose(terrain.heights, hillside(), atol=0.5)


@pytest.mark.parametrize("name", ["photo.png", "photo.jpg"])
@pytest.mark.parametrize("reds", [(0, 255), (110, 150)], ids=["any red", "red as in a tile"])
def test_a_colour_photograph_gets_a_warning(tmp_path, name, reds):
    red = np.interp(GREY, (0, 255), reds)
    terrain = load(tmp_path / name, np.dstack([red, GREY[::-1], GREY // 3]).astype(np.uint8))
    assert "Warning: this looks like a colour photograph" in notes(terrain)


def test_eight_bits_lose_their_terraces_within_half_a_level(tmp_path):
    y, x = np.mgrid[:256, :256]
    ramp = x / 14 + y / 31
    stairs = np.rint(ramp).astype(np.uint8)
    terrain = load(tmp_path / "map.png", stairs, relief=float(stairs.max()))
    assert np.abs(terrain.heights - stairs).max() <= 0.5
    steps = np.diff(terrain.heights[40:-40, 40:-40], axis=1)
    assert_allclose(steps, 1 / 14, atol=0.04)  # the file's are 0 and 1


@pytest.mark.parametrize("side", [64, 512])
def test_the_guessed_relief_is_good_to_drive_and_is_stated(tmp_path, side):
    y, x = np.mgrid[:side, :side] * 9 / side
    terrain = load(tmp_path / "map.png", levels(np.sin(x) * np.cos(y), 65_535).astype(np.uint16))
    assert 0.25 < np.hypot(*np.gradient(terrain.heights)).max() < 0.5
    assert f"Guessed {np.ptp(terrain.heights):g} m from lowest to highest (--relief" in notes(terrain)


def test_boulders_on_a_plain_do_not_become_spikes(tmp_path):
    plain = np.tile(np.arange(200) // 50, (200, 1)).astype(np.uint8)
    plain[::9, ::11] += 12
    assert np.abs(np.diff(load(tmp_path / "map.png", plain).heights)).max() < 1.5


def test_a_flat_picture_is_flat_ground(tmp_path):
    assert load(tmp_path / "map.png", np.full((8, 8), 77, np.uint8)).height_range == (0, 0)


def test_damaged_and_misnamed_pictures_are_refused(tmp_path):
    path = tmp_path / "map.png"
    damaged = bytearray(png16(GREY[..., None]))
    damaged[-20] ^= 1
    path.write_bytes(damaged)
    assert "damaged" in refusal(path)
    path.write_text("<html>404</html>")
    assert "not a PNG, JPEG or BMP" in refusal(path)


@pytest.mark.parametrize("name", ["map.jpg", "map.bmp"])
def test_truncated_pictures_are_refused(tmp_path, name):
    load(tmp_path / name, GREY)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-60])
    assert "truncated" in refusal(tmp_path / name)
