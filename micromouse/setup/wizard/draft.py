"""A robot file and a wiring table, drawn up from a list of parts."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from hal import RobotFileError
from hal.config.cautions import ceilings
from hal.config.load import edited, parse_robot
from hal.config.sections import FORMAT
from hal.model.body import RoundBody
from micromouse.setup.wizard.catalogue import BOARDS, SENSORS, Parts
from micromouse.setup.wizard.pins import PinPlan
from micromouse.setup.wizard.sensor_tables import sensor_tables
from micromouse.setup.wizard.speeds import driving_of, motors_of
from micromouse.setup.wizard.tables import board_tables, literal, table

_PREAMBLE = """\
# Measure each sensor's x and y. Then run `micromouse robot doctor` and `micromouse robot calibrate`.
# Units: mm, seconds, volts, degrees. x is ahead of the axle, y to the left; left turns are positive.
# Pins have their BCM numbers.
"""
_FULL_SCALE = 1023  # of an analogue input
_DIVIDERS = 10, 20, 33, 47, 68  # kilohms, over 10

# These are judgements.
_FLAT, _FULL = 0.87, 1.2  # of a battery's nominal volts
_TARGET_AHEAD = 0.6  # of a cell's room, at most
_CONTEST_CELL = 180  # mm; a maze of larger cells is home-made, and small


class Draft(NamedTuple):
    """A robot file that loads, and the lines of its wiring table."""

    text: str
    wiring: list[str]


def draft(parts: Parts, name: str) -> Draft:
    """Draw up a robot. If it cannot work, a `RobotFileError` has a line "key: why" for each reason."""
    has_analogue = parts.battery_measured or any(
        SENSORS[kind].analogue_note is not None for kind, _ in parts.sensors
    )
    plan = PinPlan(parts.board, uses_spi=has_analogue and parts.board == "gpio")
    board = board_tables(parts, plan)  # first, since the motors need certain pins
    tables = [
        f"{_PREAMBLE}format = {FORMAT}\nname = {literal(name)}\n",
        *_size_tables(parts),
        *_drive_tables(parts),
        _battery_table(parts, plan),
        *sensor_tables(parts, plan),
        *_extra_tables(parts, plan),
        *board,
    ]
    text = "\n".join(tables)
    try:
        text = _within_ceilings(text)
    except RobotFileError as error:  # without the lines of a file that nobody has seen
        raise RobotFileError(re.sub(r"(?m)^(, line \d+)?: ", "", str(error))) from None
    return Draft(text, plan.table())


def _within_ceilings(text: str) -> str:
    """Check a robot file, and lower each of its limits to what its sensors and its board allow."""
    config = parse_robot(text, "")
    lowered = {
        f"driving.{key}": math.floor(ceiling.value)
        for key, ceiling in ceilings(config).items()
        if ceiling.holds(getattr(config.driving, key))
    }
    return edited(text, "", lowered) if lowered else text


def _size_tables(parts: Parts) -> Iterator[str]:
    maze, body, wheels = parts.maze, parts.body, parts.wheels
    yield table(
        "maze", "", ("cell", maze.cell, "from post to post"), ("wall", maze.wall, "and a post's thickness")
    )
    side = 16 if maze.cell <= _CONTEST_CELL else 5
    yield table("race", "the maze of a real race; its goal is the middle", ("width", side), ("height", side))
    if isinstance(body, RoundBody):
        centre = "ahead", body.ahead, "of the axle, its centre"
        yield table("body", "the circle that holds the whole robot", ("diameter", body.diameter), centre)
    else:
        reaches = ("front", body.front, "ahead of the axle"), ("rear", body.rear, "behind it")
        yield table("body", "the rectangle that holds the whole robot", ("width", body.width), *reaches)
    counted = parts.encoders.question.counted if parts.encoders.question else ""
    yield table(
        "wheels",
        "",
        ("diameter", wheels.diameter),
        ("track", wheels.track, "between the middles of the tyres"),
        ("counts_per_turn", wheels.counts_per_turn, counted),
    )


def _drive_tables(parts: Parts) -> Iterator[str]:
    motors = motors_of(parts)
    yield table(
        "motors",
        f"{parts.motor.rpm:g} rpm at {parts.motor.volts:g} V",
        ("left_gain", motors.left_gain, "mm/s for each volt"),
        ("right_gain", motors.right_gain),
        ("time_constant", motors.time_constant, "time to reach 63% of a new speed, on the floor"),
        ("friction", motors.friction, "volts that only overcome friction"),
        ("max_volts", motors.max_volts),
    )
    driving = driving_of(parts, motors)
    yield table(
        "driving",
        "what these motors reach, with volts to spare",
        ("rate", driving.rate, "control steps a second"),
        ("search_speed", driving.search_speed, "mm/s, into cells that are not yet known"),
        ("top_speed", driving.top_speed, "mm/s"),
        ("acceleration", driving.acceleration, "mm/s²"),
        ("grip", driving.grip, "mm/s², along and across together"),
        ("turn_rate", driving.turn_rate, "degrees a second"),
    )


def _battery_table(parts: Parts, plan: PinPlan) -> str:
    volts = parts.battery_volts
    levels = (
        ("volts", volts, "nominal"),
        ("low", round(_FLAT * volts, 1), "a run ends if an input reads less"),
    )
    if parts.board == "ukmarsey":
        scale = "scale", 0.001, "the firmware reports millivolts"
        return table("battery", "", *levels, scale, ("input", {"driver": "board", "channel": "battery"}))
    if not parts.battery_measured:
        return table("battery", "it is not measured", *levels)
    reference = BOARDS[parts.board].analogue_volts
    upper = next(ohms for ohms in _DIVIDERS if reference * (ohms + 10) / 10 >= _FULL * volts)
    divider = f"behind a divider of {upper}k over 10k"
    scale = "scale", reference * (upper + 10) / 10 / _FULL_SCALE, f"volts for each count, {divider}"
    return table("battery", "", *levels, scale, ("input", plan.channel("battery", divider, usual="A7")))


def _extra_tables(parts: Parts, plan: PinPlan) -> Iterator[str]:
    def switch(signal: str, note: str, on_the_arduino: str) -> dict[str, object]:
        if parts.board == "arduino-bridge":
            return plan.board_input(signal, on_the_arduino, note)
        return {"driver": "pin", "pin": plan.pin(signal, note)}

    if parts.gyro != "none":
        plan.use_i2c()
        mounting = "flat, with its chip on top; upside down it needs reverse = true"
        yield table("gyro", mounting, ("input", {"driver": parts.gyro}))
    if parts.target:
        ahead = round(min(0.9 * parts.body.front, _TARGET_AHEAD * parts.maze.room))
        yield table(
            "target",
            "looks down, for a pale card on the floor of the cheese cell",
            ("ahead", ahead, "of the axle; a guess, so measure it"),
            ("active_low", True, "a TCRT5000 module pulls its output low over white"),
            ("input", switch("floor sensor DO", "power it from 3.3 V", "D7")),
        )
    if parts.board == "ukmarsey":
        yield table("button", "starts and stops a run", ("input", {"driver": "board", "channel": "button"}))
    elif parts.button:
        wired = "active_low", True, "wired between the pin and ground"
        yield table("button", "starts and stops a run", wired, ("input", switch("button", "to ground", "D4")))
    if parts.led:
        meaning = "blinks while waiting for the button, and is lit during a run"
        yield table("led", meaning, ("pin", plan.pin("LED", "through 330 ohms to ground")))
