"""Finding the robot's place, at the start and after it is lost."""
