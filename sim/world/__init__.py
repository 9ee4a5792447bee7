"""Vehicles on a terrain, in time: controls in, state out. Nothing here reads a clock, a key or a global."""

from sim.vehicles.dynamics.controls import TICK, Controls
from sim.world.fleet import Fleet
from sim.world.state import FleetState, State
from sim.world.world import World

__all__ = ["TICK", "Controls", "Fleet", "FleetState", "State", "World"]
