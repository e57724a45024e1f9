"""Seeing a run: its log, the page that plays it, and pictures of mazes."""
