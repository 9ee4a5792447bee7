"""The live numbers that X shows over the drive. The lesson draws with the same parts."""
