"""Keys, gamepad and scripts, and the actions that they are bound to."""
