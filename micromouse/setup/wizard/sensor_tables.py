"""The `[sensors.*]` tables of a new robot file: names, likely places, and inputs."""

import math
from collections import Counter
from collections.abc import Iterator

from hal import RobotFileError
from hal.config.sensors import AHEAD
from hal.model.body import Outline
from micromouse.setup.wizard.catalogue import SENSORS
from micromouse.setup.wizard.parts import Parts
from micromouse.setup.wizard.pins import PinPlan
from micromouse.setup.wizard.toml_text import table

ANALOGUE = "sharp", "reflective"

_SONAR_TURN = 0.02  # seconds that each sonar has to itself
# First guesses, which `calibrate` replaces: a GP2Y0A41 on 10 bits of 5 V, and the UKMARSBOT's sensors.
_SCALES = {"sharp": 24_500.0, "reflective": 880.0}
_CURVES = {"linear": "raw", "inverse": "1/raw", "reflective": "1/√raw"}

# These are judgements.
_OUTWARD = 0.75  # of the way from the axle to the body's edge, where a sensor is likely to sit
_ABREAST = 0.4  # of the body's least reach, to each side, for sensors that look the same way
_REACH, _SONAR_REACH = 1.1, 2.0  # cells
_LEAST_REACH = 1.15  # of a cell's room, as a robot file asks
_TRIP = 1.6  # of a digital module's distance to its wall


def sensor_tables(parts: Parts, plan: PinPlan) -> Iterator[str]:
    """Write a table for each wall sensor, and take its pins."""
    angles = [angle for _, angle in parts.sensors]
    sonars = sum(kind == "hc-sr04" for kind, _ in parts.sensors)
    has_emitters = parts.board == "gpio" and any(kind == "reflective" for kind, _ in parts.sensors)
    emitter = plan.pin("reflective sensors' LEDs", "through a transistor") if has_emitters else None

    for name, (x, y), (kind, angle) in zip(
        _names(angles), _places(parts.body, angles), parts.sensors, strict=True
    ):
        part = SENSORS[kind]
        period = max(part.period, sonars * _SONAR_TURN) if kind == "hc-sr04" else part.period
        is_ranger = kind != "digital"
        curve = f"distance = scale * {_CURVES[part.response]} + offset" if is_ranger else "on or off"
        reach = (
            "readings beyond this mean nothing near"
            if is_ranger
            else "set its screw to trip at this distance"
        )
        yield table(
            f"sensors.{name}",
            f"{kind}: {part.label}",
            ("x", x, "a guess: measure where it sits, ahead of the axle"),
            ("y", y, "and to the left of the middle"),
            ("angle", angle),
            ("cone", part.cone, "the beam's whole width"),
            ("reach", _reach(parts, kind, y if AHEAD < abs(angle) < 180 - AHEAD else x), reach),
            ("period", period, "between its samples"),
            ("latency", part.latency, "a sample's age when it is ready"),
            ("response", part.response, curve),
            ("scale", _scale(parts.board, kind) if is_ranger else None),
            ("offset", 0 if is_ranger else None),
            ("input", _input(plan, name, kind, emitter)),
        )


def _names(angles: list[float]) -> list[str]:
    """Name each sensor by the way that it looks. One that is alone on its side is just "left" or "right"."""
    ways = [_way(angle) for angle in angles]
    names: list[str] = []
    used: Counter[str] = Counter()
    for way, angle in zip(ways, angles, strict=True):
        name = way
        if way in ("left", "right") and ways.count(way) > 1 and abs(abs(angle) - 90) > AHEAD:
            name = f"front_{way}" if abs(angle) < 90 else f"rear_{way}"
        used[name] += 1
        names.append(name if used[name] == 1 else f"{name}_{used[name]}")
    return names


def _way(angle: float) -> str:
    if abs(angle) <= AHEAD:
        return "front"
    if abs(angle) >= 180 - AHEAD:
        return "rear"
    return "left" if angle > 0 else "right"


def _places(body: Outline, angles: list[float]) -> Iterator[tuple[int, int]]:
    """Guess where each sensor sits: near the edge that it looks out from, and abreast of any like it."""
    for index, angle in enumerate(angles):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x = _OUTWARD * cos * (body.front if cos > 0 else body.rear)
        y = _OUTWARD * sin * body.width / 2
        if (others := angles.count(angle) - 1) > 0:
            share = 1 - 2 * angles[:index].count(angle) / others
            aside = share * _ABREAST * min(body.width / 2, body.front, body.rear)
            x, y = x - aside * sin, y + aside * cos
        yield round(x), round(y)


def _reach(parts: Parts, kind: str, outward: float) -> int:
    """Choose the mm up to which a sensor is believed. It sits so far `outward` from the robot's middle."""
    if kind == "digital":
        wanted = _TRIP * (parts.maze.room - abs(outward))
    else:
        wanted = parts.maze.cell * (_SONAR_REACH if kind == "hc-sr04" else _REACH)
    farthest = SENSORS[kind].farthest
    if farthest < (wanted if kind == "digital" else _LEAST_REACH * parts.maze.room):
        seen = f"a {kind} sensor sees only {farthest:g} mm, too little to tell a wall from an opening"
        raise RobotFileError(f"sensors: {seen} in these cells. It needs another kind, or smaller cells")
    return math.ceil(max(min(round(wanted, 3), farthest), 30))


def _scale(board: str, kind: str) -> int:
    counts_a_volt = 5 / 3.3 if kind == "sharp" and board == "gpio" else 1  # an MCP3008 spans only 3.3 V
    return round(_SCALES.get(kind, 1) * counts_a_volt)


def _input(plan: PinPlan, name: str, kind: str, emitter: int | None) -> dict[str, object]:
    """Take a sensor's pins, and return the keys of its `input`."""
    if kind in ANALOGUE:
        keys = plan.channel(f"{name} sensor", "power it from 5 V" if kind == "sharp" else "")
        return keys | ({"emitter": emitter} if emitter and kind == "reflective" else {})
    if kind == "digital":
        return {"driver": "pin", "pin": plan.pin(f"{name} module OUT", "power it from 3.3 V")}
    if kind == "hc-sr04":
        trigger = plan.pin(f"{name} sonar TRIG")
        echo = plan.pin(f"{name} sonar ECHO", "it gives 5 V: through 1k, with 2k from the pin to ground")
        return {"driver": kind, "trigger": trigger, "echo": echo}
    plan.bus("I2C", "to each I2C part, powered from 3.3 V")
    return {"driver": kind, "xshut": plan.pin(f"{name} sensor XSHUT")}
