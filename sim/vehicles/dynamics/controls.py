"""What a driver can ask for, and how often."""

from dataclasses import dataclass

from sim.arrays import finite_number

TICK = 1 / 60  # s


@dataclass(frozen=True)
class Controls:
    """The same for keyboard, gamepad and script."""

    throttle: float = 0.0  # -1 to 1; against the way of travel it brakes first
    steer: float = 0.0  # -1 to 1; left is positive
    brake: float = 0.0  # 0 to 1

    def __post_init__(self) -> None:
        for name, lowest in (("throttle", -1.0), ("steer", -1.0), ("brake", 0.0)):
            object.__setattr__(self, name, finite_number(name, getattr(self, name), lowest, 1.0))
