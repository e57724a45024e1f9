"""Checking a robot's wiring against its file, and giving the fix."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator

from hal.config.sections import Switch
from hal.hardware.board import Readings
from hal.hardware.boards.gpio import GpioBoard
from hal.hardware.driver import board_wiring
from hal.rig import Rig
from hal.setup.finding import Finding
from hal.setup.operator import Operator

_SIDES = ("left", "right")

# These limits are judgements.
_TEST_SPEED = 250.0  # mm/s
_TEST_SECONDS, _COAST_SECONDS = 1.0, 0.5  # for which a motor is driven, and then left to stop
_LEAST_TRAVEL = 10.0  # mm that a wheel must count in a test
_LEAST_SHARE, _MOST_SHARE = 0.4, 2.2  # of the travel that is due
_HAND_MM = 90.0  # a covered sensor reads less than this, however poorly it is calibrated
_HAND_SECONDS, _SWITCH_SECONDS = 0.4, 0.3  # of readings to take the median of
_LEAST_CONTRAST = 0.1  # of a switch's higher level, between on and off
_FULLEST = 1.25  # of the battery's nominal volts
_LEAST_STEPS = 0.9  # of the control steps that are due; with fewer the loop has fallen behind
_LEAST_RISE = 1.03  # by which the edge rate must grow with a tenth more of the volts
_EDGE_MARGIN = 0.8  # of the highest edge rate that was counted, for runs to use


def values(rig: Rig, readings: Readings) -> dict[str, float]:
    """Convert the inputs that these readings hold, by name: to mm, to volts, and to 1 for on."""
    config = rig.config
    known: dict[str, float] = {}
    for (name, sensor), raw in zip(config.sensors.named().items(), readings.ranges, strict=True):
        if raw is not None:
            known[name] = sensor.distance(raw)
    for name, switch, raw in (
        ("target", config.target, readings.target),
        ("button", config.button, readings.button),
    ):
        if switch and raw is not None:
            known[name] = switch.is_on(raw)
    if readings.battery is not None:
        known["battery"] = readings.battery * config.battery.scale
    return known


def sample(
    rig: Rig, seconds: float, show: Callable[[dict[str, float]], None] | None = None
) -> dict[str, float]:
    """Read the inputs for so many seconds, and return the median of each that answers.

    `show` is given the latest values at each step. The motors stay off.
    """
    series = defaultdict(list)
    latest = {}
    for readings in rig.steps(seconds, stop_button=False):
        for name, value in values(rig, readings).items():
            series[name].append(value)
            latest[name] = value
        if show:
            show(latest)
    return {name: statistics.median(each) for name, each in series.items()}


def check_inputs(rig: Rig, seen: dict[str, float]) -> Iterator[Finding]:
    """Check that each input answered in `seen`, which is from `sample`, and that the battery is sound."""
    for name in rig.config.inputs():
        if name not in seen:
            yield Finding(f"The {name} input is silent.", "Check its cable and its power.")
    battery = rig.config.battery
    if "battery" in seen:
        sound = battery.low <= seen["battery"] <= _FULLEST * battery.volts
        cure = "Charge it; or, if a meter disagrees, correct battery.scale."
        yield Finding(f"The battery has {seen['battery']:.1f} V.", None if sound else cure)


def check_sensors(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check which wall sensor is which, by a hand before each in turn.

    The robot stands clear of walls, so the nearest reading is that of the hand.
    """
    names = list(rig.config.sensors.named())
    for name in names:
        if not operator.cover(name):
            yield Finding("Which wall sensor is which was not checked.", checked=False)
            break
        seen = sample(rig, _HAND_SECONDS)
        distance, answering = min((seen.get(each, math.inf), each) for each in names)
        if distance > _HAND_MM:
            yield Finding(
                f"No sensor sees the hand before the {name} one.", "Check its cable, its input and its scale."
            )
        elif answering != name:
            yield Finding(
                f"The sensors are swapped: the {name} one answers as the {answering} one.",
                f"Give [sensors.{name}] the `input` that [sensors.{answering}] has now.",
            )
        else:
            yield Finding(f"The {name} sensor sees the hand at {distance:.0f} mm.")
    operator.cover(None)


def check_switches(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check that the target sensor and the button each read on when on, and off when off.

    A target sensor that is set up wrongly gives wrong answers without any fault.
    """
    for name, switch in (("target", rig.config.target), ("button", rig.config.button)):
        if not switch:
            continue
        on_level = _switch_level(rig, operator, name, on=True)
        off_level = _switch_level(rig, operator, name, on=False)
        if on_level is None or off_level is None:
            yield Finding(f"The {name} was not checked.", checked=False)
        else:
            yield _judge_switch(name, switch, on_level, off_level)


def _switch_level(rig: Rig, operator: Operator, name: str, on: bool) -> float | None:
    """Have a switch put on or off, and return its median raw value: 0 if silent, and None if skipped."""
    if not operator.switch_on(name, on):
        return None
    raws = [getattr(readings, name) for readings in rig.steps(_SWITCH_SECONDS, stop_button=False)]
    given: list[float] = [raw for raw in raws if raw is not None]
    return statistics.median(given) if given else 0


def _judge_switch(name: str, switch: Switch, on_level: float, off_level: float) -> Finding:
    what = f"The {name} reads {on_level:g} when on, and {off_level:g} when off."
    if abs(on_level - off_level) <= _LEAST_CONTRAST * max(on_level, off_level):
        return Finding(what, f"Check its cable, {name}.input and, for a sensor, its height.")
    if switch.is_on(on_level) and not switch.is_on(off_level):
        return Finding(what)
    threshold = (on_level + off_level) / 2
    active_low = "true" if on_level < off_level else "false"
    return Finding(what, f"Set threshold = {threshold:g} and active_low = {active_low} in [{name}].")


def check_wheels(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check each motor and encoder with the wheels in the air; then, on GPIO, how fast the Pi can count."""
    if not operator.lift():
        yield Finding("The wheels were not checked.", checked=False)
        return
    faults: list[Finding] = []
    for side in _SIDES:
        faults += _wheel_faults(rig, operator, side)
    if faults:
        # Reversals come first, because they are named by where things are wired now.
        yield from sorted(dict.fromkeys(faults), key=lambda finding: "swapped" in finding.what)
        return
    yield Finding("Each motor turns its own wheel forwards, and its encoder counts that.")
    board = getattr(rig.board, "inner", rig.board)  # it may be wrapped in a guard
    if isinstance(board, GpioBoard):
        yield _check_edge_rate(rig, board)


def _wheel_faults(rig: Rig, operator: Operator, side: str) -> Iterator[Finding]:
    """Drive one side's motor, and compare what the operator sees with what the encoders count."""
    wiring = board_wiring(rig.config)
    travel = dict(zip(_SIDES, turn_wheel(rig, side), strict=True))
    seen = operator.wheel_seen()
    if not seen:
        yield Finding(f"The {side} motor does not turn.", "Check its cable, and the motors' power.")
        return
    wheel, forwards = seen
    if wheel != side:
        yield Finding("The motors are swapped.", wiring.cure_swapped("motor"))
    if not forwards:
        yield Finding(f"The {side} motor is reversed.", wiring.cure_reversed("motor", side))

    counting = max(_SIDES, key=lambda each: abs(travel[each]))
    counted = abs(travel[counting])
    due = _TEST_SPEED * _TEST_SECONDS
    if counted < _LEAST_TRAVEL:
        yield Finding(f"The {wheel} encoder does not count.", "Check its power, and both its signals.")
        return
    if not _LEAST_SHARE < counted / due < _MOST_SHARE:
        yield Finding(
            f"The {counting} encoder counts {counted:.0f} mm where about {due:.0f} are due.",
            "Check wheels.counts_per_turn and the motor gains; on GPIO, board.bridge too.",
        )
    if counting != wheel:
        yield Finding("The encoders are swapped.", wiring.cure_swapped("encoder"))
    counts_forwards = travel[counting] > 0
    if counts_forwards != forwards:
        yield Finding(f"The {counting} encoder is reversed.", wiring.cure_reversed("encoder", counting))


def turn_wheel(rig: Rig, side: str) -> tuple[float, float]:
    """Drive one motor forwards for a moment, and return the mm that the left and right encoders count."""
    motors = rig.config.motors
    volts = motors.friction + _TEST_SPEED / (motors.left_gain if side == "left" else motors.right_gain)
    left_volts, right_volts = (volts, 0) if side == "left" else (0, volts)
    counted = []
    for readings in rig.steps(_TEST_SECONDS):
        rig.board.set_volts(left_volts, right_volts)
        if readings.counts:
            counted.append(readings.counts)
    first, last = counted[0], counted[-1]
    for _ in rig.steps(_COAST_SECONDS):
        pass
    scale = rig.config.wheels.mm_per_count
    return (last[0] - first[0]) * scale, (last[1] - first[1]) * scale


def _check_edge_rate(rig: Rig, board: GpioBoard) -> Finding:
    """Check that the Pi can count the encoders' edges at the robot's top speed."""
    config = rig.config
    rate = _highest_edge_rate(rig, board)
    allowed = int(round(_EDGE_MARGIN * rate, -2))
    speed = rate / 2 * config.wheels.mm_per_count
    what = f"This Pi counts {rate:.0f} encoder edges a second, or {speed:.0f} mm/s."
    if min(board.limits.top_speed, config.limits.top_speed) > speed:
        return Finding(what, f"Set edge_rate = {allowed} in [board]; runs would now go faster than that.")
    return Finding(f"{what} In [board], edge_rate may be up to {allowed}.")


def _highest_edge_rate(rig: Rig, board: GpioBoard) -> float:
    """Speed the wheels up until the Pi drops edges or falls behind. Return the last good edges a second."""
    config = rig.config
    good = 0.0
    for tenths in range(2, 11):
        lost_before = board.lost_edges
        volts = config.motors.max_volts * tenths / 10
        counted = []
        for readings in rig.steps(_TEST_SECONDS):
            rig.board.set_volts(volts, volts)
            counted.append((readings.time, sum(readings.counts) if readings.counts else 0))
        began, first = counted[len(counted) // 2]  # by then the wheels are up to speed
        ended, last = counted[-1]
        rate = (last - first) / (ended - began)
        dropped = board.lost_edges > lost_before
        behind = len(counted) < _LEAST_STEPS * config.driving.rate * _TEST_SECONDS
        # Edges that queue up are not lost yet, but the count no longer rises with the volts.
        queueing = rate < _LEAST_RISE * good
        if dropped or behind or queueing:
            break
        good = rate
    return good
