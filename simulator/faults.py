"""Fault injection: things that go wrong with a robot, to see whether it names them."""

import math
from collections.abc import Callable
from typing import NamedTuple

from simulator.world import World

# The size of each fault is a judgement of what may befall a real robot.
_FINGER_MM = 20.0
_NO_ECHO_MM = 1e5
_BEND = math.radians(25)
_DRAINED = 0.97  # of the volts that the robot's file calls low
_OVERSIZE = 1.1  # of a wheel's diameter
_SLIPPERY = 1500.0  # mm/s²
_LONG_STALL = 0.25  # seconds
_LONG_STALL_EVERY = 15.0  # seconds: too seldom for the robot to slow down for them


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


def _swap_the_encoders(world: World) -> None:
    world.encoder_wiring = lambda left, right: (right, left)


def _reverse_a_motor(world: World) -> None:
    world.motor_wiring = lambda left, right: (left, -right if right else right)


def _swap_the_motors(world: World) -> None:
    world.motor_wiring = lambda left, right: (right, left)


def _freeze_a_sensor(world: World) -> None:
    world.sensors["left"].due = math.inf


def _cover_a_sensor(world: World) -> None:
    world.sensors["right"].covered = _FINGER_MM


def _blind_a_sensor(world: World) -> None:
    world.sensors["front"].covered = _NO_ECHO_MM


def _bend_a_sensor(world: World) -> None:
    world.sensors["left"].aim += _BEND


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
    world.scheduler.add_stall(_LONG_STALL, _LONG_STALL_EVERY, first=world.time)


FAULTS = {
    "blocked wheel": Fault("left wheel", _block_a_wheel),
    "dead encoder": Fault("right encoder", _kill_an_encoder),
    "reversed encoder": Fault("left reversed", _reverse_an_encoder, from_the_start=True),
    "reversed motor": Fault("right reversed", _reverse_a_motor, from_the_start=True),
    "swapped encoders": Fault("swapped", _swap_the_encoders, from_the_start=True),
    "swapped motors": Fault("swapped", _swap_the_motors, from_the_start=True),
    "lifted": Fault("lifted", lambda world: world.chassis.lift()),
    "frozen sensor": Fault("left sensor", _freeze_a_sensor),
    "covered sensor": Fault("right sensor", _cover_a_sensor),
    "blind sensor": Fault("front sensor", _blind_a_sensor),
    "bent sensor": Fault("left sensor", _bend_a_sensor),
    "low battery": Fault("battery", _drain_the_battery),
    "one large wheel": Fault("wheel size", _enlarge_a_wheel, from_the_start=True),
    "large wheels": Fault("wheel size", _enlarge_the_wheels, from_the_start=True),
    "slippery floor": Fault("grip", _dust_the_floor),
    "long stalls": Fault("stall", _overload_the_host),
}


def strike(world: World, fault: Fault, after: float) -> None:
    """Inject the fault `after` seconds from now; or at once, if the robot was built with it."""
    due = world.time + (0 if fault.from_the_start else after)

    def watch() -> None:
        nonlocal due
        if world.time >= due:
            due = math.inf
            fault.inject(world)

    world.watchers.append(watch)
    watch()
