"""Exploring a maze of known size, for a race."""
