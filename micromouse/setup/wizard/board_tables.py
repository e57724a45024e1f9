"""The `[board]` tables of a new robot file."""

from micromouse.setup.wizard.parts import Parts
from micromouse.setup.wizard.pins import PinPlan, Wire
from micromouse.setup.wizard.toml_text import table

_SIDES = "left", "right"
_DRIVERS = {"drv8833": "two-input", "drv8838": "phase-enable", "l298n": "l298n", "tb6612": "tb6612"}
_BRIDGE_INPUTS: dict[str, dict[str, tuple[str, ...]]] = {
    "drv8833": {"left": ("AIN1", "AIN2"), "right": ("BIN1", "BIN2")},
    "drv8838": {"left": ("PH", "EN"), "right": ("PH", "EN")},
    "l298n": {"left": ("IN1", "IN2", "ENA"), "right": ("IN3", "IN4", "ENB")},
    "tb6612": {"left": ("AIN1", "AIN2", "PWMA"), "right": ("BIN1", "BIN2", "PWMB")},
}
"""What each chip calls a wheel's two `motor` pins, and then its `pwm` pin."""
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
    counts = parts.encoders != "none"
    for side in _SIDES:
        plan.wires.append(Wire(f"{side} motor's L298 inputs", f"Arduino {_ARDUINO_MOTORS[side]}"))
        if counts:
            plan.wires.append(Wire(f"{side} encoder A, B", f"Arduino {_ARDUINO_ENCODERS[side]}"))
    polarity = ("reverse_motor", False, _BY_DOCTOR), ("reverse_encoder", False if counts else None)
    return [board, *(table(f"board.{side}", "", *polarity) for side in _SIDES)]


def _gpio_tables(parts: Parts, bridge: str, plan: PinPlan) -> list[str]:
    inputs = _BRIDGE_INPUTS[bridge]
    pins = {side: [plan.motor_pin(f"{side} motor {name}") for name in inputs[side]] for side in _SIDES}
    standby = plan.motor_pin("bridge STBY") if bridge == "tb6612" else None
    if bridge in ("drv8833", "drv8838"):
        plan.wires.append(Wire("bridge nSLEEP", "3.3 V", "if it has such a pin"))
    tables = [
        table(
            "board",
            "",
            ("driver", "gpio"),
            ("bridge", _DRIVERS[bridge]),
            ("pwm_frequency", 500 if bridge == "l298n" else 1000),
            ("standby", standby, "STBY"),
        )
    ]
    for side in _SIDES:
        first, second, *pwm = pins[side]
        encoder, disc = None, None
        if parts.encoders == "quadrature":
            encoder = [plan.pin(f"{side} encoder A", "power it from 3.3 V"), plan.pin(f"{side} encoder B")]
        elif parts.encoders == "discs":
            disc = plan.pin(f"{side} disc OUT", "power it from 3.3 V")
        tables.append(
            table(
                f"board.{side}",
                "",
                ("motor", [first, second], " and ".join(inputs[side][:2])),
                ("pwm", pwm[0] if pwm else None, inputs[side][-1]),
                ("encoder", encoder),
                ("disc", disc),
                ("reverse_motor", False, _BY_DOCTOR),
                ("reverse_encoder", False if encoder else None),
            )
        )
    return tables
