"""Meshes in NumPy alone, shared by drawing and export."""
