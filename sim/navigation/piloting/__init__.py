"""Following a route: steering, traffic, and getting free again."""
