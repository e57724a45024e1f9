from pathlib import Path

import pytest

from hal import load_robot
from micromouse.bench import cable
from micromouse.bench.harness import Benchmark, Report
from micromouse.run.pool import Case
from micromouse.run.setting import Level, Setting
from simulator import load_maze


def stop(holding, speed=600.0):
    """Instants 5 ms apart: a steady speed for so many seconds, and then braking at 4000 mm/s²."""
    speeds = [min(max(speed - 4000 * (tick / 200 - holding), 0), speed) for tick in range(200)]
    return [cable.Instant(tick / 200, each, each) for tick, each in enumerate(speeds)]


@pytest.mark.parametrize(("holding", "in_time"), [(0.06, True), (0.3, False), (2, False)])
def test_a_stop_is_measured(holding, in_time):
    pull = cable.measure_stop(stop(holding), 3400, contact=False)
    assert pull.seconds_to_brake == pytest.approx(holding if holding < 1 else float("inf"), abs=0.006)
    assert pull.distance == pytest.approx(min(600 * holding + 45, 597), abs=1)
    assert pull.stopped_within(600, 3400) is in_time


@pytest.mark.soak
def test_pulls_of_the_cable(one_process):
    cases = [Case(Path("contest"), load_maze("contest"), seed=4)]
    report = cable.measure(Benchmark("pico", Setting(load_robot("pico"), None, Level.WIRE), cases, Report()))
    assert report.failures == []
    for run in (report.figures["search"], report.figures["speed_run"]):
        assert run["pulls"] > 2
        assert run["without_contact"] == run["within_distance"] == run["pulls"]
    search = report.figures["search"]  # at racing speed, a hop can interrupt the braking
    assert search["braking_within_100_ms"] == search["pulls"]
