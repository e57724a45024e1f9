"""Reflective sensors with an emitter pin, and digital modules."""

from dataclasses import replace

import pytest

from hal import RobotFileError
from simulator import Simulation
from tests.hal.drivers.sensors.helpers import JITTERY, Bench, microsecond_clock, robot, virtual_host
from tests.helpers import hall

EMITTER = 20


def reflective(channel, emitter=EMITTER):
    wiring = {"driver": "mcp3008", "channel": channel, "emitter": emitter}
    return {"response": "reflective", "scale": 880.0, "period": 0.002, "input": wiring}


def pulsed(ambient=0.05):
    bench = Bench(
        robot(left=reflective(1), right=reflective(2)), replace(JITTERY, ambient=(ambient, ambient))
    )
    bench.world.sensors["left"].covered = 88
    bench.world.sensors["right"].covered = 44
    return bench


def left_sensor(mocker, clock=None):
    """Open one pulsed sensor. Gives its host, its driver, and a spy on the transfers of the SPI bus."""
    config = robot(left=reflective(1))
    host = virtual_host(config, clock)
    converter = host.pins.spi()
    mocker.patch.object(host.pins, "spi", return_value=converter)
    transfer = mocker.patch.object(converter, "transfer", return_value=bytes(3))
    return host, config.sensors.left.input.open(host, 0.002), transfer


def digital(**wiring):
    return {"response": "digital", "reach": 150, "period": 0.03, "input": wiring}


def test_sensors_that_share_an_emitter_read_lit_minus_dark_and_leave_it_off():
    bench = pulsed()
    samples = bench.run(0.05)
    assert [list(samples[side].values()) for side in ("left", "right")] == [[100] * 5, [400] * 5]
    assert bench.host.pins.pin(EMITTER).output == 0
    always_dark = replace(bench.world.config.sensors.left.input, emitter=None).open(bench.host, 0)
    assert always_dark.read() == 51


def test_a_dazzled_sensor_gives_no_sample_rather_than_a_far_wall():
    assert pulsed(ambient=0.97).values("left", 0.03) == []


def test_a_failed_conversion_leaves_the_emitter_off(mocker):
    host, sensor, transfer = left_sensor(mocker)
    transfer.side_effect = [bytes(3), OSError("the bus has failed")]
    with pytest.raises(OSError, match="the bus has failed"):
        sensor.read()
    assert host.pins.pin(EMITTER).output == 0


def test_on_real_time_the_phototransistor_settles_before_and_after_the_lit_reading(mocker):
    clock, events = microsecond_clock(mocker), []
    host, sensor, transfer = left_sensor(mocker, clock)
    host.pins.pin(EMITTER).listener = lambda: events.append(clock.now())
    transfer.side_effect = lambda words: events.append(clock.now()) or bytes(3)
    sensor.read()
    _, on, lit, off = events
    assert 150e-6 <= lit - on < 200e-6
    assert 150e-6 <= clock.now() - off < 200e-6


@pytest.mark.parametrize(
    ("keys", "why"), [(reflective(1, 12), "pin 12 is also used"), (reflective(0), "is the same input")]
)
def test_an_emitters_pin_or_its_channel_may_have_no_other_use(keys, why):
    with pytest.raises(RobotFileError, match=why):
        robot(left=keys)


def test_a_digital_module_on_a_pin_is_sampled_once_a_period_and_a_switch_at_every_step():
    bench = Bench(robot(proximity=digital(driver="pin", pin=21)))
    samples = bench.run(0.3)
    assert len(samples["proximity"]) == pytest.approx(10, abs=1)
    assert len(samples["button"]) == 30


@pytest.mark.parametrize(
    ("name", "wiring"),
    [("pi-zero", {"driver": "pin", "pin": 21}), ("arduino-bridge", {"driver": "board", "channel": "D8"})],
)
def test_a_digital_module_is_low_before_a_wall(name, wiring):
    sim = Simulation(hall(1, 2), robot(name, proximity=digital(**wiring)), wire=True, conditions=JITTERY)
    board, world = sim.rig.board, sim.world
    for distance, level in ((100, 0), (300, 1)):
        world.sensors["proximity"].covered = distance
        levels = []
        for _ in range(8):
            world.advance_to(world.time + 0.02)
            levels.append(board.read().ranges[3])
            board.set_volts(0, 0)
        assert set(levels[4:]) - {None} == {level}
