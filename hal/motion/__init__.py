"""Making the robot go: moves become a path, and each control step follows it and drives the wheels."""
