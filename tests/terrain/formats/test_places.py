"""A map knows where it is: checked against rasterio to a tenth of a sample."""

import numpy as np
import pytest
from mapfiles import asc, hillside, refusal, write_tiff
from numpy.testing import assert_allclose

import sim

rasterio = pytest.importorskip("rasterio")
warp = pytest.importorskip("rasterio.warp")

GROUND = hillside()
PLACES = {
    "UTM": ((2, 0, 500_000, 0, -3, 5_000_000), "EPSG:32633"),
    "south and east first": ((-2, 0, 500_000, 0, 3, 5_000_000), "EPSG:32733"),
    "rows run north": ((0, 2, 500_000, 3, 0, 5_000_000), "EPSG:32633"),
    "turned": ((4, 3, 500_000, 3, -4, 5_000_000), "EPSG:32633"),
    "feet": ((9, 0, 6_000_000, 0, -9, 2_100_000), "EPSG:2227"),
    "degrees": ((1e-4, 0, -71.5, 0, -1e-4, -33), "EPSG:4326"),
    "another datum": ((1e-4, 0, 7, 0, -1e-4, 46), "EPSG:4230"),
    "over the date line": ((1e-4, 0, 179.999, 0, -1e-4, -17), "EPSG:4326"),
    "Web Mercator": ((10, 0, 1e6, 0, -10, 8e6), "EPSG:3857"),
}


@pytest.mark.parametrize("place", PLACES)
def test_positions_agree_with_rasterio_also_after_a_save_and_an_export(tmp_path, place):
    path = write_tiff(tmp_path / "map.tif", GROUND, *PLACES[place])
    sim.save_terrain(sim.load_terrain(path, height_unit="metre"), tmp_path / "map.hilldrive")
    terrain = sim.load_terrain(tmp_path / "map.hilldrive")
    rows, columns = np.array([0, 23, 5, 23]), np.array([0, 30, 17, 0])
    with rasterio.open(path) as file:
        east, north = np.array(file.xy(rows, columns))
        lon, lat = np.array(warp.transform(file.crs, "EPSG:4326", east, north))
        assert file.crs == terrain.crs
    x, y = terrain.from_map(east, north)
    assert_allclose(terrain.height(x, y), GROUND[rows, columns], atol=0.01)
    assert_allclose(terrain.to_map(x, y), (east, north), rtol=1e-12)
    assert_allclose(terrain.to_lonlat(x, y), ((lon + 180) % 360 - 180, lat), rtol=0, atol=1e-8)
    assert_allclose(terrain.from_lonlat((lon + 180) % 360 - 180, lat), (x, y), atol=0.05)

    for size in None, 10:
        terrain.sculpt("raise", x[2], y[2], radius=9, amount=3)
        sim.export_terrain(terrain, tmp_path / "out.tif", centre=(x[2], y[2]), size=size)
        with rasterio.open(tmp_path / "out.tif") as file:
            j, i = np.indices(file.shape).reshape(2, -1)[:, ::7]
            at = np.array(terrain.from_map(*file.xy(j, i)))
            inside = (terrain.extent >= at.T).all(axis=1)
            assert_allclose(file.read(1)[j, i][inside], terrain.height(*at)[inside], atol=1e-3)
            assert file.crs == terrain.crs


def test_coordinates_broadcast(tmp_path):
    terrain = sim.load_terrain(write_tiff(tmp_path / "map.tif", GROUND))
    for convert in terrain.to_map, terrain.from_map, terrain.to_lonlat, terrain.from_lonlat:
        assert [np.shape(each) for each in convert([15, 16, 17], [[45], [46]])] == [(2, 3)] * 2
        assert all(isinstance(each, float) for each in convert(15, 45))
    with pytest.raises(sim.InputError, match="longitude first"):
        terrain.from_lonlat(45, 115)


def test_ground_that_is_nowhere_has_no_longitude_until_it_is_given_a_system(tmp_path):
    (tmp_path / "map.asc").write_text(asc(GROUND, (499_999, -1), cellsize=2))
    for terrain in sim.PerlinTerrain(), sim.HeightMap(GROUND), sim.load_terrain(tmp_path / "map.asc"):
        assert terrain.crs is None
        for convert in terrain.to_lonlat, terrain.from_lonlat:
            with pytest.raises(sim.InputError, match="does not know where on Earth"):
                convert(0, 0)
    assert sim.PerlinTerrain().to_map(3, 4) == (3, 4) and terrain.to_map(3, 4) == (500_003, 4)
    placed = sim.load_terrain(tmp_path / "map.asc", crs="epsg:32633")
    assert_allclose(placed.to_lonlat(0, 0), (15, 0), atol=1e-9)  # the zone's middle, on the equator
    np.save(tmp_path / "map.npy", GROUND)
    assert "no coordinates for --crs" in refusal(tmp_path / "map.npy", crs="EPSG:32633")


def test_a_coordinate_system_is_never_read_from_a_file_that_it_names(tmp_path):
    (tmp_path / "other.wkt").write_text(rasterio.crs.CRS.from_epsg(32633).to_wkt())
    with pytest.raises(sim.InputError, match="not a known coordinate system"):
        sim.load_terrain(write_tiff(tmp_path / "map.tif", GROUND), crs=str(tmp_path / "other.wkt"))
