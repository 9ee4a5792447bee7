"""Drawing the scene with OpenGL, one module for each pass."""
