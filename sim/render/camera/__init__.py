"""Cameras, as pure maths."""
