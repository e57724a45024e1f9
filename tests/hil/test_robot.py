"""The tests of `micromouse robot test`. `--robot FILE` drives a real robot, unless with `--sim`."""

from micromouse.testing.suite import *  # noqa: F403
