"""Logs: their files, and what a simulator adds to a robot's records."""
