"""Running somebody's own search, in a process of its own and within bounds, against any of our mice."""
