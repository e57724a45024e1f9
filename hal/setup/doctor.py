"""Checking a robot's wiring against its file, and giving the fix."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator

from hal.hardware.board import Readings
from hal.hardware.boards.gpio import GpioBoard
from hal.hardware.driver import board_wiring
from hal.rig import Rig
from hal.setup.finding import Finding
from hal.setup.operator import Operator

_SIDES = ("left", "right")
_TEST_SPEED = 250.0  # mm/s
_LEAST_TRAVEL = 10.0  # mm that a wheel must count in a test
_HAND_MM = 90.0  # a covered sensor reads less than this, however poorly it is calibrated
_EDGE_MARGIN = 0.8


def values(rig: Rig, readings: Readings) -> dict[str, float]:
    """What is known in these readings, in mm, volts, and 1 for on."""
    config = rig.config
    known: dict[str, float] = {
        name: sensor.distance(raw)
        for (name, sensor), raw in zip(config.sensors.named().items(), readings.ranges, strict=True)
        if raw is not None
    }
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
    """The median of each input that answers. The motors stay off."""
    series, latest = defaultdict(list), {}
    for readings in rig.steps(seconds, stop_button=False):
        for name, value in values(rig, readings).items():
            series[name].append(value)
            latest[name] = value
        if show:
            show(latest)
    return {name: statistics.median(each) for name, each in series.items()}


def check_inputs(rig: Rig, seen: dict[str, float]) -> Iterator[Finding]:
    for name in rig.config.inputs():
        if name not in seen:
            yield Finding(f"The {name} input is silent.", "Check its cable and its power.")
    battery = rig.config.battery
    if "battery" in seen:
        sound = battery.low <= seen["battery"] <= 1.25 * battery.volts
        cure = "Charge it; or, if a meter disagrees, correct battery.scale."
        yield Finding(f"The battery has {seen['battery']:.1f} V.", None if sound else cure)


def check_sensors(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """The robot stands clear of walls, so the nearest reading is that of the hand."""
    names = list(rig.config.sensors.named())
    for name in names:
        if not operator.cover(name):
            yield Finding("Which wall sensor is which was not checked.", checked=False)
            break
        seen = sample(rig, 0.4)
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
    """A target sensor that is set up wrongly gives wrong answers without any fault."""
    for name, switch in (("target", rig.config.target), ("button", rig.config.button)):
        if not switch:
            continue
        levels = []
        for on in (True, False):
            if operator.switch_on(name, on):
                raws = [getattr(readings, name) for readings in rig.steps(0.3, stop_button=False)]
                levels.append(statistics.median([raw for raw in raws if raw is not None] or [0]))
        if len(levels) < 2:
            yield Finding(f"The {name} was not checked.", checked=False)
            continue
        on_level, off_level = levels
        what = f"The {name} reads {on_level:g} when on, and {off_level:g} when off."
        if abs(on_level - off_level) <= 0.1 * max(levels):
            yield Finding(what, f"Check its cable, {name}.input and, for a sensor, its height.")
        elif switch.is_on(on_level) and not switch.is_on(off_level):
            yield Finding(what)
        else:
            low = str(on_level < off_level).lower()
            yield Finding(what, f"Set threshold = {sum(levels) / 2:g} and active_low = {low} in [{name}].")


def check_wheels(rig: Rig, operator: Operator) -> Iterator[Finding]:
    if not operator.lift():
        yield Finding("The wheels were not checked.", checked=False)
        return
    wiring, findings = board_wiring(rig.config), []
    for side in _SIDES:
        travel = dict(zip(_SIDES, turn_wheel(rig, side), strict=True))
        if not (seen := operator.wheel_seen()):
            findings.append(
                Finding(f"The {side} motor does not turn.", "Check its cable, and the motors' power.")
            )
            continue
        wheel, forwards = seen
        counting = max(_SIDES, key=lambda each: abs(travel[each]))
        if wheel != side:
            findings.append(Finding("The motors are swapped.", wiring.cure_swapped("motor")))
        if not forwards:
            findings.append(Finding(f"The {side} motor is reversed.", wiring.cure_reversed("motor", side)))
        if abs(travel[counting]) < _LEAST_TRAVEL:
            findings.append(
                Finding(f"The {wheel} encoder does not count.", "Check its power, and both its signals.")
            )
            continue
        if not 0.4 < abs(travel[counting]) / _TEST_SPEED < 2.2:
            findings.append(
                Finding(
                    f"The {counting} encoder counts {abs(travel[counting]):.0f} mm where about "
                    f"{_TEST_SPEED:.0f} are due.",
                    "Check wheels.counts_per_turn and the motor gains; on GPIO, board.bridge too.",
                )
            )
        if counting != wheel:
            findings.append(Finding("The encoders are swapped.", wiring.cure_swapped("encoder")))
        if (travel[counting] > 0) != forwards:
            findings.append(
                Finding(f"The {counting} encoder is reversed.", wiring.cure_reversed("encoder", counting))
            )
    # Reversals come first, because they are named by where things are wired now.
    yield from sorted(dict.fromkeys(findings), key=lambda finding: "swapped" in finding.what)
    if not findings:
        yield Finding("Each motor turns its own wheel forwards, and its encoder counts that.")
        if isinstance(board := getattr(rig.board, "inner", rig.board), GpioBoard):
            yield _check_edge_rate(rig, board)


def turn_wheel(rig: Rig, side: str) -> tuple[float, float]:
    """Drive one motor forwards for a moment. Returns the mm that each encoder counts."""
    motors = rig.config.motors
    volts = motors.friction + _TEST_SPEED / (motors.left_gain if side == "left" else motors.right_gain)
    counted = []
    for readings in rig.steps(1.0):
        rig.board.set_volts(*((volts, 0) if side == "left" else (0, volts)))
        if readings.counts:
            counted.append(readings.counts)
    first, last = counted[0], counted[-1]
    for _ in rig.steps(0.5):
        pass
    scale = rig.config.wheels.mm_per_count
    return (last[0] - first[0]) * scale, (last[1] - first[1]) * scale


def _check_edge_rate(rig: Rig, board: GpioBoard) -> Finding:
    """Speed the wheels up until the Pi drops edges, or the control loop falls behind."""
    config, good = rig.config, 0.0
    for tenths in range(2, 11):
        lost, volts = board.lost_edges, config.motors.max_volts * tenths / 10
        counted = []
        for readings in rig.steps(1.0):
            rig.board.set_volts(volts, volts)
            counted.append((readings.time, sum(readings.counts or ())))
        (began, first), (ended, last) = counted[len(counted) // 2], counted[-1]
        rate = (last - first) / (ended - began)
        # Edges that queue up are not lost yet, but the count no longer rises with the volts.
        if board.lost_edges > lost or len(counted) < 0.9 * config.driving.rate or rate < 1.03 * good:
            break
        good = rate
    allowed = int(round(_EDGE_MARGIN * good, -2))
    speed = good / 2 * config.wheels.mm_per_count
    what = f"This Pi counts {good:.0f} encoder edges a second, or {speed:.0f} mm/s."
    if min(board.limits.top_speed, config.limits.top_speed) > speed:
        return Finding(what, f"Set edge_rate = {allowed} in [board]; runs would now go faster than that.")
    return Finding(f"{what} In [board], edge_rate may be up to {allowed}.")
