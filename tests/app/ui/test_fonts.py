"""Letters that pygame's own font lacks."""

import numpy as np
import pytest

from sim.app.ui import fonts


def test_ordinary_text_never_lists_the_systems_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_system_files", pytest.fail)
    assert fonts.Fonts().coverage("Zürich · 20° … Ц", 30).any()


def test_other_scripts_are_drawn_as_letters_in_line_with_the_rest():
    letters = "山川한"
    system = fonts.Fonts()
    if not system._find_file(letters[0]):  # no CJK font is installed; DejaVu has these
        letters = "ԱԲა"
    first, second, third = (system.coverage(letter, 60) for letter in letters)
    assert not np.array_equal(first, second) and not np.array_equal(second, third)
    latin, mixed = system.coverage("Hg", 60), system.coverage(f"Hg{letters}\u0301", 60)
    assert len(mixed) == len(latin)
    middles = [np.average(np.arange(len(each)), weights=each.sum(axis=1)) for each in (latin, second)]
    assert middles[0] == pytest.approx(middles[1], abs=6)
