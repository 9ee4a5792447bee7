"""Synthesised sounds, as NumPy arrays from -1 to 1. `platform.speaker` plays them."""

RATE = 22_050  # samples a second
