"""The control step: following a path, and driving the wheels."""
