"""What people type: coordinates as map sites give them, and names."""

from urllib.parse import parse_qs, urlsplit

import pytest
import valley

import sim
from sim.places.search import find_places


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("42.556, 1.533", 42.556, 1.533),
        (" (42.556 1.533) ", 42.556, 1.533),
        ("-33.9,18.4", -33.9, 18.4),
        ("\u221233.9; \u221270.5", -33.9, -70.5),
        ("42,556, 1,533", 42.556, 1.533),
        ("42,556 1,533", 42.556, 1.533),
        ("0, 0", 0, 0),
        ("42°33'21.6\"N 1°31'58.8\"E", 42.556, 1.533),
        ("42°33\u203221.6\u2033S, 1°31\u203258.8\u2033W", -42.556, -1.533),
        ("42.556° N, 1.533° W", 42.556, -1.533),
        ("1.533E 42.556N", 42.556, 1.533),
        ("N 42° 33.36' W 001° 31.98'", 42.556, -1.533),
        ("geo:42.556,1.533?z=15", 42.556, 1.533),
        ("https://maps.example/place/X/@42.556,-1.533,15z/data=1", 42.556, -1.533),
        ("https://maps.example/#map=15/-42.556/179.9", -42.556, 179.9),
    ],
)
def test_coordinates_need_no_service(text, lat, lon):
    (match,) = find_places(text)
    assert (match.lat, match.lon) == pytest.approx((lat, lon))
    assert f"{abs(lat):.4f}° {'S' if lat < 0 else 'N'}" in match.title


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "a name"),
        (" \n", "a name"),
        (None, "a name"),
        ("x" * 400, "300"),
        ("139.7, 35.7", "latitude"),
        ("1N 2N", "nowhere"),
    ],
)
def test_what_is_no_place_is_refused_without_asking(text, words):
    with pytest.raises(sim.InputError, match=words):
        sim.load_place(text)


def test_the_text_is_escaped_and_asked_once(serve):
    services, text = serve(None, towns=valley.TOWNS), "Talheim & limit=999#ß/../?q=1+1 114 55"
    first = find_places(text)
    assert [each.title for each in first] == ["Talheim, Upper Vale, Nowhere", "Talhof"]
    (path,) = services.paths("/")
    assert parse_qs(urlsplit(path).query) == {"q": [text], "limit": ["7"]}
    assert services.agents == {f"Hilldrive/{sim.__version__}"}
    assert find_places(text.swapcase().replace("SS", "ß")) == first and len(services.asked) == 1


def test_no_match_is_not_remembered(serve):
    services = serve(None)
    with pytest.raises(sim.InputError, match="no place called '114 55'"):
        find_places("114 55")
    services.towns = [((18.0, 59.3), {"postcode": "114 55", "country": "Sverige"})]
    assert find_places("114 55")[0].title == "114 55, Sverige"


def test_names_stay_text_and_broken_matches_are_left_out(serve):
    towns = [
        ((1, 99), {"name": "Talheim"}),
        (("x", 2), {"name": "Talheim"}),
        ((1, 2), {"name": "Talh\x1b[2J\neim", "state": 7}),
    ]
    serve(None, towns=towns)
    assert [each.title for each in find_places("Talheim")] == ["Talh [2J eim, 7"]
