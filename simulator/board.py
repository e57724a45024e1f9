"""The physics, as a `Board`."""

from hal.config.sections import RobotConfig
from hal.hardware.board import Readings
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

    def read(self) -> Readings:
        """Return the newest readings. Each sample of a wall sensor is given once."""
        world = self._world
        values = {name: world.level(name) for name in self._other_inputs}
        for name, sensor in world.sensors.items():
            if sensor.samples > self._given[name]:
                values[name] = sensor.raw
                self._given[name] = sensor.samples
        self._supply.observe(values.get("battery"))
        return Readings.of(world.time, world.counts(), values)

    def set_volts(self, left: float, right: float) -> None:
        """Drive the motors one control step from now, with a duty as coarse as the real board's."""
        left_level, right_level = self._supply.levels(left, right)
        steps = self._supply.steps
        self._world.drive(left_level / steps, right_level / steps, delay=self._period)

    def stop(self) -> None:
        """Cut the motors' power at once."""
        self._world.drive(0, 0)

    def close(self) -> None:
        """Stop the motors; there is nothing to release."""
        self.stop()
