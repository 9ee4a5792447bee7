"""Finding a route: a coarse search, checked and mended with the vehicle's true poses."""
