"""Measuring a robot in a closed corridor."""
