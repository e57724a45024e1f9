"""Reading answers as people type them. Each reader raises ValueError with the reason to ask again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from micromouse.setup.wizard.pins import Pin, Signal

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_YES, _NO = ("y", "yes", "yeah", "yep", "true"), ("n", "no", "nope", "none", "false")
_UNITS: dict[str, dict[str, float]] = {
    "mm": {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4},
    "V": {"v": 1, "volt": 1, "volts": 1},
    "rpm": {"rpm": 1},
    "counts": {"counts": 1, "cpr": 1},
    "slots": {"slots": 1},
    "kΩ": {"k": 1, "kω": 1, "kohm": 1, "kohms": 1, "ohm": 0.001, "ohms": 0.001},
}


class Labelled(Protocol):
    """Something to choose from a list."""

    @property
    def label(self) -> str:
        """What the list says of it."""

    @property
    def aliases(self) -> Sequence[str]:
        """What else people call it."""


Chosen = TypeVar("Chosen", bound=Labelled)


@dataclass(frozen=True)
class Quantity:
    """Reads a number from `low` to `high`, such as "65", "65mm" or "6,5 cm"."""

    unit: str
    low: float
    high: float

    def __call__(self, text: str) -> float:
        units = {"": 1.0} | _UNITS[self.unit]
        found = re.fullmatch(rf"({_NUMBER})\s*(\S*)", text.lower())
        if not found or found[2] not in units:
            raise ValueError(f"that is no number of {self.unit}")
        value = round(float(found[1].replace(",", ".")) * units[found[2]], 2)
        if not self.low <= value <= self.high:
            raise ValueError(f"it must be from {self.low:g} to {self.high:g} {self.unit}, not {value:g}")
        return value


def yes_or_no(text: str) -> bool:
    """Read a yes or a no."""
    if text.lower() not in (*_YES, *_NO):
        raise ValueError("answer y or n")
    return text.lower() in _YES


def one_of(choices: Mapping[str, Chosen], text: str) -> str:
    """Read a choice by its number in the list, its name, an alias or a beginning, and return its name."""
    typed = _bare(text)
    names = {name: {_bare(each) for each in (name, *choice.aliases)} for name, choice in choices.items()}
    for number, name in enumerate(choices, start=1):
        if typed in names[name] or text.rstrip(".)") == str(number):
            return name
    begun = [name for name in choices if any(each.startswith(typed) for each in names[name])]
    if len(begun) == 1 and not typed.isdigit():
        return begun[0]
    raise ValueError(f"choose one of {', '.join(begun if begun[1:] else choices)}, or its number")


def angles(text: str) -> list[float]:
    """Read the angles of one to eight sensors, such as "90, 0, -90" or "45° 0° -45°"."""
    words = re.sub(r"°|deg(rees)?|and|[,;/]", " ", text.lower().replace("\N{MINUS SIGN}", "-")).split()
    if not all(re.fullmatch(_NUMBER, word) for word in words):
        raise ValueError("give an angle for each sensor, such as 90 0 -90")
    if not 1 <= len(words) <= 8:
        raise ValueError(f"a robot has 1 to 8 wall sensors, and each has an angle; that is {len(words)}")
    if any(abs(float(word)) > 180 for word in words):
        raise ValueError("an angle is from -180 to 180: left is positive, and right negative")
    if len(words) == 1 and float(words[0]):
        raise ValueError("a lone sensor must look straight ahead, at 0. For more, give an angle for each")
    return [float(word) for word in words]


def port(text: str) -> str:
    """Read the name of a serial port."""
    if not re.fullmatch(r"(/|(?i:COM)\d|\w+://)[!-~]*", text):
        raise ValueError("give a name such as /dev/ttyUSB0 or COM3, or a pyserial URL")
    return text


def pin_words(most: int, text: str) -> list[str]:
    """Split a list of pins, such as "5, 6" or "GPIO 5 and GPIO 6", into a word for each."""
    joined = re.sub(r"\b(gpio|gp|bcm|io|ch|channel|a|d)[\s_-]+(?=\d)", r"\1", text.lower())
    if re.search("pin|header|board|physical", joined):
        raise ValueError("give its GPIO number alone, since `pin` often means a place on the header")
    words = re.sub(r"\band\b|[][(),;/&]", " ", joined).split()
    if not 1 <= len(words) <= most:
        raise ValueError("give one pin" if most == 1 else f"give {most} pins, in the order of the question")
    return words


def pin(signal: Signal, word: str) -> Pin | None:
    """Read the pin of a signal, or that it has none."""
    return None if word in _NO else signal.pinout.read(word)


def _bare(text: str) -> str:
    """Drop what people spell in many ways: capitals, spaces and hyphens."""
    return re.sub(r"[\s_-]", "", text.lower())
