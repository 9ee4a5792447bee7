"""--goto and --route."""

import json

import numpy as np
import pytest
from support import read_trace

import sim
from sim.app import main


@pytest.fixture
def goto(tmp_path, monkeypatch, capsys):
    """Runs the program on a flat map. Gives its exit status, its last line and its complaints."""
    monkeypatch.chdir(tmp_path)
    np.save("flat.npy", np.zeros((80, 80)))

    def run(*flags):
        status = main(["--headless", "--terrain", "flat.npy", "--spacing", "1", "--at", "40,20", *flags])
        out, errors = capsys.readouterr()
        return status, out.strip().rpartition("\n")[2], errors

    return run


def test_goto_ends_by_itself_with_json_and_writes_the_route(goto):
    status, last, _ = goto("--goto", "40,40", "--route", "way.csv", "--trace", "trace.csv")
    end, driven = read_trace("way.csv")[-1], read_trace("trace.csv")[-1]
    result = json.loads(last)
    assert (status, result["finished"], result["recoveries"]) == (0, True, 0)
    assert result["length_m"] == pytest.approx(20, abs=0.3)
    assert result["time_s"] == pytest.approx(driven["time"], abs=0.02)
    assert [end["y"], driven["y"]] == pytest.approx([40, 40], abs=0.5)


def test_goto_also_ends_when_the_autopilot_fails(goto, monkeypatch):
    monkeypatch.setattr(sim.Autopilot, "controls", lambda *_: sim.Controls())
    monkeypatch.setattr("sim.app.guidance.leg._PATIENCE", 5)
    status, last, _ = goto("--goto", "40,40")
    assert (status, json.loads(last)["finished"], json.loads(last)["recoveries"]) == (0, False, 4)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--goto -5,40", "off the map"),
        ("--goto -5,40 --route way.gpx", "way.csv"),  # the name is refused before any planning
        ("--goto -5,40 --route way.txt", ".geojson"),
        ("--goto 40,40 --route nowhere/way.csv", "does not exist"),
        ("--goto 40,40 --route other.csv", "another kind"),
        ("--goto 40,40 --route way.csv --trace way.csv", "overwrite"),
        ("--route way.csv", "needs --goto"),
        ("--goto 40,40 --rally 1", "give one"),
        ("--goto 40,nan", "X,Y"),
    ],
)
def test_what_cannot_be_done_ends_with_status_2_and_the_reason(goto, tmp_path, flags, words):
    (tmp_path / "other.csv").write_text("1,2\n3,4\n")
    status, _, errors = goto(*flags.split())
    assert status == 2
    assert words in errors
    assert not list(tmp_path.glob("way.*"))
