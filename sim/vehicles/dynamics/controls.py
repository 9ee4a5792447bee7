"""What a driver can ask for, and how often."""

from dataclasses import dataclass
from typing import Any

from sim.arrays import ONE, finite_arrays, finite_number, which
from sim.errors import InputError

TICK = 1 / 60  # s
CONTROLS = {"throttle": -1.0, "steer": -1.0, "brake": 0.0, "handbrake": 0.0}  # and the lowest value of each

Amount = Any
"""A float, or for a fleet an array with one for each vehicle."""


@dataclass(frozen=True, eq=False)
class Controls:
    """The same for keyboard, gamepad, script and autopilot. Arrays are copied, so it never changes."""

    throttle: Amount = 0.0  # -1 to 1; against the way of travel it brakes first
    steer: Amount = 0.0  # -1 to 1; left is positive
    brake: Amount = 0.0  # 0 to 1
    handbrake: Amount = 0.0  # 0 to 1; a brake that also lets the tail slide

    def __post_init__(self) -> None:
        for name, lowest in CONTROLS.items():
            object.__setattr__(self, name, _checked(name, getattr(self, name), lowest))

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, Controls) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values())

    def check_length(self, vehicles: int) -> None:
        for name in CONTROLS:
            value = getattr(self, name)
            if type(value) is not float and len(value) != vehicles:
                raise InputError(
                    f"{name} must be a number or have one for each vehicle ({vehicles}), not {len(value)}"
                )

    def _values(self) -> tuple[Any, ...]:
        values = (getattr(self, name) for name in CONTROLS)
        return tuple(value if type(value) is float else tuple(value.tolist()) for value in values)


def _checked(name: str, value: Amount, lowest: float) -> Amount:
    if type(value) is not float:
        (value,) = finite_arrays(**{name: value})
    if type(value) is float or not value.ndim:
        return finite_number(name, value, lowest, 1.0)
    if value.ndim > 1:
        raise InputError(f"{name} must be a number or a flat array, not an array of shape {value.shape}")
    if (wrong := which((value < lowest) | (value > ONE))).size:
        raise InputError(
            f"{name} must be from {lowest:g} to 1, but {name}[{wrong[0]}] is {value[wrong[0]]:g}"
        )
    value = value.copy()
    value.setflags(write=False)
    return value
