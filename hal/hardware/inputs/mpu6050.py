"""InvenSense's MPU-6050, as a gyro."""

from dataclasses import dataclass

from hal.config.sensors import Signal
from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host


@dataclass(frozen=True)
class Wiring(InputWiring):
    """The keys of an `input` with `driver = "mpu6050"`."""

    bus = "i2c"

    @property
    def signal(self) -> Signal:
        return "turn rate"

    def open(self, host: Host, period: float) -> Input:
        raise NotImplementedError
