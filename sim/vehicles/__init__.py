"""Vehicles: their definitions and files, how they stand on the ground, and how they drive."""
