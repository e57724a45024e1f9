"""Fault injection: things that go wrong with a robot, to see whether it names them."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.drivers.driver import board_wiring
from hal.model.grid import STEPS
from simulator.physics import hand
from simulator.physics.odometry import encoder_of
from simulator.physics.sensors import model_of
from simulator.physics.world import World
from simulator.wire.cable import SerialDevice

# The size of each fault is a judgement of what may befall a real robot.
_FINGER_MM = 20.0
_NO_ECHO_MM = 1e5
_BEND = math.radians(25)
_TILT = math.radians(15)
_MISCOUNT = 1.27  # as one of a pair did: forum.pololu.com/t/7108
_HAND_SECONDS = 1.0
_DRAINED = 0.97  # of the volts that the robot's file calls low
_OVERSIZE = 1.1  # of a wheel's diameter
_SLIPPERY = 1500.0  # mm/s²
_LONG_PAUSE = 0.25  # seconds
_LONG_PAUSE_EVERY = 15.0  # seconds: too seldom for the robot to slow down for them

_ASIDE = 70.0  # degrees: of several side sensors, the one that looks most nearly this way fails


class NothingToBreak(ValueError):
    """A fault has been asked for whose part is not simulated."""


class Fault(NamedTuple):
    """One thing that can go wrong, and how to make it happen."""

    cause: str
    """The cause that the robot should name."""
    inject: Callable[[World], object]
    from_the_start: bool = False
    """Whether the robot was built so. Any other fault strikes on the way."""


def _block_a_wheel(world: World) -> None:
    world.chassis.left.jammed = True


def _kill_an_encoder(world: World) -> None:
    _, last = world.counts()
    world.encoder_wiring = lambda left, right: (left, last)


def _reverse_an_encoder(world: World) -> None:
    world.encoder_wiring = lambda left, right: (-left, right)


def _make_an_encoder_count_more(world: World) -> None:
    world.encoder_wiring = lambda left, right: (round(_MISCOUNT * left), right)


def _swap_the_encoders(world: World) -> None:
    world.encoder_wiring = lambda left, right: (right, left)


def _reverse_a_motor(world: World) -> None:
    world.motor_wiring = lambda left, right: (left, -right if right else right)


def _swap_the_motors(world: World) -> None:
    world.motor_wiring = lambda left, right: (right, left)


def _freeze_a_sensor(name: str, world: World) -> None:
    world.sensors[name].due = math.inf


def _kill_a_sensor(name: str, world: World) -> None:
    """Have a sensor show nothing, and measure no more, as one without power does."""
    _blind_a_sensor(name, world)
    world.sensors[name].sample()
    _freeze_a_sensor(name, world)


def _cover_a_sensor(name: str, world: World) -> None:
    world.sensors[name].covered = _FINGER_MM


def _blind_a_sensor(name: str, world: World) -> None:
    world.sensors[name].covered = _NO_ECHO_MM


def _bend_a_sensor(name: str, world: World) -> None:
    world.sensors[name].aim += _BEND


def _tilt_a_sensor(name: str, world: World) -> None:
    world.sensors[name].tilt(_TILT)


def _let_the_sun_in(world: World) -> None:
    for name in _hurt_by_the_sun(world.config):
        world.sensors[name].sunlit = True


def _kill_the_bus(world: World) -> None:
    world.i2c_is_dead = True


def _reverse_the_gyro(world: World) -> None:
    assert world.gyro
    world.gyro.scale = -world.gyro.scale


def _freeze_the_gyro(world: World) -> None:
    assert world.gyro
    world.gyro.frozen_at = world.gyro.read(world.time)


def _carry_back_a_cell(world: World) -> None:
    _, last_cell = world.crossings[-2:][0]
    hand.carry(world, last_cell, _HAND_SECONDS)


def _slide_through_an_opening(world: World) -> None:
    dx, dy = STEPS[world.random.choice(world.arena.maze.exits(world.cell))]
    hand.slide(world, world.arena.pitch, math.atan2(dy, dx), _HAND_SECONDS)


def _drain_the_battery(world: World) -> None:
    world.chassis.charge = _DRAINED * world.config.battery.low


def _enlarge_a_wheel(world: World) -> None:
    world.chassis.right.size *= _OVERSIZE


def _enlarge_the_wheels(world: World) -> None:
    world.chassis.left.size *= _OVERSIZE
    world.chassis.right.size *= _OVERSIZE


def _dust_the_floor(world: World) -> None:
    world.chassis.grip = _SLIPPERY


def _overload_the_host(world: World) -> None:
    world.scheduler.add_pause(_LONG_PAUSE, _LONG_PAUSE_EVERY, first=world.time)


def _all_faults(left: str, front: str, right: str) -> dict[str, Fault]:
    """List the faults by kind, for a robot with rangers of these names."""
    return {
        "blocked wheel": Fault("left wheel", _block_a_wheel),
        "dead encoder": Fault("right encoder", _kill_an_encoder),
        "reversed encoder": Fault("left reversed", _reverse_an_encoder, from_the_start=True),
        "reversed motor": Fault("right reversed", _reverse_a_motor, from_the_start=True),
        "swapped encoders": Fault("swapped", _swap_the_encoders, from_the_start=True),
        "swapped motors": Fault("swapped", _swap_the_motors, from_the_start=True),
        "lifted": Fault("lifted", lambda world: world.chassis.lift()),
        "carried": Fault("lifted", _carry_back_a_cell),
        "slid": Fault("pushed", _slide_through_an_opening),
        "frozen sensor": Fault(f"{left} sensor", partial(_freeze_a_sensor, left)),
        "covered sensor": Fault(f"{right} sensor", partial(_cover_a_sensor, right)),
        "blind sensor": Fault(f"{front} sensor", partial(_blind_a_sensor, front)),
        "bent sensor": Fault(f"{left} sensor", partial(_bend_a_sensor, left)),
        "tilted sensor": Fault("false echo", partial(_tilt_a_sensor, front), from_the_start=True),
        "miscounting encoder": Fault("left encoder", _make_an_encoder_count_more, from_the_start=True),
        "sunlight": Fault("sunlight", _let_the_sun_in),
        "dead bus": Fault("i2c bus", _kill_the_bus),
        "low battery": Fault("battery", _drain_the_battery),
        "one large wheel": Fault("wheel size", _enlarge_a_wheel, from_the_start=True),
        "large wheels": Fault("wheel size", _enlarge_the_wheels, from_the_start=True),
        "slippery floor": Fault("grip", _dust_the_floor),
        "long stalls": Fault("stall", _overload_the_host),
        "reversed gyro": Fault("gyro", _reverse_the_gyro, from_the_start=True),
        "frozen gyro": Fault("gyro", _freeze_the_gyro),
    }


def faults_of(config: RobotConfig, sensor: str | None = None) -> dict[str, Fault]:
    """List what can go wrong with this robot, by kind. A part that it lacks cannot fail.

    The faults of a wall sensor strike `sensor`, if one is named.
    """
    left, front, right = (sensor or _ranger_nearest(config, angle) for angle in (_ASIDE, 0, -_ASIDE))
    faults = _all_faults(left, front, right)
    rangers, encoder = config.sensors.rangers(), encoder_of(config)
    possible = {
        "reversed encoder": encoder.is_fitted and not encoder.is_unsigned,
        "dead encoder": encoder.is_fitted,
        "miscounting encoder": encoder.is_fitted,
        "swapped encoders": encoder.is_fitted,
        "one large wheel": encoder.is_fitted,  # only encoders could tell
        "large wheels": encoder.is_fitted,
        "tilted sensor": model_of(rangers[front]).sees_the_floor,
        "sunlight": _hurt_by_the_sun(config),
        # A lone chip's silence could as well be its own.
        "dead bus": sum(sensor.input.bus == "i2c" for sensor in rangers.values()) > 1,
        "low battery": config.battery.input,
        "reversed gyro": config.gyro,
        "frozen gyro": config.gyro,
    }
    return {kind: fault for kind, fault in faults.items() if possible.get(kind, True)}


def fault_named(kind: str, config: RobotConfig, sensor: str | None, cable: SerialDevice | None) -> Fault:
    """Find the fault that a user asks for: one of `faults_of`, a dead sensor, or a pulled `cable`."""
    rangers = config.sensors.rangers()
    if sensor and sensor not in rangers:
        raise ValueError(
            f"{config.name} has no wall sensor {sensor!r} that measures; it has {', '.join(rangers)}"
        )
    dying = sensor or _ranger_nearest(config, 0)
    faults = faults_of(config, sensor)
    faults["dead sensor"] = Fault(f"{dying} sensor", partial(_kill_a_sensor, dying))
    if cable:
        faults["pulled cable"] = Fault("cable", lambda world: cable.pull())
    if kind in faults and sensor and not kind.endswith(" sensor"):
        raise ValueError(f"{kind!r} is no fault of a wall sensor, so it takes no sensor")
    if kind in faults:
        return faults[kind]
    if kind == "pulled cable" and board_wiring(config).port_on_host():
        raise NothingToBreak("a pulled cable needs the board's driver to run: use --sim wire, or wire=True")
    if kind == "pulled cable":
        raise NothingToBreak(f"{config.name} has no board on a cable, so none can be pulled")
    kinds = sorted({*_all_faults("", "", ""), "dead sensor", "pulled cable"})
    if kind in kinds:
        raise NothingToBreak(f"{config.name} lacks the part for the fault {kind!r}")
    raise ValueError(f"there is no fault {kind!r}; the faults are {', '.join(kinds)}")


def _hurt_by_the_sun(config: RobotConfig) -> list[str]:
    """Name the rangers that the sun blinds. A triangulating one is left out, for want of measurements."""
    return [name for name, sensor in config.sensors.rangers().items() if model_of(sensor).sun_is_a_fault]


def _ranger_nearest(config: RobotConfig, angle: float) -> str:
    """Name the ranger that looks most nearly this way, in degrees."""
    rangers = config.sensors.rangers()
    return min(rangers, key=lambda name: abs(rangers[name].angle - angle))


def strike(world: World, fault: Fault, after: float) -> None:
    """Inject the fault `after` seconds from now; or at once, if the robot was built with it."""
    world.after(0 if fault.from_the_start else after, partial(fault.inject, world))
