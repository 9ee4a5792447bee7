"""Finding a route: a coarse search, checked and repaired with the vehicle's true poses."""
