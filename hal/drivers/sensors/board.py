"""An input on the microcontroller. It has no driver of its own: the board's reads it."""

from hal.config.sensors import BoardChannel

Wiring = BoardChannel
