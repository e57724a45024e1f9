import pytest

from simulator import load_maze


@pytest.fixture
def load(tmp_path):
    def load(text, **marks):
        (path := tmp_path / "maze.txt").write_text(text, "utf-8")
        return load_maze(path, **marks)

    return load
