"""InvenSense's MPU-6050, as a gyro."""

from dataclasses import dataclass
from typing import Annotated, Any

from hal.drivers.driver import Input
from hal.drivers.host import Host
from hal.drivers.sensors._gyro import GyroInput, GyroWiring, gyro_library
from hal.drivers.sensors._waits import sleeping_on
from hal.model.ranges import Range

_SETTLING_SECONDS = 0.03  # after waking, from the datasheet
_GENUINE = 0x68
_ALIKE = 0x70, 0x71, 0x73, 0x72, 0x98
"""The ids of chips that are sold as it, with its gyro registers: MPU-6500, 9250 and 9255, and two clones."""


@dataclass(frozen=True)
class Wiring(GyroWiring):
    """The keys of an `input` with `driver = "mpu6050"`."""

    address: Annotated[int, Range(0x68, 0x69)] = 0x68
    """It is 0x69 while the pin AD0 is high."""

    def open(self, host: Host, period: float) -> Input:
        return Mpu6050Input(self.address, host)


class Mpu6050Input(GyroInput):
    """An MPU-6050 at ±2000°/s and 1000 samples a second, set up by Adafruit's driver."""

    IDENTITY = 0x75
    RANGE = 0x1B
    RATE_Z = 0x47
    RATE_FORMAT = ">h"
    DEGREES_PER_COUNT = 1 / 16.4

    def _begin(self, bus: Any, identity: int) -> None:
        if identity not in (_GENUINE, *_ALIKE):
            raise ValueError(
                f"its WHO_AM_I is {identity:#04x}, so it is neither an MPU-6050 nor a known clone"
            )
        library = gyro_library("adafruit_mpu6050")
        driver = type("AnyMPU6050", (library.MPU6050,), {"_device_id": _GENUINE})  # or it refuses a clone
        clock = self._host.clock
        with sleeping_on(clock, library):
            chip = driver(bus, self._address)
            chip.gyro_range = library.GyroRange.RANGE_2000_DPS
            chip.filter_bandwidth = library.Bandwidth.BAND_44_HZ  # 4.8 ms late, by the register map
        clock.sleep_until(clock.now() + _SETTLING_SECONDS)
