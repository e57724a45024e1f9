"""Writing a table of a new robot file with its comments, and the `[board]` tables."""

import json

from micromouse.setup.wizard.catalogue import BridgePart, Parts
from micromouse.setup.wizard.pins import PinPlan, Wire

Entry = tuple[str, object] | tuple[str, object, str]
"""A key, its value and, if it needs one, its comment."""

_SIDES = "left", "right"
_ARDUINO_MOTORS = {"left": "D10, D6", "right": "D9, D5"}
_ARDUINO_ENCODERS = {"left": "D2, D3", "right": "A4, A5"}
_BY_DOCTOR = "`micromouse robot doctor` tells if it must be true"


def board_tables(parts: Parts, plan: PinPlan) -> list[str]:
    """Write the board's tables, and take the pins of its motors and encoders."""
    if parts.bridge:
        return _gpio_tables(parts, parts.bridge, plan)
    board = table("board", "", ("driver", parts.board), ("port", parts.port, "a path or a pyserial URL"))
    plan.wires.append(Wire("serial link", str(parts.port), "on the Pi's UART, divide the Arduino's 5 V TX"))
    if parts.board == "ukmarsey":
        return [board]
    counts = bool(parts.encoders.signals)
    for side in _SIDES:
        plan.wires.append(Wire(f"{side} motor's L298 inputs", f"Arduino {_ARDUINO_MOTORS[side]}"))
        if counts:
            plan.wires.append(Wire(f"{side} encoder A, B", f"Arduino {_ARDUINO_ENCODERS[side]}"))
    polarity = ("reverse_motor", False, _BY_DOCTOR), ("reverse_encoder", False if counts else None)
    return [board, *(table(f"board.{side}", "", *polarity) for side in _SIDES)]


def _gpio_tables(parts: Parts, bridge: BridgePart, plan: PinPlan) -> list[str]:
    """Write the tables of a robot whose bridge and encoders are wired to the Pi itself."""
    inputs = {"left": bridge.left_inputs, "right": bridge.right_inputs}
    pins = {side: [plan.motor_pin(f"{side} motor {name}") for name in inputs[side]] for side in _SIDES}
    standby = plan.motor_pin("bridge STBY") if bridge.has_standby else None
    if bridge.has_sleep:
        plan.wires.append(Wire("bridge nSLEEP", "3.3 V", "if it has such a pin"))
    keys = ("bridge", bridge.driver), ("pwm_frequency", bridge.pwm_frequency), ("standby", standby, "STBY")
    tables = [table("board", "", ("driver", "gpio"), *keys)]
    for side in _SIDES:
        first, second, *pwm = pins[side]
        counting = [
            plan.pin(f"{side} {signal}", "" if index else "power it from 3.3 V")
            for index, signal in enumerate(parts.encoders.signals)
        ]
        has_direction = len(counting) > 1
        tables.append(
            table(
                f"board.{side}",
                "",
                ("motor", [first, second], " and ".join(inputs[side][:2])),
                ("pwm", pwm[0] if pwm else None, inputs[side][-1]),
                (parts.encoders.key, counting if has_direction else next(iter(counting), None)),
                ("reverse_motor", False, _BY_DOCTOR),
                ("reverse_encoder", False if has_direction else None),
            )
        )
    return tables


def table(name: str, comment: str, *entries: Entry) -> str:
    """Write a table. A key whose value is None is left out."""
    pairs = [(f"{key} = {literal(value)}", notes) for key, value, *notes in entries if value is not None]
    width = max((len(pair) for pair, notes in pairs if notes), default=0)
    lines = [f"{pair:<{width}}  # {notes[0]}" if notes else pair for pair, notes in pairs]
    return "\n".join([f"[{name}]  # {comment}" if comment else f"[{name}]", *lines, ""])


def literal(value: object) -> str:
    """Write a value. Text stays text, whatever it holds."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {literal(each)}" for key, each in value.items()) + " }"
    if isinstance(value, str):
        return json.dumps("".join(c if c.isprintable() else "?" for c in value), ensure_ascii=False)
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
