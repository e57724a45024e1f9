"""The physics, as a `Board`."""

from hal.config.sections import RobotConfig
from hal.drivers.board import Counts, Readings
from hal.drivers.dazzle import DAZZLED, DazzleWatch
from hal.drivers.supply import Supply
from hal.errors import RobotFileError
from simulator.physics.odometry import encoder_of
from simulator.physics.world import World

_WITH_AMBIENT_RATE = "vl53l0x", "vl53l1x", "vl53l4cd"


class PhysicsBoard:
    """A `Board` that reads and drives the world directly, with no driver, pins or firmware between."""

    def __init__(self, world: World, config: RobotConfig) -> None:
        if len(world.sensors) != len(config.sensors.named()):
            raise RobotFileError(
                f"The actual robot has {len(world.sensors)} wall sensors, "
                f"but the robot file has {len(config.sensors.named())}. They must have the same number."
            )
        self.limits = config.board.limits(config)
        self._world = world
        self._period = config.driving.period
        self._supply = Supply(config)
        self._given = dict.fromkeys(world.sensors, 0)  # the number of each sensor's last sample read
        self._other_inputs = [name for name in world.config.inputs() if name not in world.sensors]
        self._on_i2c = [name for name, wiring in world.config.inputs().items() if wiring.bus == "i2c"]
        self._dazzle = DazzleWatch()
        self._tell_the_sun = {name for name in world.sensors if _tells_the_sun(world.config, name)}
        self._has_encoders = encoder_of(config).is_fitted
        self._signs = [1, 1]  # by which each encoder's counts are multiplied
        self._last_counts, self._totals = world.counts(), (0, 0)

    def read(self) -> Readings:
        """Return the newest readings. Each sample of a wall sensor is given once."""
        world = self._world
        values = {name: world.level(name) for name in self._other_inputs}
        for name, sensor in world.sensors.items():
            if sensor.samples > self._given[name]:
                values[name] = DAZZLED if sensor.sunlit and name in self._tell_the_sun else sensor.raw
                self._given[name] = sensor.samples
        if world.i2c_is_dead:
            values = {name: value for name, value in values.items() if name not in self._on_i2c}
        self._supply.observe(values.get("battery"))
        return Readings.of(world.time, self._counts(), self._dazzle.screen(values, world.time), world.sensors)

    def set_volts(self, left: float, right: float) -> None:
        """Drive the motors one control step from now, with a duty as coarse as the real board's."""
        left_level, right_level = self._supply.levels(left, right)
        steps = self._supply.steps
        for wheel, level in enumerate((left_level, right_level)):
            if level and self._world.encoders[wheel].is_unsigned:
                self._signs[wheel] = 1 if level > 0 else -1
        self._world.drive(left_level / steps, right_level / steps, delay=self._period)

    def stop(self) -> None:
        """Cut the motors' power at once."""
        self._world.drive(0, 0)

    def close(self) -> None:
        """Stop the motors; there is nothing to release."""
        self.stop()

    def _counts(self) -> Counts | None:
        """Read the encoder totals. A slotted disc's edges get the sign of its motor's last command."""
        if not self._has_encoders:
            return None
        counts = self._world.counts()
        wheels = zip(self._totals, self._signs, counts, self._last_counts, strict=True)
        left, right = (total + sign * (count - last) for total, sign, count, last in wheels)
        self._last_counts, self._totals = counts, (left, right)
        return self._totals


def _tells_the_sun(config: RobotConfig, name: str) -> bool:
    """Say whether this sensor's real driver would learn of the sun, by a dark level or a rate."""
    board, wiring = config.board.driver, config.inputs()[name]
    if wiring.driver in _WITH_AMBIENT_RATE:
        return board != "micropython"  # whose samples have no room for that rate
    return getattr(wiring, "emitter", None) is not None or (board, wiring.driver) == ("ukmarsey", "board")
