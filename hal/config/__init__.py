"""The robot file: its sections, how it is read, and what it is checked for."""
