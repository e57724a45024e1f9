"""One channel of an MCP3008 analogue converter."""

from dataclasses import dataclass
from typing import Annotated

from hal.config import InputWiring
from hal.schema import Range


@dataclass(frozen=True)
class Wiring(InputWiring):
    channel: Annotated[int, Range(0, 7)]
