"""Checking a robot's wiring against its file, and giving the fix."""

from collections.abc import Iterator

from hal.hardware.link.board import FirmwareBoard
from hal.rig import Rig
from hal.setup.finding import Finding
from hal.setup.floor_check import check_floor
from hal.setup.gyro_check import check_gyro
from hal.setup.input_checks import check_inputs, check_switches
from hal.setup.link_check import check_link
from hal.setup.live_values import Values
from hal.setup.operator import Operator
from hal.setup.wall_sensor_check import check_sensors
from hal.setup.wheel_checks import check_wheels


def check_robot(rig: Rig, operator: Operator, seen: Values) -> Iterator[Finding]:
    """Check each part in turn, and last those that move. `seen` is what the inputs have read at rest."""
    board = getattr(rig.board, "inner", rig.board)  # it may be wrapped in a guard
    if isinstance(board, FirmwareBoard):
        yield check_link(rig, board)
    yield from check_inputs(rig, seen)
    in_the_open = list(check_floor(rig, operator))
    yield from in_the_open
    if any(finding.cure for finding in in_the_open):  # what they see there would pass for a hand
        yield Finding("Which wall sensor is which was not checked: mend that first.", checked=False)
    else:
        yield from check_sensors(rig, operator)
    yield from check_switches(rig, operator)
    yield from check_gyro(rig, operator)
    yield from check_wheels(rig, operator)
