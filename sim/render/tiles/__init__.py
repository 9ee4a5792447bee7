"""The ground from above in square tiles, for the top camera, the map and the minimap."""
