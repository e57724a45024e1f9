"""Whole runs of the robot on our firmware, with a host and a link that are unkind."""

import json
import math
from dataclasses import replace

import pytest

from controller import WallMap, find, plan
from controller.exploration.survey import sites_to_expect
from hal import RobotFault, calibrate, load_robot
from hal.config.load import dump_robot, parse_robot
from hal.doctor.boards import check_link
from hal.journal.records import StepRecord
from hal.journal.replay import first_difference
from micromouse.logs.encoding import compact_json, from_json, to_json
from simulator import IDEAL, ROUGH, STANDARD, Simulation
from simulator.mazes.generate import corridor
from tests.firmware.helpers import PICO, WIFI, Bench, on_our_firmware, pico_with
from tests.hal.runs.helpers import jam_the_first_turn, soak_except
from tests.helpers import exact_start, example, hall, once, skip_localisation, with_sensors

PAUSES = replace(STANDARD, stall_seconds=0.25, stall_every=0.8)
NOISE = replace(STANDARD, reply_errors=0.002, command_errors=0.002)
RADIO = replace(STANDARD, link_delays=(0.002, 0.005, 0.009, 0.014, 0.025))
POOR_LINKS = [(pico_with(uart=(0, 1)), NOISE), (pico_with(port=WIFI), RADIO)]


def rushing(cells=12):
    """A robot at its top speed in a long corridor."""
    sim = Simulation(hall(1, cells + 1), PICO, conditions=replace(IDEAL, sensor_noise=2), wire=True)
    robot = skip_localisation(sim.robot)
    robot.expect({(0, 2 * cell + 1): False for cell in range(cells)})
    robot.rush("up", cells)
    for _ in range(4):
        robot.move("up")
    assert sim.world.chassis.speed > 1400
    return sim


@pytest.mark.parametrize(
    ("config", "conditions"),
    [(PICO, PAUSES), *(pytest.param(*link, marks=pytest.mark.soak) for link in POOR_LINKS)],
)
def test_a_search_is_clean_and_replays_from_its_log(config, conditions):
    records = []
    with Simulation("practice", config, seed=2, conditions=conditions, wire=True) as sim:
        sim.rig.journal = records.append
        assert find(sim.robot)
    assert sim.cell == (2, 2)
    assert sim.contacts == 0
    logged = [from_json(json.loads(compact_json(to_json(record)))) for record in records]
    steps, difference = first_difference(config, logged)
    assert difference is None
    assert steps > 250


@pytest.mark.parametrize(("config", "conditions"), POOR_LINKS, ids=["noisy uart", "wi-fi"])
def test_it_drives_cleanly_over_a_poor_link(config, conditions):
    with Simulation(hall(1, 3, cheese=(0, 2)), config, seed=1, conditions=conditions, wire=True) as sim:
        assert find(skip_localisation(sim.robot))
    assert sim.cell == (0, 2)
    assert sim.contacts == 0


def test_a_host_that_pauses_at_top_speed_leaves_the_robot_at_rest_and_carries_on():
    with rushing() as sim:
        chassis, began = sim.world.chassis, sim.world.chassis.y
        sim.world.advance_to(sim.world.time + 0.05)
        assert chassis.speed > 1400
        sim.world.advance_to(sim.world.time + 0.05)
        assert chassis.speed < 1450
        sim.world.advance_to(sim.world.time + 5)
        assert chassis.speed == 0
        assert not sim.world.powered
        assert chassis.y - began < 1500**2 / (2 * 3400) + 150
        assert all(sim.robot.move("up") for _ in range(8))
    assert sim.cell == (0, 12)
    assert sim.contacts == 0


def test_a_pose_survives_a_stop_in_a_curve_that_no_sample_tells_of():
    sim = Simulation(hall(4, 6), PICO, conditions=IDEAL, wire=True, wall_correction=False)
    world, board = sim.world, sim.host.firmware
    records, stops, beliefs = [], [], []
    sim.rig.journal = records.append
    robot = skip_localisation(sim.robot)

    def lose_the_link():
        board.connected, began = False, world.time
        once(sim, lambda: world.time > began + 1.4, regain_the_link)

    def regain_the_link():
        assert not world.powered
        board.connected, ended = True, world.time
        stops.append((world.chassis.x, world.chassis.y, world.chassis.heading))
        once(sim, lambda: world.time > ended + 0.06, note_the_belief)

    def note_the_belief():
        beliefs.append([record.pose for record in records if isinstance(record, StepRecord)][-1])

    once(sim, lambda: world.chassis.heading < 1.5, lose_the_link)
    robot.move("up")
    robot.move("right")
    [(x, y, heading)], [belief] = stops, beliefs
    assert 0.1 < heading < 1.3
    assert belief[:2] == pytest.approx((x, y), abs=4)


@pytest.mark.parametrize(("cable", "seconds"), [("plugged", 0.05), ("connected", 2.1)])
def test_a_pulled_cable_is_a_fault_and_the_board_stops_by_itself(cable, seconds):
    sim = rushing()
    setattr(sim.host.firmware, cable, False)
    pulled = sim.world.time
    with sim:
        with pytest.raises(RobotFault) as fault:
            sim.robot.pause(5)
        assert sim.world.time - pulled < seconds
    sim.world.advance_to(pulled + 3)
    assert fault.value.causes == ["cable"]
    assert sim.contacts == 0
    assert not sim.world.powered


def test_a_robot_whose_samples_stop_coming_is_not_driven_blind():
    sim = rushing()
    sim.host.firmware.to_host.write = lambda data: None
    sim.robot.pause(0.7)
    assert sim.world.chassis.speed == 0


def test_a_blocked_wheel_is_named():
    sim = Simulation("practice", PICO, wire=True)
    once(sim, lambda: sim.cell == (0, 1), lambda: setattr(sim.world.chassis.left, "jammed", True))
    with pytest.raises(RobotFault) as fault, sim:
        find(skip_localisation(sim.robot))
    assert "left wheel" in fault.value.causes[:2]


@pytest.mark.parametrize(
    ("conditions", "cure"),
    [
        (STANDARD, None),
        (replace(STANDARD, reply_errors=0.004), "cable"),
        (replace(STANDARD, command_errors=0.01), "cable"),
        (replace(STANDARD, link_delays=(0.002, 0.08)), "Wi-Fi"),
    ],
)
def test_the_doctor_judges_the_link(conditions, cure):
    bench = Bench(conditions=conditions).open()
    finding = check_link(bench.rig, bench.board)
    assert cure in finding.cure if cure else not finding.cure


@pytest.mark.parametrize(
    ("driver", "gyro"), [("vl53l4cd", "mpu6050"), ("vl53l0x", "lsm6ds"), ("vl53l1x", None), ("vl6180x", None)]
)
def test_the_makers_drivers_set_chips_up_and_the_firmware_polls_them(driver, gyro):

    text = dump_robot(on_our_firmware(load_robot())).replace("vl53l4cd", driver).replace("200.0", "180.0")
    text += f'[gyro]\ninput = {{ driver = "{gyro}" }}' if gyro else ""
    bench = Bench(parse_robot(text, "my.toml")).open()
    bench.chassis.hand_turn_rate = 0.1
    steps = list(bench.rig.steps(0.5))[5:]
    left = [readings.ranges[0] for readings in steps if readings.ranges[0] is not None]
    assert len(left) > len(steps) / 2
    assert left[-1] == pytest.approx(bench.world.level("left"), abs=2)
    assert steps[-1].battery == bench.world.level("battery")
    assert steps[-1].gyro == (pytest.approx(0.1, abs=0.01) if gyro else None)


def test_a_chip_that_is_unplugged_is_named_at_the_start_and_is_silent_later():
    bench = Bench(on_our_firmware(load_robot()))
    bench.mcu.circuit.bus.chips["front"].plugged = False
    with pytest.raises(RobotFault, match="The front sensor does not start"):
        bench.open()
    bench = Bench(on_our_firmware(load_robot())).open()
    bench.mcu.circuit.bus.chips["front"].plugged = False
    heard = [readings.ranges for readings in bench.rig.steps(0.3)][3:]
    assert [any(ranges) for ranges in zip(*heard, strict=True)] == [True, False, True]


def test_sonars_take_turns_and_give_each_sample_once():
    bench = Bench(on_our_firmware(load_robot("pi-car"))).open()
    left, front, right = zip(*(readings.ranges for readings in bench.rig.steps(0.62)), strict=True)
    for side in (left, right):
        assert [raw for raw in side if raw][:9] == pytest.approx([bench.world.level("left")] * 9, abs=1)
        assert sum(map(bool, side)) <= 11
    assert all(raw is None or raw > 600 for raw in front)  # no wall is near, and no other sonar is heard


def test_a_pulsed_sensor_leaves_out_the_ambient_light_and_says_nothing_when_dazzled():
    bench = Bench(conditions=replace(IDEAL, ambient=(0.3, 0.3))).open()
    assert bench.board.read().ranges[0] == pytest.approx(bench.world.level("left"), abs=1)
    assert Bench(conditions=replace(IDEAL, ambient=(0.99, 0.99))).open().board.read().ranges[0] is None


def test_a_slow_sensor_is_not_sampled_twice():
    slow = replace(PICO.sensors.left, period=0.04, input=replace(PICO.sensors.left.input, emitter=None))
    bench = Bench(with_sensors(PICO, left=slow, front=PICO.sensors.front)).open()
    left, front = zip(*(readings.ranges for readings in bench.rig.steps(0.4)), strict=True)
    assert left.count(None) == pytest.approx(10, abs=1)
    assert front.count(None) == 0


def test_the_led_is_the_boards():
    bench = Bench().open()
    assert not bench.mcu.circuit.pin(12).output
    bench.rig.robot()
    assert bench.mcu.circuit.pin(12).output
    bench.rig.__exit__(None, None, None)
    bench.wait(0.02)
    assert not bench.mcu.circuit.pin(12).output


@pytest.mark.soak
@pytest.mark.parametrize(
    "robot", [load_robot("pi-car"), example("five-sensors")], ids=lambda robot: robot.name
)
def test_other_parts_find_the_cheese(robot):
    with Simulation("practice", on_our_firmware(robot), seed=1, wire=True) as sim:
        assert find(sim.robot)
    assert sim.cell == (2, 2)
    assert sim.contacts == 0


@pytest.mark.soak
def test_calibrate_measures_the_motors_that_the_firmware_is_then_told_of():
    with Simulation(corridor(3), PICO, seed=4, conditions=ROUGH, wire=True) as sim:
        measured = calibrate(sim.rig.board, PICO, sim.rig.clock)
    left, chassis = sim.world.chassis.left, sim.world.chassis
    assert measured.motors.left_gain == pytest.approx(left.gain * left.size * chassis.charge / 8, rel=0.08)
    assert measured.wheels.track == pytest.approx(chassis.track, rel=0.015)
    with Simulation("small", measured, seed=4, conditions=ROUGH, wire=True, actual=PICO) as run:
        assert find(run.robot)
    assert sim.contacts == run.contacts == 0


def test_a_silent_link_does_not_use_up_the_time_for_sensing_the_floor():
    with Simulation(hall(1, 1, cheese=(0, 0)), PICO, conditions=IDEAL, wire=True) as sim:
        robot, board, began = skip_localisation(sim.robot), sim.host.firmware, sim.world.time
        board.connected = False
        once(sim, lambda: sim.world.time > began + 1.5, lambda: setattr(board, "connected", True))
        assert robot.hasCheese()


def test_a_speed_run_goes_on_gently_after_the_robot_has_stopped_by_itself():
    maze = hall(1, 16, cheese=(0, 15))
    sim, walls, resumed = exact_start(maze, PICO, wire=True), WallMap.of(maze), []
    world, chassis, board = sim.world, sim.world.chassis, sim.host.firmware

    def pull():
        board.connected, back = False, world.time + 1
        once(sim, lambda: world.time > back, plug_in)

    def plug_in():
        board.connected, stood_at = True, chassis.y
        world.watchers.append(lambda: resumed.append((chassis.y - stood_at, chassis.speed)))

    once(sim, lambda: chassis.speed > 1200, pull)
    with sim:
        sim.robot.expect(sites_to_expect(walls))
        sim.robot.follow(plan(walls, sim.rig.agility))
    assert (sim.cell, sim.contacts) == ((0, 15), 0)
    assert max(speed for driven, speed in resumed if driven < 180) < 700
    assert max(speed for _, speed in resumed) > 1100


@pytest.mark.parametrize(
    "is_due",
    [lambda chassis: chassis.turn_rate < -2, lambda chassis: chassis.speed > 200],
    ids=["turn", "line"],
)
def test_a_stop_before_a_speed_run_does_not_slow_it(is_due):
    """The link falls silent in an earlier route: in its turn on the spot, or on its line."""
    one_cell = plan(WallMap.of(hall(2, 1, cheese=(1, 0))), PICO.agility)

    def seconds(falls_silent):
        sim = exact_start(hall(3, 1), PICO, wire=True)
        world, board = sim.world, sim.host.firmware

        def pull():
            board.connected, back = False, world.time + 0.5
            once(sim, lambda: world.time > back, lambda: setattr(board, "connected", True))

        once(sim, lambda: falls_silent and is_due(world.chassis), pull)
        with sim:
            sim.robot.follow(one_cell)
            began = world.time
            sim.robot.follow(one_cell)
            return world.time - began

    assert seconds(falls_silent=True) == pytest.approx(seconds(falls_silent=False), abs=0.15)


@pytest.mark.parametrize("seed", soak_except([0], range(6)))
def test_wheels_that_slide_through_a_turn_while_the_body_is_jammed_are_a_fault(seed):
    """Unnoticed, that would leave the robot sure of a heading that is a quarter turn out."""
    sim = Simulation("practice", PICO, seed=seed, wire=True)
    slid = jam_the_first_turn(sim)
    with pytest.raises(RobotFault, match="wheel"), sim:
        find(sim.robot)
    assert slid() < math.radians(70)


def test_a_link_that_is_too_slow_is_named():
    sim = Simulation("practice", PICO, conditions=replace(STANDARD, link_delays=(0.07,)), wire=True)
    with pytest.raises(RobotFault, match="The link is too slow") as fault, sim:
        find(sim.robot)
    assert fault.value.time < 3
