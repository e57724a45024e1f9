"""Values of a robot file that are each in range, but cannot work together."""

from collections.abc import Iterator

from hal.config.sections import BoardChannel, RobotConfig

Mistake = tuple[str, str]
"""A key, and the cause."""

_BUS_PINS = {"i2c": (2, 3), "spi": (8, 9, 10, 11)}  # the Pi's I2C 1, and its SPI 0 with chip select 0

# Judgements. A cell's room is the distance from its centre to the face of a wall.
_FRONT_ANGLE = 20  # degrees from straight ahead that part the front sensor from those at the sides
_LEAST_REACH = 1.15  # of the room, for a wall sensor
_FARTHEST_TARGET = 0.8  # of the room, for the target sensor's place


def conflicts(config: RobotConfig) -> list[Mistake]:
    """List every conflict between the values of a robot file."""
    checks = _body, _power, _sensor_angles, _sensor_places, _race_cells, _target, _inputs, _pins
    return [mistake for check in checks for mistake in check(config)]


def _body(config: RobotConfig) -> Iterator[Mistake]:
    """Check that the robot can turn round in a cell."""
    room = config.maze.room
    if config.body.radius >= room:
        yield "body", f"it sweeps {config.body.radius:.0f} mm to turn round, but a cell has {room:.0f} mm"


def _power(config: RobotConfig) -> Iterator[Mistake]:
    """Check the battery's levels, and that the weaker motor can still accelerate at search speed."""
    if config.battery.low >= config.battery.volts:
        yield "battery.low", "must be below battery.volts"
    motors, limits = config.motors, config.limits
    # A first-order motor accelerates on the volts that would hold this speed.
    speed = limits.search_speed + motors.time_constant * limits.acceleration
    volts = motors.friction + speed / min(motors.left_gain, motors.right_gain)
    if volts > min(motors.max_volts, config.battery.volts):
        yield (
            "driving",
            f"search_speed and acceleration take {volts:.1f} V, more than the motors get; lower them",
        )


def _sensor_angles(config: RobotConfig) -> Iterator[Mistake]:
    """Check that each wall sensor looks the way that its name says."""
    sensors = config.sensors
    if abs(sensors.front.angle) > _FRONT_ANGLE:
        yield "sensors.front.angle", f"must be within {_FRONT_ANGLE} degrees of straight ahead"
    if sensors.left.angle <= _FRONT_ANGLE:
        yield "sensors.left.angle", f"must be above {_FRONT_ANGLE}: left is positive"
    if sensors.right.angle >= -_FRONT_ANGLE:
        yield "sensors.right.angle", f"must be below {-_FRONT_ANGLE}: right is negative"


def _sensor_places(config: RobotConfig) -> Iterator[Mistake]:
    """Check that each wall sensor reaches the walls, and sits on the body."""
    body = config.body
    least_reach = _LEAST_REACH * config.maze.room
    for name, sensor in config.sensors.named().items():
        if sensor.reach < least_reach:
            yield f"sensors.{name}.reach", f"must pass well beyond the walls: {least_reach:.0f} mm or more"
        on_body = -body.rear <= sensor.x <= body.front and 2 * abs(sensor.y) <= body.width
        if not on_body:
            yield f"sensors.{name}", "x and y must lie within the body"


def _race_cells(config: RobotConfig) -> Iterator[Mistake]:
    """Check that the start and the goals lie in the maze."""
    race = config.race
    cells = [("start", race.start)]
    if race.goals:
        cells += [("goals", goal) for goal in race.goals]
    for key, (x, y) in cells:
        if x >= race.width or y >= race.height:
            yield f"race.{key}", f"{x, y} lies outside the {race.width} x {race.height} maze"


def _target(config: RobotConfig) -> Iterator[Mistake]:
    """Check that the target sensor sees the floor of the robot's own cell."""
    if config.target and abs(config.target.ahead) >= _FARTHEST_TARGET * config.maze.room:
        yield "target.ahead", "the sensor must lie well inside the cell in which the robot rests"


def _input_key(config: RobotConfig, name: str) -> str:
    """Give the robot file's key for the input of this name."""
    return f"sensors.{name}.input" if name in config.sensors.named() else f"{name}.input"


def _inputs(config: RobotConfig) -> Iterator[Mistake]:
    """Check that the board has each channel, and that no input is used twice. `_pins` sees to pins."""
    channels = config.board.channels
    seen: dict[object, str] = {}
    for name, wiring in config.inputs().items():
        key = _input_key(config, name)
        if isinstance(wiring, BoardChannel) and wiring.channel not in channels:
            offer = f"its channels are {', '.join(channels)}" if channels else "use the Pi's own inputs"
            yield key, f"the {config.board.driver} board has no channel {wiring.channel!r}; {offer}"
        elif wiring in seen and not wiring.pins():
            yield key, f"is the same input as {seen[wiring]}"
        seen[wiring] = key


def _pins(config: RobotConfig) -> Iterator[Mistake]:
    """Check that none of the Pi's pins has two uses."""
    owners = {}
    users = {f"board.{key}": pins for key, pins in config.board.pins().items()}
    for name, wiring in config.inputs().items():
        users[_input_key(config, name)] = wiring.pins()
        if wiring.bus:
            for pin in _BUS_PINS[wiring.bus]:
                owners[pin] = f"the {wiring.bus.upper()} bus"
    if config.led:
        users["led.pin"] = (config.led.pin,)
    for key, pins in users.items():
        for pin in pins:
            if pin in owners:
                yield key, f"pin {pin} is also used by {owners[pin]}"
            owners[pin] = key
