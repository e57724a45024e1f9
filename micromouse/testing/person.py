"""Asking the person beside a real robot, at the terminal that pytest otherwise captures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

import pytest

from hal import RobotConfig, RobotFault
from micromouse.setup.operator import MOST_TRIES, ask
from micromouse.terminal import err
from simulator import Maze
from simulator.mazes.formats import drawing

Answer = TypeVar("Answer")

_YES_OR_NO = {"y": True, "yes": True, "n": False, "no": False}


class Person:
    """The person at the terminal, for all tests of one run of pytest."""

    def __init__(self, session: pytest.Session, sim_option: str) -> None:
        """`sim_option` is the name that our `--sim` has in this project."""
        self._session, self._sim_option = session, sim_option
        self._built: Maze | None = None

    @contextmanager
    def at_the_terminal(self) -> Iterator[None]:
        """Give the terminal's input and output back to the person meanwhile."""
        capture: Any = self._session.config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.suspend(in_=True)
        try:
            yield
        finally:
            if capture:
                capture.resume()

    def prepare(self, test: str, config: RobotConfig, maze: Maze) -> None:
        """Have the maze built, unless it stands already, and the robot placed. Fails unless they agree."""
        request = f"Next is {test}.\n"
        if maze != self._built:
            request += f"Build this maze, with cells of {config.maze.cell:g} mm:\n\n{drawing.write(maze)}\n"
            if config.target:
                request += "Lay a pale card in the middle of each G, and of no other cell.\n"
        request += f"Put the real {config.name} in the centre of S, facing up. May it move?"
        if not self.says_yes(request):
            pytest.fail("The operator did not start this test.", pytrace=False)
        self._built = maze

    def says_yes(self, question: str) -> bool:
        """Ask a question of yes or no. A test must not pass by a slip, so there is no usual answer."""
        return self.answer(f"{question} [y/n]", lambda typed: _YES_OR_NO.get(typed.lower()), "Type y or n.")

    def answer(self, question: str, read: Callable[[str], Answer | None], hint: str) -> Answer:
        """Ask until `read` makes something of the answer. If nobody answers, all tests end."""
        with self.at_the_terminal():
            err.print()
            for _ in range(MOST_TRIES):
                try:
                    typed = ask(question)
                except RobotFault:
                    typed = None
                if typed is None:
                    self._give_up()
                if (answer := read(typed)) is not None:
                    return answer
                question = hint
        pytest.fail("The operator's answer was not understood.", pytrace=False)

    def _give_up(self) -> NoReturn:
        cure = f"To simulate it, add {self._sim_option} physics."
        reason = f"Nobody answers, and a real robot needs an operator. {cure}"
        self._session.shouldfail = reason
        raise pytest.fail.Exception(reason, pytrace=False)
