"""The doctor's checks that only some boards need. No other part of the doctor asks which board it has."""

from collections.abc import Iterator

from hal.config.sections import RobotConfig
from hal.doctor.finding import Finding
from hal.doctor.link_check import check_link
from hal.drivers.board import Board
from hal.drivers.boards import gpio
from hal.drivers.boards._bridge import BridgeWiring
from hal.drivers.boards._serial import SerialWiring
from hal.drivers.boards.gpio import GpioBoard
from hal.drivers.link.board import FirmwareBoard
from hal.rig import Rig

# These limits are judgements.
_STEP_SECONDS = 1.0  # at each level of volts
_LEAST_STEPS = 0.9  # of the control steps that are due; with fewer the loop has fallen behind
_LEAST_RISE = 1.03  # by which the edge rate must grow with a tenth more of the volts
_EDGE_MARGIN = 0.8  # of the highest edge rate that was counted, for runs to use


def pi_motor_pins(config: RobotConfig) -> set[int]:
    """List the Pi's own pins that can run a motor. There are none if a microcontroller runs them."""
    return set(config.board.motor_pins()) if isinstance(config.board, gpio.Wiring) else set()


def serial_device(config: RobotConfig) -> str | None:
    """Name the device on this computer that leads to the board, if there is one."""
    board = config.board
    return board.port if isinstance(board, SerialWiring) and "://" not in board.port else None


def dead_motor_cure(config: RobotConfig) -> str:
    """Say what to check on this board if a motor does not turn."""
    cure, board = "Check its cable, and the motors' power.", config.board
    if not isinstance(board, BridgeWiring):
        return cure
    if board.left.pwm is not None:
        cure += " Its `pwm` pin must go to the same half of the bridge as its `motor` pins."
    if board.bridge != "l298n":
        cure += " The bridge's standby or sleep pin must be high: see board.standby."
    return cure


def check_firmware(rig: Rig) -> Iterator[Finding]:
    """Check the link to the board, if that runs our own firmware."""
    if isinstance(board := _unguarded(rig), FirmwareBoard):
        yield check_link(rig, board)


def check_edge_rate(rig: Rig) -> Iterator[Finding]:
    """Check that a Pi which counts the encoders' edges itself can do so at the robot's top speed."""
    if isinstance(board := _unguarded(rig), GpioBoard):
        yield _judge_edge_rate(rig, board)


def _unguarded(rig: Rig) -> Board:
    """Get the board itself, which may be wrapped in a guard."""
    return getattr(rig.board, "inner", rig.board)


def _judge_edge_rate(rig: Rig, board: GpioBoard) -> Finding:
    config = rig.config
    rate, kept_up = _highest_edge_rate(rig, board)
    allowed = int(round(_EDGE_MARGIN * rate, -2))
    speed = rate / 2 * config.wheels.mm_per_count
    what = f"This Pi counts {rate:.0f} encoder edges a second, or {speed:.0f} mm/s."
    if kept_up:
        what += " The motors give no more."
    elif min(board.limits.top_speed, config.race_limits.top_speed) > speed:
        return Finding(what, f"Set edge_rate = {allowed} in [board]; runs would now go faster than that.")
    return Finding(f"{what} In [board], edge_rate may be up to {allowed}.")


def _highest_edge_rate(rig: Rig, board: GpioBoard) -> tuple[float, bool]:
    """Speed the wheels up until the Pi drops edges or falls behind.

    Returns the last good edges a second, and whether the Pi kept up with all that the motors give.
    """
    config = rig.config
    good = 0.0
    for tenths in range(2, 11):
        lost_before = board.lost_edges
        volts = config.most_volts * tenths / 10
        counted = []
        for readings in rig.steps(_STEP_SECONDS):
            rig.board.set_volts(volts, volts)
            counted.append((readings.time, sum(readings.counts) if readings.counts else 0))
        began, first = counted[len(counted) // 2]  # by then the wheels are up to speed
        ended, last = counted[-1]
        rate = (last - first) / (ended - began)
        dropped = board.lost_edges > lost_before
        behind = len(counted) < _LEAST_STEPS * config.driving.rate * _STEP_SECONDS
        # Edges that queue up are not lost yet, but the count no longer rises with the volts. At the very
        # top it may be the battery that has no more to give.
        queueing = rate < _LEAST_RISE * good and tenths < 10
        if dropped or behind or queueing:
            return good, False
        good = max(good, rate)
    return good, True
