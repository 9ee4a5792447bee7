"""What lasts between runs: the settings, in a readable file."""
