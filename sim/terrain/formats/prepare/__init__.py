"""From a file's samples to ground that can be driven: voids filled, terraces smoothed, a scale chosen."""
