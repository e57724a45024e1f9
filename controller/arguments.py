"""Checking a caller's arguments, so that a wrong one is named before it causes an AttributeError."""

A_MAZE = "a maze, such as `load_maze(name)`"
A_MOUSE = "a mouse, such as `sim.robot` or the `robot` of `with connect(...) as robot`"
AN_AGILITY = "a robot's agility, such as `load_robot().agility`"


def require(value: object, members: tuple[str, ...], wanted: str) -> None:
    """Raise a TypeError that says what is `wanted`, unless the value has all of these members."""
    for member in members:
        if not hasattr(value, member):
            raise TypeError(f"This needs {wanted}. The {type(value).__name__} given has no `{member}`.")
