"""Things on the ground: roads, buildings, water and areas, as shapes that know nothing of any terrain."""
