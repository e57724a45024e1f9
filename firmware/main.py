# The micromouse firmware. `micromouse robot flash` knows this file by this line.
"""What MicroPython runs at power-on."""

from micromouse_firmware.program import run

run()
