"""A hand that moves the robot during a run, as a child or a careless builder does."""

import math

from hal.model.grid import Cell
from simulator.physics.world import World


def carry(world: World, cell: Cell, seconds: float) -> None:
    """Lift the robot now. So many seconds later, set it down in `cell`, facing as it did."""
    chassis = world.chassis
    columns, rows = cell[0] - world.cell[0], cell[1] - world.cell[1]
    x, y = chassis.x + columns * world.arena.pitch, chassis.y + rows * world.arena.pitch
    if world.arena.clearance(world.config.body, x, y, chassis.heading) <= 0:
        x, y = cell[0] * world.arena.pitch, cell[1] * world.arena.pitch
    chassis.lift()
    world.after(seconds, lambda: chassis.put((x, y, chassis.heading)))


def slide(world: World, distance: float, angle: float, seconds: float) -> None:
    """Slide the robot so many mm in the direction of `angle` radians, unless a wall stops it.

    Its wheels skid, so that the encoders count none of it.
    """
    chassis, speed = world.chassis, distance / seconds

    def let_go() -> None:
        chassis.hand_velocity = 0.0, 0.0

    chassis.hand_velocity = speed * math.cos(angle), speed * math.sin(angle)
    world.after(seconds, let_go)
