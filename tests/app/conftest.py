from dataclasses import replace

import pytest
from racing import small_stage


@pytest.fixture
def quick_start(monkeypatch):
    """A short countdown, and the stage that has been laid already."""
    monkeypatch.setattr("sim.rally.field.COUNTDOWN", 4)
    monkeypatch.setattr("sim.rally.stored.lay_stage", lambda *given: replace(small_stage(), number=given[2]))
