"""Virtual firmware on a pseudo-terminal, in real time."""

import os
import select
import time
import tty
from collections.abc import Callable
from contextlib import suppress

from hal.errors import RobotFileError
from simulator.wire.firmware import TICK
from simulator.wire.host import FIRMWARES
from simulator.world import World

_PRESS_SECONDS = 0.3
_IDLE_SECONDS = 0.1  # without power, after which the motors count as off


class Emulator:
    def __init__(self, world: World, uart: bool) -> None:
        """On a `uart`, opening the port does not reset the board."""
        driver = world.config.board.driver
        if driver not in FIRMWARES:
            raise RobotFileError(
                f"{world.config.name} has a {driver} board, which has no serial port to emulate. Use a robot "
                f"whose board is {' or '.join(FIRMWARES)}."
            )
        self._world, self._firmware, self._uart = world, FIRMWARES[driver](world), uart
        self._release_at = 0.0
        self._master, slave = os.openpty()
        tty.setraw(slave)
        self.port = os.ttyname(slave)
        os.close(slave)
        os.set_blocking(self._master, False)

    def serve(self, seconds: float, report: Callable[[str, float], None]) -> None:
        """`report` gets each event, with its time on the monotonic clock."""
        world, chassis, began = self._world, self._world.chassis, time.monotonic()
        in_use = driving = False
        contacts, last_powered = 0, 0.0
        try:
            while world.time < seconds:
                if in_use:
                    select.select([self._master], [], [], TICK / 2)
                else:
                    time.sleep(TICK)  # with nobody at the other end, select would not wait
                received = self._receive()
                self._attend()
                world.advance_to(time.monotonic() - began)
                if (received is not None) != in_use:
                    in_use = not in_use
                    if in_use:
                        self._put_back()
                        self._firmware.open(self._firmware.BAUD, dtr=not self._uart)
                    report("opened" if in_use else "closed", began + world.time)
                self._firmware.write(received or b"")
                if (reply := self._firmware.read(4096)) and in_use:
                    with suppress(OSError):
                        os.write(self._master, reply)
                if world.powered:
                    last_powered = world.time
                if driving != (world.time - last_powered < _IDLE_SECONDS < world.time):
                    driving = not driving
                    report("motors on" if driving else "motors off", began + last_powered)
                if chassis.contacts > contacts:
                    contacts = chassis.contacts
                    report("contact", began + world.time)
        finally:
            os.close(self._master)

    def press_button(self) -> None:
        """Put a robot that is at rest back at the start, and press its button. Any thread may call this."""
        self._release_at = self._world.time + _PRESS_SECONDS

    def _attend(self) -> None:
        pressed = self._world.time < self._release_at
        if pressed and not self._world.button_pressed:
            self._put_back()
        self._world.button_pressed = pressed

    def _receive(self) -> bytes | None:
        """None while no program has the port open."""
        try:
            return os.read(self._master, 4096) or None
        except BlockingIOError:
            return b""
        except OSError:
            return None

    def _put_back(self) -> None:
        world = self._world
        if not (world.powered or world.chassis.speed):
            world.chassis.place(world.arena.maze.start)
