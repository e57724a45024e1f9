"""An operator for rehearsals, who has hands and eyes on the simulated robot."""

from simulator.world import World

_HAND_MM = 40.0


class VirtualOperator:
    def __init__(self, world: World) -> None:
        self._world = world
        self._travel = self._wheels()

    def cover(self, sensor: str | None) -> bool:
        for name, each in self._world.sensors.items():
            each.covered = _HAND_MM if name == sensor else None
        return True

    def switch_on(self, name: str, on: bool) -> bool:
        setattr(self._world, "button_pressed" if name == "button" else "card_held", on)
        return True

    def lift(self) -> bool:
        self._world.chassis.lift()
        self._travel = self._wheels()
        return True

    def wheel_seen(self) -> tuple[str, bool] | None:
        before, self._travel = self._travel, self._wheels()
        turned = {side: self._travel[side] - before[side] for side in before}
        side = max(turned, key=lambda each: abs(turned[each]))
        return (side, turned[side] > 0) if abs(turned[side]) > 10 else None

    def _wheels(self) -> dict[str, float]:
        return {"left": self._world.chassis.left.travel, "right": self._world.chassis.right.travel}
