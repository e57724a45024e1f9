"""Mazes as they really are, their files, and random ones."""
