"""The physics, as a `Board`."""

from hal.config.sections import RobotConfig
from hal.hardware.board import Counts, Readings
from hal.hardware.supply import Supply
from simulator.world import World


class PhysicsBoard:
    """A `Board` that reads and drives the world directly, with no driver, pins or firmware between."""

    def __init__(self, world: World, config: RobotConfig) -> None:
        self.limits = config.board.limits(config)
        self._world = world
        self._period = config.driving.period
        self._supply = Supply(config)
        self._given = dict.fromkeys(world.sensors, 0)  # the number of each sensor's last sample read
        self._other_inputs = [name for name in world.config.inputs() if name not in world.sensors]
        self._has_encoders = config.encoders != "none"
        self._signs = [1, 1]  # of each motor's last command
        self._edges, self._totals = world.counts(), (0, 0)  # of slotted discs: bare, and signed

    def read(self) -> Readings:
        """Return the newest readings. Each sample of a wall sensor is given once."""
        world = self._world
        values = {name: world.level(name) for name in self._other_inputs}
        for name, sensor in world.sensors.items():
            if sensor.samples > self._given[name]:
                values[name] = sensor.raw
                self._given[name] = sensor.samples
        self._supply.observe(values.get("battery"))
        return Readings.of(world.time, self._counts(), values, world.sensors)

    def set_volts(self, left: float, right: float) -> None:
        """Drive the motors one control step from now, with a duty as coarse as the real board's."""
        left_level, right_level = self._supply.levels(left, right)
        steps = self._supply.steps
        for wheel, level in enumerate((left_level, right_level)):
            if level:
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
        if not self._world.discs:
            return counts
        wheels = zip(self._totals, self._signs, counts, self._edges, strict=True)
        left, right = (total + sign * (edges - before) for total, sign, edges, before in wheels)
        self._edges, self._totals = counts, (left, right)
        return self._totals
