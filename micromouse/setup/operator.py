"""Asking the person at the terminal."""

import sys

from hal import RobotFault, system
from micromouse.terminal import err

# Both are judgements.
_PATIENCE = 600.0  # seconds to wait for an answer
MOST_TRIES = 5  # at a question whose answer is not understood

# For each answer, which wheel turned and whether forwards.
_WHEELS = {
    "lf": ("left", True),
    "lb": ("left", False),
    "rf": ("right", True),
    "rb": ("right", False),
    "n": None,
}


def ask(question: str, *, typing_ahead: bool = False) -> str | None:
    """Ask a question, and return the answer as it was typed, or None if there is nobody to ask.

    What was typed before the question counts only with `typing_ahead`: a stray "y" must not start a robot.
    """
    if sys.stdin.isatty() and not typing_ahead:
        system.discard_typing()
    err.print(question, end=" ", style="bold")
    if sys.stdin.isatty():
        try:
            line = system.read_typed_line(_PATIENCE)
        except TimeoutError:
            raise RobotFault(f"No answer within {_PATIENCE:.0f} s. Run the command again.") from None
    else:
        line = sys.stdin.readline()
        err.print(line.strip())  # as a terminal would echo it
    return line.strip() if line else None


def confirm(question: str) -> bool:
    """Ask a question of yes or no. Anything but yes is no."""
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


class ConsoleOperator:
    """The `Operator` of a real robot: each request is a question at the terminal."""

    def stand_on_paper(self) -> bool:
        return confirm(
            "In the light that the maze has, stand the robot on white paper that reaches 15 cm beyond its "
            "wall sensors, with nothing else within 30 cm. Ready?"
        )

    def cover(self, sensor: str | None) -> bool:
        if sensor is None:
            return False
        return confirm(
            f"With no wall near, hold a flat hand 4 cm before the {sensor} wall sensor alone. Ready?"
        )

    def switch_on(self, name: str, on: bool) -> bool:
        if name == "button":
            return confirm("Hold the robot's button down. Ready?" if on else "Let the button go. Ready?")
        ground = "the middle of the card" if on else "the bare floor of the maze"
        return confirm(f"Stand the robot so that its floor sensor is over {ground}. Ready?")

    def leave_still(self) -> bool:
        return confirm("Stand the robot flat on the floor, and let go of it. Ready?")

    def turn_left(self, seconds: float) -> bool:
        return confirm(
            f"Within {seconds:.0f} s of your answer, turn the robot a quarter turn to its left by hand "
            "(anticlockwise, seen from above), keeping it flat. Ready?"
        )

    def face_wall(self, gap: float) -> bool:
        return confirm(
            f"Stand the robot square to a flat wall, with its nose {gap / 10:.0f} cm from it. Keep "
            "everything else a metre away, yourself too. May it move?"
        )

    def lift(self) -> bool:
        return confirm("Prop the robot up with both wheels in the air, and watch them. May they turn?")

    def turn_wheels(self) -> bool:
        return confirm(
            "Before you answer, mark each tyre and turn each wheel slowly forwards by exactly one turn. Done?"
        )

    def wheel_seen(self) -> tuple[str, bool] | None:
        for _ in range(MOST_TRIES):
            answer = ask(
                "Which wheel turned? lf, lb: the left, forwards or backwards; rf, rb: the right; "
                "n: neither, or it only twitched."
            )
            if answer and answer.lower() in _WHEELS:
                return _WHEELS[answer.lower()]
        raise RobotFault("The wheels cannot be checked without an answer. Run the command again.")
