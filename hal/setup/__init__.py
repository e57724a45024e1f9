"""What takes a builder from parts to a first run: checks, calibration and the systemd unit."""
