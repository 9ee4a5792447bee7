"""Things put on the ground to guide the driver: ribbons, gates and signs. None of them is solid."""
