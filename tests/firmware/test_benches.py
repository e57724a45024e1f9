"""The benchmarks of the link must be able to fail."""

import pytest

from hal.drivers.link import frames as host_frames
from micromouse.bench import cable, frames
from micromouse.run.pool import Case
from micromouse.run.setting import Level, Setting
from simulator import load_maze
from tests.firmware.helpers import PICO


def stop(holding, speed=600.0):
    """Instants 5 ms apart: a steady speed for so many seconds, and then braking at 4000 mm/s²."""
    speeds = [min(max(speed - 4000 * (tick / 200 - holding), 0), speed) for tick in range(200)]
    return [cable._Instant(tick / 200, each, each) for tick, each in enumerate(speeds)]


@pytest.mark.parametrize(("holding", "in_time"), [(0.06, True), (0.3, False), (2, False)])
def test_a_stop_is_measured(holding, in_time):
    pull = cable._judge(stop(holding), 3400, contact=False)
    assert pull.seconds_to_brake == pytest.approx(holding if holding < 1 else float("inf"), abs=0.006)
    assert pull.distance == pytest.approx(min(600 * holding + 45, 597), abs=1)
    assert pull.stopped_within(600, 3400) is in_time


@pytest.mark.soak
@pytest.mark.parametrize("prepare", [cable._search, cable._speed_run])
def test_pulls_of_the_cable(prepare):
    trial = cable._try(Setting(PICO, None, Level.WIRE), prepare, Case(None, load_maze("contest"), 1))
    assert (trial.fault, len(trial.pulls) > 2) == (None, True)
    assert all(pull.seconds_to_brake <= 0.1 and not pull.contact for pull in trial.pulls)


def test_damaged_frames_are_counted_if_a_parser_takes_them(monkeypatch):
    assert frames._try(0, (0, 200)) == (0, 0, 0)
    monkeypatch.setattr(host_frames, "_decoded", lambda piece: piece[1:] and host_frames.Frame(*piece[:2]))
    firmware, host, _ = frames._try(0, (0, 200))
    assert (firmware, host > 100) == (0, True)
