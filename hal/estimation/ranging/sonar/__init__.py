"""Sonars, which no fan of rays describes."""
