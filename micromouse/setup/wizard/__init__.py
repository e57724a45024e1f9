"""`robot init` at a terminal: from what a robot is made of, to its file and its wiring."""
