"""F12."""

from pathlib import Path

import pytest
from pixels import fast_only
from support import flat, play, session_on

pytestmark = pytest.mark.graphics


@fast_only
def test_pictures_hold_no_notice_of_earlier_ones_and_sort_in_order(screen, capsys, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda _: "all-in-one-second")
    screen.compositor.overlays = True
    session = play(session_on(flat()), ":0.1")
    session.picture(screen)
    play(session, "F12 F12 F12", screen)
    paths = sorted(Path().absolute().glob("*.png"))
    assert capsys.readouterr().out.splitlines() == [f"Saved {path}" for path in paths]
    assert len(paths) == 3 and len({path.read_bytes() for path in paths}) == 1
