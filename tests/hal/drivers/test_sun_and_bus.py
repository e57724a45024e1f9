"""Sunlight and a dead I2C bus are named: at the opening, by `doctor`, and in a run."""

import math
from dataclasses import replace

import pytest

from controller import find
from hal import RobotFault, load_robot
from hal.config.load import read_robot_file
from hal.config.sensors import WallSensors
from hal.doctor.input_checks import check_inputs
from hal.doctor.live_values import sample
from hal.doctor.wall_sensor_check import check_floor
from hal.drivers.dazzle import DAZZLED, DazzleWatch
from hal.rig import Rig
from simulator import Simulation
from simulator.conditions import IDEAL
from simulator.faults import faults_of, strike
from simulator.mazes.generate import corridor
from simulator.operator import VirtualOperator
from simulator.physics.world import World
from simulator.wire.host import VirtualHost
from tests.firmware.helpers import on_our_firmware
from tests.helpers import skip_localisation


def with_inputs(config, **changes):
    sensors = config.sensors.named().items()
    changed = {name: replace(each, input=replace(each.input, **changes)) for name, each in sensors}
    return replace(config, sensors=WallSensors(changed))


PI_ZERO, PICO = load_robot(), load_robot("pico")
ALWAYS_LIT = with_inputs(PICO, emitter=None)
BEHIND_FIRMWARE = on_our_firmware(PI_ZERO)
ON_A_BUS = pytest.mark.parametrize("config", [PI_ZERO, BEHIND_FIRMWARE], ids=["pi", "firmware"])


def fault_of_a_run(config, wire, kind):
    """Search a corridor, strike the robot with this kind of trouble on the way, and return the fault."""
    with Simulation(replace(corridor(12), goals=frozenset()), config, conditions=IDEAL, wire=wire) as sim:
        if config is ALWAYS_LIT:
            strike(sim.world, faults_of(sim.config)[kind], after=6)
        else:  # its driver can tell at any time, so the run may be short
            skip_localisation(sim.robot)
            strike(sim.world, faults_of(sim.config)[kind], after=1)
        with pytest.raises(RobotFault) as fault:
            find(sim.robot)
    return fault.value


@pytest.mark.parametrize(
    ("config", "wire"),
    [
        pytest.param("pi-zero", False, id="ambient rate, physics"),
        pytest.param("pi-zero", True, id="ambient rate, wire"),
        pytest.param("ukmarsbot", False, id="ukmarsey, physics"),
        pytest.param("ukmarsbot", True, id="ukmarsey, wire"),
        pytest.param(PICO, False, id="pulsed, physics"),
        pytest.param(PICO, True, id="pulsed, wire"),
        pytest.param(ALWAYS_LIT, False, id="always lit, physics"),
        pytest.param(ALWAYS_LIT, True, id="always lit, wire", marks=pytest.mark.soak),
    ],
)
def test_a_run_names_the_sun(config, wire):
    fault = fault_of_a_run(config, wire, "sunlight")
    assert fault.causes[0] == "sunlight"
    assert "Draw the curtains" in str(fault)


@pytest.mark.parametrize("driver", ["vl53l0x", "vl53l1x", "vl53l4cd"])
def test_no_echo_is_the_sun_only_if_the_chip_says_so(tmp_path, driver):
    path = tmp_path / "robot.toml"
    path.write_text(read_robot_file("pi-zero").replace("vl53l4cd", driver), "utf-8")
    sim = Simulation(corridor(3), path, conditions=IDEAL, wire=True)
    sim.world.chassis.lift()
    assert sample(sim.rig, 0.4)["front"] == math.inf
    sim.world.sensors["front"].sunlit = True
    with pytest.raises(RobotFault, match="Sunlight blinds the front sensor"):
        sample(sim.rig, 0.4)


def test_a_glint_is_no_sample_and_no_fault():
    watch = DazzleWatch()
    raws = [DAZZLED, DAZZLED, 80, DAZZLED, None]
    assert [watch.screen({"left": raw}, 0.1 * i)["left"] for i, raw in enumerate(raws)] == [
        None,
        None,
        80,
        None,
        None,
    ]
    with pytest.raises(RobotFault, match="left"):
        watch.screen({"left": DAZZLED}, 0.5)


def test_a_robot_may_wait_for_its_button_in_the_sun():
    sim = Simulation(corridor(3), "pi-zero")
    world = sim.world

    def carry_it_into_the_shade():
        world.sensors["left"].sunlit = world.time < 1
        world.button_pressed = 1.5 < world.time < 1.8

    world.watchers.append(carry_it_into_the_shade)
    sim.rig.wait_for_button(5)
    assert world.time == pytest.approx(2.5, abs=0.2)


def test_doctor_tells_the_sun_from_the_floor_without_an_emitter_pin():
    sim = Simulation(corridor(3), ALWAYS_LIT, wire=True)
    sim.world.sensors["right"].sunlit = True
    (finding,) = check_floor(sim.rig, VirtualOperator(sim.world))
    assert finding.what.startswith("Sunlight floods the right sensor")


@pytest.mark.parametrize(("config", "wire"), [(PI_ZERO, False), (PI_ZERO, True), (BEHIND_FIRMWARE, True)])
def test_a_run_names_a_dead_bus(config, wire):
    assert fault_of_a_run(config, wire, "dead bus").causes == ["i2c bus"]


@ON_A_BUS
def test_a_dead_bus_is_named_at_the_opening(config):
    world = World(corridor(3), config)
    world.i2c_is_dead = True
    with pytest.raises(RobotFault, match="Nothing answers on the I2C bus") as fault:
        Rig.open(config, VirtualHost(world))
    assert fault.value.causes == ["i2c bus"]


def test_a_bus_that_one_chip_answers_on_is_not_dead():
    host = VirtualHost(World(corridor(3), PI_ZERO))
    host.i2c.chips["left"].plugged = host.i2c.chips["front"].plugged = False
    with pytest.raises(RobotFault, match="The left sensor does not start"):
        Rig.open(PI_ZERO, host)


@ON_A_BUS
def test_doctor_names_a_bus_that_dies_and_none_of_its_sensors(config):
    sim = Simulation(corridor(3), config, wire=True)
    sim.world.i2c_is_dead = True
    sim.rig.idle(0.1)
    findings = [each.what for each in check_inputs(sim.rig, sample(sim.rig, 0.3)) if each.cure]
    assert findings == ["Nothing answers on the I2C bus: not one of left, front, right."]
