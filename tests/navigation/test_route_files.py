"""A route's files, read back by other parsers and placed by plain arithmetic."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support import rising_north

import sim
from sim.terrain.georeference import Affine, Georeference

DEGREES = 1e-5  # a metre, on this made-up Earth


def route_at(west):
    ground = rising_north(5)
    if west is not None:
        ground.georeference = Georeference(Affine(DEGREES, 0, west, 0, DEGREES, 46.0), "EPSG:4326")
    return sim.plan_route(ground, sim.load_vehicle("car"), (60, 50, -1), (140, 90))


def test_gpx_and_geojson_hold_longitude_latitude_and_height():
    route = route_at(14.0)
    expected = np.column_stack([14 + DEGREES * route.x, 46 + DEGREES * route.y])
    route.save("way.GPX")
    points = ElementTree.parse("way.GPX").findall("{http://www.topografix.com/GPX/1/1}trk/{*}trkseg/{*}trkpt")
    from_gpx = np.array([(each.get("lon"), each.get("lat"), each[0].text) for each in points], float)
    route.save(Path("way.geojson"))
    (feature,) = json.loads(Path("way.geojson").read_text())["features"]
    for found in (from_gpx, np.array(feature["geometry"]["coordinates"])):
        assert found[:, :2] == pytest.approx(expected, abs=1e-8)
        assert found[:, 2] == pytest.approx((route.y - 100) * np.tan(np.radians(5)), abs=0.02)
    assert feature["properties"]["length_m"] == round(route.length, 2)


def test_geojson_is_cut_at_the_date_line():
    route_at(180 - 100 * DEGREES).save("way.geojson")
    west, east = json.loads(Path("way.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert (west[-1][0], east[0][0]) == (180, -180) and west[-1][1:] == east[0][1:]
    assert 179.99 < west[-2][0] <= 180 and west[-1][1] == pytest.approx(west[-2][1], abs=1e-5)


def test_ground_that_is_nowhere_gets_csv_and_a_message_that_says_so():
    route = route_at(None)
    for name, words in (
        ("way.gpx", "way.csv"),
        ("way.geojson", "CSV"),
        ("way.kml", ".gpx"),
        ("no/a.csv", "no"),
    ):
        with pytest.raises(sim.InputError, match=words):
            route.save(name)
    assert not list(Path().glob("way.*"))
    route.save("way.csv")
    rows = list(csv.DictReader(Path("way.csv").read_text().splitlines()))
    assert list(rows[0]) == ["x", "y", "z", "yaw", "speed", "distance", "time"]
    assert all([float(row[name]) for row in rows] == getattr(route, name).tolist() for name in rows[0])
