"""The physics, as a `Board`."""

import math

from hal.board import Readings
from simulator.world import World


class PhysicsBoard:
    def __init__(self, world: World) -> None:
        self._world, self._config = world, world.config
        self.limits = world.config.board.limits(world.config)
        self._given = [0] * len(world.sensors)
        self._battery = world.config.battery.volts

    def read(self) -> Readings:
        world, battery = self._world, self._config.battery
        ranges = [
            s.raw if s.samples > given else None for s, given in zip(world.sensors, self._given, strict=True)
        ]
        self._given = [sensor.samples for sensor in world.sensors]
        charge = None
        if battery.input:
            charge = world.battery()
            self._battery = charge * battery.scale
        return Readings(world.time, *world.counts(), tuple(ranges), world.target(), charge)

    def set_volts(self, left: float, right: float) -> None:
        self._world.drive(self._duty(left), self._duty(right), delay=self._config.driving.period)

    def stop(self) -> None:
        self._world.drive(0, 0)

    def close(self) -> None:
        self.stop()

    def _duty(self, volts: float) -> float:
        steps = self._config.board.duty_steps()
        return min(max(math.trunc(volts / self._battery * steps) / steps, -1), 1)
