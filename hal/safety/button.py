"""The start and stop button."""

from collections import deque

from hal.config.sections import Switch
from hal.drivers.board import Readings


class Button:
    """Turns the readings of a switch into presses. A robot without a button has None."""

    def __init__(self, switch: Switch | None) -> None:
        self._switch = switch
        self._recent: deque[bool] = deque(maxlen=2)  # one reading may be wild, or a bounce
        self._down = True  # until it is seen up: the press that started a run must not stop it

    def pressed(self, readings: Readings) -> bool:
        """Take a step's readings. Returns True once for each press."""
        if not self._switch or readings.button is None:
            return False
        down = self._switch.is_on(readings.button)
        self._recent.append(down)
        if down == self._down or self._recent.count(down) < 2:
            return False
        self._down = down
        return down
