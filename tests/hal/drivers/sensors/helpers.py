"""A robot's inputs on a virtual Pi, read as the control loop reads them."""

import tomllib
from dataclasses import replace
from itertools import count

import tomlkit

from hal.config.load import parse_robot, read_robot_file
from hal.drivers.pi_inputs import PiInputs
from simulator.conditions import IDEAL
from simulator.physics.world import World
from simulator.wire.host import VirtualHost
from tests.helpers import hall

JITTERY = replace(IDEAL, jitter=0.003)


def robot(name="pi-zero", gyro=None, rate=None, **sensors):
    """A shipped robot with a gyro's `input`, and with these keys of its wall sensors changed."""
    table = tomllib.loads(read_robot_file(name))
    for side, keys in sensors.items():
        table["sensors"][side] = {**table["sensors"].get(side, table["sensors"]["left"]), **keys}
    if gyro:
        table["gyro"] = {"input": gyro}
    if rate:
        table["driving"]["rate"] = rate
    return parse_robot(tomlkit.dumps(table), "variant")


def virtual_host(config, clock=None):
    """A virtual Pi with nothing opened yet, whose drivers get this clock in place of the world's."""
    host = VirtualHost(World(hall(1, 2), config, conditions=IDEAL))
    host.clock = clock or host.clock
    return host


def microsecond_clock(mocker):
    """A clock that passes for real time. Each look at it takes a microsecond."""
    microseconds = count()
    return mocker.Mock(runs_by_itself=True, now=lambda: next(microseconds) * 1e-6)


def override_registers(mocker, chip, registers):
    """Have a simulated time-of-flight chip answer with these bytes for a read at these registers."""
    write, read = mocker.spy(chip, "write"), chip.read

    def overridden(size):
        usual = read(size)
        return registers.get(int.from_bytes(write.call_args.args[0][: chip.INDEX_BYTES]), usual)

    mocker.patch.object(chip, "read", overridden)


class Bench:
    """A robot that stands in a corridor, with its inputs started after `prepare` has seen its host."""

    def __init__(self, config, conditions=JITTERY, prepare=lambda host: None):
        self.world = World(hall(1, 2), config, conditions=conditions)
        self.host = VirtualHost(self.world)
        prepare(self.host)
        self.inputs = PiInputs(config, self.host)

    def run(self, seconds):
        """Read at the control rate, and return the times and the values of each input's samples."""
        world, samples = self.world, {name: {} for name in self.world.config.inputs()}
        period, began = world.config.driving.period, world.time
        for step in range(1, round(seconds / period) + 1):
            world.sleep_until(began + step * period)
            for name, value in self.inputs.read().items():
                if value is not None:
                    samples[name][world.time] = value
        return samples

    def values(self, name, seconds):
        """Read at the control rate, and list one input's samples."""
        return list(self.run(seconds)[name].values())
