"""Maze file formats, one to a module."""
