"""What the fixtures of our pytest plugin give a test, and our own hardware tests."""

from micromouse.run.search import GoalMouse
from micromouse.testing.hardware import Hardware
from micromouse.testing.operators import Operator

__all__ = ["GoalMouse", "Hardware", "Operator"]
