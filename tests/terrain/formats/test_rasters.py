"""GeoTIFF and the other rasters that GDAL reads, with their sidecars and coordinate systems."""

import warnings

import numpy as np
import pytest
from mapfiles import as_levels, asc, hillside, levels, metres_per_degree, notes, refusal, write_tiff
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import netcdf_file

import sim

rasterio = pytest.importorskip("rasterio")
pytest.importorskip("rasterio.shutil")

GROUND = hillside()
SURVEY_FOOT = 1200 / 3937
IN_CALIFORNIA = (3, 0, 6_000_000, 0, -3, 2_100_000)  # survey feet, in EPSG:2227
GDAL_RELEASE = tuple(map(int, rasterio.__gdal_version__.split(".")[:2]))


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


@pytest.mark.parametrize(
    "driver, name",
    [
        *[("ENVI", "a.bil"), ("ENVI", "a.raw"), ("EHdr", "a.flt"), ("HFA", "a.img"), ("SAGA", "a.sdat")],
        *[("GS7BG", "a.grd"), ("GSAG", "a.txt"), ("BT", "a.bt"), ("GPKG", "a.gpkg"), ("RST", "a.rst")],
        *[("ERS", "a.ers"), ("RRASTER", "a.grd"), ("netCDF", "a.nc"), ("ZMap", "a.dat"), ("HF2", "a.hf2")],
        ("GSBG", "a.grd"),
        ("BAG", "a.bag"),  # its system counts depths, and its band says that it holds elevations
    ],
)
def test_other_rasters_open_alone_and_from_their_folder(path, driver, name):
    if driver == "GS7BG" and GDAL_RELEASE == (3, 12):
        pytest.skip("this GDAL cannot copy an oblong grid to the format")
    (folder := path.with_name("download")).mkdir()
    rasterio.shutil.copy(write_tiff(path, GROUND[::-1].astype("f4")), folder / name, driver=driver)
    for terrain in sim.load_terrain(folder / name), sim.load_terrain(folder):
        assert_allclose(terrain.heights, GROUND, atol=0.011)  # HF2 keeps centimetres
        assert_allclose(terrain.to_map(0, terrain.extent[1]), (500_001, 4_999_999), rtol=0, atol=0.1)


@pytest.mark.parametrize(
    "driver", ["ENVI", "EHdr", "netCDF", "HFA", "GS7BG", "BT", "USGSDEM", "SIGDEM", "ISCE"]
)
def test_a_cut_raster_is_refused(path, driver):
    if driver == "USGSDEM" and GDAL_RELEASE >= (3, 11):
        pytest.skip("this GDAL reads the format, but no longer writes it")
    cut = path.with_suffix({"netCDF": ".nc", "SIGDEM": ".sigdem"}.get(driver, ".dem"))
    rasterio.shutil.copy(write_tiff(path, hillside(128, 128).astype("f4")), cut, driver=driver)
    assert sim.load_terrain(cut).height_range[0] > 800
    cut.write_bytes(cut.read_bytes()[:-9000])
    assert "truncated" in refusal(cut) or "damaged" in refusal(cut)


def test_a_pgm_is_a_picture(tmp_path):
    shades = levels(GROUND, 65_535)
    (tmp_path / "a.pgm").write_bytes(b"P5 31 24 65535\n" + shades[::-1].astype(">u2").tobytes())
    assert_allclose(as_levels(sim.load_terrain(tmp_path / "a.pgm"), 0, 65_535), shades, atol=0.05)


def test_a_world_file_counts_beside_a_coordinate_system_and_no_place_is_a_stated_guess(path):
    write_tiff(path, GROUND[::-1], (1, 0, 0, 0, 1, 0))
    terrain = sim.load_terrain(path)
    assert_array_equal(terrain.heights, GROUND)
    assert "first row is north" in notes(terrain) and "between samples" in notes(terrain)
    path.with_suffix(".tfw").write_text("10\n0\n0\n-10\n500005\n4999995\n")
    terrain = sim.load_terrain(path)
    assert_array_equal(terrain.heights, GROUND)
    assert (terrain.spacing, terrain.crs, terrain.notes) == ((10, 10), "EPSG:32633", ())
    assert path.with_suffix(".tfw").absolute() in terrain.source.files


@pytest.mark.parametrize("name", ["map.tif", "map.asc"])
def test_a_scale_in_aux_xml_counts_and_a_damaged_one_is_refused(path, name):
    write_tiff(path, GROUND[::-1] * 10)
    path.with_name("map.asc").write_text(asc(GROUND * 10))
    sidecar = '<PAMDataset><PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand></PAMDataset>'
    path.with_name(f"{name}.aux.xml").write_text(sidecar)
    assert_allclose(sim.load_terrain(path.with_name(name)).heights, GROUND, rtol=1e-6)
    path.with_name(f"{name}.aux.xml").write_text(sidecar[:-20])
    assert "aux.xml is damaged" in refusal(path.with_name(name))


def test_a_sidecar_does_not_let_a_mistyped_asc_through(tmp_path):
    (tmp_path / "map.asc").write_text(asc(GROUND).replace("\n812.0 ", "\n8l2.0 "))
    (tmp_path / "map.asc.aux.xml").write_text("<PAMDataset><SRS>EPSG:32633</SRS></PAMDataset>")
    assert "'8l2.0' is not a number" in refusal(tmp_path / "map.asc")


def test_a_mask_beside_the_file_marks_voids(path):
    holed = GROUND[::-1].copy()
    holed[8:11, 8:11] = 0
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(write_tiff(path, holed), "r+") as file:
        file.write_mask(holed > 0)
    assert path.with_name("map.tif.msk").exists()
    terrain = sim.load_terrain(path)
    assert terrain.voids == 9
    assert_allclose(terrain.heights, GROUND, atol=0.3)


def test_sidecars_that_point_to_other_files_are_not_followed(path):
    other = write_tiff(path.with_name("other.tif"), np.zeros(GROUND.shape, np.uint8))
    write_tiff(path, GROUND[::-1])
    link = (
        '<VRTDataset rasterXSize="31" rasterYSize="24"><Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI>'
        '</Metadata><VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
        f"<SourceFilename>{other}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    path.with_name("map.tif.ovr").write_text(link)
    assert_array_equal(sim.load_terrain(path).heights, GROUND)
    path.with_name("map.tif.aux.xml").write_text(
        f'<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{other}</MDI>'
        "</Metadata></PAMDataset>"
    )
    assert "links are not followed" in refusal(path)
    path.with_name("map.tif.aux.xml").unlink()
    path.with_name("map.tif.msk").write_text(link)
    with rasterio.open(path) as unguarded:
        assert not unguarded.read_masks(1).any()  # left to itself, GDAL does follow it
    assert "map.tif.msk is not a TIFF mask" in refusal(path)


@pytest.mark.parametrize("driver, options", [("MRF", {}), ("VRT", {}), ("HFA", {"USE_SPILL": "YES"})])
def test_formats_that_name_other_files_stay_shut(path, driver, options):
    rasterio.shutil.copy(
        write_tiff(path, GROUND.astype("u2")), path.with_name("a.img"), driver=driver, **options
    )
    assert "links are not followed" in refusal(path.with_name("a.img"))


@pytest.mark.parametrize("affine", [None, (2, 0, 500_000, 0, -2, 5_000_000)])
def test_palette_and_white_is_zero_tiffs_give_their_shades(path, affine):
    shades = levels(GROUND, 255).astype(np.uint8)
    write_tiff(path, 255 - shades[::-1], affine, photometric="miniswhite")
    assert_allclose(as_levels(sim.load_terrain(path), 0, 255), shades, atol=0.5)
    greys = np.random.default_rng(1).permutation(256)
    write_tiff(path, np.argsort(greys).astype(np.uint8)[shades[::-1]], affine)
    with warnings.catch_warnings(action="ignore"), rasterio.open(path, "r+") as file:
        file.write_colormap(1, {index: (grey,) * 3 for index, grey in enumerate(greys)})
    assert_allclose(as_levels(sim.load_terrain(path), 0, 255), shades, atol=0.5)


def test_depths_become_heights_and_are_exported_as_heights(path):
    terrain = sim.load_terrain(write_tiff(path, GROUND[::-1], crs="EPSG:32633+5715"))
    assert_array_equal(terrain.heights, -GROUND)
    sim.export_terrain(terrain, path.with_name("out.tif"))
    assert_allclose(sim.load_terrain(path.with_name("out.tif")).heights, -GROUND)


def test_a_prj_in_seconds_of_arc(tmp_path):
    (tmp_path / "map.asc").write_text(asc(GROUND, (7 * 3600, 46 * 3600), cellsize=3))
    (tmp_path / "map.prj").write_text(
        'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
        'UNIT["Second",4.84813681109536E-06]]'
    )
    terrain = sim.load_terrain(tmp_path / "map.asc")
    assert_allclose(terrain.spacing, metres_per_degree(46.01) / 1200, rtol=1e-5)
    assert_allclose(terrain.from_lonlat(7 + 1.5 / 3600, 46 + 1.5 / 3600), (0, 0), atol=0.01)


@pytest.mark.parametrize("names, pick", [(("slope", "elevation"), None), (("may", "june"), "june")])
def test_one_layer_of_several_is_chosen(tmp_path, names, pick):
    with netcdf_file(tmp_path / "map.nc", "w") as file:
        for axis, count, unit in ("lat", 24, "degrees_north"), ("lon", 31, "degrees_east"):
            file.createDimension(axis, count)
            variable = file.createVariable(axis, "d", (axis,))
            variable[:], variable.units = 40 + np.arange(count) / 1000, unit
        for name, values in zip(names, (0 * GROUND, GROUND), strict=True):
            file.createVariable(name, "d", ("lat", "lon"))[:] = values
    terrain = sim.load_terrain(tmp_path / "map.nc", pick=pick)
    assert_array_equal(terrain.heights, GROUND)
    assert_allclose(terrain.to_lonlat(0, 0), (40, 40))
    assert not pick or "several layers: may, june. Choose one with --pick" in refusal(tmp_path / "map.nc")
