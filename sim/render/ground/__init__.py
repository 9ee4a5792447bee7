"""Drawing the ground: a clipmap around the vehicle, and what lies on it."""
