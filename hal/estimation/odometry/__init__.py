"""Odometry: how far the robot has gone by its wheels and its gyro. Each kind has a class."""
