"""The world's clock."""

import math
import statistics
from collections import Counter

from pytest import approx  # noqa: PT013

from simulator import IDEAL
from simulator.physics.world import World
from tests.simulator.helpers import CORRIDOR, ROBOT, span


def test_a_sleeper_wakes_when_the_scheduler_lets_it():
    world = World(CORRIDOR, ROBOT, 0, IDEAL)
    world.scheduler.add_pause(0.25, every=10, first=0.1)
    world.sleep_until(0.1)
    assert world.now() == approx(0.35)


def test_the_loop_wakes_late_and_has_short_and_long_pauses():
    scheduler, now, delays = World(CORRIDOR, ROBOT).scheduler, 0, []
    while now < 600:
        due = now + 0.05
        now = scheduler.wake_up(due)
        delays.append(now - due)
    pauses = Counter(math.floor(1000 * delay / 5) * 5 for delay in delays)  # ms
    assert set(pauses) <= {0, 30, 100, 130}
    assert pauses[30] == approx(60, rel=0.25)
    assert pauses[100] == approx(10, rel=0.25)
    jitter = [delay for delay in delays if delay < 0.03]
    assert span(jitter) == approx((0, 0.003), abs=5e-5)
    assert statistics.fmean(jitter) == approx(0.0015, abs=5e-5)
