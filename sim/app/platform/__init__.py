"""SDL: the window, its OpenGL context and sound."""
