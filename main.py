"""Starts Hilldrive. `python main.py --help` lists the flags."""

import sys

from sim.app import main

if __name__ == "__main__":
    sys.exit(main())
