"""Where the robot is, and which walls are round it."""
