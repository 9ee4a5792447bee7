"""The order of the lesson's steps. `ui.explain` draws them."""

from sim.world import World

OVERVIEW = "overview"
_STEPS = {
    "basic": (OVERVIEW, "rays", "triangles", "midpoints", "axes", "belly", "body"),
    "sprung": (OVERVIEW, "rims", "springs", "weight", "balance"),
}


def steps_for(world: World) -> list[str]:
    """Only a vehicle with tracks has the belly rule."""
    return [step for step in _STEPS[world.contact] if step != "belly" or world.vehicle.tracks]


def step_shown(world: World, wanted: str) -> str:
    """After a change of contact or vehicle, the wanted step may not apply."""
    return wanted if wanted in steps_for(world) else OVERVIEW
