"""Sensors and switches, one kind to a module. `driver` in an `input` key names the module."""
