"""What stops the motors, and what says why."""
