"""A small game: 1,000 tanks, which go where you click.

Usage: python -m examples.army [SECONDS]
Drag to choose some tanks, and click to send them, or all if none is chosen. WSAD or the arrows move the
camera, and the wheel zooms. With SECONDS it plays for so long by itself, with no window.
"""

import sys
import time

import numpy as np
import pygame

import sim
from sim.viewer import Viewer

RANKS, FILES, SPACING = 25, 40, 10.0  # m
OWN, CHOSEN = (70, 120, 60), (250, 200, 40)
PANS = {"A": -1, "LEFT": -1, "D": 1, "RIGHT": 1, "W": 1j, "UP": 1j, "S": -1j, "DOWN": -1j}
PANS = {getattr(pygame, f"KSCAN_{name}"): way for name, way in PANS.items()}


class Army:
    """Points on the ground are complex numbers here: east + i north."""

    def __init__(self, terrain: sim.Terrain) -> None:
        y, x = SPACING * np.mgrid[:RANKS, :FILES].reshape(2, -1)
        self.tanks = sim.Fleet(terrain, sim.load_vehicle("tank"), x, y, gravity="vertical")
        self.posts, self.chosen, self.flags = x + 1j * y, np.zeros(len(x), bool), []

    @property
    def places(self) -> np.ndarray:
        return self.tanks.pose.position[:, :2] @ (1, 1j)

    def send(self, goal: np.ndarray) -> None:
        """They keep their formation. On harder ground, `plan_routes` and an `Autopilot` would do."""
        sent = self.chosen if self.chosen.any() else ~self.chosen
        self.posts[sent] += complex(*goal[:2]) - self.posts[sent].mean()
        self.flags = [goal]

    def step(self) -> None:
        ways = (self.posts - self.places) * np.exp(-1j * self.tanks.pose.yaw)  # right + i ahead
        off_course, there = np.angle(ways / 1j), abs(ways) < 3
        throttle = np.minimum(abs(ways) / 25, 1) * (abs(off_course) < 0.5)
        self.tanks.step(sim.Controls(throttle * ~there, np.clip(2 * off_course, -1, 1) * ~there, brake=there))
        if self.tanks.state.beached.any():
            self.tanks.recover(which=self.tanks.state.beached)


def play(viewer: Viewer, army: Army) -> None:
    middle, height, held, corner = 195 + 80j, 190.0, set(), None
    clock = time.perf_counter()
    while viewer.open:
        target = np.array([middle.real, middle.imag, viewer.terrain.height(middle.real, middle.imag)])
        eye, colours = target + height * np.array([0, -1.3, 1]), np.where(army.chosen[:, None], CHOSEN, OWN)
        viewer.draw([army.tanks], eye=eye, target=target, colours=[colours], markers=army.flags)

        for event in viewer.events():
            if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                return
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                held = held | {event.scancode} if event.type == pygame.KEYDOWN else held - {event.scancode}
            elif event.type == pygame.MOUSEWHEEL:
                height = np.clip(height * 0.85**event.y, 6, 500)
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == 1:
                corner = np.array(event.pos)
            elif (
                event.type == pygame.MOUSEMOTION and corner is not None and abs(corner - event.pos).max() > 5
            ):
                pixels, box = viewer.project(army.tanks.pose.position), np.sort([corner, event.pos], axis=0)
                army.chosen = ((pixels >= box[0]) & (pixels <= box[1])).all(axis=1)
            elif event.type == pygame.MOUSEBUTTONUP and event.button == 1 and corner is not None:
                if abs(corner - event.pos).max() <= 5 and (goal := viewer.pick(*event.pos)) is not None:
                    army.send(goal)
                corner = None

        # A machine that cannot keep up slows the game down, and not the picture.
        ticks = int((time.perf_counter() - clock) / sim.TICK)
        clock += ticks * sim.TICK
        middle += sum(PANS.get(key, 0) for key in held) * height * ticks * sim.TICK
        for _ in range(min(ticks, 3)):
            army.step()


def demonstrate(viewer: Viewer, army: Army, seconds: float) -> None:
    viewer.draw([army.tanks], eye=(195, -150, 200), target=(195, 120, 0))
    starts = army.places
    army.send(viewer.pick(viewer.size[0] / 2, viewer.size[1] / 4))
    while army.tanks.time < seconds:
        army.step()
    print(f"Drove {len(starts):,} tanks for {army.tanks.time:.1f} s.")
    print(f"They went {abs(army.places - starts).mean():.1f} m on average.")


if __name__ == "__main__":
    ground = sim.PerlinTerrain(seed=7, landscape="dunes")
    with Viewer(ground, headless=len(sys.argv) > 1) as window:
        demonstrate(window, Army(ground), float(sys.argv[1])) if sys.argv[1:] else play(window, Army(ground))
