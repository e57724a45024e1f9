"""Keeping the host's clock and the board's in step."""

from random import Random

import pytest

from hal.drivers.link.board_clock import WRAP, BoardClock


@pytest.mark.parametrize("drift", [-0.0005, 0.0005])
def test_the_clocks_keep_in_step_through_drift_delays_wraps_and_a_long_silence(drift):
    random, host = Random(1), 50.0

    def stamp(host_time):
        return round(1e6 * host_time * (1 + drift) - 6e7) % WRAP

    clock, last = BoardClock(stamp(host + 0.02), host), host
    for step in range(30_000):
        host += 1000 if step == 20_000 else 0.02
        time = clock.take(stamp(host + random.uniform(0.002, 0.03)), host)
        assert time - last > -0.03
        last = time
        if step % 20_000 > 100:
            ahead = (clock.stamp(clock.at(host)) - stamp(host) + WRAP // 2) % WRAP - WRAP // 2
            assert 0 < ahead < 9000
