"""From what a user downloaded to one grid: find the maps in folders and archives, and join tiles."""
