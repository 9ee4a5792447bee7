"""The rally: stages on any ground, the race against rivals, and records with their ghosts."""
