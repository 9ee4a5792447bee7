"""GeoTIFF, and the coordinate systems that other formats share with it."""

import numpy as np
import pytest
from mapfiles import as_levels, asc, hillside, levels, metres_per_degree, notes, refusal, write_tiff
from numpy.testing import assert_allclose, assert_array_equal

import sim

rasterio = pytest.importorskip("rasterio")

GROUND = hillside()
SURVEY_FOOT = 1200 / 3937
IN_CALIFORNIA = (3, 0, 6_000_000, 0, -3, 2_100_000)  # survey feet, in EPSG:2227


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.tif"


@pytest.mark.parametrize("dtype", ["int16", "uint16", "int32", "float32", "float64"])
@pytest.mark.parametrize(
    "packing", [{}, {"compress": "lzw", "endianness": "big"}, {"compress": "deflate", "tiled": True}]
)
def test_any_type_byte_order_and_compression(path, dtype, packing):
    stored = GROUND.astype(dtype)
    terrain = sim.load_terrain(write_tiff(path, stored[::-1], **packing))
    assert_array_equal(terrain.heights, stored)
    assert (terrain.spacing, terrain.notes) == ((2, 2), ())


@pytest.mark.parametrize(
    "stored, affine",
    [
        (GROUND[::-1], (2, 0, 500_000, 0, -3, 5_000_000)),
        (GROUND, (2, 0, 500_000, 0, 3, 5_000_000)),
        (GROUND[::-1, ::-1], (-2, 0, 500_000, 0, -3, 5_000_000)),
        (GROUND.T, (0, 2, 500_000, 3, 0, 5_000_000)),
    ],
    ids=["north first", "south first", "east first", "rows run north"],
)
def test_nothing_is_mirrored(path, stored, affine):
    terrain = sim.load_terrain(write_tiff(path, stored, affine))
    assert_array_equal(terrain.heights, GROUND)
    assert terrain.spacing == (2, 3)


@pytest.mark.parametrize("latitude", [0, 46.5, -70])
def test_degrees_become_ground_metres(path, latitude):
    affine = (0.0004, 0, 7, 0, -0.0003, latitude + 12 * 0.0003)
    terrain = sim.load_terrain(write_tiff(path, GROUND, affine, "EPSG:4326"))
    assert_allclose(terrain.spacing, metres_per_degree(latitude) * (0.0004, 0.0003), rtol=1e-5)


def test_web_mercator_s_stretch_is_undone(path):
    radius = 6_378_137
    north = radius * np.log(np.tan(np.radians(45 + 60 / 2)))
    terrain = sim.load_terrain(write_tiff(path, GROUND, (10, 0, 0, 0, -10, north + 120), "EPSG:3857"))
    assert_allclose(terrain.spacing, metres_per_degree(60) * np.degrees(10 / radius) * (1, 0.5), rtol=1e-4)


def test_spacing_in_feet_means_heights_in_feet_and_says_so(path):
    write_tiff(path, GROUND[::-1], IN_CALIFORNIA, "EPSG:2227")
    terrain = sim.load_terrain(path)
    assert_allclose(terrain.spacing, 3 * SURVEY_FOOT)
    assert_allclose(terrain.heights, GROUND * SURVEY_FOOT)
    assert "feet, as the spacing is (--height-unit" in notes(terrain)
    assert_array_equal(sim.load_terrain(path, height_unit="metre").heights, GROUND)


@pytest.mark.parametrize(
    "crs, tags, unit",
    [
        ("EPSG:2227", {"units": ["metre"]}, 1),
        ("EPSG:2227+5703", None, 1),
        ("EPSG:26910+6360", None, SURVEY_FOOT),
        ("EPSG:26910", {"units": ["ft"]}, 0.3048),
    ],
)
def test_a_stated_height_unit_is_obeyed(path, crs, tags, unit):
    affine = IN_CALIFORNIA if "2227" in crs else (1, 0, 500_000, 0, -1, 4_100_000)
    terrain = sim.load_terrain(write_tiff(path, GROUND[::-1], affine, crs, tags))
    assert_allclose(terrain.heights, GROUND * unit)
    assert terrain.notes == ()


@pytest.mark.parametrize("mark", [0, 7, 65_535])
def test_declared_voids_are_found_before_scale_and_offset(path, mark):
    stored = np.rint((GROUND - 800) * 100).astype(np.uint16)
    stored[8:10, 8:11] = mark
    write_tiff(path, stored[::-1], nodata=mark, tags={"scales": [0.01], "offsets": [800]})
    terrain = sim.load_terrain(path)
    assert terrain.voids == 6
    assert_allclose(terrain.heights[stored != mark], GROUND[stored != mark], atol=1e-3)
    assert_allclose(terrain.heights, GROUND, atol=0.3)


def test_a_tiff_with_no_place_is_metres_if_float_and_a_picture_if_unsigned(path):
    assert_array_equal(sim.load_terrain(write_tiff(path, GROUND[::-1], None)).heights, GROUND)
    shades = levels(GROUND, 65_535).astype(np.uint16)
    terrain = sim.load_terrain(write_tiff(path, shades[::-1], None))
    assert_allclose(as_levels(terrain, 0, 65_535), shades, atol=0.05)
    assert "--relief" in notes(terrain)


def test_a_world_file_gives_the_spacing(path):
    write_tiff(path, GROUND[::-1], None)
    path.with_suffix(".tfw").write_text("5\n0\n0\n-4\n500000\n4100000\n")
    assert sim.load_terrain(path).spacing == (5, 4)


def test_a_turned_grid_and_extra_bands_get_warnings(path):
    terrain = sim.load_terrain(
        write_tiff(path, np.stack([GROUND[::-1], GROUND]), (4, 3, 500_000, 3, -4, 5e6))
    )
    assert_array_equal(terrain.heights, GROUND)
    assert terrain.spacing == (5, 5)
    assert "turned 36.9 degrees" in notes(terrain) and "2 bands" in notes(terrain)


def test_a_prj_gives_an_asc_its_units(tmp_path):
    (tmp_path / "map.asc").write_text(asc(GROUND, (6_000_000, 2_100_000), cellsize=10))
    (tmp_path / "map.prj").write_text(rasterio.crs.CRS.from_epsg(2227).to_wkt(version="WKT1_ESRI"))
    terrain = sim.load_terrain(tmp_path / "map.asc")
    assert_allclose(terrain.spacing, 10 * SURVEY_FOOT)
    assert_allclose(terrain.heights, GROUND * SURVEY_FOOT)


@pytest.mark.parametrize("name", ["link.tif", "link.asc", "N10E010.hgt"])
def test_a_vrt_under_another_name_is_not_followed(path, name):
    write_tiff(path, GROUND)
    link = path.with_name(name)
    link.write_text(
        '<VRTDataset rasterXSize="31" rasterYSize="24"><VRTRasterBand dataType="Float64" band="1">'
        f"<SimpleSource><SourceFilename>{path}</SourceFilename><SourceBand>1</SourceBand></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )
    assert refusal(link)


def test_gdal_s_virtual_paths_are_not_files(path):
    with rasterio.MemoryFile(write_tiff(path, GROUND).read_bytes(), ext=".tif") as in_memory:
        assert "no such file" in refusal(type(path)(in_memory.name))


def test_an_oversized_tiff_is_refused_from_its_header(path):
    place = {"transform": rasterio.Affine(2, 0, 0, 0, -2, 0), "tiled": True, "sparse_ok": True}
    rasterio.open(path, "w", "GTiff", 16_386, 16_386, 1, dtype="float32", **place).close()
    assert "too large" in refusal(path)
