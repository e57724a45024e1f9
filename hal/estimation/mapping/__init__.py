"""What the robot has learned of the maze: its walls, its posts and its floor."""
