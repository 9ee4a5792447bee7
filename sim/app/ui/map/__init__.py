"""The map and the minimap. Only `draw` and `minimap` need OpenGL, so a headless script may use the rest."""
