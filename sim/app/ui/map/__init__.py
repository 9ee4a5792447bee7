"""The large map. Only `draw` and `sheet` need OpenGL, so a headless script may use the rest."""
