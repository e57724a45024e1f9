"""Asking the person at a terminal."""

import os
import sys
from types import SimpleNamespace

import pytest

from hal import RobotFault
from hal.system import readable
from micromouse.setup.operator import ask, confirm

pytestmark = pytest.mark.linux


@pytest.fixture
def person(monkeypatch, mocker):
    """Types at a pseudo-terminal: `ahead`, or as the `answer` to the next question."""
    keyboard, device = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(device) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)

        def ahead(text):
            keys.write(text)
            assert readable([device], 60)

        def answer(text):
            mocker.patch("micromouse.setup.operator.err").print.side_effect = lambda *_, **__: keys.write(
                text
            )

        yield SimpleNamespace(ahead=ahead, answer=answer)


def test_a_yes_from_before_the_question_moves_no_robot(person):
    person.ahead(b"y\n")
    person.answer(b"n\n")
    assert not confirm("May it move?")
    person.answer(b"y\n")
    assert confirm("May it move?")


def test_half_an_answer_is_not_waited_on_for_ever(person, monkeypatch):
    monkeypatch.setattr("micromouse.setup.operator._PATIENCE", 0.2)
    person.answer(b"y")
    with pytest.raises(RobotFault, match="No answer"):
        ask("May it move?")
