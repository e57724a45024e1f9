"""A time-of-flight sensor, such as ST's VL53L4CD."""

from hal.config.sensors import WallSensor
from hal.estimation.belief import Belief
from hal.estimation.ranging.optical import OpticalRanger


class TimeOfFlight(OpticalRanger):
    """Its raw value is linear in distance. It times even a faint echo, so it sees the floor in its cone."""

    kind = "time-of-flight"

    def __init__(self, name: str, spec: WallSensor, belief: Belief) -> None:
        super().__init__(name, spec, belief)
        self._floor.expect_an_echo()
        self._update_reach()
