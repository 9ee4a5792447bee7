"""The menu: its pages, how keys and the mouse move through them, and its drawing."""
