"""Pictures: cameras and meshes in NumPy, thin OpenGL wrappers, and one module for each pass."""
