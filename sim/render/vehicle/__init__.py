"""Drawing vehicles, and the marks and dust that they leave."""
