"""Models of what stands on the ground: trees, rocks and undergrowth, each one unit high."""
