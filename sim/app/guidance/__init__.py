"""Getting somewhere: the route in hand, the autopilot as the driver, and the tour."""
