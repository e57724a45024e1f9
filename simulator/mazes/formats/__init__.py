"""Maze file formats. `detect` is the way in: it picks the module that reads a file."""
