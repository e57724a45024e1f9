"""Carrying out a controller's calls, cell by cell."""
