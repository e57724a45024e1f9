"""For type checkers: the pointers that are built into MicroPython's viper code."""

from array import array
from typing import TypeAlias

ptr8: TypeAlias = bytearray
ptr32: TypeAlias = array[int]
