"""Without `--robot`, the hardware tests run on four shipped robots, through their drivers."""

import pytest

from tests.helpers import SERIAL_ROBOTS

LONG_TESTS = {"test_one_cell", "test_turns", "test_a_refused_move", "test_cheese", "test_find"}
"""`make test` runs these on the first robot alone, and `make soak` on the others."""


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    if "micromouse_bench" not in metafunc.fixturenames or option("--robot"):
        return
    robots = []
    for name in ["pi-zero", *SERIAL_ROBOTS, "pico"]:
        marks = [pytest.mark.simulation(robot=name, wire=option("--sim") != "physics")]
        if name != "pi-zero" and metafunc.function.__name__ in LONG_TESTS:
            marks.append(pytest.mark.soak)
        robots.append(pytest.param(name, marks=marks))
    metafunc.parametrize("micromouse_bench", robots, indirect=True)
