"""What the twins of a robot's parts are wired to: a Pi's header, or a microcontroller."""

from collections.abc import Callable
from typing import Any, Protocol


class BoardPins(Protocol):
    """A computer's pins."""

    @property
    def watchers(self) -> list[Callable[[], None]]:
        """What is called before that computer next looks at its inputs, to send it their edges."""

    def pin(self, number: int) -> Any:
        """Get a pin. It has a `source` and takes an `edge`, or has an `output` and a `listener`."""
