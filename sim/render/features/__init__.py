"""The passes that draw roads and buildings. Lakes and areas are part of the ground's own."""
