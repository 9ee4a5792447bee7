"""How a vehicle moves in time: controls, steering, suspension and barriers."""
