"""ST's LSM6DS family, as a gyro."""

from dataclasses import dataclass
from typing import Annotated, Any

from hal.drivers.driver import Input
from hal.drivers.host import Host
from hal.drivers.sensors._gyro import GyroInput, GyroWiring, gyro_library
from hal.drivers.sensors._waits import sleeping_on
from hal.model.ranges import Range

_DRIVERS = {0x69: "LSM6DS33", 0x6A: "LSM6DS3TRC", 0x6C: "LSM6DSOX"}
"""Adafruit's class for each chip id. An LSM6DS3 has the LSM6DS33's id, which its own class refuses."""


@dataclass(frozen=True)
class Wiring(GyroWiring):
    """The keys of an `input` with `driver = "lsm6ds"`."""

    address: Annotated[int, Range(0x6A, 0x6B)] = 0x6A
    """It is 0x6B while the pin SA0 is high."""

    def open(self, host: Host, period: float) -> Input:
        return Lsm6dsInput(self.address, host)


class Lsm6dsInput(GyroInput):
    """An LSM6DS3, DS33, DS3TR-C or DSOX at ±2000°/s, set up by Adafruit's driver."""

    IDENTITY = 0x0F
    RANGE = 0x11
    RATE_Z = 0x26
    RATE_FORMAT = "<h"
    DEGREES_PER_COUNT = 0.07

    def _begin(self, bus: Any, identity: int) -> None:
        if identity not in _DRIVERS:
            raise ValueError(f"its WHO_AM_I is {identity:#04x}, so it is no LSM6DS3, DS33, DS3TR-C or DSOX")
        name = _DRIVERS[identity]
        library = gyro_library("adafruit_lsm6ds")
        driver = getattr(gyro_library(f"adafruit_lsm6ds.{name.lower()}"), name)
        with sleeping_on(self._host.clock, library):
            chip = driver(bus, self._address)
            # The filter follows the data rate. A judgement: it is about one sample late, here 4.8 ms.
            chip.gyro_data_rate = library.Rate.RATE_208_HZ
            chip.gyro_range = library.GyroRange.RANGE_2000_DPS
