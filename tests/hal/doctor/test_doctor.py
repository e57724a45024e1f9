from dataclasses import replace

import pytest

from hal import load_robot
from hal.config.sensors import WallSensors
from hal.doctor.floor_check import check_floor
from hal.doctor.gyro_check import check_gyro
from hal.doctor.hostcheck import check_host, check_motor_pins
from hal.doctor.input_checks import check_switches
from hal.doctor.live_values import in_words, sample
from hal.doctor.wall_sensor_check import check_sensors
from hal.doctor.wheel_checks import check_wheels
from hal.drivers.sensors import pin
from simulator import Simulation
from simulator.faults import faults_of
from simulator.operator import VirtualOperator
from tests.helpers import ROBOTS, hall

MISWIRINGS = {
    "The left motor is reversed.": ("drive", lambda left, right: (left and -left, right)),
    "The motors are swapped.": ("drive", lambda left, right: (right, left)),
    "The right motor does not turn": ("drive", lambda left, right: (left, 0)),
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
    (finding,) = problems(check_wheels, sim)
    assert finding.what.startswith(verdict)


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


SLOW_I2C = {"sys/bus/i2c/devices/i2c-1/of_node/clock-frequency": (100_000).to_bytes(4)}
PERSIST = "sys/module/pinctrl_{}/parameters/persist_gpio_outputs"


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
        ("pi-zero", SLOW_I2C, "400000"),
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


def about(word, name, root):
    (finding,) = [finding for finding in check_host(load_robot(name), root) if word in finding.what]
    return finding


def test_a_host_check_that_cannot_run_says_so(tmp_path):
    assert not about("I2C", "pi-zero", tmp_path).checked
    assert not about("strict_gpiod", "pi-zero", tmp_path).checked


def test_a_gyro_alone_needs_no_fast_bus(tmp_path):
    finding = about("I2C", "pi-car", host(tmp_path, SLOW_I2C))
    assert (finding.checked, finding.cure) == (True, None)


@pytest.mark.parametrize(("chip", "strict"), [(b"brcm,bcm2837\0", False), (b"brcm,bcm2712\0", True)])
def test_strict_gpiod_is_read_from_the_driver_of_this_model(tmp_path, chip, strict):
    files = {
        PERSIST.format("bcm2835"): b"Y\n",
        PERSIST.format("rp1"): b"N\n",
        "proc/device-tree/compatible": chip,
    }
    finding = about("strict_gpiod", "pi-zero", host(tmp_path, files))
    assert (finding.checked, finding.cure is None, finding.blocking) == (True, strict, False)


def test_every_pin_that_can_run_a_motor_must_boot_low():
    config = load_robot("pi-car")
    board = replace(config.board, left=replace(config.board.left, pwm=14), standby=0)
    findings = check_motor_pins(replace(config, board=board))
    assert [finding.what.split()[2] for finding in findings if finding.cure] == ["0", "14"]


def with_motors(config, **changes):
    return replace(config, motors=replace(config.motors, **changes))


def without_encoders(config):
    left, right = (replace(wheel, disc=None) for wheel in (config.board.left, config.board.right))
    wheels = replace(config.wheels, counts_per_turn=None)
    return replace(config, wheels=wheels, board=replace(config.board, left=left, right=right))


@pytest.mark.parametrize(
    ("config", "friction", "within"),
    [
        (load_robot(), 1.0, 0.15),
        (load_robot("pi-car"), 2.5, 0.4),
        (without_encoders(load_robot("pi-car")), 2.5, 0.6),
    ],
    ids=["quadrature", "discs", "by eye"],
)
def test_a_stiff_motor_is_not_dead_and_its_friction_is_given(config, friction, within):
    sim = Simulation(hall(3, 3), config, actual=with_motors(config, friction=friction))
    (finding,) = problems(check_wheels, sim)
    assert finding.cure.startswith("Set friction = ")
    assert float(finding.cure.split()[3]) == pytest.approx(friction, abs=within)


def test_slow_motors_are_not_miswired():
    config = with_motors(load_robot(), left_gain=475, right_gain=475)
    sim = Simulation(hall(3, 3), config, actual=with_motors(config, left_gain=126, right_gain=126))
    left, right = problems(check_wheels, sim)
    assert all("wired rightly, but slow" in finding.what for finding in (left, right))
    assert float(left.cure.partition("left_gain = ")[2].split()[0]) == pytest.approx(126, rel=0.2)


@pytest.mark.parametrize(
    ("part", "change", "verdict"),
    [
        ("motor_wiring", lambda left, right: (left and -left, right), "The left motor is reversed."),
        ("encoder_wiring", lambda left, right: (right, left), "The discs are swapped."),
        ("encoder_wiring", lambda left, right: (2 * left, right), "Its disc gives too many counts."),
    ],
)
def test_discs_have_no_direction_but_may_bounce(part, change, verdict):
    sim = Simulation(hall(3, 3), "pi-car")
    setattr(sim.world, part, change)
    (finding,) = problems(check_wheels, sim)
    assert finding.what.endswith(verdict)


@pytest.mark.parametrize(
    ("change", "cure"),
    [
        ({}, None),
        ({"scale": -1}, "Set reverse = true in [gyro]."),
        ({"scale": 0.05}, "on its side"),
        ({"scale": 2}, "gyro.scale"),
        ({"bias": 0.5}, "replace the gyro"),
    ],
)
def test_the_gyro_is_judged_by_a_turn_by_hand(change, cure):
    sim = Simulation(hall(3, 3), "pi-car")
    vars(sim.world.gyro).update(change)
    assert [cure in finding.cure for finding in problems(check_gyro, sim)] == ([True] if cure else [])


def with_a_module(**changes):
    config = load_robot()
    keys = {"angle": 90, "reach": 120, "response": "digital", "input": pin.Wiring("pin", 20)} | changes
    return replace(
        config, sensors=WallSensors(config.sensors.named(), ir=replace(config.sensors.left, **keys))
    )


@pytest.mark.parametrize(
    ("active_low", "cures"), [(True, []), (False, ["Set active_low = true in [sensors.ir]."])]
)
def test_a_digital_module_that_is_inverted_is_named_and_no_other_sensor(active_low, cures):
    sim = Simulation(hall(3, 3), with_a_module(active_low=active_low), actual=with_a_module())
    assert [finding.cure for finding in problems(check_sensors, sim)] == cures


def test_live_values_show_every_part():
    config = replace(with_a_module(), gyro=load_robot("pi-car").gyro)
    line = in_words(config, sample(Simulation(hall(3, 3), config).rig, 0.2))
    assert all(part in line for part in ("left ", " mm", "ir on", "target off", " V", "°/s", "counts 0, 0"))


@pytest.mark.parametrize("conditions", ["standard", "rough"])
@pytest.mark.parametrize("name", ["pi-zero", "ukmarsbot", "arduino-bridge", "pico"])
def test_a_tilted_sensor_is_named_and_no_sound_one(name, conditions):
    for seed in range(3):
        sim = Simulation(hall(3, 3), name, seed=seed, conditions=conditions)
        assert problems(check_floor, sim) == []
        if conditions == "standard":
            faults_of(sim.config)["tilted sensor"].inject(sim.world)
            (finding,) = problems(check_floor, sim)
            assert finding.what.startswith("The front sensor sees the floor")


@pytest.mark.parametrize("name", ["pi-zero", "ukmarsbot", "arduino-bridge", "pico", "pi-car"])
def test_an_encoder_that_counts_more_is_named_whatever_its_motor(name):
    sim = Simulation(hall(3, 3), name, conditions="rough", wire=True)
    sim.world.chassis.left.gain = sim.world.chassis.right.gain / 1.27  # so both seem equally fast
    faults_of(sim.config)["miscounting encoder"].inject(sim.world)
    (finding,) = problems(check_wheels, sim)
    assert "The left encoder miscounts." in finding.what


def test_encoders_that_agree_with_each_other_correct_the_file():
    config = load_robot()
    believed = replace(config, wheels=replace(config.wheels, counts_per_turn=119.5))
    (finding,) = problems(check_wheels, Simulation(hall(3, 3), believed, actual=config, wire=True))
    assert float(finding.cure.partition("counts_per_turn = ")[2].split()[0]) == pytest.approx(183, rel=0.04)
