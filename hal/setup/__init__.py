"""What takes a builder from parts to a first run: checks and calibration."""
