"""Values of a robot file that are each in range, but cannot work together."""

from collections.abc import Iterator

from hal.config.sections import BoardChannel, RobotConfig

Mistake = tuple[str, str]
"""A key, and the cause."""

_BUS_PINS = {"i2c": (2, 3), "spi": (8, 9, 10, 11)}


def conflicts(config: RobotConfig) -> list[Mistake]:
    return [*_geometry(config), *_inputs(config), *_pins(config)]


def _geometry(config: RobotConfig) -> Iterator[Mistake]:
    room, sensors = config.maze.room, config.sensors
    if config.body.radius >= room:
        yield "body", f"it sweeps {config.body.radius:.0f} mm to turn round, but a cell has {room:.0f} mm"
    if config.battery.low >= config.battery.volts:
        yield "battery.low", "must be below battery.volts"
    motors, limits = config.motors, config.limits
    speed = limits.search_speed + motors.time_constant * limits.acceleration
    volts = motors.friction + speed / min(motors.left_gain, motors.right_gain)
    if volts > min(motors.max_volts, config.battery.volts):
        yield (
            "driving",
            f"search_speed and acceleration take {volts:.1f} V, more than the motors get; lower them",
        )
    if abs(sensors.front.angle) > 20:
        yield "sensors.front.angle", "must be within 20 degrees of straight ahead"
    if sensors.left.angle <= 20:
        yield "sensors.left.angle", "must be above 20: left is positive"
    if sensors.right.angle >= -20:
        yield "sensors.right.angle", "must be below -20: right is negative"
    for name, sensor in sensors.named().items():
        if sensor.reach < 1.15 * room:
            yield f"sensors.{name}.reach", f"must pass well beyond the walls: {1.15 * room:.0f} mm or more"
        if not (
            -config.body.rear <= sensor.x <= config.body.front and 2 * abs(sensor.y) <= config.body.width
        ):
            yield f"sensors.{name}", "x and y must lie within the body"
    race = config.race
    for key, (x, y) in (("start", race.start), *(("goals", goal) for goal in race.goals or ())):
        if x >= race.width or y >= race.height:
            yield f"race.{key}", f"{x, y} lies outside the {race.width} x {race.height} maze"
    if config.target and abs(config.target.ahead) >= 0.8 * room:
        yield "target.ahead", "the sensor must lie well inside the cell in which the robot rests"


def _input_key(config: RobotConfig, name: str) -> str:
    return f"sensors.{name}.input" if name in config.sensors.named() else f"{name}.input"


def _inputs(config: RobotConfig) -> Iterator[Mistake]:
    seen: dict[object, str] = {}
    for name, wiring in config.inputs().items():
        key, channels = _input_key(config, name), config.board.channels
        if isinstance(wiring, BoardChannel) and wiring.channel not in channels:
            offer = f"its channels are {', '.join(channels)}" if channels else "use the Pi's own inputs"
            yield key, f"the {config.board.driver} board has no channel {wiring.channel!r}; {offer}"
        elif wiring in seen and not wiring.pins():
            yield key, f"is the same input as {seen[wiring]}"
        seen[wiring] = key


def _pins(config: RobotConfig) -> Iterator[Mistake]:
    inputs = config.inputs()
    owners = {pin: f"the {w.bus.upper()} bus" for w in inputs.values() if w.bus for pin in _BUS_PINS[w.bus]}
    users = {f"board.{key}": pins for key, pins in config.board.pins().items()}
    users |= {_input_key(config, name): wiring.pins() for name, wiring in inputs.items()}
    users |= {"led.pin": (config.led.pin,)} if config.led else {}
    for key, pins in users.items():
        for pin in pins:
            if pin in owners:
                yield key, f"pin {pin} is also used by {owners[pin]}"
            owners[pin] = key
