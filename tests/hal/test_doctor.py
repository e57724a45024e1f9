from dataclasses import replace

import pytest

from hal import load_robot
from hal.hardware.inputs import pin
from hal.setup.doctor import check_sensors, check_switches, check_wheels
from hal.setup.hostcheck import check_host
from simulator import Simulation
from simulator.operator import VirtualOperator
from tests.helpers import ROBOTS, hall

MISWIRINGS = {
    "The left motor is reversed.": ("drive", lambda left, right: (left and -left, right)),
    "The motors are swapped.": ("drive", lambda left, right: (right, left)),
    "The right motor does not turn.": ("drive", lambda left, right: (left, 0)),
    "The right encoder is reversed.": ("counts", lambda left, right: (left, -right)),
    "The encoders are swapped.": ("counts", lambda left, right: (right, left)),
    "The left encoder does not count.": ("counts", lambda left, right: (0, right)),
}


def problems(check, sim):
    return [finding for finding in check(sim.rig, VirtualOperator(sim.world)) if finding.cure]


@pytest.mark.parametrize("verdict", MISWIRINGS)
@pytest.mark.parametrize("name", ROBOTS)
def test_each_miswired_wheel_is_named_and_nothing_else(name, verdict):
    sim = Simulation(hall(3, 3), load_robot(name), wire=True)
    world, (part, change) = sim.world, MISWIRINGS[verdict]
    setattr(world, "motor_wiring" if part == "drive" else "encoder_wiring", change)
    assert [finding.what for finding in problems(check_wheels, sim)] == [verdict]


@pytest.mark.parametrize("name", ROBOTS)
def test_swapped_sensors_are_named(name):
    actual = load_robot(name)
    left, right = actual.sensors.left, actual.sensors.right
    sensors = replace(
        actual.sensors, left=replace(left, input=right.input), right=replace(right, input=left.input)
    )
    sim = Simulation(hall(3, 3, start=(1, 1)), replace(actual, sensors=sensors), wire=True, actual=actual)
    first, _ = problems(check_sensors, sim)
    assert first.cure == "Give [sensors.left] the `input` that [sensors.right] has now."


def test_an_edge_rate_that_the_pi_cannot_count_is_named():
    config = load_robot()
    config = replace(
        config,
        wheels=replace(config.wheels, counts_per_turn=1400),
        board=replace(config.board, edge_rate=1e5),
    )
    (finding,) = problems(check_wheels, Simulation(hall(3, 3), config, wire=True))
    assert 8000 < int(finding.cure.split()[3]) <= 16_000


def host(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "files", "cure"),
    [
        ("pi-zero", {}, "do_i2c 0"),
        ("pi-zero", {}, "do_spi 0"),
        ("pi-zero", {"sys/class/i2c-adapter/i2c-1/of_node/clock-frequency": (100_000).to_bytes(4)}, "400000"),
        ("ukmarsbot", {}, "do_serial_hw 0"),
        ("ukmarsbot", {"dev/serial0": b"", "proc/cmdline": b"console=serial0,115200"}, "do_serial_cons 1"),
        ("ukmarsbot", {"dev/serial0": b"", "proc/device-tree/model": b"Raspberry Pi 5 Model B"}, "ttyAMA0"),
    ],
)
def test_host_problems_come_with_their_cure(tmp_path, name, files, cure):
    assert any(
        cure in (finding.cure or "") for finding in check_host(load_robot(name), host(tmp_path, files))
    )


def test_a_missing_group_and_a_sound_host(tmp_path, mocker):
    config, root = (
        load_robot("ukmarsbot"),
        host(tmp_path, {"dev/serial0": b"", "proc/cmdline": b"console=tty1"}),
    )
    assert [finding.cure for finding in check_host(config, root)] == [None]
    mocker.patch("os.access", return_value=False)
    assert "usermod -aG dialout" in next(check_host(config, root)).cure


@pytest.mark.parametrize(
    ("name", "change", "cure"),
    [
        ("pi-zero", {"active_low": False}, "Set threshold = 0.5 and active_low = true in [target]."),
        ("pi-zero", {"input": pin.Wiring("pin", 21)}, "Check its cable"),
        ("ukmarsbot", {"threshold": 1000}, "Set threshold = 200 and active_low = false in [target]."),
    ],
)
def test_a_target_sensor_that_would_lie_is_named(name, change, cure):
    actual = load_robot(name)
    believed = replace(actual, target=replace(actual.target, **change))
    (finding,) = problems(check_switches, Simulation(hall(3, 3), believed, wire=True, actual=actual))
    assert finding.cure.startswith(cure)
