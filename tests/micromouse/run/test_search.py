import pytest

from micromouse.run.search import SearchResult
from tests.helpers import hall

MAZE = hall(1, 2, cheese=(0, 1))


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (SearchResult(MAZE, found=False), "the cheese can be reached"),
        (SearchResult(MAZE, found=True), "there is no cheese in (0, 0)"),
        (SearchResult(MAZE, found=True, cell=(0, 1)), "it ended in the wrong cell, (0, 1)"),
    ],
)
def test_silent_mistakes_are_caught(run, problem):
    assert run.mistake == problem
