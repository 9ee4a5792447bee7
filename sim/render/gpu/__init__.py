"""Thin wrappers around OpenGL: programs, buffers, framebuffers and a 2D canvas."""
