"""In rising order of risk, in the practice maze. `--robot FILE` drives a real robot, unless with `--sim`."""

import _thread
import threading

import pytest

from controller import find
from hal import RobotFault
from hal.doctor.input_checks import check_inputs
from hal.doctor.live_values import sample
from hal.journal.records import StepRecord
from micromouse.run.search import GoalMouse
from simulator import IDEAL, Simulation, load_maze

PRACTICE = load_maze("practice")
ROUTE = ["up", "up", "right", "right"]


def fastest_wheel(rig, seconds):
    """In mm/s."""
    counted = [readings for readings in rig.steps(seconds) if readings.counts]
    first, last = counted[0], counted[-1]
    counts = max(abs(b - a) for a, b in zip(first.counts, last.counts, strict=True))
    return counts * rig.config.wheels.mm_per_count / (last.time - first.time)


def ctrl_c_beyond(y):
    """A journal that interrupts the caller, once, when the robot has come so many mm."""
    pressed = threading.Event()

    def journal(record):
        if isinstance(record, StepRecord) and record.pose.y > y and not pressed.is_set():
            pressed.set()
            if threading.current_thread() is threading.main_thread():
                raise KeyboardInterrupt
            _thread.interrupt_main()  # a real robot's steps have a thread of their own

    return journal


def test_link(bench):
    rig, good = bench.at_start(), 0
    for readings in rig.steps(2):
        rig.board.set_volts(0, 0)
        good += (readings.counts is None) == (rig.config.encoders == "none")
    assert good >= 0.9 * 2 * rig.config.driving.rate


def test_sensors(bench):
    """Each wall sensor reads roughly what a flawless one would, in the centre of the start."""
    rig, config = bench.at_start(), bench.config
    seen = sample(rig, 1)
    assert [finding for finding in check_inputs(rig, seen) if finding.cure] == []
    assert not seen.get("target")
    with Simulation(PRACTICE, config, conditions=IDEAL) as flawless:
        due = sample(flawless.rig, 0.25)
    for name, sensor in config.sensors.named().items():
        is_square = abs(sensor.angle) % 90 == 0
        if is_square or sensor.kind not in ("sonar", "digital"):  # those two may miss a wall at an angle
            expected = pytest.approx(min(due[name], sensor.reach), rel=0.4, abs=0.3 * config.maze.cell)
            assert min(seen[name], sensor.reach) == expected, name


def test_each_wheel(bench):
    findings = bench.wheel_findings()
    assert findings
    assert [finding for finding in findings if finding.cure] == []


def test_one_cell(bench):
    robot = bench.at_start().robot()
    assert robot.move("up")
    robot.settle()
    assert bench.is_cleanly_in((0, 1))


def test_turns(bench):
    """Looking at all four sides turns on the spot; the route has curves both ways."""
    robot = bench.at_start().robot()
    assert robot.walls() == {"left", "right", "down"}
    assert all(robot.move(side) for side in [*ROUTE, "left", "left", "down", "down"])
    robot.settle()
    assert bench.is_cleanly_in((0, 0))


def test_a_refused_move(bench):
    robot = bench.at_start().robot()
    assert not robot.move("left")
    assert not robot.move("down")
    robot.settle()
    assert bench.is_cleanly_in((0, 0))


def test_cheese(bench):
    if not bench.config.target:
        pytest.skip("this robot has no floor sensor")
    robot = bench.at_start().robot()
    for side in ROUTE:
        assert not robot.hasCheese()
        assert robot.move(side)
    assert robot.hasCheese()


def test_emergency_stop(bench):
    """Ctrl-C comes as the robot crosses into the next cell."""
    rig = bench.at_start()
    rig.journal = ctrl_c_beyond(0.45 * rig.config.maze.cell)
    with pytest.raises(KeyboardInterrupt), rig.robot() as robot:  # noqa: PT012
        robot.move("up")
        robot.move("up")
    with pytest.raises(RobotFault, match="Interrupted"):
        robot.move("up")
    if rig.config.encoders == "none":
        rig.idle(1)
        assert bench.has_stopped()
    else:
        assert fastest_wheel(rig, 0.15) > 20  # so it was under way
        rig.idle(0.7)
        assert fastest_wheel(rig, 0.5) < 3


def test_find(bench):
    robot = bench.at_start().robot()
    assert find(robot if bench.config.target else GoalMouse(robot, PRACTICE.goals, PRACTICE.start))
    assert bench.is_cleanly_in(*PRACTICE.goals)
