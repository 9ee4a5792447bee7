"""Units of length, by the names that files give them."""

import re

FOOT = 0.3048  # m
_METRES = {
    r"m|met(er|re)s?": 1.0,
    r"ft|foot|feet|international.f(oo|ee)t": FOOT,
    r"(us.?)?survey.f(oo|ee)?t|f(oo|ee)?t.?us|us.?f(oo|ee)?t": 1200 / 3937,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"km|kilomet(er|re)s?": 1000.0,
    r"in|inch(es)?": FOOT / 12,
    r"yd|yards?": 3 * FOOT,
    r"fathoms?": 6 * FOOT,
}


def metres_in(name: str | None) -> float | None:
    """None if the name is not a unit that we know."""
    name = (name or "").strip().lower()
    return next((metres for names, metres in _METRES.items() if re.fullmatch(names, name)), None)
