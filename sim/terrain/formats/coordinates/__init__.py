"""From a file's coordinates and units to metres on the ground."""
