"""The physics, as a `Board`."""

from hal.config.sections import RobotConfig
from hal.hardware.board import Readings
from hal.hardware.supply import Supply
from simulator.world import World


class PhysicsBoard:
    def __init__(self, world: World, config: RobotConfig) -> None:
        self.limits = config.board.limits(config)
        self._world, self._period, self._supply = world, config.driving.period, Supply(config)
        self._given = dict.fromkeys(world.sensors, 0)
        self._others = [name for name in world.config.inputs() if name not in world.sensors]

    def read(self) -> Readings:
        world = self._world
        values = {name: world.level(name) for name in self._others}
        for name, sensor in world.sensors.items():
            if sensor.samples > self._given[name]:
                values[name], self._given[name] = sensor.raw, sensor.samples
        self._supply.observe(values.get("battery"))
        return Readings.of(world.time, world.counts(), values)

    def set_volts(self, left: float, right: float) -> None:
        (left, right), steps = self._supply.levels(left, right), self._supply.steps
        self._world.drive(left / steps, right / steps, delay=self._period)

    def stop(self) -> None:
        self._world.drive(0, 0)

    def close(self) -> None:
        self.stop()
