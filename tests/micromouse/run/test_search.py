import pytest

from micromouse.run.search import SearchResult
from tests.helpers import hall


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (SearchResult(found=False), "the cheese can be reached"),
        (SearchResult(found=True), "there is no cheese in (0, 0)"),
        (SearchResult(found=True, cell=(0, 1)), "it ended in the wrong cell, (0, 1)"),
    ],
)
def test_silent_mistakes_are_caught(run, problem):
    assert run.mistake(hall(1, 2, cheese=(0, 1))) == problem
