"""What a robot's simulated parts are wired to: a Pi's header, or a microcontroller."""

from collections.abc import Callable
from typing import Any, Protocol

from simulator.physics.optics import FULL_SCALE
from simulator.physics.world import World


class BoardPins(Protocol):
    """A computer's pins."""

    @property
    def watchers(self) -> list[Callable[[], None]]:
        """What is called before that computer next looks at its inputs, to send it their edges."""

    def pin(self, number: int) -> Any:
        """Get a pin. It has a `source` and takes an `edge`, or has an `output` and a `listener`."""


def light_source(world: World, name: str, is_lit: Callable[[], object]) -> Callable[[], float]:
    """Make the `source` of a sensor with an emitter pin: the ambient light, and its own while it is lit."""
    ambient = FULL_SCALE * world.random.uniform(*world.conditions.ambient)
    return lambda: ambient + (world.level(name) if is_lit() or world.is_sunlit(name) else 0)
