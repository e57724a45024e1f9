"""The pose filter: an extended Kalman filter that learns the errors of wheels and sensors beside the pose."""
