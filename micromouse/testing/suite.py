"""Our hardware tests, in rising order of risk. They suit any robot, and `micromouse robot test` runs them.

They use only what docs/testing.md and docs/api.md describe, so you can copy one and change it.
"""

import pytest

from controller import find
from hal import Readings, Robot, RobotFault
from micromouse.testing import GoalMouse, Hardware, Operator

TO_THE_CHEESE = ["up", "up", "right", "right"]  # in the practice maze


def fastest_wheel(hardware: Hardware, readings: list[Readings]) -> float:
    """Work out the mean speed of the faster wheel in these readings, in mm/s."""
    counted = [(each.time, each.counts) for each in readings if each.counts]
    (began, first), (ended, last) = counted[0], counted[-1]
    counts = max(abs(after - before) for before, after in zip(first, last, strict=True))
    return counts * hardware.config.wheels.mm_per_count / (ended - began)


def test_link(hardware: Hardware) -> None:
    """The board answers in at least nine of ten control steps."""
    has_encoders = hardware.config.encoders != "none"
    readings = hardware.readings(2, commanding=True)
    good = [each for each in readings if (each.counts is not None) == has_encoders]
    assert len(good) >= 0.9 * 2 * hardware.config.driving.rate


def test_sensors(hardware: Hardware) -> None:
    """Each wall sensor reads roughly what a flawless one would, in the centre of the start."""
    assert hardware.input_problems() == []
    config, seen, due = hardware.config, hardware.values(), hardware.ideal_values()
    assert not seen.get("target"), "the floor sensor takes the bare floor for a card"
    for name, sensor in config.sensors.named().items():
        is_square = abs(sensor.angle) % 90 == 0
        if is_square or sensor.kind not in ("sonar", "digital"):  # those two may miss a wall at an angle
            expected = pytest.approx(min(due[name], sensor.reach), rel=0.4, abs=0.3 * config.maze.cell)
            assert min(seen[name], sensor.reach) == expected, name


def test_each_wheel(hardware: Hardware) -> None:
    """Each wheel turns forwards when it should, and its encoder counts that."""
    assert hardware.wheel_problems() == []


def test_one_cell(robot: Robot, operator: Operator) -> None:
    assert robot.move("up")
    assert operator.cell() == (0, 1)
    assert not operator.saw_contact()


def test_turns(robot: Robot, operator: Operator) -> None:
    """Looking at all four sides turns on the spot, and the route has curves both ways."""
    assert {str(side) for side in robot.walls()} == {"left", "right", "down"}
    for side in [*TO_THE_CHEESE, "left", "left", "down", "down"]:
        assert robot.move(side)
    assert operator.cell() == (0, 0)
    assert not operator.saw_contact()


def test_a_refused_move(robot: Robot, operator: Operator) -> None:
    assert not robot.move("left")
    assert not robot.move("down")
    assert operator.cell() == (0, 0)
    assert not operator.saw_contact()


def test_cheese(robot: Robot, hardware: Hardware) -> None:
    if not hardware.config.target:
        pytest.skip("this robot has no floor sensor")
    for side in TO_THE_CHEESE:
        assert not robot.hasCheese()
        assert robot.move(side)
    assert robot.hasCheese()


def test_emergency_stop(robot: Robot, hardware: Hardware, operator: Operator) -> None:
    """Ctrl-C comes as the robot crosses into the next cell."""
    hardware.press_ctrl_c(ahead=0.45 * hardware.config.maze.cell)
    with pytest.raises(KeyboardInterrupt), robot:  # noqa: PT012 (it may come in either move)
        robot.move("up")
        robot.move("up")
    with pytest.raises(RobotFault, match="Interrupted"):
        robot.move("up")
    if hardware.config.encoders == "none":
        assert operator.sees_it_stopped()
    else:
        readings = hardware.readings(1.35)
        rolling = [each for each in readings if each.time < readings[0].time + 0.15]
        at_rest = [each for each in readings if each.time > readings[0].time + 0.85]
        assert fastest_wheel(hardware, rolling) > 20  # so it was under way
        assert fastest_wheel(hardware, at_rest) < 3


def test_find(robot: Robot, hardware: Hardware, operator: Operator) -> None:
    maze = operator.maze
    assert find(robot if hardware.config.target else GoalMouse(robot, maze.goals, maze.start))
    assert operator.cell() in maze.goals
    assert not operator.saw_contact()
