"""The command line: its flags, their checks, and what they set a run to do."""
