"""From a corridor to a smooth line and the speeds along it. This folder needs NumPy."""
