"""The times of simple stand-ins for a person, beside the autopilot's planned time. They test the medals.

Usage: python -m benchmarks.medals [--stages 4] [--ground lakeland] [--vehicles NAME ...]

Each has only keys that are on or off, and its keys act after a delay. It presses R when it is stuck or has
missed a gate.
"""

import argparse
from collections import deque
from typing import NamedTuple

import numpy as np

import sim
from benchmarks.stages import PATIENCE, VEHICLES, ground_named
from sim.navigation.path import SPACING
from sim.rally.field import Field
from sim.rally.laying import lay_stage
from sim.rally.records import medal_for
from sim.rally.stage import Stage

LOOK_EVERY = 4 * sim.TICK  # s


class Style(NamedTuple):
    delay: float  # s
    cornering: float  # share of the tyres' grip that it dares to use; infinite if it never slows
    speed: float  # share of the top speed, likewise
    follows_track: bool  # or else it heads for the next gate


STYLES = {
    "first try": Style(0.27, 0.3, 0.65, True),
    "practised": Style(0.2, 0.5, 0.85, True),
    "skilled": Style(0.13, 0.8, 1.0, True),
    "flat out": Style(0.2, np.inf, 1.0, False),
}


class Person:
    def __init__(self, stage: Stage, style: Style) -> None:
        route = stage.route
        self.stage, self.style, self.points = stage, style, route.x + 1j * route.y
        self.at, self.still = 0, 0.0
        self.bends = abs(np.gradient(np.unwrap(route.yaw))) / SPACING + 1e-4
        self.keys = deque([(0.0, 0.0)] * round(style.delay / LOOK_EVERY))

    def drive(self, place: complex, yaw: float, speed: float, yaw_rate: float, gate: int) -> tuple | None:
        """Throttle and steer, or None for R."""
        style, handling = self.style, self.stage.vehicle.handling
        last, target = self.stage.gate_points[gate - 1 : gate + 1]
        self.at = last + int(abs(self.points[last : target + 100] - place).argmin())
        self.still = self.still + LOOK_EVERY if abs(speed) < 1 else 0.0
        if self.still > 2 or (self.at > target + 40 and abs(self.points[self.at] - place) < 30):
            self.still = 0.0
            return None
        if style.follows_track:
            target = min(self.at + int((5 + 0.7 * speed) / SPACING), len(self.points) - 1)
        # It allows for its own delay, as people learn to.
        error = np.angle((self.points[target] - place) / 1j / np.exp(1j * (yaw + style.delay * yaw_rate)))
        bends = self.bends[self.at : self.at + 150]
        metres = np.maximum(SPACING * np.arange(len(bends)) - style.delay * speed, 0)
        dared = np.sqrt(
            (style.cornering * (handling.cornering / bends + handling.braking * (2 * metres + 1e-9))).min()
        )
        dared = min(dared, style.speed * handling.top_speed)
        self.keys.append(
            (float(speed < dared) - float(speed > dared + 1.5), np.sign(error) * (abs(error) > 0.06))
        )
        return self.keys.popleft()


def race(terrain: sim.Terrain, stage: Stage, style: Style) -> tuple[float, int]:
    """The time, and the recoveries."""
    field, person, controls = Field(terrain, stage, rivals=0), Person(stage, style), sim.Controls()
    while not field.standings.finished[0] and field.clock < 0.75 * PATIENCE * stage.duration:
        state, standings = field.fleet.state[0], field.standings
        if state.ticks % round(LOOK_EVERY / sim.TICK) == 0 and state.ticks >= standings.held_until[0]:
            seen = field.places[0], state.pose.yaw, state.speed, state.yaw_rate, standings.next_gate[0]
            if (keys := person.drive(*seen)) is None:
                field.send_back(np.array([True]))
            controls = sim.Controls(*keys or ())
        field.step(controls)
    return field.standings.splits[0, -1], field.standings.recoveries[0]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stages", type=int, default=4)
    parser.add_argument("--ground", default="lakeland")
    parser.add_argument("--vehicles", nargs="+", default=VEHICLES)
    options = parser.parse_args()

    terrain = ground_named(options.ground, 1)
    for name in options.vehicles:
        stages = [lay_stage(terrain, sim.load_vehicle(name), number + 1) for number in range(options.stages)]
        planned = np.array([stage.duration for stage in stages])
        for style in STYLES:
            row, recoveries = np.transpose([race(terrain, stage, STYLES[style]) for stage in stages])
            medals = " ".join(
                medal_for(time, stage.course.gold_time) or "none"
                for time, stage in zip(row, stages, strict=True)
            )
            print(f"{name:5} {style:9} {(row / planned).round(2)}  R {recoveries}  {medals}", flush=True)


if __name__ == "__main__":
    main()
