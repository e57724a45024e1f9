"""The simulated world: walls, a body with motors and sensors, and time."""
