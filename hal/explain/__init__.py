"""Explaining a recorded run: what differs from the robot's file, and what to do about it."""
