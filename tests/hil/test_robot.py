"""In rising order of risk, in the practice maze. With `--robot FILE` these drive a real robot."""

import pytest

from controller import find
from hal import RobotFault
from hal.setup.doctor import check_inputs, sample
from simulator import load_maze

PRACTICE = load_maze("practice")
ROUTE = ["up", "up", "right", "right"]


def fastest_wheel(rig, seconds):
    """In mm/s."""
    counted = [readings for readings in rig.steps(seconds) if readings.counts]
    first, last = counted[0], counted[-1]
    counts = max(abs(b - a) for a, b in zip(first.counts, last.counts, strict=True))
    return counts * rig.config.wheels.mm_per_count / (last.time - first.time)


def test_link(bench):
    rig, good = bench.at_start(), 0
    for readings in rig.steps(2):
        rig.board.set_volts(0, 0)
        good += readings.counts is not None
    assert good >= 0.9 * 2 * rig.config.driving.rate


def test_sensors(bench):
    """The start has a wall on each side and none ahead."""
    rig = bench.at_start()
    seen, cell = sample(rig, 1), rig.config.maze.cell
    assert [finding for finding in check_inputs(rig, seen) if finding.cure] == []
    assert 0.15 * cell < min(seen["left"], seen["right"]) <= max(seen["left"], seen["right"]) < 0.95 * cell
    assert seen["front"] > 0.8 * cell
    assert not seen.get("target")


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
    robot = bench.at_start().robot()
    for side in ROUTE:
        assert not robot.hasCheese()
        assert robot.move(side)
    assert robot.hasCheese()


def test_emergency_stop(bench):
    rig = bench.at_start()
    with pytest.raises(KeyboardInterrupt), rig.robot() as robot:  # noqa: PT012
        robot.move("up")
        robot.move("up")
        raise KeyboardInterrupt
    with pytest.raises(RobotFault):
        robot.move("up")
    assert fastest_wheel(rig, 0.15) > 50  # so it was under way
    fastest_wheel(rig, 0.7)
    assert fastest_wheel(rig, 0.5) < 3


def test_find(bench):
    assert find(bench.at_start().robot())
    assert bench.is_cleanly_in(*PRACTICE.goals)
