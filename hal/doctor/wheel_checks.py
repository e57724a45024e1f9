"""The doctor's checks of the wheels' wiring: what the operator sees, against what the encoders count."""

from collections.abc import Iterator

from hal.config.sections import RobotConfig
from hal.doctor.count_check import check_counts
from hal.doctor.edge_rate_check import check_edge_rate
from hal.doctor.finding import Finding
from hal.doctor.motor_check import check_motors
from hal.doctor.operator import Operator
from hal.doctor.wheel_spin import SIDES, Spin, rising_volts, spin_wheel
from hal.drivers.boards import gpio
from hal.drivers.boards._bridge import BridgeWiring
from hal.drivers.driver import board_wiring
from hal.rig import Rig

_COUNTED_BY = {"quadrature": ", and its encoder counts that", "slotted": ", and its disc counts", "none": ""}


def check_wheels(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check the wheels in the air: their wiring, their counts, the motors, and how fast the Pi can count."""
    if not operator.lift():
        yield Finding("The wheels were not checked.", checked=False)
        return
    config = rig.config
    starts: dict[str, Spin] = {}
    faults: list[Finding] = []
    for side in SIDES:
        starts[side], seen = _start_wheel(rig, operator, side)
        faults += _wiring_faults(config, side, starts[side], seen)
    if faults:
        # Reversals come first, because they are named by where things are wired now.
        yield from sorted(dict.fromkeys(faults), key=lambda finding: "swapped" in finding.what)
        yield Finding("The motors' speeds were not checked: mend the wiring first.", checked=False)
        return
    yield Finding(f"Each motor turns its own wheel forwards{_COUNTED_BY[config.encoders]}.")
    counted = list(check_counts(rig, operator))
    yield from counted
    if any(finding.cure for finding in counted):
        yield Finding("The motors' speeds were not checked: mend the counts first.", checked=False)
        return
    yield from check_motors(rig, operator, starts)
    board = getattr(rig.board, "inner", rig.board)  # it may be wrapped in a guard
    if isinstance(board, gpio.GpioBoard) and config.encoders == "quadrature":
        yield check_edge_rate(rig, board)


def _start_wheel(rig: Rig, operator: Operator, side: str) -> tuple[Spin, tuple[str, bool] | None]:
    """Raise one motor's volts until a wheel turns. Return the last try, and what the operator saw of it.

    While the encoders count nothing, the operator is not asked until the volts can rise no more.
    """
    ladder = rising_volts(rig.config, side)
    for volts in ladder:
        spin = spin_wheel(rig, side, volts)
        worth_asking = spin.counting or not spin.speeds or volts == ladder[-1]
        if worth_asking and (seen := operator.wheel_seen()):
            return spin, seen
    return spin, None


def _wiring_faults(
    config: RobotConfig, side: str, spin: Spin, seen: tuple[str, bool] | None
) -> Iterator[Finding]:
    """Compare the motor that was driven, the wheel that was seen to turn, and the encoder that counted."""
    wiring = board_wiring(config)
    if not seen:
        yield Finding(
            f"The {side} motor does not turn, even at {spin.volts:.1f} V.", _dead_motor_cure(config)
        )
        return
    wheel, forwards = seen
    if wheel != side:
        yield Finding("The motors are swapped.", wiring.cure_swapped("motor"))
    if not forwards:
        yield Finding(f"The {side} motor is reversed.", wiring.cure_reversed("motor", side))
    if config.encoders == "slotted":
        yield from _disc_faults(config, wheel, spin)
    elif config.encoders == "quadrature":
        yield from _encoder_faults(config, wheel, forwards, spin)


def _encoder_faults(config: RobotConfig, wheel: str, forwards: bool, spin: Spin) -> Iterator[Finding]:
    wiring, counting = board_wiring(config), spin.counting
    if not counting:
        yield Finding(f"The {wheel} encoder does not count.", "Check its power, and both its signals.")
        return
    if counting != wheel:
        yield Finding("The encoders are swapped.", wiring.cure_swapped("encoder"))
    if (spin.speeds[counting] > 0) != forwards:
        yield Finding(f"The {counting} encoder is reversed.", wiring.cure_reversed("encoder", counting))


def _disc_faults(config: RobotConfig, wheel: str, spin: Spin) -> Iterator[Finding]:
    """Check a slotted disc. It has no direction, so it cannot be reversed."""
    if not spin.counting:
        cure = "Check its power and its signal, and that the slots pass through its gate."
        yield Finding(f"The {wheel} disc does not count.", cure)
    elif spin.counting != wheel:
        yield Finding("The discs are swapped.", board_wiring(config).cure_swapped("encoder"))


def _dead_motor_cure(config: RobotConfig) -> str:
    cure, board = "Check its cable, and the motors' power.", config.board
    if isinstance(board, BridgeWiring) and board.left.pwm is not None:
        cure += " Its `pwm` pin must go to the same half of the bridge as its `motor` pins."
    if isinstance(board, BridgeWiring) and board.bridge != "l298n":
        cure += " The bridge's standby or sleep pin must be high: see board.standby."
    return cure
