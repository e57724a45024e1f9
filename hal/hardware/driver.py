"""What a driver module offers. Its `Wiring` class holds its keys in the robot file, and opens the device."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from hal.hardware.board import Board
from hal.hardware.host import Host
from hal.model.limits import Limits

if TYPE_CHECKING:
    from hal.config.sections import RobotConfig

Part = Literal["motor", "encoder"]


@dataclass(frozen=True)
class BoardWiring:
    """The `[board]` section. Each module of `hal.hardware.boards` extends it."""

    driver: str
    channels: ClassVar[tuple[str, ...]] = ()
    """The inputs on the board itself, for `input = { driver = "board", channel = ... }`."""

    def open(self, config: "RobotConfig", host: Host) -> Board:
        raise NotImplementedError

    def cut_motors(self, host: Host) -> None:
        """Take the pins or the port from a program that has died, and cut the power. Be quick."""
        raise NotImplementedError

    def prepare_to_cut(self) -> None:
        """Do now whatever would make `cut_motors` slow, such as imports."""

    @property
    def address(self) -> str:
        """What only one program at a time may hold."""
        return self.driver

    def pins(self) -> dict[str, tuple[int, ...]]:
        """The Pi's pins that each key takes."""
        return {}

    def limits(self, config: "RobotConfig") -> Limits:
        """What the link allows, whatever the motors could do."""
        return Limits()

    def duty_steps(self) -> int:
        """How many levels of motor power there are between none and full."""
        return 255

    def cure_reversed(self, part: Part, side: str) -> str:
        return f"Swap that {part}'s two wires."

    def cure_swapped(self, part: Part) -> str:
        return f"Swap the two {part}s' plugs."


def cure_by_key(wiring: BoardWiring, part: Part, side: str) -> str:
    """For a board whose wheels have the keys `reverse_motor` and `reverse_encoder`."""
    now = getattr(getattr(wiring, side), f"reverse_{part}")
    return f"Set reverse_{part} = {str(not now).lower()} in [board.{side}]."


class Input:
    """A sensor or a switch on the Pi. The host closes whatever it was asked to `keep`."""

    slow: ClassVar[bool] = False
    """Whether `read` could hold up the control loop. If so, a thread calls it."""

    def start(self) -> None:
        """Called for one input after another, once all have been opened."""

    def read(self) -> float | None:
        """A new raw value, or None. OSError counts as None."""
        raise NotImplementedError


@dataclass(frozen=True)
class InputWiring:
    """An `input` key. Each module of `hal.hardware.inputs` extends it."""

    driver: str
    bus: ClassVar[Literal["i2c", "spi"] | None] = None

    def open(self, host: Host, period: float) -> Input:
        """`period` is the time between a wall sensor's samples, and 0 for other inputs."""
        raise NotImplementedError

    def pins(self) -> tuple[int, ...]:
        """The Pi's pins that it has to itself."""
        return ()
