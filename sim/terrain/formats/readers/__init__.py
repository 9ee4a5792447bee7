"""A reader for each binary format. Each gives a Grid."""
