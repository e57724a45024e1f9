"""Running somebody's own search, in a process of its own, against any of our mice."""
