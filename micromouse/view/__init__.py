"""Seeing a run: the page that plays it, the live map, and pictures of mazes."""
